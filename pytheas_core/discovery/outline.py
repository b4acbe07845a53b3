"""A grid of any size, reduced to the rows that decide its layout: its ends, its odd rows and their neighbours.

A regular run is hidden, and goes with the row above it. Where hundreds of rows are odd in one way, as group rows are,
a sample of them is shown. The rest are its echoes, and take its class if the whole sample has one class.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pytheas_core.discovery.line_classes import LineClass, listed_classes
from pytheas_core.discovery.scan import BLANK, HEADER_COPY, OddRows, scan
from pytheas_core.layout import Finding, Layout, Rival
from pytheas_core.reading.grid import Grid

Numbers = NDArray[np.int64]

# How many rows are shown at the top and the bottom, and above and below an odd row. Blank rows do not count.
TOP, BOTTOM, ABOVE, BELOW = 10, 4, 3, 5
# With more odd rows than this, each shape is sampled.
FEW_ODD_ROWS, SAMPLE = 120, 12
# Showing echoes stops at this many cells, which bounds the time and memory that a search takes.
MOST_CELLS = 1_000_000


@dataclass(frozen=True)
class Echo:
    shape: int
    sample: Numbers
    rows: Numbers


@dataclass(frozen=True)
class Outline:
    # A blank row stands here only directly above a row that is shown, and at most two do.
    rows: list[list[str]]
    # For each of them, its number in the grid and how many rows with text are hidden after it.
    numbers: Numbers
    hidden: Numbers
    blanks: Numbers
    echoes: tuple[Echo, ...] = ()

    @classmethod
    def of(cls, grid: Grid, odd: OddRows | None = None, in_full: Collection[int] = ()) -> "Outline":
        """`in_full` names shapes that are not to be sampled."""
        odd = odd or scan(grid)
        blanks = odd.numbers[odd.shapes == BLANK]
        shown, echoes = _sample(odd.numbers[odd.shapes != BLANK], odd.shapes[odd.shapes != BLANK], in_full)
        # Positions count the rows with text, from 0.
        count = grid.row_count - len(blanks)
        around = (shown - 1 - blanks.searchsorted(shown))[:, None] + np.arange(-ABOVE, BELOW + 1)
        positions = _distinct(np.concatenate([np.arange(TOP), around.ravel(), np.arange(count - BOTTOM, count)]))
        positions = positions[(positions >= 0) & (positions < count)]
        with_text = positions + 1 + (blanks - np.arange(len(blanks))).searchsorted(positions + 1, "right")

        one_above = with_text[_among(with_text - 1, blanks)] - 1
        numbers = _distinct(np.concatenate([with_text, one_above, one_above[_among(one_above - 1, blanks)] - 1]))
        hidden = np.zeros(len(numbers), np.int64)
        hidden[numbers.searchsorted(with_text[:-1])] = positions[1:] - positions[:-1] - 1
        echoes = [replace(echo, rows=echo.rows[~_among(echo.rows, numbers)]) for echo in echoes]
        return cls(grid.rows_at(numbers), numbers, hidden, blanks, tuple(echo for echo in echoes if len(echo.rows)))

    @cached_property
    def lines(self) -> Numbers:
        """The indices of the rows that are not blank."""
        return np.flatnonzero(~_among(self.numbers, self.blanks))

    def narrow(self, layout: Layout) -> Layout:
        """A layout of the grid, numbered within the outline. What is hidden is left out."""

        def rows(numbers: tuple[int, ...]) -> tuple[int, ...]:
            return tuple((self.lines[_among(self.numbers[self.lines], np.sort(numbers))] + 1).tolist())

        return Layout(
            context=rows(layout.context),
            header=rows(layout.header),
            first=int(self.numbers.searchsorted(layout.first)) + 1,
            last=int(self.numbers.searchsorted(layout.last, "right")),
            subheaders=rows(layout.subheaders),
            footnotes=rows(layout.footnotes),
            skipped=rows(layout.skipped),
        )

    def widen(self, layout: Layout) -> Layout:
        """A layout of the outline's rows, as one of the grid."""
        last = self._last_hidden(layout.last)
        return Layout(
            context=self._with_hidden(layout.context),
            header=self._with_hidden(layout.header),
            first=int(self.numbers[layout.first - 1]) if layout.first <= layout.last else last + 1,
            last=last,
            subheaders=self.source_rows(layout.subheaders),
            footnotes=self._with_hidden(layout.footnotes),
            skipped=self.source_rows(layout.skipped),
        )

    def source_rows(self, rows: tuple[int, ...]) -> tuple[int, ...]:
        numbers = self._number_of_row
        return tuple([numbers[row] for row in rows])

    @cached_property
    def _number_of_row(self) -> dict[int, int]:
        return dict(enumerate(self.numbers.tolist(), 1))

    @cached_property
    def before_runs(self) -> frozenset[int]:
        """The rows that have others hidden after them."""
        return frozenset((self.hidden.nonzero()[0] + 1).tolist())

    def _last_hidden(self, row: int) -> int:
        """The number of the last row hidden after this one, or else its own."""
        number = int(self.numbers[row - 1])
        if row not in self.before_runs:
            return number
        position = number - int(self.blanks.searchsorted(number)) + int(self.hidden[row - 1])
        return position + int((self.blanks - np.arange(len(self.blanks))).searchsorted(position, "right"))

    def _with_hidden(self, rows: tuple[int, ...]) -> tuple[int, ...]:
        numbers = []
        for row in rows:
            numbers.append(self._number_of_row[row])
            if row in self.before_runs:
                run = np.arange(numbers[-1] + 1, self._last_hidden(row) + 1)
                numbers += run[~_among(run, self.blanks)].tolist()
        return tuple(numbers)


def search_outline(
    grid: Grid,
    odd: OddRows,
    search: Callable[[Outline], list[Finding]],
    first: tuple[Outline, list[Finding]] | None = None,
) -> tuple[list[Finding], Outline]:
    """Run a search on a grid's outline, showing more of the grid until every hidden row has a class.

    `first` is the first outline and what the search found in it, if that much is done.
    """
    in_full: set[int] = set()
    outline, findings = first or (outline := Outline.of(grid, odd), search(outline))
    while True:
        classes = _echo_classes(outline, [finding.layout for finding in findings])
        unsettled = [echo for echo in outline.echoes if echo.shape not in classes]
        growth = sum(len(echo.rows) for echo in unsettled) * (ABOVE + 1 + BELOW)
        if not unsettled or min(len(outline.rows) + growth, grid.row_count) * max(grid.width, 10) > MOST_CELLS:
            return [_restore(finding, outline, classes, unsettled) for finding in findings], outline
        in_full |= {echo.shape for echo in unsettled}
        findings = search(outline := Outline.of(grid, odd, in_full))


def _sample(numbers: Numbers, shapes: NDArray[np.int32], in_full: Collection[int]) -> tuple[Numbers, list[Echo]]:
    if len(numbers) <= FEW_ODD_ROWS:
        return numbers, []
    order = shapes.argsort(kind="stable")
    shown, echoes = [], []
    for members in np.split(order, np.flatnonzero(np.diff(shapes[order])) + 1):
        shape, rows = int(shapes[members[0]]), numbers[members]
        if len(rows) > 2 * SAMPLE and shape not in in_full:
            echoes.append(Echo(shape, rows[(2 * np.arange(SAMPLE) + 1) * len(rows) // (2 * SAMPLE)], rows))
            # The first and the last are the likeliest to differ from the rest: a header, a footnote.
            rows = np.append(echoes[-1].sample, rows[[0, -1]])
        shown.append(rows)
    return np.concatenate(shown), echoes


def _echo_classes(outline: Outline, layouts: list[Layout]) -> dict[int, LineClass]:
    """By shape, the class of the echoes that can stay hidden."""
    if not outline.echoes:
        return {}
    in_body = np.zeros(len(outline.rows) + 1, np.bool_)
    listed: dict[int, LineClass] = {}
    for layout in layouts:
        in_body[layout.first : layout.last + 1] = True
        listed |= listed_classes(layout)
    classes = {}
    for echo in outline.echoes:
        sample = outline.numbers.searchsorted(echo.sample) + 1
        found, *others = {listed.get(row, LineClass.DATA) for row in sample.tolist()}
        hosts_in_body = in_body[outline.numbers.searchsorted(echo.rows)]
        if not in_body[sample].any() and not hosts_in_body.any():
            classes[echo.shape] = LineClass.CONTEXT
        elif in_body[sample].all() and not others and (found != LineClass.OTHER or echo.shape == HEADER_COPY):
            classes[echo.shape] = found
    return classes


def _restore(finding: Finding, outline: Outline, classes: dict[int, LineClass], unsettled: list[Echo]) -> Finding:
    def restore(layout: Layout) -> Layout:
        layout = outline.widen(layout)
        if not classes:
            return layout
        lists = {LineClass.SUBHEADER: list(layout.subheaders), LineClass.OTHER: list(layout.skipped)}
        for echo in outline.echoes:
            if classes.get(echo.shape) in lists:
                lists[classes[echo.shape]] += _within(echo.rows, layout).tolist()
        subheaders, skipped = (tuple(sorted(rows)) for rows in lists.values())
        return replace(layout, subheaders=subheaders, skipped=skipped)

    layout = restore(finding.layout)
    if unsure := [int(rows[0]) for echo in unsettled if len(rows := _within(echo.rows, layout))]:
        reason = f"row {min(unsure)} and others like it may not be data, and there are too many to judge one by one"
        return Finding(layout, 0.0, (Rival((layout,), 0.0, reason, tuple(sorted(unsure))),))
    rivals = (
        replace(rival, layouts=tuple(map(restore, rival.layouts)), rows=outline.source_rows(rival.rows))
        for rival in finding.rivals
    )
    return Finding(layout, finding.confidence, tuple(rivals))


def _within(rows: Numbers, layout: Layout) -> Numbers:
    return rows[rows.searchsorted(layout.first) : rows.searchsorted(layout.last, "right")]


def _distinct(numbers: Numbers) -> Numbers:
    # `np.unique` and `np.isin` cost more than the rest of a small file's outline.
    numbers = np.sort(numbers)
    return np.concatenate([numbers[:1], numbers[1:][numbers[1:] != numbers[:-1]]])


def _among(numbers: Numbers, ascending: Numbers) -> NDArray[np.bool_]:
    return ascending.searchsorted(numbers, "right") > ascending.searchsorted(numbers)
