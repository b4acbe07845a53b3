"""Make a feed's table hold exactly the loads that it should, inside one transaction.

The ledger says what is there, so running this again after a crash, or twice, changes nothing.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pytheas_core.arrays import constant_array
from pytheas_core.errors import PytheasError
from pytheas_core.model import Column, Meaning
from pytheas_core.tables import arrow_type
from pytheas_core.warehouse.columns import LINEAGE, VISIBLE_NUL, converts_in_place, widen
from pytheas_core.warehouse.interface import ROWS_A_BATCH, LoadError, Name, Transaction
from pytheas_core.warehouse.ledger import Ledger, OwnedTable

_BYTES_A_BATCH = 32 << 20
# The columns that repeat a field of the ledger's entry. As dictionaries they cost less to build and to store.
_OF_THE_LOAD = {"_file": "file", "_load": "load"}


@dataclass(frozen=True)
class Load:
    """One load's line of the ledger, and its rows with `_row`."""

    entry: dict[str, Any]
    batches: Iterator[pa.RecordBatch]


class WantedLoad(NamedTuple):
    """Which rows of a load the table should hold."""

    # "CARRIED-OMITTED": digests of the values that it takes from other loads and of the rows that it leaves out.
    selection: str | None
    # None where only reading the load would tell.
    row_count: int | None


class LoadSource(Protocol):
    """Where the rows of the loads come from."""

    def available(self, loads: Sequence[str]) -> Collection[str]:
        """Those of the loads whose rows can still be read."""

    def fetch(self, loads: Sequence[str]) -> Sequence[Load]:
        """The loads, whose rows are read only when their batches are."""

    def omitted_rows(self, load: str) -> NDArray[np.int64] | None:
        """The `_row` of each row that a load leaves out, or None if deleting those would not be enough."""


@dataclass(frozen=True, kw_only=True)
class WantedTable:
    """What a warehouse table should be."""

    name: Name
    revision: str
    catalog: str = ""
    policy: str = "append"
    columns: Sequence[Column]
    comment: str = ""
    # By id, oldest first.
    loads: Mapping[str, WantedLoad]
    source: LoadSource


@dataclass(frozen=True)
class Published:
    """What changed in a table. The lists hold the ids of loads."""

    added: Sequence[str] = ()
    removed: Collection[str] = ()
    # Loads that only lost rows, and loads that were made again since something else had deleted or added rows of them.
    trimmed: Collection[str] = ()
    repaired: Collection[str] = ()
    # Loads that the table lacks rows of, which can no longer be read.
    missing: Collection[str] = ()
    rows_added: int = 0
    rows_removed: int = 0
    row_count: int = 0


def publish(sql: Transaction, wanted: WantedTable) -> Published:
    """Delete and insert the difference between what the ledger says that a table holds and what it should."""
    ledger, name = Ledger(sql), wanted.name
    owned, present = ledger.owned(name), ledger.selections(name)
    exists = bool(sql.existing([name]))
    if exists and not (owned and {column.name for column in owned.columns} <= set(sql.column_names(name))):
        raise LoadError(
            f"{name} exists, but not as Pytheas made it, so it is left alone. "
            "Rename it, or route these files to another table in pytheas.toml and reprocess them."
        )
    if not exists:
        ledger.forget(present)
        present = {}
        if not wanted.loads:
            return Published()
    rows_before = sql.count(name) if exists else 0
    columns, is_emptied = _alter(sql, wanted, owned.columns if owned and exists else None)

    removed = present.keys() - wanted.loads.keys()
    sql.delete(name, "_load", removed)
    changed = {
        load for load in present.keys() & wanted.loads.keys() if present[load][0] != wanted.loads[load].selection
    }
    trimmed = {load for load in changed if not is_emptied and _trim(sql, wanted, load, present[load][0])}
    # The ledger is trusted while the table has as many rows as it says.
    recorded = [row_count for _, row_count in present.values()]
    is_intact = rows_before > 0 if None in recorded else rows_before == sum(filter(None, recorded))
    damaged = set() if is_intact and not trimmed else _miscounted(sql, wanted, present.keys() - removed)
    outdated = present.keys() - removed if is_emptied else (changed - trimmed) | damaged

    due = [load for load in wanted.loads if load not in present or load in outdated]
    available = wanted.source.available(due)
    if is_emptied and (lost := outdated - set(available)):
        raise LoadError(f"A column of {name} changes its type, and {len(lost):,} of its loads can no longer be read.")
    added = [load for load in due if load in available]
    sql.delete(name, "_load", outdated.intersection(added))
    rows_kept = sql.count(name) if removed or trimmed or outdated else rows_before
    loads = wanted.source.fetch(added)
    _insert(sql, name, columns, loads)

    trimmed -= outdated
    ledger.forget([*removed, *trimmed, *outdated.intersection(added)])
    ledger.record([load.entry for load in (*loads, *wanted.source.fetch(sorted(trimmed)))])
    ledger.own(name, OwnedTable(wanted.revision, columns, wanted.catalog, wanted.policy))
    row_count = sql.count(name)
    repaired, missing = (damaged - changed).intersection(added), set(due) - set(added)
    return Published(
        added, removed, trimmed, repaired, missing, row_count - rows_kept, rows_before - rows_kept, row_count
    )


def _trim(sql: Transaction, wanted: WantedTable, load: str, had: str | None) -> bool:
    """Delete the rows that a load now leaves out, unless it must be loaded again anyway. Returns whether it did."""
    carried_before, carried_now = ((each or "-").partition("-")[0] for each in (had, wanted.loads[load].selection))
    if carried_before != carried_now or (rows := wanted.source.omitted_rows(load)) is None:
        return False
    sql.delete_rows(wanted.name, load, rows)
    return True


def _miscounted(sql: Transaction, wanted: WantedTable, loads: Collection[str]) -> set[str]:
    """Those of the loads of which the table has another number of rows than it should."""
    counts = sql.count_by_load(wanted.name) if loads else {}
    return {
        load
        for load in loads
        if (not counts if (expected := wanted.loads[load].row_count) is None else counts.get(load, 0) != expected)
    }


def _insert(sql: Transaction, name: Name, columns: Sequence[Column], loads: Sequence[Load]) -> None:
    if loads:
        schema = pa.schema((column.name, _arrow_type(column)) for column in columns)
        rows = (_conform(batch, schema, load.entry) for load in loads for batch in load.batches)
        with _streamed(_regrouped(rows), schema) as reader:
            sql.append(name, columns, reader)


def _alter(sql: Transaction, wanted: WantedTable, had: list[Column] | None) -> tuple[list[Column], bool]:
    """Create or alter the table. Returns its columns, and whether a change of type emptied one of them."""
    columns = [*wanted.columns, *LINEAGE]
    is_emptied = False
    if had is None:
        sql.create(wanted.name, columns)
    elif not wanted.loads:
        return had, False
    else:
        old = {column.name: column for column in had}
        for place, column in enumerate(columns):
            if column.name not in old:
                sql.add_column(wanted.name, column)
                continue
            before = old.pop(column.name)
            if (wide := widen(before, column)) and (wide.type == column.type or column.type is None):
                columns[place] = column = replace(column, type=wide.type, digits=wide.digits, decimals=wide.decimals)
            in_place = converts_in_place(before, column)
            sql.retype(wanted.name, before, column, keep_values=in_place and before.type is not None)
            is_emptied |= not in_place
        for column in old.values():
            sql.drop_column(wanted.name, column)
    remarks = {column.name: remark for column in columns if (remark := _remark(column))}
    sql.comment(wanted.name, _without_nul(wanted.comment), remarks)
    return columns, is_emptied


def _remark(column: Column) -> str:
    meaning = column.meaning or Meaning()
    said = {
        "Unit": column.unit or meaning.physical_unit or (meaning.kind or "").replace("_", " "),
        "Scale": meaning.scale,
        "Stated scale": None if meaning.scale else meaning.stated_scale,
        "Currency": meaning.currency,
    }
    parts = (f"{name}: {value}" for name, value in said.items() if value)
    return _without_nul(". ".join(filter(None, (column.title, *parts, *column.notes))))


def _without_nul(text: str) -> str:
    return text.replace("\0", VISIBLE_NUL)


def _arrow_type(column: Column) -> pa.DataType:
    if column.name in _OF_THE_LOAD:
        return pa.dictionary(pa.int32(), pa.string())
    return arrow_type(column) if column.type else pa.string()


def _conform(batch: pa.RecordBatch, schema: pa.Schema, entry: dict[str, Any]) -> pa.RecordBatch:
    given = dict(zip(batch.schema.names, batch.columns, strict=True))
    given |= {name: constant_array(entry[field], len(batch)) for name, field in _OF_THE_LOAD.items()}
    arrays = [_cast(given.get(name), type, len(batch)) for name, type in zip(schema.names, schema.types, strict=True)]
    return pa.RecordBatch.from_arrays(arrays, schema=schema)


def cast_to(values: pa.Array, column: Column) -> pa.Array:
    """The values in the type of a feed's column, which holds them all."""
    return _cast(values, _arrow_type(column), len(values))


def _cast(values: pa.Array | None, to: pa.DataType, length: int) -> pa.Array:
    if values is None or values.null_count == length:
        return pa.nulls(length, to)
    if values.type == to:
        return values
    if pa.types.is_decimal(to) and pa.types.is_integer(values.type):
        # Arrow casts directly only to a decimal that could hold every 64-bit integer.
        values = values.cast(pa.decimal128(19, 0))
    if pa.types.is_floating(to):
        # Arrow's own cast from decimal can miss the nearest float.
        values = values.cast(pa.string())
    return values.cast(to)


@contextmanager
def _streamed(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[pa.RecordBatchReader]:
    """A database buries an error of the stream that it reads in one of its own. This ends the stream, and raises it."""
    failures = []

    def until_failure() -> Iterator[pa.RecordBatch]:
        try:
            yield from batches
        except PytheasError as error:
            failures.append(error)

    yield pa.RecordBatchReader.from_batches(schema, until_failure())
    if failures:
        raise failures[0]


def _regrouped(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Batches of `ROWS_A_BATCH`, or of fewer rows where those are long."""
    waiting: list[pa.RecordBatch] = []
    rows = size = 0
    for batch in batches:
        size += batch.get_total_buffer_size()
        while len(batch):
            waiting.append(batch.slice(0, ROWS_A_BATCH - rows))
            rows, batch = rows + len(waiting[-1]), batch.slice(len(waiting[-1]))
            if rows == ROWS_A_BATCH or size > _BYTES_A_BATCH:
                yield pa.concat_batches(waiting)
                waiting, rows, size = [], 0, 0
    if rows:
        yield pa.concat_batches(waiting)
