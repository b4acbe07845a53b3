"""Read a table's file again, from its copy in the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pytheas_core.catalog.models import File, Table
from pytheas_core.errors import PytheasError
from pytheas_core.hints import NO_HINTS, Hints
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.source import read_grids
from pytheas_core.tables.interpret import Interpretation, interpret


def reread(workspace: Workspace, table: Table, hints: Hints = NO_HINTS) -> Interpretation:
    """The table's file as the gate read it, or as it would be with further hints."""
    with stored(workspace, table.file) as path:
        return interpret(path, table.hints | hints, name=table.file.path, model=workspace.model)


def source_grid(workspace: Workspace, file: File, part: str, hints: Hints) -> Grid:
    """A sheet's or member's rows as they came, with none repaired."""
    with stored(workspace, file) as path:
        grids = read_grids(path, unrepaired(part, hints), file.path)
    return next(grid for grid in grids if grid.part == part)


def unrepaired(part: str, hints: Hints) -> Hints:
    return Hints(parts={part: replace(hints.for_part(part), repairs={}, layouts=None, parts={}, tables={})})


@contextmanager
def stored(workspace: Workspace, file: File) -> Iterator[Path]:
    check_stored(file)
    with workspace.store.file(file.sha256) as path:
        yield path


def check_stored(file: File) -> None:
    if file.pruned:
        raise PytheasError(f"{file.path} was pruned from the store, so it cannot be read again.")
