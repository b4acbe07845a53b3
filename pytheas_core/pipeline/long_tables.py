"""A feed's facts and relations, as long tables beside it. They hold the loads that it holds, and change with it."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from pytheas_core.catalog.models import Table
from pytheas_core.facts.passage import prose_of
from pytheas_core.facts.records import COLUMNS, Record, fact_records, tuple_records
from pytheas_core.pipeline.rereading import part_of
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.reading.source import read_grids
from pytheas_core.settings import Settings
from pytheas_core.tables.csvw import describe
from pytheas_core.tables.names import LONGEST_NAME
from pytheas_core.tables.table import ROW
from pytheas_core.tables.types import arrow_type
from pytheas_core.warehouse.interface import Name
from pytheas_core.warehouse.publish import Load, Plan

_RECORDS_A_BATCH = 10_000


@dataclass(frozen=True)
class LongTable:
    sort: str
    name: str
    # Added to its feed's revision and to the id of each load. It changes when the relations do.
    suffix: str


def long_tables(settings: Settings, feed: str, existing: Collection[str]) -> list[LongTable]:
    """One that exists is kept in step even when it is turned off, so that it never holds what its feed has lost."""
    schema, table = Name.parse(feed)
    if len(table.encode()) > (room := LONGEST_NAME - len("__relations")):
        table = f"{table.encode()[: room - 7].decode(errors='ignore')}_{_digest(table)}"
    facts = LongTable("facts", f"{schema}.{table}__facts", "-facts")
    relations = LongTable("relations", f"{schema}.{table}__relations", f"-{_digest(repr(settings.relations))}")
    wanted = {facts: settings.facts, relations: settings.facts and settings.relations}
    return [each for each, on in wanted.items() if on or each.name in existing]


def long_plan(workspace: Workspace, long: LongTable, feed: Plan, tables: Callable[[list[str]], list[Table]]) -> Plan:
    """The facts of a merged feed repeat its key, so that they are overwritten with their row."""
    keys = {name: f"key_{place}" for place, name in enumerate(feed.key, 1)} if long.sort == "facts" else {}
    columns = (
        *COLUMNS[long.sort],
        *(replace(each, name=keys[each.name]) for each in feed.columns if each.name in keys),
    )
    schema = pa.schema((column.name, arrow_type(column)) for column in (*COLUMNS[long.sort], ROW))

    def load_of(table: Table, parent: Load) -> Load:
        assert table.reading
        document = describe(
            replace(table.reading, columns=columns, totals=()), url=f"{long.name}.csv", source=table.file.path
        )
        del document["tableSchema"]["primaryKey"]
        entry = {
            "load": f"{table.load}{long.suffix}",
            "feed": long.name,
            "row_count": None,
            "document": json.dumps(document),
        }
        batches = _batches(_records(workspace, table, long.sort), schema)
        return Load(parent.entry | entry, _of_rows(batches, parent.batches, keys) if long.sort == "facts" else batches)

    def fetch(some: Sequence[str]) -> list[Load]:
        loads = [load.removesuffix(long.suffix) for load in some]
        return list(map(load_of, tables(loads), feed.fetch(loads)))

    return replace(
        feed,
        name=Name.parse(long.name),
        revision=feed.revision + long.suffix,
        columns=columns,
        comment=f"The {long.sort} of {feed.name}. Join to it on _file and _row.",
        loads=[load + long.suffix for load in feed.loads],
        fetch=fetch,
        key=list(keys.values()),
    )


def _records(workspace: Workspace, table: Table, sort: str) -> Iterator[Record]:
    """The stored file is parsed again, since a spool has neither the labels' rows nor the prose."""
    file, reading = table.file, table.reading
    assert reading and file.reading
    with workspace.store.file(file.sha256) as local:
        grid = part_of(read_grids(local, table.hints, file.path), reading.part)
        prose = prose_of(grid, reading, file.reading.tables)
        if sort == "facts":
            yield from fact_records(grid, reading, prose, table.hints)
        else:
            yield from tuple_records(grid, reading, prose, workspace.settings.relations)


def _batches(records: Iterator[Record], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    while some := list(islice(records, _RECORDS_A_BATCH)):
        yield pa.RecordBatch.from_pylist(some, schema)


def _of_rows(
    facts: Iterator[pa.RecordBatch], loaded: Iterator[pa.RecordBatch], keys: dict[str, str]
) -> Iterator[pa.RecordBatch]:
    """The facts of the rows that are loaded, with those rows' keys. Both come in the order of the rows."""
    batch = next(facts, None)
    for rows in filter(len, loaded):
        while batch is not None:
            places = pc.index_in(batch[ROW.name], rows[ROW.name])
            found = batch.filter(places.is_valid())
            for name in keys.keys() & set(rows.schema.names):
                found = found.append_column(keys[name], rows[name].take(places.drop_null()))
            yield found
            if batch[ROW.name][-1].as_py() > rows[ROW.name][-1].as_py():
                break
            batch = next(facts, None)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]
