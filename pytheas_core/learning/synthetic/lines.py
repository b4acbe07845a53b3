"""Labelled tables as lists of lines, which can be cut, changed and stacked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytheas_core.discovery import LineClass, listed_classes
from pytheas_core.discovery.outline import Outline
from pytheas_core.model import Layout
from pytheas_core.reading import Grid

Row = list[str]
CONTEXT, HEADER, SUBHEADER, DATA, FOOTNOTE, OTHER = LineClass

# Of a long body, only this many rows at the top are kept, together with those in the outline.
TOP_ROWS = 25


@dataclass(frozen=True)
class LabelledLine:
    """A row that has text, with its true class and the number of blank rows above it."""

    kind: LineClass
    cells: Row
    blanks_above: int = 0


# The lines of one table, from its context to its footnotes.
TableLines = list[LabelledLine]


def labelled_tables(grid: Grid, outline: Outline, layouts: Sequence[Layout]) -> Iterator[TableLines]:
    """Yield the lines of each table in a labelled grid, without its skipped rows."""
    shown = dict(zip(outline.numbers.tolist(), outline.rows, strict=True))
    for layout in layouts:
        classes = listed_classes(layout)
        rows = shown | dict(enumerate(grid.rows(layout.first, min(layout.first + TOP_ROWS, layout.last)), layout.first))
        table, blanks = [], 0
        for number, cells in sorted(rows.items()):
            if not has_text(cells):
                blanks += 1
                continue
            if number in classes and classes[number] == OTHER:
                continue
            if number in classes or layout.first <= number <= layout.last:
                table.append(LabelledLine(classes.get(number, DATA), cells, blanks))
            blanks = 0
        yield table


def assemble(tables: Sequence[TableLines]) -> tuple[Grid, list[Layout]]:
    """Return a grid of these tables, one below the other, and its layouts. Lines with no header or data get none."""
    rows: list[Row] = []
    layouts = []
    for table in tables:
        numbers: dict[LineClass, list[int]] = {kind: [] for kind in LineClass}
        for line in table:
            if has_text(line.cells):
                rows += [[""] * len(line.cells)] * line.blanks_above + [line.cells]
                numbers[line.kind].append(len(rows))
        header, body = numbers[HEADER], numbers[DATA] + numbers[SUBHEADER]
        if header or body:
            layout = Layout(
                context=tuple(numbers[CONTEXT]),
                header=tuple(header),
                first=min(body) if body else header[-1] + 1,
                last=max(body or header),
                subheaders=tuple(numbers[SUBHEADER]),
                footnotes=tuple(numbers[FOOTNOTE]),
            )
            layouts.append(layout)
    return Grid.of(rows), layouts


def has_text(cells: Row) -> bool:
    """Return whether any cell has more than spaces."""
    return any(map(str.strip, cells))


def lines_of(table: TableLines, *kinds: LineClass) -> TableLines:
    """Return the lines of a table that have one of these classes."""
    return [line for line in table if line.kind in kinds]


def unpad(row: Row) -> Row:
    """Return a row without the empty cells at its end."""
    return row[: max((at + 1 for at, cell in enumerate(row) if cell), default=0)]


def values(line: LabelledLine) -> int:
    """Return the number of a line's cells that have text."""
    return sum(map(bool, map(str.strip, line.cells)))


def row_of_one_value(text: str, like: LabelledLine) -> Row:
    """Return a row that has only this text, and is as wide as the line `like`."""
    return [text, *[""] * (len(like.cells) - 1)]


def is_simple(table: TableLines) -> bool:
    """Return whether a table has one header row, no subheaders, and a first record that is over half full."""
    header, data = lines_of(table, HEADER), lines_of(table, DATA)
    return (
        len(header) == 1 and bool(data) and not lines_of(table, SUBHEADER) and values(data[0]) * 2 > values(header[0])
    )
