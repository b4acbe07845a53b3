"""Lay out rows whose cells may span rows and columns, and store them as a grid."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from pytheas_core.errors import Refused
from pytheas_core.reading.formatting import Formatting, Merge, RowStyle
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.limits import MAX_COLUMNS, MAX_FORMATTING, MAX_SHEET_CELLS
from pytheas_core.reading.spill import GridBuilder, SpillBuffer
from pytheas_core.reading.workbook import fill_merged

_NUMBER = re.compile(r"(?:[A-Z]{3} )?\W{0,3}\d[\d.,'\s]*(?:\W{1,2}|[A-Z]{3})?")


class Cell(NamedTuple):
    """One cell as the markup gives it."""

    text: str
    # Its column, from 1, or 0 for the next that is free.
    column: int = 0
    rows: int = 1
    columns: int = 1
    bold: bool = False
    indent: int = 0


class SheetBuilder:
    """Builds one grid, a row at a time."""

    def __init__(self, spill: SpillBuffer) -> None:
        self._writer = GridBuilder(spill)
        self._merges: list[Merge] = []
        self._runs: list[tuple[int, RowStyle]] = []
        # The cells that reach down from the rows above, with their text.
        self._open: list[tuple[Merge, str]] = []

    @property
    def row_count(self) -> int:
        """The number of rows so far."""
        return self._writer.row_count

    def add_row(self, cells: Iterable[Cell]) -> list[int]:
        """Add a row, and return the column of each of its cells. Raises `Refused` if the sheet grows too large."""
        row = self.row_count + 1
        above = self._open = [(merge, text) for merge, text in self._open if merge.bottom >= row]
        covered = {column for merge, _ in above for column in range(merge.left, merge.right + 1)}
        spanning = {merge.left - 1: (text, merge.bottom) for merge, text in above}
        placed: dict[int, Cell] = {}
        column = 1
        for cell in cells:
            column = max(column, cell.column)
            while column in covered:
                column += 1
            placed[column] = cell
            if (right := column + cell.columns - 1) > MAX_COLUMNS:
                raise Refused("too_wide", f"has over {MAX_COLUMNS:,} columns, which is the limit. Check its row {row}.")
            if cell.rows > 1 or cell.columns > 1:
                self._open.append((merge := Merge(row, column, row + cell.rows - 1, right), cell.text))
                self._merges += [merge] * (len(self._merges) <= MAX_FORMATTING)
            column = right + 1
        texts = [placed[at].text if at in placed else "" for at in range(1, max(column - 1, 1, *covered) + 1)]
        fill_merged(texts, spanning, _NUMBER.fullmatch)
        self._writer.add(texts)
        if row * self._writer.width > MAX_SHEET_CELLS:
            raise Refused("too_large", f"has a sheet of over {MAX_SHEET_CELLS:,} cells. Save it as CSV.")
        self._note_style(row, placed)
        return list(placed)

    def end_spans(self) -> None:
        """Stop the cells that reach down, at the end of their table."""
        self._open = []

    def grid(self) -> Grid:
        """Return the finished grid."""
        merges = tuple(self._merges) if len(self._merges) <= MAX_FORMATTING else ()
        runs = tuple(self._runs) if len(self._runs) <= MAX_FORMATTING else ()
        return replace(self._writer.grid(), formatting=Formatting(merges=merges, runs=runs))

    def _note_style(self, row: int, placed: dict[int, Cell]) -> None:
        style = RowStyle(
            bold=frozenset(column for column, cell in placed.items() if cell.bold),
            indents={column: cell.indent for column, cell in placed.items() if cell.indent},
        )
        if style != (self._runs[-1][1] if self._runs else RowStyle()) and len(self._runs) <= MAX_FORMATTING:
            self._runs.append((row, style))
