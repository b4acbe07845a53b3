"""Build a grid for each sheet from what the worker process sends."""

from collections.abc import Callable, Iterator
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


def read_workbook(file: IO[bytes], spill: SpillBuffer, hints_for: Callable[[str], Hints]) -> list[Grid]:
    """Return a grid for each sheet that holds a value. Each grid's `part` is its sheet's name."""
    file.seek(0)
    content = file.read()

    def read(true_zeros: list[str]) -> list[Grid]:
        with open_workbook(content, true_zeros) as child:
            return [_grid(sheet, child.answers(), spill, hints_for(sheet["name"])) for sheet in child.answers()]

    if not (grids := read([])):
        raise Refused("empty", "is a workbook with no values in it. Check that the right file was sent.")
    # Hints go by a sheet's name, which is known only now.
    true_zeros = [grid.part for grid in grids if hints_for(grid.part).zero_results]
    return read(true_zeros) if true_zeros else grids


def _grid(sheet: dict[str, Any], batches: Iterator[list[tuple[bytes, bool]]], spill: SpillBuffer, hints: Hints) -> Grid:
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
    return replace(grid, doubts=formula_doubts(grid, sheet["without_result"], sheet["placeholders"], hints))


def formula_doubts(grid: Grid, without_result: list[int], placeholders: list[int], hints: Hints) -> tuple[Doubt, ...]:
    """Return the doubts about the rows whose formulas have no result or a stand-in, less those that hints answer."""
    # A row that has nothing but such formulas may lie past the last value.
    lacking, zeros = (sorted({min(row, grid.row_count) for row in rows}) for rows in (without_result, placeholders))
    doubts = [_formula_doubt(grid, lacking)] if lacking and lacking[0] not in hints.repairs else []
    # A repair of the first row is how version 0.3.1 recorded that the zeros are no results.
    if zeros and hints.zero_results is None and zeros[0] not in hints.repairs:
        doubts.append(_placeholder_doubt(zeros))
    return tuple(doubts)


def _formatting(sheet: dict[str, Any]) -> Formatting:
    """Return a sheet's formatting, counted from 1. A part of it would mislead, so past the limit there is none."""
    merges, looks = (sheet[name] * (len(sheet[name]) <= MAX_FORMATTING) for name in ("merges", "looks"))
    return Formatting(
        merges=tuple(sorted(Merge(*(end + 1 for end in ends)) for ends in merges)),
        runs=tuple((row + 1, _row_style(*look)) for row, *look in looks),
        shifts={
            column + 1: frozenset(each for at, each in sheet["shifts"] if at == column) for column, _ in sheet["shifts"]
        },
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


def _placeholder_doubt(rows: list[int]) -> Doubt:
    return Doubt(
        kind="empty_formula",
        message=f"Formulas in {describe_rows(rows)} give 0 or nothing, as they do when a script saves them. "
        "To have the values, open the workbook in a spreadsheet program and save it again.",
        rows=tuple(rows),
        options=(
            Option("Load those cells as empty", Hints(zero_results=False)),
            Option("Those are the true results", Hints(zero_results=True)),
        ),
    )
