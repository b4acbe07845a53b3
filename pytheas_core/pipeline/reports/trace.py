"""From a row of the warehouse back to its cells in the file that brought it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pyarrow.compute as pc
from sqlalchemy import select
from sqlalchemy.orm import Session

from pytheas_core.catalog import SourceTable, lifecycle
from pytheas_core.errors import PytheasError
from pytheas_core.pipeline.loading.feed_loads import rows_of
from pytheas_core.pipeline.rereading import grids_of, part_of, text_hints
from pytheas_core.pipeline.workspace import Workspace


@dataclass(frozen=True)
class TracedCell:
    """One value, beside the cell that it came from."""

    column: str
    # As a spreadsheet names it: "G6".
    cell: str
    header: str
    text: str
    value: object
    unit: str | None


@dataclass(frozen=True)
class RowTrace:
    """Where one row came from."""

    feed: str
    table: int
    state: str
    file: str
    version: int
    sha256: str
    arrived_at: datetime
    part: str
    page: int | None
    row: int
    decision: str | None
    cells: list[TracedCell]
    # The row as it stands in the file, if `cells` are those of a repair.
    unrepaired: list[str] | None


def trace_row(workspace: Workspace, load: str, row: int) -> RowTrace:
    """Trace one row of the warehouse. `load` and `row` are the row's `_load` and `_row`."""
    with workspace.catalog.read() as session:
        table = _table_of(session, load)
        file, reading = table.file, table.reading
        assert reading
        lifecycle.check_stored(file)
        # A tidy form may have several records for one `_row`, and those of a turned table lie across the rows.
        values = {
            cell: (column, record[column.name])
            for record in _records(workspace, table, row)
            for column in reading.columns
            if (cell := reading.cell_of(column, row, record.get("_column")))
        }
        grid = part_of(grids_of(workspace, file, text_hints(table.hints, repairs=False)), reading.part)
        repairs = table.hints.for_part(reading.part).repairs
        sources = {number: grid.rows(number, number)[0] for number in {row, *(number for number, _ in values)}}
        texts = {number: dict(enumerate(repairs.get(number) or cells, 1)) for number, cells in sources.items()}
        titles = (
            {} if reading.shape == "transposed" else {each.position: each.title for each in reading.printed.columns}
        )
        return RowTrace(
            feed=table.feed.name,
            table=table.id,
            state=table.state,
            file=file.drop.url,
            version=file.drop.versions.index(file) + 1,
            sha256=file.sha256,
            arrived_at=file.arrived_at,
            part=reading.part,
            page=next((region.page for region in reading.regions if region.first <= row <= region.last), None),
            row=row,
            decision=table.decision.label if table.decision else None,
            cells=[
                TracedCell(
                    each.name,
                    f"{_letters(at)}{number}",
                    titles.get(at, each.title),
                    texts[number].get(at, ""),
                    value,
                    each.unit,
                )
                for (number, at), (each, value) in values.items()
            ],
            unrepaired=sources[row] if list(texts[row].values()) != sources[row] else None,
        )


def _table_of(session: Session, load: str) -> SourceTable:
    """A file that was read again to the same effect has the same load, and its latest version stands."""
    tables = (
        select(SourceTable)
        .where(SourceTable.load == load)
        .order_by(SourceTable.loaded_at.is_(None), SourceTable.id.desc())
    )
    if table := session.scalars(tables).first():
        return table
    raise PytheasError(f"The catalog has no load {load}. Give the row's `_load`, and then its `_row`.")


def _records(workspace: Workspace, table: SourceTable, row: int) -> list[dict[str, Any]]:
    batches = (batch.filter(pc.equal(batch["_row"], row)) for batch in rows_of(workspace.store, table))
    if records := [record for batch in batches for record in batch.to_pylist()]:
        return records
    raise PytheasError(f"Row {row} of {table.file.path} is not one of that load's. Give the row's `_row`.")


def _letters(column: int) -> str:
    before, last = divmod(column - 1, 26)
    return (_letters(before) if before else "") + chr(ord("A") + last)
