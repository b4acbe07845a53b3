"""The CSVW document of a table. It describes the normalised values, as `pytheas extract` writes them."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from pytheas_core.errors import PytheasError
from pytheas_core.model import Column, Meaning, TableReading, unique_names
from pytheas_core.tables.table import ROW_COLUMN

Json = dict[str, Any]

NAMESPACE = "urn:pytheas:csvw:"
_NOT_IN_URL = re.compile(r"[^\w./-]")
_DATATYPES = {
    "integer": "integer",
    "decimal": "decimal",
    "float": "double",
    "date": "date",
    "time": "time",
    "timestamp": "dateTime",
    "timestamptz": "dateTimeStamp",
    "boolean": "boolean",
}
_ADDED = {
    "_group": "The labels over the row in the source.",
    "_marks": "JSON, by column name: the markers, signs and footnote marks that the row's cells carried.",
    "_total": "Whether the row is worked out from others, as a total is.",
    "_period": "The period in ISO 8601, or the header as it is if it names none.",
    "_column": "The number in the source of the column that the row was made from, from 1.",
    "_row": "The row's number in the source, from 1.",
}


def describe(
    table: TableReading,
    *,
    url: str = "table.csv",
    source: str | None = None,
    sha256: str | None = None,
    review_status: str | None = None,
    decision: str | None = None,
) -> Json:
    """Return the CSVW document of a table, given its `reading`.

    `url` names the CSV that is described, and `source` the file that it was cut from. Both are plain paths.
    """
    if not isinstance(table, TableReading):
        raise PytheasError(f"A {type(table).__name__} cannot be described. Give one table's reading: table.reading.")
    url = _NOT_IN_URL.sub(lambda match: quote(match[0]), url)
    columns = (*table.columns, ROW_COLUMN)
    names = _csvw_names(columns)
    key = [name for column, name in zip(columns, names, strict=True) if column.name in ("_column", "_row")]
    document = {
        "@context": "http://www.w3.org/ns/csvw",
        "url": url,
        "dc:title": table.title,
        "dc:description": "\n".join(table.context[1:]),
        "dc:temporal": table.period,
        "notes": [_note(text, url) for text in (*table.footnotes, *table.file_notes)],
        "prov:wasDerivedFrom": _lineage(table, source, sha256),
        **_ours(
            confidence=table.confidence,
            layoutConfidence=table.layout_confidence,
            doubts=[doubt.message for doubt in table.doubts],
            reviewStatus=review_status,
            decision=decision,
            rowCount=table.row_count,
            shape=table.shape if table.printed_columns else None,
            totals=[
                _ours(
                    row=total.row,
                    label=total.label,
                    sums=[_ours(column=name, sum=value) for name, value in total.sums.items()],
                )
                for total in table.totals
            ],
        ),
        "dialect": {"encoding": "utf-8", "delimiter": ",", "headerRowCount": 1, "trim": False},
        "tableSchema": {
            "columns": [_column(column, name, table) for column, name in zip(columns, names, strict=True)],
            "primaryKey": key if key[1:] else key[0],
        },
    }
    return _given(document)


def _csvw_names(columns: Sequence[Column]) -> list[str]:
    """Return the columns' names as CSVW allows them: with no leading underscore, and percent-escaped."""
    names = [f"source{column.name}" if column.name in _ADDED else column.name for column in columns]
    return [quote(name) for name in unique_names(names)]


def _column(column: Column, name: str, table: TableReading) -> Json:
    line = "Row" if table.shape == "transposed" else "Column"
    levels = {f"rdf:_{depth}": label for depth, label in enumerate(column.path, 1)}
    meaning = column.meaning or Meaning()
    described = {
        "name": name,
        # The first is the text in the CSV's header row.
        "titles": list(dict.fromkeys(filter(None, (column.name, column.title)))),
        "datatype": _DATATYPES.get(column.type or "", "string"),
        "dc:title": column.title,
        "dc:description": " ".join(column.notes) or _ADDED.get(column.name),
        "schema:unitText": column.unit or meaning.physical_unit,
        **_ours(
            warehouseName=column.name,
            **{
                f"source{line}": None if column.role else column.position,
                f"source{line}s": ";".join(map(str, filter(None, column.sources))),
            },
            scale=meaning.scale,
            unitKind=meaning.kind,
            currency=meaning.currency,
            statedScale=meaning.stated_scale if meaning.stated_scale != meaning.scale else None,
            evidence=list(meaning.quotes),
            headerPath={"@type": "rdf:Seq", **levels} if len(levels) > 1 else None,
        ),
    }
    return _given(described)


def _note(text: str, url: str) -> Json:
    return {"@type": "oa:Annotation", "oa:hasTarget": {"@id": url}, "oa:hasBody": {"rdf:value": text}}


def _lineage(table: TableReading, source: str | None, sha256: str | None) -> Json:
    layout = table.layout
    first = min((*layout.header, layout.first))
    file = {"@id": source and quote(source, errors="replace"), **_ours(sha256=sha256)}
    derived = {
        "@id": source and f"{file['@id']}#row={first}-{max(first, layout.last)}",
        "@type": "prov:Entity",
        "dc:isPartOf": _given(file),
        **_ours(
            part=table.part,
            table=table.number,
            regions=[
                _ours(page=region.page, bbox=",".join(map(str, region.bbox)), rows=f"{region.first}-{region.last}")
                for region in table.regions
            ],
            headerRows=";".join(map(str, layout.header)),
            bodyRows=f"{layout.first}-{layout.last}" if layout.first <= layout.last else None,
        ),
    }
    return _given(derived)


def _ours(**properties: Any) -> Json:
    """Return the properties that have a value, under names in Pytheas's own namespace."""
    return _given({NAMESPACE + name: value for name, value in properties.items()})


def _given(properties: Json) -> Json:
    """Return the properties that have a value. Zero counts as one."""
    return {name: value for name, value in properties.items() if value or value == 0}
