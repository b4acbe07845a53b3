"""The one pure function from a file and hints to its reading and its tables."""

import reprlib
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import chain
from numbers import Real
from operator import or_
from os import PathLike, fspath
from pathlib import Path
from types import UnionType

from pytheas_core.discovery import Model
from pytheas_core.errors import PytheasError, Refused
from pytheas_core.model import DEFAULT_THRESHOLD, NO_HINTS, Hints, PartReading, Reading
from pytheas_core.reading import Grid, read_grids
from pytheas_core.tables.builder import TableBuilder
from pytheas_core.tables.conform import conform_tables, with_labels
from pytheas_core.tables.questions import merge_alike
from pytheas_core.tables.structure import Placement, count_rows, cover_sheet_lines, place_tables
from pytheas_core.tables.table import Table
from pytheas_core.tables.values import ConventionEvidence


@dataclass(frozen=True)
class Interpretation:
    """The result of `interpret`: the reading, each part's grid by name, and the tables."""

    reading: Reading
    grids: dict[str, Grid]
    tables: list[Table]

    def gated(self, threshold: float = DEFAULT_THRESHOLD) -> list[Table]:
        """Return the tables, marking as held those with a doubt or a confidence under `threshold`.

        Raises `Refused` if there is no table, so that an empty result cannot go unnoticed.
        """
        if not self.tables:
            raise Refused("no_table", " ".join(self.reading.unread) or "No table was found in the file.")
        return [replace(table, held=bool(table.doubts) or table.confidence < threshold) for table in self.tables]


def interpret(
    path: str | PathLike[str], hints: Hints = NO_HINTS, *, name: str | None = None, model: Model | None = None
) -> Interpretation:
    """Read a file, and return its reading, grids and tables. No table is held, however unsure it is.

    `name` is the file's path as its sender knows it, which may give its period. Raises `Refused` if the file cannot be
    read, and `BadHint` if a hint cannot apply to it.
    """
    _check_argument("path", path, str | PathLike, "the file's path, as a string or a Path")
    _check_argument("hints", hints, Hints, 'a Hints object, such as Hints(date_order="dmy")')
    _check_argument("name", name, str | PathLike | None, "the file's name, as a string")
    _check_argument("model", model, Model | None, "the result of load_model(path)")
    name = fspath(name or Path(path).name)
    return interpret_grids(read_grids(Path(path), hints, name), hints, name, model)


def interpret_grids(grids: list[Grid], hints: Hints, name: str, model: Model | None) -> Interpretation:
    """Return the interpretation of a file whose grids have already been read."""
    placed = {grid.part: place_tables(grid, hints.for_part(grid.part), model) for grid in grids}
    covers = _covers(grids, placed, hints) if len(grids) > 1 else {}
    notes = tuple(chain.from_iterable(covers.values()))
    tables: list[Table] = []
    parts = []
    for grid in grids:
        places = () if grid.part in covers else placed[grid.part]
        found = _tables_of(places, hints.for_part(grid.part), name, len(tables) + 1)
        accounting = count_rows(found[0].body.grid if found else grid, [table.reading for table in found])
        if rejected := sum(each.reading.conformance.rejected_source_rows for each in found if each.reading.conformance):
            accounting |= {"data": accounting["data"] - rejected, "rejected": rejected}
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
    path: str | PathLike[str],
    hints: Hints = NO_HINTS,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    model: Model | None = None,
) -> list[Table]:
    """Return the tables of a file, and warn of each sheet or member that gave none.

    A table with a doubt, or a confidence under `threshold`, is held: asking for its rows raises `Held` until `accept()`
    is called. Raises `Refused` if the file cannot be read or has no table.
    """
    if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise PytheasError(f"The threshold cannot be {threshold!r}. Give a number from 0 to 1, such as 0.95.")
    found = interpret(path, hints, model=model)
    tables = found.gated(threshold)
    for problem in found.reading.unread:
        warnings.warn(f"{path}: {problem}", stacklevel=2)
    return tables


def _check_argument(name: str, value: object, kind: type | UnionType, wanted: str) -> None:
    if not isinstance(value, kind):
        raise PytheasError(f"The {name} cannot be {reprlib.repr(value)}. Give {wanted}.")


def _covers(grids: Sequence[Grid], placed: dict[str, list[Placement]], hints: Hints) -> dict[str, tuple[str, ...]]:
    """Return the lines of each cover sheet, by part. A file has cover sheets only if another part has a table."""
    unmarked = (grid for grid in grids if not hints.for_part(grid.part).layouts)
    covers = {grid.part: lines for grid in unmarked if (lines := cover_sheet_lines(grid, placed[grid.part]))}
    return covers if any(places for part, places in placed.items() if part not in covers) else {}


def _tables_of(places: Sequence[Placement], hints: Hints, name: str, first_number: int) -> list[Table]:
    """Return the tables of one part, with the columns that the hints declare or add."""
    build = partial(_build, name=name, first_number=first_number)
    if hints.declaration:
        return conform_tables(places, hints, name, first_number, build)
    tables = build(places, hints)
    if hints.labels:
        return [with_labels(each, hints.for_table(each.reading.number), name) for each in tables]
    return tables


def _build(places: Sequence[Placement], hints: Hints, name: str, first_number: int) -> list[Table]:
    """Return the tables of one part. All are profiled first, since one may show how another writes dates."""
    builders = [
        TableBuilder(place, number, hints.for_table(number), name) for number, place in enumerate(places, first_number)
    ]
    evidence = reduce(or_, (builder.evidence for builder in builders), ConventionEvidence())
    return [_asking_once(builder.finish(evidence)) for builder in builders]


def _asking_once(table: Table) -> Table:
    reading = table.reading
    if len(reading.doubts) < 2:
        return table
    return replace(table, reading=replace(reading, doubts=merge_alike(reading.doubts, reading.printed.columns)))
