"""The one pure function from a file and hints to its reading and its tables."""

from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from os import PathLike
from pathlib import Path

from pytheas_core.discovery.find import find_tables
from pytheas_core.discovery.model import Model, load_model
from pytheas_core.doubts import GATE
from pytheas_core.errors import BadHint, Refused
from pytheas_core.hints import NO_HINTS, Hints
from pytheas_core.layout import Finding, Layout
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.source import read_grids
from pytheas_core.tables.accounting import count_rows
from pytheas_core.tables.conventions import Evidence
from pytheas_core.tables.draft import Draft
from pytheas_core.tables.reading import PartReading, Reading
from pytheas_core.tables.table import Table

MOST_TABLES = 5_000


@dataclass(frozen=True)
class Interpretation:
    reading: Reading
    grids: dict[str, Grid]
    tables: list[Table]

    def gated(self, threshold: float = GATE) -> list[Table]:
        """The tables, with those in doubt marked as held. To find none is a refusal, so that it cannot go unseen."""
        if not self.tables:
            raise Refused(
                "no_table", "No table was found in the file. `pytheas discover` shows how its rows were read."
            )
        return [replace(table, held=bool(table.doubts) or table.confidence < threshold) for table in self.tables]


def interpret(
    path: Path, hints: Hints = NO_HINTS, *, name: str | None = None, model: Model | None = None
) -> Interpretation:
    """Read a file. `name` is its path as the user knows it, which may give its period. The gate is not applied."""
    name = name or path.name
    grids = read_grids(path, hints, name)
    findings = [_findings(grid, hints.for_part(grid.part), model) for grid in grids]
    if (count := sum(map(len, findings))) > MOST_TABLES:
        raise Refused(
            "too_many_tables", f"{name} has {count:,} tables, and the limit is {MOST_TABLES:,}. Split the file."
        )

    tables: list[Table] = []
    parts = []
    for grid, found in zip(grids, findings, strict=True):
        of_part = hints.for_part(grid.part)
        numbered = enumerate(found, len(tables) + 1)
        drafts = [Draft(grid, finding, number, of_part.for_table(number), name) for number, finding in numbered]
        evidence = reduce(or_, (draft.evidence for draft in drafts), Evidence())
        finished = [draft.finish(evidence) for draft in drafts]
        accounting = count_rows(grid, [table.reading for table in finished])
        parts.append(PartReading(name=grid.part, dialect=grid.dialect, row_count=grid.row_count, accounting=accounting))
        tables += finished
    reading = Reading(parts=tuple(parts), tables=tuple(table.reading for table in tables))
    return Interpretation(reading, {grid.part: grid for grid in grids}, tables)


def read_tables(
    path: str | PathLike[str], hints: Hints = NO_HINTS, *, threshold: float = GATE, model: Model | None = None
) -> list[Table]:
    """The tables of a file. One with a doubt, or a confidence under `threshold`, is held: it shows its reading, and
    raises `Held` when asked for rows, until `accept()` is called."""
    return interpret(Path(path), hints, model=model).gated(threshold)


def _findings(grid: Grid, hints: Hints, model: Model | None) -> list[Finding]:
    if hints.layouts is None:
        return find_tables(grid, model or load_model())
    for layout in hints.layouts:
        _check(layout, grid)
    for index, layout in enumerate(in_order := sorted(hints.layouts, key=lambda layout: layout.first)):
        for later in in_order[index + 1 :]:
            if later.first > layout.last:
                break
            (left, right), (start, stop) = (each.columns or (1, grid.width) for each in (layout, later))
            if later.first <= later.last and start <= right and left <= stop:
                raise BadHint(f"Row {later.first} is in two tables, so it would be loaded twice.")
    return [Finding(layout, 1.0) for layout in hints.layouts]


def _check(layout: Layout, grid: Grid) -> None:
    outside = (*layout.context, *layout.header, *layout.footnotes)
    listed = (*outside, *layout.subheaders, *layout.skipped)
    body = f"rows {layout.first} to {layout.last}"
    if not 0 <= layout.first - 1 <= layout.last <= grid.row_count:
        raise BadHint(f"A table cannot have {body}: the file has rows 1 to {grid.row_count}.")
    if wrong := [row for row in listed if not 1 <= row <= grid.row_count]:
        raise BadHint(f"There is no row {wrong[0]}: the file has rows 1 to {grid.row_count}.")
    if wrong := [row for row in outside if layout.first <= row <= layout.last]:
        raise BadHint(f"Row {wrong[0]} cannot be a title, header or footnote and also in the body, {body}.")
    if wrong := [row for row in layout.subheaders if not layout.first <= row <= layout.last]:
        raise BadHint(f"Row {wrong[0]} cannot be a subheader, since it is outside the body, {body}.")
    if layout.columns and not 1 <= layout.columns[0] <= min(layout.columns[1], grid.width):
        first, last = layout.columns
        raise BadHint(f"A table cannot have columns {first} to {last}: the file has columns 1 to {grid.width}.")
