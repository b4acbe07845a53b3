"""Text that is wrapped for a spreadsheet, or by one.

An export may write a code as `="001"`, so that it keeps its zeros. A file that a spreadsheet opened as one column, and
then saved, has each line in one cell.
"""

import re
import tempfile
from dataclasses import replace
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from pytheas_core.hints import Hints
from pytheas_core.reading.coding import plain, values_and_ids
from pytheas_core.reading.grid import Grid, Rows, lists_of
from pytheas_core.reading.spool import Spool
from pytheas_core.reading.text.delimiter import evident_delimiter
from pytheas_core.reading.text.read import read_text

_SAMPLE_ROWS, _SAMPLE_BYTES = 200, 65_536
_PROTECTED = re.compile(rb'=(?<![^\n,;\t|"]=)"')
# The spreadsheet split some line at a semicolon in its text, and padded the others to match.
_PADDED = re.compile(rb"[^;\r\n]*,[^;\r\n]*[^\\;\r\n];+\r?\n")


def read_unwrapped(file: IO[bytes], hints: Hints, spool: Spool) -> Grid:
    head = file.read(_SAMPLE_BYTES)
    file.seek(0)
    grid = read_text(file, hints, spool)
    if b"=" in head and _PROTECTED.search(head):
        grid = replace(grid, chunks=[spool.keep(_unprotected(rows)) for rows in grid.batches()])
    if grid.dialect and grid.dialect.delimiter == "," and hints.delimiter is None and _PADDED.match(head):
        return _as_lines(read_text(file, hints | Hints(delimiter=";"), spool), hints, spool) or grid
    return unwrapped(grid, hints, spool)


def unwrapped(grid: Grid, hints: Hints, spool: Spool) -> Grid:
    return (grid.width == 1 and hints.delimiter != "" and _as_lines(grid, hints, spool)) or grid


def _unprotected(rows: Rows) -> Rows:
    columns = [_as_codes(plain(column)) if _has_formulas(column) else column for column in rows.coded.columns]
    return Rows(rows.first, pa.RecordBatch.from_arrays(columns, rows.coded.schema.names))


def _has_formulas(column: pa.Array) -> bool:
    return bool(pc.any(pc.starts_with(values_and_ids(column)[0], '="')).as_py())


def _as_codes(cells: pa.Array) -> pa.Array:
    return pc.if_else(pc.match_substring_regex(cells, '^="[^"]*"$'), pc.utf8_slice_codeunits(cells, 2, -1), cells)


def _as_lines(grid: Grid, hints: Hints, spool: Spool) -> Grid | None:
    """The table that the rows make as lines of text, if they plainly make one and each stays one row."""
    if any(doubt.kind != "encoding" for doubt in grid.doubts):
        return None
    if not (delimiter := evident_delimiter("\n".join(map(_line, grid.rows(1, _SAMPLE_ROWS))))):
        return None
    with tempfile.TemporaryFile(prefix="pytheas-") as file:
        for batch in grid.batches():
            file.write("".join(f"{_line(row)}\n" for row in lists_of(batch.cells)).encode())
        inner = read_text(file, hints | Hints(encoding="utf-8", delimiter=delimiter), spool)
    if inner.row_count != grid.row_count:
        return None
    dialect = inner.dialect and grid.dialect and replace(inner.dialect, encoding=grid.dialect.encoding)
    return replace(inner, part=grid.part, dialect=dialect or inner.dialect, doubts=grid.doubts + inner.doubts)


def _line(cells: list[str]) -> str:
    return ";".join(cells).rstrip(";") if len(cells) > 1 else "".join(cells)
