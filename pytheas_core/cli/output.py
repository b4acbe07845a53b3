"""The JSON that commands print: one line for each file."""

import json
from collections.abc import Iterable
from datetime import date, time
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from pytheas_core.model import Reading, TableReading

Json = dict[str, Any]


def table_json(table: "TableReading") -> Json:
    """Return a table's layout, confidence and doubts as JSON. Optional keys are left out when empty."""
    layout = table.layout
    optional: Json = {
        "part": table.part,
        "skipped": layout.skipped,
        "column_range": layout.columns,
        "reasons": [alternative.reason for alternative in table.rivals],
    }
    if table.regions:
        places = [{"page": region.page, "bbox": region.bbox} for region in table.regions]
        optional |= {**places[0], "continued": places[1:]}
    return {
        "context": layout.context,
        "header": layout.header,
        "body": {"first": layout.first, "last": layout.last},
        "subheaders": layout.subheaders,
        "footnotes": layout.footnotes,
        "layout_confidence": table.layout_confidence,
        "confidence": table.confidence,
        "doubts": [
            {
                "kind": doubt.kind,
                "message": doubt.message,
                "rows": doubt.rows,
                "readings": [option.label for option in doubt.options],
            }
            for doubt in table.doubts
        ],
        **{key: value for key, value in optional.items() if value},
    }


def file_json(file: str, tables: Iterable[Json], reading: "Reading") -> Json:
    """Return a file's line: its tables, the count of its rows by class, and any parts that were not read."""
    rows: dict[str, int] = {}
    for part in reading.parts:
        for row_class, count in part.accounting.items():
            rows[row_class] = rows.get(row_class, 0) + count
    return {"file": file, "tables": list(tables), "rows": rows} | ({"unread": reading.unread} if reading.unread else {})


def error_json(file: str, message: str, cause: str) -> Json:
    """Return the line for a file that was refused."""
    return {"file": file, "error": message, "cause": cause}


def print_json(line: Json) -> None:
    """Print one line of JSON."""
    click.echo(json.dumps(line, default=_as_text))


def _as_text(value: object) -> str:
    """Return a date or time in ISO 8601, or a decimal with every digit."""
    return value.isoformat() if isinstance(value, date | time) else f"{value:f}"
