"""A workbook to one grid for each sheet that holds anything.

calamine lays a sheet out as a full rectangle and ends its process if that does not fit, which two far-apart cells or a
damaged file can bring about. So it runs in a process of its own, with a cap on memory.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import IO

from pytheas_core.errors import Refused
from pytheas_core.reading import sheets
from pytheas_core.reading.grid import Dialect, Grid
from pytheas_core.reading.limits import GIB, MAX_COLUMNS, MAX_WORKBOOK_MEMORY
from pytheas_core.reading.spool import Spool
from pytheas_core.reading.text.encoding import as_utf8
from pytheas_core.reading.text.read import assemble
from pytheas_core.reading.text.records import Records

_AS_WRITTEN = Dialect(encoding="utf-8", delimiter=",")


def read_workbook(file: IO[bytes], spool: Spool) -> list[Grid]:
    """Each grid's `part` is its sheet's name."""
    with tempfile.TemporaryDirectory(prefix="pytheas-") as name:
        folder = Path(name)
        file.seek(0)
        with (folder / "workbook").open("wb") as copy:
            shutil.copyfileobj(file, copy)
        command = [sys.executable, "-P", sheets.__file__, str(MAX_WORKBOOK_MEMORY), name]
        run = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
        if run.returncode:
            raise _refusal(run.returncode, run.stderr.decode(errors="replace"))
        written = map(json.loads, run.stdout.splitlines())
        grids = [_read_sheet(folder / sheet["file"], sheet["name"], sheet["width"], spool) for sheet in written]
    if not grids:
        raise Refused("empty", "is a workbook with no values in it. Check that the right file was sent.")
    return grids


def _read_sheet(path: Path, name: str, width: int, spool: Spool) -> Grid:
    width = min(width, MAX_COLUMNS)
    records = Records(_AS_WRITTEN, width, trust_quotes=True)
    with path.open("rb") as file:
        grid, _ = assemble(records.blocks(as_utf8(file, "utf-8")), records.delimiter, records.quote, width, spool)
    return replace(grid, part=name, decimal=".")


def _refusal(status: int, errors: str) -> Refused:
    if status == sheets.LOCKED:
        return Refused("encrypted", "is a workbook locked with a password. Save it again without one.")
    if any(sign in errors for sign in ("Cell limit", "memory allocation", "MemoryError")):
        return Refused(
            "too_large",
            f"has a sheet that spans over 100 million cells or needs over {MAX_WORKBOOK_MEMORY // GIB} GiB of memory. "
            "Clear any stray cells far from its table, or save it as CSV.",
        )
    reason = errors.strip().rpartition("\n")[2][:200] or f"the reader stopped with status {status}"
    return Refused("damaged", f"cannot be opened as a workbook ({reason}). Save it again as .xlsx or CSV.")
