"""Undo what is done to a CSV file for a spreadsheet, or by one.

An export may write a code as `="001"`, so that it keeps its zeros. A file that a spreadsheet opened as one column and
then saved has each line in one cell.
"""

import re
import tempfile
from dataclasses import replace
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from pytheas_core.arrays import decode_column, values_and_indices
from pytheas_core.model import Hints
from pytheas_core.reading.grid import Grid, RowBatch, batch_to_rows
from pytheas_core.reading.spill import SpillBuffer
from pytheas_core.reading.text.delimiter import evident_delimiter
from pytheas_core.reading.text.read import parse_text

_SAMPLE_ROWS, _SAMPLE_BYTES = 200, 65_536
_PROTECTED = re.compile(rb'=(?<![^\n,;\t|"]=)"')
# The spreadsheet split some line at a semicolon in its text, and padded the others to match.
_PADDED = re.compile(rb"[^;\r\n]*,[^;\r\n]*[^\\;\r\n];+\r?\n")


def read_text(file: IO[bytes], hints: Hints, spill: SpillBuffer) -> Grid:
    """Return the grid of a text file, with codes such as `="001"` unwrapped and lines saved as cells split."""
    head = file.read(_SAMPLE_BYTES)
    file.seek(0)
    grid = parse_text(file, hints, spill)
    if b"=" in head and _PROTECTED.search(head):
        grid = replace(grid, chunks=[spill.store(_unprotected(rows)) for rows in grid.batches()])
    if grid.dialect and grid.dialect.delimiter == "," and hints.delimiter is None and _PADDED.match(head):
        return _as_lines(parse_text(file, hints | Hints(delimiter=";"), spill), hints, spill) or grid
    return split_single_column(grid, hints, spill)


def split_single_column(grid: Grid, hints: Hints, spill: SpillBuffer) -> Grid:
    """Return the table that a one-column grid holds as lines of delimited text, or else the grid itself."""
    return (grid.width == 1 and hints.delimiter != "" and _as_lines(grid, hints, spill)) or grid


def _unprotected(rows: RowBatch) -> RowBatch:
    columns = [_as_codes(decode_column(column)) if _has_formulas(column) else column for column in rows.encoded.columns]
    return RowBatch(rows.first, pa.RecordBatch.from_arrays(columns, rows.encoded.schema.names))


def _has_formulas(column: pa.Array) -> bool:
    return bool(pc.any(pc.starts_with(values_and_indices(column)[0], '="')).as_py())


def _as_codes(cells: pa.Array) -> pa.Array:
    return pc.if_else(pc.match_substring_regex(cells, '^="[^"]*"$'), pc.utf8_slice_codeunits(cells, 2, -1), cells)


def _as_lines(grid: Grid, hints: Hints, spill: SpillBuffer) -> Grid | None:
    """Return the table that the rows make as lines of text, if they clearly make one and each stays one row."""
    if any(doubt.kind != "encoding" for doubt in grid.doubts):
        return None
    if not (delimiter := evident_delimiter("\n".join(map(_line, grid.rows(1, _SAMPLE_ROWS))))):
        return None
    with tempfile.TemporaryFile(prefix="pytheas-") as file:
        for batch in grid.batches():
            file.write("".join(f"{_line(row)}\n" for row in batch_to_rows(batch.cells)).encode())
        inner = parse_text(file, hints | Hints(encoding="utf-8", delimiter=delimiter), spill)
    if inner.row_count != grid.row_count:
        return None
    dialect = inner.dialect and grid.dialect and replace(inner.dialect, encoding=grid.dialect.encoding)
    return replace(inner, part=grid.part, dialect=dialect or inner.dialect, doubts=grid.doubts + inner.doubts)


def _line(cells: list[str]) -> str:
    return ";".join(cells).rstrip(";") if len(cells) > 1 else "".join(cells)
