"""What the ids of staged rows and of loads are hashed from.

Users keep `_load` in their own tables, so this text is a stored format. Every name in it is spelled out here, so that
renaming a class or adding a field changes no id.
"""

import hashlib
from collections.abc import Mapping

from pytheas_core.model import Column, TableReading

_LAYOUT_FIELDS = ("context", "header", "first", "last", "subheaders", "footnotes", "skipped", "columns")
_COLUMN_FIELDS = (
    *("name", "key", "title", "path", "position", "type", "digits", "decimals", "unit", "date_order", "decimal"),
    "notes",
)


def staging_text(sha256: str, table: TableReading, repairs: Mapping[int, tuple[str, ...] | None]) -> str:
    """The text that is hashed, before the rows' fingerprints, to give the id of a table's staged rows."""
    columns = ", ".join(map(_column_text, table.columns)) + "," * (len(table.columns) == 1)
    layout = _fields_text(table.layout, _LAYOUT_FIELDS)
    return f"({sha256!r}, {table.part!r}, Layout({layout}), ({columns}), {dict(repairs)!r})"


def load_id(file_key: str, table_number: int, feed: str, staged_id: str, decision: int | None) -> str:
    """The `_load` of a table's rows."""
    # The empty bytes are part of the stored format.
    text = repr(((file_key, table_number, feed, staged_id, b""), decision))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _column_text(column: Column) -> str:
    return f"Column({_fields_text(column, _COLUMN_FIELDS)}, meaning=None)"


def _fields_text(value: object, names: tuple[str, ...]) -> str:
    return ", ".join(f"{name}={getattr(value, name)!r}" for name in names)
