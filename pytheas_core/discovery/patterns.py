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

from pytheas_core.discovery.signatures import (
    DEPTH,
    DIGITS,
    SPACE,
    SYMBOL_BITS,
    Bools,
    Floats,
    Ints,
    Signatures,
    Trait,
    count_cells,
    symbol_at,
)
from pytheas_core.discovery.spans import Spans

# κ, the number of lines in the window below a cell. An even number.
KAPPA = 6
# The two ends of a value.
FORWARD, BACKWARD = 0, 1
# The paper's P', the pattern of a context alone, and P, that of the context and the cell. Tests take both at once.
CONTEXT, TOGETHER = 0, 1

_NO_LOW, _NO_HIGH = np.iinfo(np.int64).max, -1
_DISTANCES = np.arange(1, KAPPA + 1)[:, None]
_SYMBOL_STEPS = 1 << (SYMBOL_BITS * np.arange(DEPTH))
_LOW_BITS = int(_SYMBOL_STEPS.sum())
_HIGH_BITS = _LOW_BITS << (SYMBOL_BITS - 1)
_OTHER_BITS = _HIGH_BITS - _LOW_BITS


class Prefix(NamedTuple):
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


class Pattern:
    """One pattern for each cell. `low` and `high` have one more index than `count` has, in front: the `Trait`."""

    def __init__(self, low: Ints, high: Ints, count: Ints) -> None:
        self.low, self.high = low, high
        # k, the number of values summarised.
        self.count = count
        self._agreement: Bools = low == high
        self._passed: dict[PatternTest, Bools] = {}

    def least(self, trait: Trait) -> Ints:
        found: Ints = self.low[trait]
        return found

    def greatest(self, trait: Trait) -> Ints:
        found: Ints = self.high[trait]
        return found

    def agrees(self, trait: Trait) -> Bools:
        """There are values, and all have the same signature."""
        found: Bools = self._agreement[trait]
        return found

    def all_are(self, trait: Trait, value: int) -> Bools:
        found: Bools = self._agreement[trait] & (self.low[trait] == int(value))
        return found

    def passes(self, test: "PatternTest") -> Bools:
        """Most tests serve several rules, and are made once."""
        if test not in self._passed:
            self._passed[test] = test(self)
        return self._passed[test]

    @cached_property
    def prefix(self) -> Prefix:
        symbols, runs = slice(Trait.FORWARD, Trait.BACKWARD + 1), slice(Trait.FIRST_RUN, Trait.LAST_RUN + 1)
        packed = self.low[symbols]
        # A prefix ends where the values differ, or where they end.
        length = _leading_zero_symbols((packed ^ self.high[symbols]) | _places_of(0, packed))
        length *= self.count > 0
        before_space = np.minimum(length, _leading_zero_symbols(_places_of(SPACE, packed)))
        opens_with_digits = (symbol_at(packed, 0) == DIGITS) & (length > 0)
        first_run = self.low[runs] * self._agreement[runs]
        digits = first_run * (opens_with_digits & (length == 1))
        return Prefix(length, opens_with_digits, before_space, before_space == length, first_run, digits)


PatternTest = Callable[[Pattern], Bools]
# Combines, for each cell, the values of its context. They are by trait, row and column, and the number stands for none.
Gather = Callable[[np.ufunc, Ints, int], Ints]


@dataclass(frozen=True)
class Contexts:
    """Each cell with its column context T: all that a column rule looks at."""

    cells: Signatures
    # By CONTEXT or TOGETHER, row and column. TOGETHER means something only for a cell that has a value.
    patterns: Pattern
    # s6: how often the cell's value, if it has one, comes again in its context, counted up to 2.
    repeats: Ints

    @classmethod
    def of(cls, cells: Signatures, counted: Bools, gather: Gather, size: Ints, repeats: Ints) -> "Contexts":
        """Only `counted` cells are part of a context."""

        def summary(combine: np.ufunc, values: Ints, nothing: int) -> Ints:
            both = np.empty((len(values), 2, *counted.shape), np.int64)
            both[:, CONTEXT] = context = gather(combine, np.where(counted, values, nothing), nothing)
            combine(context, values, out=both[:, TOGETHER])
            return both

        low, high = summary(np.minimum, cells.traits, _NO_LOW), summary(np.maximum, cells.traits, _NO_HIGH)
        return cls(cells, Pattern(low, high, np.array([size, size + 1])), repeats)

    @property
    def size(self) -> Ints:
        """k, the number of values in each cell's context."""
        found: Ints = self.patterns.count[CONTEXT]
        return found

    @cached_property
    def percent_of_longest(self) -> Floats:
        """Each cell's length, against the greatest in its context."""
        found: Floats = self.cells.trait(Trait.LENGTH) * 100 / self.patterns.greatest(Trait.LENGTH)[CONTEXT]
        return found


def windows_below(cells: Signatures, spans: Spans) -> Contexts:
    """Each cell against the κ lines below it."""
    # With κ empty rows after each file, no window reaches the next.
    places, rows = spans.lines + KAPPA * spans.file, len(cells) + KAPPA * max(spans.count, 1)

    def spaced(values: Ints, nothing: int) -> Ints:
        found = np.full((*values.shape[:-2], rows, values.shape[-1]), nothing)
        found[..., places, :] = values
        return found

    def over_window(combine: np.ufunc, values: Ints, nothing: int) -> Ints:
        """Two rows at a time."""
        values = spaced(values, nothing)
        pairs = combine(values[:, 1:-1], values[:, 2:])
        found: Ints = reduce(combine, [pairs[:, start : start + rows - KAPPA] for start in range(0, KAPPA, 2)])
        return found.take(places, axis=1)

    below = spaced(cells.codes * cells.present, 0).take(places + _DISTANCES, axis=0)
    size, repeats = np.add.reduce(np.array([below != 0, below == cells.codes]), axis=1)
    return Contexts.of(cells, cells.present, over_window, size, np.minimum(repeats, 2))


def lines_above(cells: Signatures, data: Bools) -> Contexts:
    """Each cell against all the `data` lines above it: the incremental computation of section 3.3.4."""
    earlier = previous_occurrence(cells.codes * data[:, None])
    twice = np.take_along_axis(earlier, np.maximum(earlier, 0), axis=0) >= 0
    counted = cells.present & data[:, None]
    return Contexts.of(cells, counted, _over_rows_above, counted.cumsum(axis=0) - counted, (earlier >= 0) * (1 + twice))


def _over_rows_above(combine: np.ufunc, values: Ints, nothing: int) -> Ints:
    above = np.full(values.shape, nothing)
    combine.accumulate(values[:, :-1], axis=1, out=above[:, 1:])
    return above


def previous_occurrence(codes: Ints) -> Ints:
    """For each cell that is not empty, the nearest row above with the same value in its column, or else -1."""
    order = codes.argsort(axis=0, kind="stable")
    columns = np.arange(codes.shape[1])
    ordered = codes[order, columns]
    previous = np.full(codes.shape, -1)
    previous[order[1:], columns] = np.where((ordered[1:] == ordered[:-1]) & (ordered[1:] != 0), order[:-1], -1)
    return previous


def count_repeats(codes: Ints) -> Ints:
    """For each row, the cells that are not empty and have the value of one to their left."""
    ordered = np.sort(codes, axis=1)
    return count_cells((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] > 0))


def _leading_zero_symbols(packed: Ints) -> Ints:
    return DEPTH - _SYMBOL_STEPS.searchsorted(packed, side="right")


def _places_of(symbol: int, packed: Ints) -> Ints:
    """The high bit of each place in a packed sequence that has this symbol."""
    difference = packed ^ (symbol * _LOW_BITS)
    # Adding all ones to a place's lower bits carries into its high bit, unless they are zero.
    differs = ((difference & _OTHER_BITS) + _OTHER_BITS) | difference
    places: Ints = ~differs & _HIGH_BITS
    return places
