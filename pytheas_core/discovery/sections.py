"""A shortcut for files whose rows say what they are, as in `Trades,Header,...` and `Trades,Data,...`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

import pyarrow.compute as pc

from pytheas_core.arrays import decode_column
from pytheas_core.model import Layout
from pytheas_core.reading import MAX_TABLES, Grid

# Such a file states its own layout, so it is as sure as a plain one. This is a convention, and not a measured rate.
STATED_CONFIDENCE = 0.99

# The marks of a header and of its records, in brokers' statements, energy markets' files and payment reports.
_MARKS = (("Header", "Data"), ("HEADER", "DATA"), ("I", "D"), ("H", "D"), ("CH", "SB"))
# A line about the station, and then the names, units and processing of the fields.
_LOGGER = Layout(context=(1,), header=(2, 3, 4), first=5, last=4)
_SUMS = ("Total", "SubTotal")
# The names of a section that only describes the file.
_KEY_AND_VALUE = ["Field Name", "Field Value"]
_VALUE = re.compile(r"^\W*\d[\d\W]{2}|\d{3}")
# The first header is among this many rows, and the mark is in one of this many columns.
_TOP_ROWS, _MARK_COLUMNS = 10, 2


def marked_layouts(grid: Grid) -> list[Layout]:
    """Return the layout of each section of a file that states them, or none if the file needs the decoder."""
    top = grid.rows(1, _TOP_ROWS) if grid.width > _MARK_COLUMNS else []
    if len(top) > _LOGGER.first and top[0][:1] == ["TOA5"]:
        return _logger_layout(grid)
    for column in range(_MARK_COLUMNS):
        marks = [row[column] if column < len(row) else "" for row in top]
        if found := next((pair for pair in pairwise(marks) if pair in _MARKS), None):
            return _sections(grid, column, *found)
    return []


def _logger_layout(grid: Grid) -> list[Layout]:
    """Return the layout that the TOA5 format of data loggers lays down, if every later row opens with a time."""
    firsts = (decode_column(batch.encoded.column(0)) for batch in grid.batches(_LOGGER.first))
    is_records = all(pc.all(pc.match_substring_regex(cells, r"^\d{4}-\d\d-\d\d ")).as_py() for cells in firsts)
    return [replace(_LOGGER, last=grid.row_count)] if is_records else []


def _sections(grid: Grid, column: int, header: str, record: str) -> list[Layout]:
    layouts: list[Layout] = []
    notes: list[int] = []
    for mark, first, last in _runs(grid, column):
        if mark == header:
            layouts += [Layout(header=(row,), first=row + 1, last=row) for row in range(first, last + 1)]
        elif mark in (record, *_SUMS):
            # A record that follows a note, or no header, is of no section that the file states.
            if not layouts or (notes and notes[-1] > layouts[-1].last):
                return []
            layouts[-1] = replace(layouts[-1], last=last)
        elif last - first > MAX_TABLES:
            return []
        else:
            notes += [row for row, cells in enumerate(grid.rows(first, last), first) if any(map(str.strip, cells))]
        if len(layouts) > MAX_TABLES or len(notes) > MAX_TABLES:
            return []
    names = [grid.rows(layout.first - 1, layout.first - 1)[0][column + 1 :] for layout in layouts]
    # An H record may hold an order's own values, and one header repeated is one table.
    if len(set(map(tuple, names))) < 2 or any(_VALUE.search(name) for each in names for name in each):
        return []
    tables = []
    for layout, own in zip(layouts, names, strict=True):
        if [name for name in own if name] == _KEY_AND_VALUE:
            notes += range(layout.first - 1, layout.last + 1)
        else:
            tables.append(layout)
    return _with_notes(tables, sorted(notes))


def _runs(grid: Grid, column: int) -> Iterator[tuple[str, int, int]]:
    """Yield each run of rows with one mark, as the mark and the first and last row."""
    for batch in grid.batches():
        cells, row = batch.encoded, batch.first
        marks = decode_column(cells.column(column)).to_pylist() if column < cells.num_columns else [""] * len(cells)
        for mark, run in groupby(marks):
            yield mark or "", row, (row := row + len(list(run))) - 1


def _with_notes(tables: list[Layout], notes: list[int]) -> list[Layout]:
    """Return the tables with the notes above the first as its context, and the others as footnotes."""
    ends = [*(table.first for table in tables[1:]), max(notes, default=0) + 1]
    return [
        replace(
            table,
            context=tuple(row for row in notes if row < table.first and table is tables[0]),
            footnotes=tuple(row for row in notes if table.last < row < end),
        )
        for table, end in zip(tables, ends, strict=False)
    ]
