"""A sample of a table's cells, by which columns or rows are compared."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from math import log10
from statistics import fmean, median
from typing import NamedTuple

from pytheas_core.tables.values import Legend, parse_shape

_TO_SHAPE = str.maketrans("012345678", "9" * 9)
_FIGURE = re.compile(r"\d[\d,]*(\.\d+)?|\.\d+")
_DIGITS, _LETTERS = re.compile(r"\d+(?:[.,]\d+)*"), re.compile(r"[^\W\d_]+")
# Figures that are this many powers of ten apart have nothing in common.
_FAR_APART = 2.0
# A table lies on its side if cells change their kind this much more often down its columns than along its rows.
SURELY_SIDEWAYS = 0.08


class CellLook(NamedTuple):
    """What a cell is like."""

    # "number", "datetime" or "word".
    kind: str
    # The power of ten of a number, or of the length of other text.
    size: float
    # A number's unit and whether it has a fraction, or the signs in other text.
    form: str


@lru_cache(maxsize=1 << 14)
def look_of(text: str) -> CellLook | None:
    """Return what a trimmed cell is like, or None if it has no value."""
    pattern = parse_shape(text.translate(_TO_SHAPE), Legend())
    if pattern.kind in ("empty", "marker"):
        return None
    if pattern.number and (figure := _FIGURE.search(text)):
        value = float(figure[0].replace(",", ""))
        return CellLook("number", log10(1 + value), f"{pattern.number.unit}{'.' * bool(value % 1)}")
    form = "".join(dict.fromkeys(_LETTERS.sub("a", _DIGITS.sub("9", text)).replace(" ", "")))
    return CellLook("datetime" if pattern.kind in ("datetime", "month") else "word", log10(len(text)), form)


@dataclass(frozen=True)
class CellSample:
    """Some cells of one column or one row, trimmed."""

    cells: Sequence[str]

    @cached_property
    def looks(self) -> list[CellLook]:
        """What each cell with a value is like."""
        return [look for cell in self.cells if (look := look_of(cell))]

    @cached_property
    def kind(self) -> str | None:
        """The commonest kind of cell, or None if none has a value."""
        return Counter(look.kind for look in self.looks).most_common(1)[0][0] if self.looks else None

    @cached_property
    def size(self) -> float:
        """The usual size of the cells of that kind. Zeros say nothing of a column's scale."""
        return median([look.size for look in self.looks if look.kind == self.kind and look.size] or [0])

    @cached_property
    def forms(self) -> Counter[str]:
        """How many cells have each form."""
        return Counter(look.form for look in self.looks)

    @cached_property
    def values(self) -> frozenset[str]:
        """The distinct values."""
        return frozenset(cell for cell in self.cells if look_of(cell))

    def likeness(self, other: "CellSample") -> float:
        """Return how much two samples look like values of one kind, from 0 to 1. An empty one is like any."""
        if not (self.kind and other.kind):
            return 0.75
        if self.kind != other.kind:
            return 0.0
        shared = sum(
            min(count / len(self.looks), other.forms[form] / len(other.looks)) for form, count in self.forms.items()
        )
        if self.kind == "number":
            return 0.7 * max(1 - abs(self.size - other.size) / _FAR_APART, 0) + 0.3 * shared
        overlap = len(self.values & other.values) / min(len(self.values), len(other.values))
        alike = 0.5 * max(1 - 2 * abs(self.size - other.size), 0) + 0.5 * shared
        return alike if self.kind == "datetime" else 0.65 * alike + 0.35 * min(2 * overlap, 1)


def sideways_mixing(rows: Sequence[Sequence[str]]) -> float:
    """Return how much more often a cell differs in kind from the one above it than from the one to its left."""

    def mixing(lines: Iterable[Sequence[str]]) -> float:
        looks = ([look for cell in line if (look := look_of(cell))] for line in lines)
        return fmean([one.kind != other.kind for each in looks for one, other in pairwise(each)] or [0])

    values = [row[1:] for row in rows]
    return mixing(zip(*values, strict=True)) - mixing(values)


def mean_likeness(samples: Sequence[CellSample]) -> float:
    """Return the mean likeness of each sample that has values to the next."""
    filled = [each for each in samples if each.kind]
    return fmean(map(CellSample.likeness, filled, filled[1:])) if filled[1:] else 0.75
