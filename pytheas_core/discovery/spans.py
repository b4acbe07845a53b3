"""The lines of several files, end to end.

Most files have a few dozen lines, and then a call on an array costs far more than its cells do. So files are described
together, and whatever looks past its own line goes through `Spans`, which stops at the ends of the line's file.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pytheas_core.discovery.signatures import Bools, Ints

Value = TypeVar("Value", bound=np.generic)


class Spans:
    """Values are indexed by line first, and so are the results."""

    def __init__(self, lengths: Sequence[int]) -> None:
        self.slices = [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]
        own = [(each.start, each.stop - 1, each.stop - each.start) for each in self.slices if each.stop > each.start]
        self._tops, self._ends, sizes = np.array(own, np.int64).reshape(-1, 3).T
        self.count = len(own)
        # For each line: itself, its file among those that have lines, and that file's first line, last line and length.
        self.lines = np.arange(sum(lengths))
        self.file: Ints = np.arange(self.count).repeat(sizes)
        self.top: Ints = self._tops[self.file]
        self.end: Ints = self._ends[self.file]
        self.length: Ints = sizes[self.file]

    def shift(self, values: NDArray[Value], down: int, edge: int = 0) -> NDArray[Value]:
        """Each line gets the value of the line above (1) or below (-1), and `edge` where there is none."""
        shifted = np.empty(values.shape, values.dtype)
        if down > 0:
            shifted[1:], shifted[self._tops] = values[:-1], edge
        else:
            shifted[:-1], shifted[self._ends] = values[1:], edge
        return shifted

    def total(self, values: NDArray[Any]) -> Ints:
        return np.add.reduceat(values, self._tops, dtype=np.int64).take(self.file, axis=0)

    def greatest(self, values: NDArray[Value]) -> NDArray[Value]:
        return np.maximum.reduceat(values, self._tops)[self.file]

    def first(self, marked: Bools) -> Ints:
        """The first marked line, or else the last line."""
        return np.minimum.reduceat(np.where(marked, self.lines, self.end), self._tops)[self.file]

    def so_far(self, values: NDArray[Any], most_lines: int | None = None) -> Ints:
        """The sum of the line's own value and those above it, over at most so many lines."""
        sums = np.zeros((len(values) + 1, *values.shape[1:]), np.int64)
        np.add.accumulate(values, dtype=np.int64, out=sums[1:])
        top = self.top if most_lines is None else np.maximum(self.top, self.lines + 1 - most_lines)
        return sums[1:] - sums.take(top, axis=0)

    def since(self, marked: Bools, most: int) -> Ints:
        """By line and mark, how far above the nearest marked line is. That is `most` where there is none so near."""
        line = self.lines[:, None]
        nearest = self.shift(np.maximum.accumulate(np.where(marked, line, -1)), 1, -1)
        return np.where(nearest < self.top[:, None], most, np.minimum(line - nearest, most))

    def until(self, marked: Bools, most: int) -> Ints:
        """As `since`, below."""
        line, none = self.lines[:, None], len(marked)
        nearest = self.shift(np.minimum.accumulate(np.where(marked, line, none)[::-1])[::-1], -1, none)
        return np.where(nearest > self.end[:, None], most, np.minimum(nearest - line, most))
