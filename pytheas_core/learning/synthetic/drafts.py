"""Labelled tables as plain rows that can be cut, changed and stacked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytheas_core.discovery.line_classes import LineClass, listed_classes
from pytheas_core.discovery.outline import Outline
from pytheas_core.layout import Layout
from pytheas_core.reading.grid import Grid

Row = list[str]
CONTEXT, HEADER, SUBHEADER, DATA, FOOTNOTE, OTHER = LineClass

# Of a long body, a draft keeps so many rows at the top, with those that the outline shows.
TOP_ROWS = 25


@dataclass(frozen=True)
class Line:
    kind: LineClass
    cells: Row
    blanks_above: int = 0


# The lines of one table, from its context to its footnotes.
Draft = list[Line]


def drafts_of(grid: Grid, outline: Outline, layouts: Sequence[Layout]) -> Iterator[Draft]:
    shown = dict(zip(outline.numbers.tolist(), outline.rows, strict=True))
    for layout in layouts:
        classes = listed_classes(layout)
        rows = shown | dict(enumerate(grid.rows(layout.first, min(layout.first + TOP_ROWS, layout.last)), layout.first))
        draft, blanks = [], 0
        for number, cells in sorted(rows.items()):
            if not has_text(cells):
                blanks += 1
                continue
            if number in classes and classes[number] == OTHER:
                continue
            if number in classes or layout.first <= number <= layout.last:
                draft.append(Line(classes.get(number, DATA), cells, blanks))
            blanks = 0
        yield draft


def assemble(drafts: Sequence[Draft]) -> tuple[Grid, list[Layout]]:
    """The file that holds these tables, one below the other. A draft with no header and no data is just text."""
    rows: list[Row] = []
    layouts = []
    for draft in drafts:
        numbers: dict[LineClass, list[int]] = {kind: [] for kind in LineClass}
        for line in draft:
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
    return any(map(str.strip, cells))


def lines_of(draft: Draft, *kinds: LineClass) -> Draft:
    return [line for line in draft if line.kind in kinds]


def unpad(row: Row) -> Row:
    return row[: max((at + 1 for at, cell in enumerate(row) if cell), default=0)]


def values(line: Line) -> int:
    return sum(map(bool, map(str.strip, line.cells)))


def alone(text: str, like: Line) -> Row:
    return [text, *[""] * (len(like.cells) - 1)]


def is_simple(draft: Draft) -> bool:
    header, data = lines_of(draft, HEADER), lines_of(draft, DATA)
    return (
        len(header) == 1 and bool(data) and not lines_of(draft, SUBHEADER) and values(data[0]) * 2 > values(header[0])
    )
