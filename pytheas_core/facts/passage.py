"""A table and its text as plain data: each number with the labels over and beside it, and the prose around them."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain
from typing import NamedTuple

from pytheas_core.reading.grid import Grid
from pytheas_core.tables.body import positions_of, read_rows
from pytheas_core.tables.headings import line_of
from pytheas_core.tables.reading import TableReading

# Text is read this many rows from the table.
REACH = 40
_LONGEST_TITLE = 160


class Cell(NamedTuple):
    row: int
    column: int
    value: Decimal
    decimals: int
    # What the cell carries beside its digits: "$", "%" or "£ m", and a footnote mark.
    sign: str
    mark: str
    # The labels over it, from the top.
    header: tuple[str, ...]


class Row(NamedTuple):
    number: int
    labels: tuple[str, ...]
    # The subheaders above it, nearest first.
    headings: tuple[str, ...]
    cells: tuple[Cell, ...]


@dataclass(frozen=True, kw_only=True)
class Prose:
    """Lines, nearest first. `beyond` are those of an earlier table."""

    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()
    beyond: tuple[str, ...] = ()
    title: str = ""


@dataclass(frozen=True, kw_only=True)
class Passage:
    prose: Prose
    # The header's labels that stand over no numbers.
    corner: tuple[str, ...]
    # Statements that stand alone in a row of the header, so that they may be meant for every column.
    spanning: tuple[str, ...] = ()
    rows: tuple[Row, ...]

    @property
    def cells(self) -> list[Cell]:
        return [cell for row in self.rows for cell in row.cells]

    def table_only(self) -> "Passage":
        return replace(self, prose=Prose())

    def text_only(self) -> "Passage":
        """The prose and the bare numbers."""
        rows = (
            Row(row.number, (), (), tuple(cell._replace(sign="", mark="", header=()) for cell in row.cells))
            for row in self.rows
        )
        return replace(self, corner=(), spanning=(), rows=tuple(rows))


def prose_of(grid: Grid, table: TableReading, tables: Sequence[TableReading]) -> Prose:
    """`tables` are those of the whole file, whose data is no prose."""
    top, bottom = span_of(table)
    near = tables[max(table.number - 1 - REACH, 0) : table.number + REACH]
    stacked = [each for each in near if (each.part, each.layout.columns) == (table.part, table.layout.columns)]
    earlier = [each.layout for each in stacked if each.layout.last < top and each.number != table.number]
    later = (min((*each.layout.context, span_of(each)[0])) for each in stacked if each.number > table.number)
    start = max((max((layout.last, *layout.footnotes)) for layout in earlier), default=0)
    stop = min((*later, bottom + REACH + 1, grid.row_count + 1))
    rows = [
        row for row in range(max(1, top - REACH), top) if not any(each.first <= row <= each.last for each in earlier)
    ]
    cells = read_rows(grid, [*rows, *range(bottom + 1, stop)], positions_of(grid, table.layout))
    lines = {row: line_of(each) for row, each in cells.items()}

    def kept(*texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, chain(*texts))))

    return Prose(
        above=kept(
            (lines[row] for row in reversed(rows) if row > start), table.context[::-1][:REACH], table.prose[::-1]
        ),
        below=kept((lines[row] for row in lines if row > bottom), table.footnotes[:REACH], table.prose_after),
        beyond=kept(lines[row] for row in reversed(rows) if row <= start),
        title=table.title if len(table.title) < _LONGEST_TITLE else "",
    )


def nearest(cells: Sequence[Cell], column: int) -> Cell | None:
    """Among some cells of a row. Of two as near, the one to the left."""
    place = bisect_left(cells, column, key=lambda cell: cell.column)
    return min(cells[max(place - 1, 0) : place + 1], key=lambda cell: abs(cell.column - column), default=None)


def span_of(table: TableReading) -> tuple[int, int]:
    return min((*table.layout.header, table.layout.first)), table.layout.last
