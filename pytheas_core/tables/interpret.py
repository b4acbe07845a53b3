"""The one pure function from a file and hints to its reading and its tables."""

import warnings
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from os import PathLike
from pathlib import Path

from pytheas_core.discovery.model import Model
from pytheas_core.doubts import GATE
from pytheas_core.errors import Refused
from pytheas_core.hints import NO_HINTS, Hints
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.source import read_grids
from pytheas_core.tables.accounting import count_rows
from pytheas_core.tables.draft import Draft
from pytheas_core.tables.placing import place_tables
from pytheas_core.tables.reading import PartReading, Reading
from pytheas_core.tables.table import Table
from pytheas_core.tables.values.conventions import Evidence


@dataclass(frozen=True)
class Interpretation:
    reading: Reading
    grids: dict[str, Grid]
    tables: list[Table]

    def gated(self, threshold: float = GATE) -> list[Table]:
        """The tables, with those in doubt marked as held. To find none is a refusal, so that it cannot go unseen."""
        if not self.tables:
            raise Refused("no_table", " ".join(self.reading.unread) or "No table was found in the file.")
        return [replace(table, held=bool(table.doubts) or table.confidence < threshold) for table in self.tables]


def interpret(
    path: Path, hints: Hints = NO_HINTS, *, name: str | None = None, model: Model | None = None
) -> Interpretation:
    """Read a file. `name` is its path as the user knows it, which may give its period. The gate is not applied."""
    name = name or path.name
    grids = read_grids(path, hints, name)
    tables: list[Table] = []
    parts = []
    for grid in grids:
        found = _tables_of(grid, hints.for_part(grid.part), model, name, len(tables) + 1)
        part = PartReading(
            name=grid.part,
            dialect=grid.dialect,
            row_count=grid.row_count,
            accounting=count_rows(found[0].body.grid if found else grid, [table.reading for table in found]),
            error=grid.refused.message if grid.refused else None,
            cause=grid.refused.cause if grid.refused else None,
        )
        parts.append(part)
        tables += found
    reading = Reading(parts=tuple(parts), tables=tuple(table.reading for table in tables))
    return Interpretation(reading, {grid.part: grid for grid in grids}, tables)


def read_tables(
    path: str | PathLike[str], hints: Hints = NO_HINTS, *, threshold: float = GATE, model: Model | None = None
) -> list[Table]:
    """The tables of a file. One with a doubt, or a confidence under `threshold`, is held: it shows its reading, and
    raises `Held` when asked for rows, until `accept()` is called."""
    found = interpret(Path(path), hints, model=model)
    tables = found.gated(threshold)
    for problem in found.reading.unread:
        warnings.warn(f"{path}: {problem}", stacklevel=2)
    return tables


def _tables_of(grid: Grid, hints: Hints, model: Model | None, name: str, first_number: int) -> list[Table]:
    places = enumerate(place_tables(grid, hints, model), first_number)
    drafts = [Draft(place, number, hints.for_table(number), name) for number, place in places]
    evidence = reduce(or_, (draft.evidence for draft in drafts), Evidence())
    return [draft.finish(evidence) for draft in drafts]
