"""The outline of a grid: its first and last rows, and its odd rows with their neighbours."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pytheas_core.discovery.arrays import Ints
from pytheas_core.discovery.outline.odd_rows import BLANK, OddRows, find_odd_rows
from pytheas_core.model import Layout
from pytheas_core.reading import Grid

# The number of rows kept at the top and the bottom of a grid, and above and below an odd row. Blank rows do not count.
TOP_ROWS, BOTTOM_ROWS, ROWS_ABOVE, ROWS_BELOW = 10, 4, 3, 5
# A grid with more odd rows than this keeps only a sample of each common shape, which keeps its outline small.
MAX_UNSAMPLED_ROWS = 120
SAMPLE_SIZE = 12


@dataclass(frozen=True)
class SampledRows:
    """Odd rows of one shape, of which the outline keeps only a `sample`. The others are in `rows`."""

    shape: int
    sample: Ints
    rows: Ints


@dataclass(frozen=True)
class Outline:
    """The rows of a grid that decide its layout.

    The regular rows between them are hidden, and take the class of the kept row above them. Rows of the outline count
    from 1, like those of a grid.
    """

    # The cells of the rows that are kept. Blank rows are kept only directly above another row, and at most two.
    rows: list[list[str]]
    # For each kept row, its number in the grid and the number of rows with text that are hidden after it.
    numbers: Ints
    hidden: Ints
    # The numbers of all the blank rows of the grid.
    blanks: Ints
    sampled: tuple[SampledRows, ...] = ()

    @classmethod
    def of(cls, grid: Grid, odd: OddRows | None = None, in_full: Collection[int] = ()) -> "Outline":
        """Return the outline of a grid. All the odd rows of the shapes in `in_full` are kept, without sampling."""
        odd = odd or find_odd_rows(grid)
        blanks = odd.numbers[odd.shapes == BLANK]
        shown, sampled = _sample(odd.numbers[odd.shapes != BLANK], odd.shapes[odd.shapes != BLANK], in_full)
        # Positions count the rows with text, from 0.
        count = grid.row_count - len(blanks)
        around = (shown - 1 - blanks.searchsorted(shown))[:, None] + np.arange(-ROWS_ABOVE, ROWS_BELOW + 1)
        positions = _distinct(
            np.concatenate([np.arange(TOP_ROWS), around.ravel(), np.arange(count - BOTTOM_ROWS, count)])
        )
        positions = positions[(positions >= 0) & (positions < count)]
        with_text = positions + 1 + (blanks - np.arange(len(blanks))).searchsorted(positions + 1, "right")

        one_above = with_text[_among(with_text - 1, blanks)] - 1
        numbers = _distinct(np.concatenate([with_text, one_above, one_above[_among(one_above - 1, blanks)] - 1]))
        hidden = np.zeros(len(numbers), np.int64)
        hidden[numbers.searchsorted(with_text[:-1])] = positions[1:] - positions[:-1] - 1
        sampled = [replace(group, rows=group.rows[~_among(group.rows, numbers)]) for group in sampled]
        return cls(grid.rows_at(numbers), numbers, hidden, blanks, tuple(group for group in sampled if len(group.rows)))

    @cached_property
    def lines(self) -> Ints:
        """The indices, from 0, of the kept rows that are not blank."""
        return np.flatnonzero(~_among(self.numbers, self.blanks))

    def to_outline(self, layout: Layout) -> Layout:
        """Return a layout of the grid with the outline's row numbers. Hidden rows are left out."""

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

    def to_grid(self, layout: Layout) -> Layout:
        """Return a layout of the outline with the grid's row numbers. Hidden rows join the row above them."""
        last = self._last_hidden(layout.last)
        return Layout(
            context=self._with_hidden(layout.context),
            header=self._with_hidden(layout.header),
            first=int(self.numbers[layout.first - 1]) if layout.first <= layout.last else last + 1,
            last=last,
            subheaders=self.grid_rows(layout.subheaders),
            footnotes=self._with_hidden(layout.footnotes),
            skipped=self.grid_rows(layout.skipped),
        )

    def grid_rows(self, rows: tuple[int, ...]) -> tuple[int, ...]:
        """Return the grid's numbers for some rows of the outline."""
        numbers = self._number_of_row
        return tuple([numbers[row] for row in rows])

    @cached_property
    def _number_of_row(self) -> dict[int, int]:
        return dict(enumerate(self.numbers.tolist(), 1))

    @cached_property
    def before_hidden(self) -> frozenset[int]:
        """The rows of the outline that have hidden rows after them."""
        return frozenset((self.hidden.nonzero()[0] + 1).tolist())

    def _last_hidden(self, row: int) -> int:
        """Return the grid's number of the last row hidden after this one, or its own number if there is none."""
        number = int(self.numbers[row - 1])
        if row not in self.before_hidden:
            return number
        position = number - int(self.blanks.searchsorted(number)) + int(self.hidden[row - 1])
        return position + int((self.blanks - np.arange(len(self.blanks))).searchsorted(position, "right"))

    def _with_hidden(self, rows: tuple[int, ...]) -> tuple[int, ...]:
        numbers = []
        for row in rows:
            numbers.append(self._number_of_row[row])
            if row in self.before_hidden:
                run = np.arange(numbers[-1] + 1, self._last_hidden(row) + 1)
                numbers += run[~_among(run, self.blanks)].tolist()
        return tuple(numbers)


def _sample(numbers: Ints, shapes: NDArray[np.int32], in_full: Collection[int]) -> tuple[Ints, list[SampledRows]]:
    """Return the odd rows to keep, and the groups of which only a sample is kept."""
    if len(numbers) <= MAX_UNSAMPLED_ROWS:
        return numbers, []
    order = shapes.argsort(kind="stable")
    shown, sampled = [], []
    for members in np.split(order, np.flatnonzero(np.diff(shapes[order])) + 1):
        shape, rows = int(shapes[members[0]]), numbers[members]
        if len(rows) > 2 * SAMPLE_SIZE and shape not in in_full:
            sampled.append(
                SampledRows(shape, rows[(2 * np.arange(SAMPLE_SIZE) + 1) * len(rows) // (2 * SAMPLE_SIZE)], rows)
            )
            # Keep the first and the last too, which may be a header and a footnote.
            rows = np.append(sampled[-1].sample, rows[[0, -1]])
        shown.append(rows)
    return np.concatenate(shown), sampled


def _distinct(numbers: Ints) -> Ints:
    # This and `_among` stand in for `np.unique` and `np.isin`, which would take most of a small outline's time.
    numbers = np.sort(numbers)
    return np.concatenate([numbers[:1], numbers[1:][numbers[1:] != numbers[:-1]]])


def _among(numbers: Ints, ascending: Ints) -> NDArray[np.bool_]:
    return ascending.searchsorted(numbers, "right") > ascending.searchsorted(numbers)
