"""The entry point of this package, which reads a file into grids."""

from pathlib import Path
from typing import IO

from pytheas_core.errors import Refused
from pytheas_core.model import NO_HINTS, Hints
from pytheas_core.reading.archive import UnpackBudget
from pytheas_core.reading.context import ReadContext
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.limits import GIB, MAX_FILE_BYTES
from pytheas_core.reading.messages import with_subject
from pytheas_core.reading.repairs import apply_repairs


def read_grids(path: Path, hints: Hints = NO_HINTS, name: str | None = None) -> list[Grid]:
    """Return a file's grids: one for a text file, and one for each sheet, archive member or table of a PDF.

    Raises `Refused` if the file cannot be read. The message calls the file `name`, or else by the last part of `path`.
    """
    try:
        with _open(path) as file:
            size = path.stat().st_size
            if size > MAX_FILE_BYTES:
                raise Refused("too_large", f"is over {MAX_FILE_BYTES // GIB} GiB, which is the limit. Split it.")
            grids = ReadContext(hints=hints, budget=UnpackBudget(size)).read(file)
    except Refused as refusal:
        raise with_subject(name or path.name, refusal) from refusal
    return [grid if grid.refused else apply_repairs(grid, hints.for_part(grid.part).repairs) for grid in grids]


def _open(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise Refused("unreadable", f"cannot be opened ({error.strerror}). Check its path and permissions.") from error
