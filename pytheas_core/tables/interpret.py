"""The one pure function from a file and hints to its reading and its tables."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from operator import or_
from os import PathLike
from pathlib import Path

from pytheas_core.discovery.model import Model
from pytheas_core.doubts import GATE
from pytheas_core.errors import Refused
from pytheas_core.hints import NO_HINTS, Hints
from pytheas_core.layout import Finding
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.source import read_grids
from pytheas_core.tables.accounting import count_rows
from pytheas_core.tables.covers import cover_lines
from pytheas_core.tables.draft import Draft
from pytheas_core.tables.placing import Place, place_tables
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
    return interpret_grids(read_grids(path, hints, name), hints, name, model)


def interpret_grids(
    grids: list[Grid], hints: Hints, name: str, model: Model | None, findings: Mapping[str, list[Finding]] | None = None
) -> Interpretation:
    """`findings` has what discovery finds in some of the parts, if that is known."""
    known = findings or {}
    placed = {grid.part: place_tables(grid, hints.for_part(grid.part), model, known.get(grid.part)) for grid in grids}
    covers = _covers(grids, placed, hints) if len(grids) > 1 else {}
    notes = tuple(chain.from_iterable(covers.values()))
    tables: list[Table] = []
    parts = []
    for grid in grids:
        places = () if grid.part in covers else placed[grid.part]
        found = _tables_of(places, hints.for_part(grid.part), name, len(tables) + 1)
        accounting = count_rows(found[0].body.grid if found else grid, [table.reading for table in found])
        if grid.part in covers:
            accounting["context"] = accounting.pop("other", 0)
        part = PartReading(
            name=grid.part,
            dialect=grid.dialect,
            row_count=grid.row_count,
            accounting=accounting,
            error=grid.refused.message if grid.refused else None,
            cause=grid.refused.cause if grid.refused else None,
        )
        parts.append(part)
        tables += [replace(each, reading=replace(each.reading, file_notes=notes)) for each in found] if notes else found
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


def _covers(grids: Sequence[Grid], placed: dict[str, list[Place]], hints: Hints) -> dict[str, tuple[str, ...]]:
    """The lines of each part that is only notes on the file's tables, if the file has any."""
    unmarked = (grid for grid in grids if not hints.for_part(grid.part).layouts)
    covers = {grid.part: lines for grid in unmarked if (lines := cover_lines(grid, placed[grid.part]))}
    return covers if any(places for part, places in placed.items() if part not in covers) else {}


def _tables_of(places: Sequence[Place], hints: Hints, name: str, first_number: int) -> list[Table]:
    drafts = [Draft(place, number, hints.for_table(number), name) for number, place in enumerate(places, first_number)]
    evidence = reduce(or_, (draft.evidence for draft in drafts), Evidence())
    return [draft.finish(evidence) for draft in drafts]
