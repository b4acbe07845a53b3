"""A workbook to one grid for each sheet that holds anything.

calamine lays a sheet out as a full rectangle, so a small file can claim gigabytes, and a damaged one can make it end
its process. So it runs in a process of its own, with a cap on memory.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from pytheas_core.doubts import Doubt, Option
from pytheas_core.errors import Refused
from pytheas_core.hints import Hints
from pytheas_core.reading.grid import Dialect, Grid
from pytheas_core.reading.limits import GIB, MAX_COLUMNS, MAX_WORKBOOK_MEMORY
from pytheas_core.reading.spool import Spool
from pytheas_core.reading.text.encoding import as_utf8
from pytheas_core.reading.text.read import assemble
from pytheas_core.reading.text.records import Records
from pytheas_core.reading.wording import name_rows
from pytheas_core.reading.workbook import sheets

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
        grids = [_read_sheet(folder, sheet, spool) for sheet in written]
    if not grids:
        raise Refused("empty", "is a workbook with no values in it. Check that the right file was sent.")
    return grids


def _read_sheet(folder: Path, sheet: dict[str, Any], spool: Spool) -> Grid:
    width = min(sheet["width"], MAX_COLUMNS)
    records = Records(_AS_WRITTEN, width, trust_quotes=True)
    with (folder / sheet["file"]).open("rb") as file:
        grid, _ = assemble(records.blocks(as_utf8(file, "utf-8")), records.delimiter, records.quote, width, spool)
    # A row that has nothing but such formulas may lie past the last value.
    lacking = sorted({min(max(row, 1), grid.row_count) for row in sheet["no_results"]})
    doubts = (_formula_doubt(grid, lacking),) if lacking else ()
    return replace(grid, part=sheet["name"], decimal=".", doubts=doubts)


def _formula_doubt(grid: Grid, rows: list[int]) -> Doubt:
    """Confirming the first of the rows answers for all of them, which may be a whole column's worth."""
    confirmed: dict[int, tuple[str, ...] | None] = {rows[0]: tuple(grid.rows(rows[0], rows[0])[0])}
    return Doubt(
        kind="empty_formula",
        message=f"Formulas in {name_rows(rows)} were saved without their results. "
        "To have the values, open the workbook in a spreadsheet program and save it again.",
        rows=tuple(rows),
        options=(Option("Load those cells as empty", Hints(repairs=confirmed)),),
    )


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
