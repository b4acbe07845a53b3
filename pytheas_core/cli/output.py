"""The JSON that commands print: one line for each file."""

import json
from collections.abc import Iterable
from datetime import date, time
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from pytheas_core.tables.reading import Reading, TableReading

Json = dict[str, Any]


def table_json(table: "TableReading") -> Json:
    layout = table.layout
    optional: Json = {
        "part": table.part,
        "skipped": layout.skipped,
        "column_range": layout.columns,
        "reasons": [rival.reason for rival in table.rivals],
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
    rows: dict[str, int] = {}
    for part in reading.parts:
        for row_class, count in part.accounting.items():
            rows[row_class] = rows.get(row_class, 0) + count
    return {"file": file, "tables": list(tables), "rows": rows} | ({"unread": reading.unread} if reading.unread else {})


def error_json(file: str, message: str, cause: str) -> Json:
    return {"file": file, "error": message, "cause": cause}


def print_json(line: Json) -> None:
    click.echo(json.dumps(line, default=_as_text))


def _as_text(value: object) -> str:
    """Dates and times in ISO 8601, and decimals with every digit."""
    return value.isoformat() if isinstance(value, date | time) else f"{value:f}"
