"""The `_pytheas` schema: which tables are ours, what is loaded in them, and each load's CSVW."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from pytheas_core.errors import PytheasError
from pytheas_core.hints import ColumnType
from pytheas_core.reading.arrays import strings
from pytheas_core.tables.reading import Column
from pytheas_core.tables.types import arrow_type
from pytheas_core.warehouse.interface import Name, Transaction

FORMAT = 1
FEEDS, LOADS, CSVW = (Name("_pytheas", table) for table in ("feeds", "loads", "csvw"))


def _columns(kind: ColumnType, *names: str) -> list[Column]:
    return [Column(name=name, key=name, type=kind) for name in names]


_TABLES = {
    FEEDS: _columns("text", "feed", "revision", "columns") + _columns("integer", "format"),
    LOADS: [
        *_columns("text", "load", "feed", "file", "part", "file_key", "sha256"),
        *_columns("integer", "table_number", "first_row", "last_row", "row_count"),
        *_columns("text", "title", "notes", "period", "decision"),
        *_columns("float", "confidence"),
        *_columns("timestamptz", "loaded_at"),
    ],
    CSVW: _columns("text", "load", "document"),
}


@dataclass(frozen=True)
class Owned:
    """A table that Pytheas created, as its last load left it."""

    revision: str
    columns: list[Column]


class Ledger:
    def __init__(self, transaction: Transaction) -> None:
        self._sql = transaction

    def set_up(self) -> None:
        for name in sorted(_TABLES.keys() - self._sql.existing(_TABLES)):
            self._sql.create(name, _TABLES[name])
        if any(int(version) > FORMAT for (version,) in self._sql.select(FEEDS, ["format"], {})):
            raise PytheasError("The warehouse's ledger was written by a newer Pytheas. Upgrade this one.")

    def revisions(self) -> dict[str, str]:
        """The revision of each feed whose table is there."""
        recorded = {Name.parse(feed): revision for feed, revision in self._sql.select(FEEDS, ["feed", "revision"], {})}
        return {str(name): recorded[name] for name in self._sql.existing(recorded)}

    def owned(self, feed: Name) -> Owned | None:
        for revision, columns in self._sql.select(FEEDS, ["revision", "columns"], {"feed": str(feed)}):
            return Owned(revision, [Column(key=column["name"], **column) for column in json.loads(columns)])
        return None

    def loads(self, feed: Name) -> dict[str, str]:
        """The key of each load's file."""
        return dict(self._sql.select(LOADS, ["load", "file_key"], {"feed": str(feed)}))

    def own(self, feed: Name, owned: Owned) -> None:
        kept = ("name", "type", "digits", "decimals")
        columns = json.dumps([{field: getattr(column, field) for field in kept} for column in owned.columns])
        self._sql.delete(FEEDS, "feed", [str(feed)])
        self._append(FEEDS, [{"feed": str(feed), "revision": owned.revision, "columns": columns, "format": FORMAT}])

    def forget(self, loads: Collection[str]) -> None:
        self._sql.delete(LOADS, "load", loads)
        self._sql.delete(CSVW, "load", loads)

    def record(self, entries: Sequence[Mapping[str, Any]]) -> None:
        """Each entry has the columns of `loads`, and its CSVW as `document`."""
        stamped = [{**entry, "loaded_at": datetime.now(UTC)} for entry in entries]
        self._append(LOADS, stamped)
        self._append(CSVW, stamped)

    def _append(self, name: Name, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            columns = {column.name: _array([row.get(column.name) for row in rows], column) for column in _TABLES[name]}
            self._sql.append(name, _TABLES[name], pa.Table.from_arrays([*columns.values()], [*columns]).to_reader())


def _array(values: Sequence[Any], column: Column) -> pa.Array:
    """By way of text, since `pa.array` would import pandas."""
    return strings([None if value is None else str(value) for value in values]).cast(arrow_type(column))
