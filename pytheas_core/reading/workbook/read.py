"""Build a grid for each sheet from what the worker process sends."""

from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow as pa

from pytheas_core.arrays import offsets_from_lengths, strings_from_bytes
from pytheas_core.errors import Refused
from pytheas_core.model import Doubt, Hints, Option
from pytheas_core.reading.formatting import Formatting, Merge, RowStyle
from pytheas_core.reading.grid import Chunk, Grid, RowBatch, column_names
from pytheas_core.reading.limits import MAX_FORMATTING
from pytheas_core.reading.messages import describe_rows
from pytheas_core.reading.spill import SpillBuffer
from pytheas_core.reading.workbook.process import open_workbook
from pytheas_core.reading.workbook.worker import CELL_END


def read_workbook(file: IO[bytes], spill: SpillBuffer) -> list[Grid]:
    """Return a grid for each sheet that holds a value. Each grid's `part` is its sheet's name."""
    file.seek(0)
    with open_workbook(file.read()) as child:
        grids = [_grid(sheet, child.answers(), spill) for sheet in child.answers()]
    if not grids:
        raise Refused("empty", "is a workbook with no values in it. Check that the right file was sent.")
    return grids


def _grid(sheet: dict[str, Any], batches: Iterator[list[tuple[bytes, bool]]], spill: SpillBuffer) -> Grid:
    chunks: list[Chunk] = []
    row_count = width = 0
    as_text: set[int] = set()
    for columns in batches:
        cells = pa.RecordBatch.from_arrays([_column(each) for each, _ in columns], column_names(width := len(columns)))
        as_text.update(position for position, (_, has_text_numbers) in enumerate(columns, 1) if has_text_numbers)
        chunks.append(spill.store(RowBatch(row_count + 1, cells)))
        row_count += len(cells)
    numeric = frozenset(range(1, width + 1)) - as_text
    grid = Grid(
        chunks=chunks,
        row_count=row_count,
        width=width,
        part=sheet["name"],
        numeric_columns=numeric,
        rectangular=True,
        formatting=_formatting(sheet),
    )
    # A row that has nothing but such formulas may lie past the last value.
    lacking = sorted({min(row, row_count) for row in sheet["without_result"]})
    return replace(grid, doubts=(_formula_doubt(grid, lacking),)) if lacking else grid


def _formatting(sheet: dict[str, Any]) -> Formatting:
    """Return a sheet's formatting, counted from 1. A part of it would mislead, so past the limit there is none."""
    merges, looks = (each if len(each) <= MAX_FORMATTING else [] for each in (sheet["merges"], sheet["looks"]))
    return Formatting(
        merges=tuple(sorted(Merge(*(end + 1 for end in ends)) for ends in merges)),
        runs=tuple((row + 1, _row_style(*look)) for row, *look in looks),
    )


def _row_style(level: int, bold: list[int], indents: dict[int, int]) -> RowStyle:
    return RowStyle(
        bold=frozenset(column + 1 for column in bold),
        indents={column + 1: indent for column, indent in indents.items()},
        outline_level=level,
    )


def _column(cells: bytes) -> pa.Array:
    ends = np.flatnonzero(np.frombuffer(cells, np.uint8) == ord(CELL_END))
    return strings_from_bytes(offsets_from_lengths(np.diff(ends, prepend=-1) - 1), cells.replace(CELL_END, b""))


def _formula_doubt(grid: Grid, rows: list[int]) -> Doubt:
    """Return the doubt about formulas with no result. Confirming the first row answers it for all of them."""
    confirmed: dict[int, tuple[str, ...] | None] = {rows[0]: tuple(grid.rows(rows[0], rows[0])[0])}
    return Doubt(
        kind="empty_formula",
        message=f"Formulas in {describe_rows(rows)} were saved without their results. "
        "To have the values, open the workbook in a spreadsheet program and save it again.",
        rows=tuple(rows),
        options=(Option("Load those cells as empty", Hints(repairs=confirmed)),),
    )
