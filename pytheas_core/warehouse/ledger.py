"""The `_pytheas` schema: which tables are ours, what is loaded in them, and each load's CSVW."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

import pyarrow as pa

from pytheas_core.arrays import string_array
from pytheas_core.errors import PytheasError
from pytheas_core.model import Column, ColumnType
from pytheas_core.tables import arrow_type
from pytheas_core.warehouse.interface import Name, Transaction

FORMAT = 2
FEEDS, LOADS, CSVW = (Name("_pytheas", table) for table in ("feeds", "loads", "csvw"))


def _columns(kind: ColumnType, *names: str) -> list[Column]:
    return [Column(name=name, key=name, type=kind) for name in names]


_TABLES = {
    FEEDS: _columns("text", "feed", "revision", "columns")
    + _columns("integer", "format")
    + _columns("text", "catalog", "policy"),
    LOADS: [
        *_columns("text", "load", "feed", "file", "part", "file_key", "sha256"),
        *_columns("integer", "table_number", "first_row", "last_row", "row_count"),
        *_columns("text", "title", "notes", "period", "decision"),
        *_columns("float", "confidence"),
        *_columns("timestamptz", "loaded_at"),
        *_columns("text", "selection"),
    ],
    CSVW: _columns("text", "load", "document"),
}


@dataclass(frozen=True)
class OwnedTable:
    """A table that Pytheas created, as its last load left it."""

    revision: str
    columns: list[Column]
    # Where the catalog that loaded it is, and the feed's policy there. Format 1 did not record them.
    catalog: str | None = None
    policy: str | None = None


class LedgerEntry(NamedTuple):
    """What the ledger says of one load."""

    file: str
    sha256: str
    part: str | None
    first_row: int
    last_row: int
    row_count: int | None
    selection: str | None
    decision: str | None


class Ledger:
    """The ledger, within one transaction."""

    def __init__(self, transaction: Transaction) -> None:
        self._sql = transaction

    def set_up(self) -> None:
        """Create the ledger's tables, or add the columns that an older format lacks."""
        existing = self._sql.existing(_TABLES)
        for name in sorted(_TABLES.keys() - existing):
            self._sql.create(name, _TABLES[name])
        if any(int(version) > FORMAT for (version,) in self._sql.select(FEEDS, ["format"], {})):
            raise PytheasError("The warehouse's ledger was written by a newer Pytheas. Upgrade this one.")
        for name in sorted(existing & {FEEDS, LOADS}):
            present = self._sql.column_names(name)
            for column in _TABLES[name]:
                if column.name not in present:
                    self._sql.add_column(name, column)

    def revisions(self) -> dict[str, str]:
        """The revision of each feed whose table is there."""
        recorded = {Name.parse(feed): revision for feed, revision in self._sql.select(FEEDS, ["feed", "revision"], {})}
        return {str(name): recorded[name] for name in self._sql.existing(recorded)}

    def owned(self, feed: Name) -> OwnedTable | None:
        """The ledger's record of a table, or None if Pytheas did not create it."""
        fields = ["revision", "columns", "catalog", "policy"]
        for revision, columns, *more in self._sql.select(FEEDS, fields, {"feed": str(feed)}):
            return OwnedTable(revision, [Column(key=column["name"], **column) for column in json.loads(columns)], *more)
        return None

    def selections(self, feed: Name) -> dict[str, tuple[str | None, int | None]]:
        """For each load of a table: the digest of the rows that were chosen from it, and how many they are."""
        found = self._sql.select(LOADS, ["load", "selection", "row_count"], {"feed": str(feed)})
        return {load: (selection, row_count) for load, selection, row_count in found}

    def entries(self, feed: Name) -> dict[str, LedgerEntry]:
        """Each load of a table."""
        found = self._sql.select(LOADS, ["load", *LedgerEntry._fields], {"feed": str(feed)})
        return {load: LedgerEntry(*fields) for load, *fields in found}

    def csvw(self, load: str) -> Any:
        """The CSVW document of a load."""
        return next((json.loads(text) for (text,) in self._sql.select(CSVW, ["document"], {"load": load})), {})

    def own(self, feed: Name, owned: OwnedTable) -> None:
        """Record a table as it now is."""
        kept = ("name", "type", "digits", "decimals")
        columns = json.dumps([{field: getattr(column, field) for field in kept} for column in owned.columns])
        self._sql.delete(FEEDS, "feed", [str(feed)])
        self._append(FEEDS, [{**vars(owned), "feed": str(feed), "columns": columns, "format": FORMAT}])

    def forget(self, loads: Collection[str]) -> None:
        """Delete the entries and the CSVW of some loads."""
        self._sql.delete(LOADS, "load", loads)
        self._sql.delete(CSVW, "load", loads)

    def record(self, entries: Sequence[Mapping[str, Any]]) -> None:
        """Add some loads. Each entry has the columns of `loads`, and its CSVW as `document`."""
        stamped = [{**entry, "loaded_at": datetime.now(UTC)} for entry in entries]
        self._append(LOADS, stamped)
        self._append(CSVW, stamped)

    def _append(self, name: Name, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            columns = {column.name: _array([row.get(column.name) for row in rows], column) for column in _TABLES[name]}
            self._sql.append(name, _TABLES[name], pa.Table.from_arrays([*columns.values()], [*columns]).to_reader())


def _array(values: Sequence[Any], column: Column) -> pa.Array:
    """By way of text, since `pa.array` would import pandas."""
    return string_array([None if value is None else str(value) for value in values]).cast(arrow_type(column))
