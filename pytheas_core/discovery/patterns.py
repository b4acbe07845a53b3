"""Patterns (section 3.2.1): what the values of a column context have in common.

A pattern keeps only the least and the greatest of each signature. The values agree where the two are equal, and the
symbol prefix that they all share is the one that the least shares with the greatest. So adding a value to a pattern
is one `minimum` and one `maximum`, whether the context is a window below the cell or the whole body above it.
"""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from pytheas_core.discovery.signatures import (
    DEPTH,
    DIGITS,
    SPACE,
    SYMBOL_BITS,
    Bools,
    Ints,
    Signatures,
    Trait,
    symbol_at,
)

# κ, the number of lines in the window below a cell. An even number.
KAPPA = 6

_NO_LOW, _NO_HIGH = np.iinfo(np.int64).max, -1
_SYMBOL_STEPS = 1 << (SYMBOL_BITS * np.arange(DEPTH))
_LOW_BITS = int(_SYMBOL_STEPS.sum())
_HIGH_BITS = _LOW_BITS << (SYMBOL_BITS - 1)
_OTHER_BITS = _HIGH_BITS - _LOW_BITS


@dataclass(frozen=True)
class Prefix:
    """P1: the symbols that values share at their starts (forward) or at their ends (backward)."""

    length: Ints
    # The first symbol, or 0 if they share none.
    first: Ints
    # The length of the first run, or 0 (the paper's *) if it varies.
    first_run: Ints
    # How many symbols come before the first space, or all of them if there is none.
    before_space: Ints

    @cached_property
    def opens_with_digits(self) -> Bools:
        return np.equal(self.first, DIGITS)

    @cached_property
    def no_space(self) -> Bools:
        return np.equal(self.before_space, self.length)

    @cached_property
    def digits(self) -> Ints:
        """The number of digits, where the prefix is one run of digits of one width and nothing more."""
        return np.where(self.opens_with_digits & (self.length == 1), self.first_run, 0)


@dataclass(frozen=True)
class Pattern:
    """One pattern for each cell. `low` and `high` are indexed by `Trait`, then by row and column."""

    low: Ints
    high: Ints
    # k, the number of values summarised.
    count: Ints

    @classmethod
    def of_each(cls, cells: Signatures, counted: Bools) -> "Pattern":
        """Each counted cell as a pattern of one value."""
        low, high = np.where(counted, cells.traits, _NO_LOW), np.where(counted, cells.traits, _NO_HIGH)
        return cls(low, high, counted.astype(np.int64))

    @classmethod
    def empty_like(cls, cells: Signatures) -> "Pattern":
        shape = cells.traits.shape
        return cls(np.full(shape, _NO_LOW), np.full(shape, _NO_HIGH), np.zeros(shape[1:], np.int64))

    def __or__(self, other: "Pattern") -> "Pattern":
        return Pattern(np.minimum(self.low, other.low), np.maximum(self.high, other.high), self.count + other.count)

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

    @property
    def forward(self) -> Prefix:
        return self._prefixes[0]

    @property
    def backward(self) -> Prefix:
        return self._prefixes[1]

    @cached_property
    def _agreement(self) -> Bools:
        return np.equal(self.low, self.high)

    @cached_property
    def _prefixes(self) -> list[Prefix]:
        """Both ways at once."""
        symbols, runs = slice(Trait.FORWARD, Trait.BACKWARD + 1), slice(Trait.FIRST_RUN, Trait.LAST_RUN + 1)
        packed = self.low[symbols]
        # A prefix ends where the values differ, or where they end.
        ends = (packed ^ self.high[symbols]) | _places_of(0, packed)
        length = _leading_zero_symbols(ends) * (self.count > 0)
        before_space = np.minimum(length, _leading_zero_symbols(_places_of(SPACE, packed)))
        first, first_run = symbol_at(packed, 0) * (length > 0), self.low[runs] * self._agreement[runs]
        return [Prefix(length[way], first[way], first_run[way], before_space[way]) for way in (0, 1)]


@dataclass(frozen=True)
class Contexts:
    """Each cell with its column context T: all that a column rule looks at."""

    cells: Signatures
    # P', the pattern of the context alone.
    context: Pattern
    # s6: how often the cell's value comes again in its context, counted up to 2.
    repeats: Ints

    @cached_property
    def cell(self) -> Pattern:
        return Pattern.of_each(self.cells, self.cells.present)

    @cached_property
    def together(self) -> Pattern:
        """P, the pattern of the cell and its context."""
        return self.context | self.cell


def windows_below(cells: Signatures) -> Contexts:
    """Each cell against the κ lines below it."""
    each = Pattern.of_each(cells, cells.present)
    low, high = _over_window(np.minimum, each.low, _NO_LOW), _over_window(np.maximum, each.high, _NO_HIGH)
    repeats = np.zeros_like(cells.codes)
    for shift in range(1, min(KAPPA + 1, len(cells))):
        repeats[:-shift] += cells.codes[:-shift] == cells.codes[shift:]
    return Contexts(cells, Pattern(low, high, _over_window(np.add, each.count, 0)), np.minimum(repeats, 2))


def _over_window(combine: np.ufunc, values: Ints, nothing: int) -> Ints:
    """Combine the κ rows below each row, two at a time. `values` ends in rows by columns."""
    rows = values.shape[-2]
    below = np.full((*values.shape[:-2], rows + KAPPA, values.shape[-1]), nothing)
    below[..., :rows, :] = values
    pairs = combine(below[..., 1:-1, :], below[..., 2:, :])
    found: Ints = reduce(combine, (pairs[..., start : start + rows, :] for start in range(0, KAPPA, 2)))
    return found


def lines_above(cells: Signatures, data: Bools) -> Contexts:
    """Each cell against all the `data` lines above it: the incremental computation of section 3.3.4."""
    each, above = Pattern.of_each(cells, cells.present & data[:, None]), Pattern.empty_like(cells)
    np.minimum.accumulate(each.low[:, :-1], axis=1, out=above.low[:, 1:])
    np.maximum.accumulate(each.high[:, :-1], axis=1, out=above.high[:, 1:])
    np.add.accumulate(each.count[:-1], axis=0, out=above.count[1:])
    earlier = previous_occurrence(cells.codes * data[:, None])
    twice = np.take_along_axis(earlier, np.maximum(earlier, 0), axis=0) >= 0
    return Contexts(cells, above, (earlier >= 0) * (1 + twice))


def previous_occurrence(codes: Ints) -> Ints:
    """For each cell that is not empty, the nearest row above with the same value in its column, or else -1."""
    order = codes.argsort(axis=0, kind="stable")
    columns = np.arange(codes.shape[1])
    ordered = codes[order, columns]
    previous = np.full(codes.shape, -1)
    previous[order[1:], columns] = np.where((ordered[1:] == ordered[:-1]) & (ordered[1:] != 0), order[:-1], -1)
    return previous


def _leading_zero_symbols(packed: Ints) -> Ints:
    return DEPTH - _SYMBOL_STEPS.searchsorted(packed, side="right")


def _places_of(symbol: int, packed: Ints) -> Ints:
    """The high bit of each place in a packed sequence that has this symbol."""
    difference = packed ^ (symbol * _LOW_BITS)
    # Adding all ones to a place's lower bits carries into its high bit, unless they are zero.
    differs = ((difference & _OTHER_BITS) + _OTHER_BITS) | difference
    places: Ints = ~differs & _HIGH_BITS
    return places
