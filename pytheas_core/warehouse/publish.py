"""Make a feed's table hold exactly the loads that it should, inside one transaction.

The ledger says what is there, so running this again after a crash, or twice, changes nothing.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from pytheas_core.databases import VISIBLE_NUL
from pytheas_core.errors import PytheasError
from pytheas_core.reading.arrays import repeated
from pytheas_core.tables.reading import Column, Meaning
from pytheas_core.tables.types import arrow_type
from pytheas_core.warehouse.columns import LINEAGE, converts_in_place, widen
from pytheas_core.warehouse.interface import ROWS_A_BATCH, LoadError, Name, Transaction
from pytheas_core.warehouse.ledger import Ledger, Owned

_BYTES_A_BATCH = 32 << 20
# The columns that repeat a field of the ledger's entry. As dictionaries they cost less to build and to store.
_OF_THE_LOAD = {"_file": "file", "_load": "load"}


@dataclass(frozen=True)
class Load:
    # Its line of the ledger, and its rows with `_row`.
    entry: dict[str, Any]
    batches: Iterator[pa.RecordBatch]


@dataclass(frozen=True, kw_only=True)
class Plan:
    name: Name
    revision: str
    columns: Sequence[Column]
    comment: str = ""
    # The ids of the loads that the table should hold, oldest first, and a way to fetch some of them.
    loads: Sequence[str]
    fetch: Callable[[Sequence[str]], Sequence[Load]]
    # A later row takes the place of an earlier one with the same key.
    key: Sequence[str] = ()
    # Which of some file keys the catalog knows. The loads of other files are not this plan's to remove.
    known: Callable[[Collection[str]], Collection[str]]


@dataclass(frozen=True)
class Published:
    added: Sequence[str]
    removed: Collection[str]
    row_count: int


def publish(sql: Transaction, plan: Plan) -> Published:
    ledger = Ledger(sql)
    owned, present = ledger.owned(plan.name), ledger.loads(plan.name)
    exists = bool(sql.existing([plan.name]))
    if exists and not (owned and {column.name for column in owned.columns} <= set(sql.column_names(plan.name))):
        raise LoadError(
            f"{plan.name} exists, but not as Pytheas made it, so it is left alone. "
            "Rename it, or route these files to another table in pytheas.toml and reprocess them."
        )
    if not exists:
        ledger.forget(present)
        present = {}
        if not plan.loads:
            return Published([], [], 0)

    unwanted = {load: present[load] for load in present.keys() - set(plan.loads)}
    known = plan.known(set(unwanted.values()))
    removed = {load for load, file_key in unwanted.items() if file_key in known}
    shared = len(removed) < len(unwanted)
    columns, replay = _shape(sql, plan, owned.columns if owned and exists else None, shared)

    added = [load for load in plan.loads if load not in present]
    # A merge has overwritten rows, so it can go forward but not back.
    replay |= bool(plan.key) and (bool(removed) or added != list(plan.loads[len(plan.loads) - len(added) :]))
    sql.delete(plan.name, "_load", removed | (present.keys() & plan.loads if replay else set()))
    ledger.forget(removed)

    loads = plan.fetch(plan.loads if replay else added)
    schema = pa.schema((column.name, _arrow_type(column)) for column in columns)
    for group in [[load] for load in loads] if plan.key else filter(None, [loads]):
        rows = (_conform(batch, schema, load.entry) for load in group for batch in load.batches)
        with _streamed(_regrouped(rows), schema) as reader:
            sql.append(plan.name, columns, reader)
        if plan.key and set(plan.key) <= set(schema.names):
            sql.delete_older(plan.name, plan.key, group[0].entry["load"])
    ledger.record([load.entry for load in loads if load.entry["load"] not in present])
    ledger.own(plan.name, Owned(plan.revision, columns))
    return Published(added, removed, sql.count(plan.name))


def _shape(sql: Transaction, plan: Plan, had: list[Column] | None, shared: bool) -> tuple[list[Column], bool]:
    """Create or alter the table. Returns its columns, and whether a change of type emptied one of them."""
    columns = [*plan.columns, *LINEAGE]
    replay = False
    if had is None:
        sql.create(plan.name, columns)
    elif not plan.loads:
        return had, False
    else:
        old = {column.name: column for column in had}
        for place, column in enumerate(columns):
            if column.name not in old:
                sql.add_column(plan.name, column)
                continue
            before = old.pop(column.name)
            if (wide := widen(before, column)) and (shared or wide.type == column.type or column.type is None):
                columns[place] = column = replace(column, type=wide.type, digits=wide.digits, decimals=wide.decimals)
            in_place = converts_in_place(before, column)
            if shared and not in_place:
                raise LoadError(
                    f"{plan.name}.{column.name} holds {before.type} values that another catalog loaded, "
                    f"and these files have {column.type} values. Route them to another table and reprocess them."
                )
            sql.retype(plan.name, before, column, keep_values=in_place and before.type is not None)
            replay |= not in_place
        if shared:
            columns += old.values()
        else:
            for column in old.values():
                sql.drop_column(plan.name, column)
    remarks = {column.name: remark for column in columns if (remark := _remark(column))}
    sql.comment(plan.name, _without_nul(plan.comment), remarks)
    return columns, replay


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
    given |= {name: repeated(entry[field], len(batch)) for name, field in _OF_THE_LOAD.items()}
    arrays = [_cast(given.get(name), type, len(batch)) for name, type in zip(schema.names, schema.types, strict=True)]
    return pa.RecordBatch.from_arrays(arrays, schema=schema)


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
