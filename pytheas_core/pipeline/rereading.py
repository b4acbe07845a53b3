"""Read a table's file again, from its copy in the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pytheas_core.catalog import File, SourceTable, lifecycle
from pytheas_core.errors import PytheasError
from pytheas_core.feeds.templates import dialect_of
from pytheas_core.model import NO_HINTS, Hints
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.reading import Grid, read_grids
from pytheas_core.tables import Interpretation, interpret_grids


def reread(workspace: Workspace, table: SourceTable, hints: Hints = NO_HINTS) -> Interpretation:
    """The table's file as the gate read it, or as it would be with further hints."""
    hints = table.hints | hints
    return interpret_grids(grids_of(workspace, table.file, hints), hints, table.file.path, workspace.model)


def grids_of(workspace: Workspace, file: File, hints: Hints) -> list[Grid]:
    """The grids of a stored file."""
    with stored_copy(workspace, file) as path:
        return read_grids(path, hints, file.path)


def text_hints(hints: Hints, *, repairs: bool = True) -> Hints:
    """Those of the hints that the grids depend on. Without the repairs, they give the rows as they came."""
    parts = {name: text_hints(own, repairs=repairs) for name, own in hints.parts.items()}
    return replace(
        dialect_of(hints),
        stray_quotes=hints.stray_quotes,
        zero_results=hints.zero_results,
        repairs=hints.repairs if repairs else {},
        parts={name: own for name, own in parts.items() if own != NO_HINTS},
    )


def part_of(grids: list[Grid], name: str) -> Grid:
    """The grid of one sheet or member."""
    return next(grid for grid in grids if grid.part == name)


@contextmanager
def stored_copy(workspace: Workspace, file: File) -> Iterator[Path]:
    """A file's stored copy, at a local path. Raises `PytheasError` if it was pruned or is lost."""
    lifecycle.check_stored(file)
    if not workspace.store.has_file(file.sha256):
        raise PytheasError(
            f"The store has lost its copy of {file.path}. Drop the file again, and run `pytheas ingest`."
        )
    with workspace.store.file(file.sha256) as path:
        yield path
