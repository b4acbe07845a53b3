"""Patterns (section 3.2.1): what the values of a column context have in common.

A pattern keeps only the least and the greatest of each signature. The values agree where the two are equal, and the
symbol prefix that they all share is the one that the least shares with the greatest. So adding a value to a pattern
is one `minimum` and one `maximum`, whether the context is a window below the cell or the whole body above it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from pytheas_core.discovery.arrays import Bools, Floats, Ints, count_cells
from pytheas_core.discovery.paper.signatures import DEPTH, DIGITS, SPACE, SYMBOL_BITS, Signatures, Trait, symbol_at

# κ, the number of lines in the window below a cell. It must be even.
KAPPA = 6
# The two ends of a value.
FORWARD, BACKWARD = 0, 1
# The indices of the paper's P', the pattern of a context alone, and P, the pattern of the context with the cell.
CONTEXT, WITH_CELL = 0, 1

_NO_LOW, _NO_HIGH = np.iinfo(np.int64).max, -1
_DISTANCES = np.arange(1, KAPPA + 1)[:, None]
_SYMBOL_STEPS = 1 << (SYMBOL_BITS * np.arange(DEPTH))
_LOW_BITS = int(_SYMBOL_STEPS.sum())
_HIGH_BITS = _LOW_BITS << (SYMBOL_BITS - 1)
_OTHER_BITS = _HIGH_BITS - _LOW_BITS


class SharedPrefix(NamedTuple):
    """P1: the symbols that values share. The first index is FORWARD for their starts, or BACKWARD for their ends."""

    length: Ints
    opens_with_digits: Bools
    # How many symbols come before the first space, or all of them if there is none.
    before_space: Ints
    no_space: Bools
    # The length of the first run, or 0 (the paper's *) if it varies.
    first_run: Ints
    # The number of digits, where the prefix is one run of digits of one width and nothing more.
    digits: Ints


class ColumnPattern:
    """One pattern for each cell. `low` and `high` are indexed by `Trait`, and then as `count` is."""

    def __init__(self, low: Ints, high: Ints, count: Ints) -> None:
        self.low, self.high = low, high
        # k, the number of values summarised.
        self.count = count
        self._agreement: Bools = low == high
        self._passed: dict[PatternTest, Bools] = {}

    def least(self, trait: Trait) -> Ints:
        """Return the least value of a trait in each pattern."""
        found: Ints = self.low[trait]
        return found

    def greatest(self, trait: Trait) -> Ints:
        """Return the greatest value of a trait in each pattern."""
        found: Ints = self.high[trait]
        return found

    def agrees(self, trait: Trait) -> Bools:
        """Return which patterns have values that all share one value of a trait."""
        found: Bools = self._agreement[trait]
        return found

    def all_are(self, trait: Trait, value: int) -> Bools:
        """Return which patterns have values that all have the given value of a trait."""
        found: Bools = self._agreement[trait] & (self.low[trait] == int(value))
        return found

    def passes(self, test: "PatternTest") -> Bools:
        """Return the result of a test. It is cached, because most tests serve several rules."""
        if test not in self._passed:
            self._passed[test] = test(self)
        return self._passed[test]

    @cached_property
    def prefix(self) -> SharedPrefix:
        """The symbols that the values of each pattern share at their starts and at their ends."""
        symbols, runs = slice(Trait.FORWARD, Trait.BACKWARD + 1), slice(Trait.FIRST_RUN, Trait.LAST_RUN + 1)
        packed = self.low[symbols]
        # A prefix ends where the values differ, or where they end.
        length = _leading_zero_symbols((packed ^ self.high[symbols]) | _places_of(0, packed))
        length *= self.count > 0
        before_space = np.minimum(length, _leading_zero_symbols(_places_of(SPACE, packed)))
        opens_with_digits = (symbol_at(packed, 0) == DIGITS) & (length > 0)
        first_run = self.low[runs] * self._agreement[runs]
        digits = first_run * (opens_with_digits & (length == 1))
        return SharedPrefix(length, opens_with_digits, before_space, before_space == length, first_run, digits)


PatternTest = Callable[[ColumnPattern], Bools]
# A function that combines the values of each cell's context. Its arguments are the operation, the values by trait, row
# and column, and the number that stands for no value.
Gather = Callable[[np.ufunc, Ints, int], Ints]


@dataclass(frozen=True)
class ColumnContexts:
    """Each cell with its column context T, which is all that a column rule looks at."""

    cells: Signatures
    # Indexed by CONTEXT or WITH_CELL, row and column. WITH_CELL is meaningful only for a cell that has a value.
    patterns: ColumnPattern
    # s6: how often the cell's value, if it has one, comes again in its context, counted up to 2.
    repeats: Ints

    @classmethod
    def of(cls, cells: Signatures, counted: Bools, gather: Gather, size: Ints, repeats: Ints) -> "ColumnContexts":
        """Return the contexts that `gather` makes of the `counted` cells."""

        def summary(combine: np.ufunc, values: Ints, nothing: int) -> Ints:
            both = np.empty((len(values), 2, *counted.shape), np.int64)
            both[:, CONTEXT] = context = gather(combine, np.where(counted, values, nothing), nothing)
            combine(context, values, out=both[:, WITH_CELL])
            return both

        low, high = summary(np.minimum, cells.traits, _NO_LOW), summary(np.maximum, cells.traits, _NO_HIGH)
        return cls(cells, ColumnPattern(low, high, np.array([size, size + 1])), repeats)

    @property
    def size(self) -> Ints:
        """k, the number of values in each cell's context."""
        found: Ints = self.patterns.count[CONTEXT]
        return found

    @cached_property
    def percent_of_longest(self) -> Floats:
        """Each cell's length, as a percentage of the greatest length in its context."""
        found: Floats = self.cells.trait(Trait.LENGTH) * 100 / self.patterns.greatest(Trait.LENGTH)[CONTEXT]
        return found


def windows_below(cells: Signatures) -> ColumnContexts:
    """Return each cell with the κ lines below it as its context."""
    rows = len(cells)

    def padded(values: Ints, nothing: int) -> Ints:
        """Add κ empty rows, so that the last lines have whole windows too."""
        found = np.full((*values.shape[:-2], rows + KAPPA, values.shape[-1]), nothing)
        found[..., :rows, :] = values
        return found

    def over_window(combine: np.ufunc, values: Ints, nothing: int) -> Ints:
        # Combining pairs of rows first takes fewer passes than combining κ rows one by one.
        values = padded(values, nothing)
        pairs = combine(values[:, 1:-1], values[:, 2:])
        found: Ints = reduce(combine, [pairs[:, start : start + rows] for start in range(0, KAPPA, 2)])
        return found

    below = padded(cells.codes * cells.present, 0).take(np.arange(rows) + _DISTANCES, axis=0)
    size, repeats = np.add.reduce(np.array([below != 0, below == cells.codes]), axis=1)
    return ColumnContexts.of(cells, cells.present, over_window, size, np.minimum(repeats, 2))


def lines_above(cells: Signatures, data: Bools) -> ColumnContexts:
    """Return each cell with all the `data` lines above it as its context, as section 3.3.4 does incrementally."""
    earlier = previous_occurrence(cells.codes * data[:, None])
    twice = np.take_along_axis(earlier, np.maximum(earlier, 0), axis=0) >= 0
    counted = cells.present & data[:, None]
    return ColumnContexts.of(
        cells, counted, _over_rows_above, counted.cumsum(axis=0) - counted, (earlier >= 0) * (1 + twice)
    )


def _over_rows_above(combine: np.ufunc, values: Ints, nothing: int) -> Ints:
    above = np.full(values.shape, nothing)
    combine.accumulate(values[:, :-1], axis=1, out=above[:, 1:])
    return above


def previous_occurrence(codes: Ints) -> Ints:
    """Return, for each cell, the nearest row above with the same value in its column. It is -1 if none or if empty."""
    order = codes.argsort(axis=0, kind="stable")
    columns = np.arange(codes.shape[1])
    ordered = codes[order, columns]
    previous = np.full(codes.shape, -1)
    previous[order[1:], columns] = np.where((ordered[1:] == ordered[:-1]) & (ordered[1:] != 0), order[:-1], -1)
    return previous


def count_repeats(codes: Ints) -> Ints:
    """Return, for each row, the number of values that repeat a value to their left."""
    ordered = np.sort(codes, axis=1)
    return count_cells((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] > 0))


def _leading_zero_symbols(packed: Ints) -> Ints:
    return DEPTH - _SYMBOL_STEPS.searchsorted(packed, side="right")


def _places_of(symbol: int, packed: Ints) -> Ints:
    """Return a mask with the high bit set in each place of a packed sequence that has this symbol."""
    difference = packed ^ (symbol * _LOW_BITS)
    # Adding all ones to a place's lower bits carries into its high bit, unless they are zero.
    differs = ((difference & _OTHER_BITS) + _OTHER_BITS) | difference
    places: Ints = ~differs & _HIGH_BITS
    return places
