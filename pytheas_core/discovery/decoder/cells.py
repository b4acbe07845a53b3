"""The cells of an outline's lines, as the decoder sees them."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import zip_longest
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pytheas_core.discovery.decoder.vocabulary import ROLES, roles
from pytheas_core.discovery.paper.page import MAX_COLUMNS, Page
from pytheas_core.discovery.signatures import DIGITS, LETTERS, Bools, Case, Ints, Trait
from pytheas_core.discovery.words import Keyword, is_null_like

Matrix = NDArray[np.float32]
# One number for each line, or several such rows.
Feature = NDArray[Any]
Value = TypeVar("Value", bound=np.generic)

# Text from this length on reads as a sentence.
PROSE = 50

_NIL = re.compile(
    r"(nil|nothing to|no (data|records?|results?|rows|transactions?|payments?)"
    r"|keine daten|aucune donnée|sin datos)\b.*",
    re.IGNORECASE,
)
_MULTIPLIERS = frozenset(
    form.format(sign + thousand)
    for form in ("{}", "({})")
    for sign in ("", "$", "£", "€")
    for thousand in ("000", "'000", "’000", "000s", "1,000")
) - {"000", "1,000", "$1,000", "£1,000", "€1,000"} | {"%", "(%)", "$", "£", "€", "($)", "(£)", "(€)"}


class Kind(IntEnum):
    EMPTY = 0
    MARKER = 1
    WHOLE = 2
    NUMBER = 3
    YEAR = 4
    DATE = 5
    CODE = 6
    WORDS = 7
    SENTENCE = 8
    SIGNS = 9


# Kinds that may stand for one another in a column.
_FAMILIES: Ints = np.array([0, 1, 1, 1, 2, 3, 4, 4, 4, 5])


@dataclass(frozen=True)
class Cells:
    page: Page
    # For each line: its cells in full, and whether one text fills several, as a merged cell does in some exports.
    rows: list[list[str]]
    merged: Bools

    @classmethod
    def of(cls, rows: list[list[str]]) -> "Cells":
        merged = [_is_merged(row) for row in rows]
        single = [[row[0], *[""] * (len(row) - 1)] if fills else row for row, fills in zip(rows, merged, strict=True)]
        page = Page.of(_spread(single))
        return cls(page, [single[row - 1] for row in page.rows.tolist()], np.array(merged, np.bool_)[page.rows - 1])

    @cached_property
    def roles(self) -> Ints:
        cells = self.page.cells
        found = np.array([roles(form[:120]) for form in cells.forms])
        bits: Ints = found[cells.form_codes] | self.multipliers << ROLES.index("unit")
        return bits

    @cached_property
    def multipliers(self) -> Bools:
        """Units that look like numbers."""
        cells = self.page.cells
        found: Bools = np.fromiter(map(_MULTIPLIERS.__contains__, cells.values), np.bool_)[cells.codes]
        return found

    @cached_property
    def kinds(self) -> Ints:
        cells = self.page.cells
        letters, digits, whole = cells.has_symbol(LETTERS), cells.has_symbol(DIGITS), cells.whole_numbers
        length = cells.trait(Trait.LENGTH)
        calendar = (self.roles & 1 << ROLES.index("calendar")) > 0
        kinds = np.full(cells.codes.shape, Kind.SIGNS.value)
        # Later lines overrule earlier ones.
        kinds[letters] = Kind.WORDS.value
        kinds[letters & digits & (length < 16)] = Kind.CODE.value
        kinds[length >= PROSE] = Kind.SENTENCE.value
        kinds[digits & (~letters | calendar & (length < 20))] = Kind.DATE.value
        kinds[cells.number] = Kind.NUMBER.value
        kinds[whole >= 0] = Kind.WHOLE.value
        kinds[(whole >= 1900) & (whole <= 2060)] = Kind.YEAR.value
        kinds[cells.has(Keyword.NULL_LIKE)] = Kind.MARKER.value
        kinds[self.multipliers] = Kind.WORDS.value
        kinds[~cells.filled] = Kind.EMPTY.value
        return kinds

    @cached_property
    def families(self) -> Ints:
        return _FAMILIES[self.kinds]

    @cached_property
    def shapes(self) -> Ints:
        """Symbol sequences, with one for all whole numbers: spreadsheets write 7 and 7.0 alike."""
        cells = self.page.cells
        return np.where(cells.whole_numbers >= 0, self.kinds, cells.trait(Trait.SEQUENCE))

    @cached_property
    def log_lengths(self) -> Matrix:
        return np.log1p(self.page.cells.trait(Trait.LENGTH).astype(np.float32))

    @cached_property
    def over_filled(self) -> Matrix:
        return evenly(self.page.cells.filled)

    @cached_property
    def over_later(self) -> Matrix:
        return evenly(self.later)

    @cached_property
    def first_column(self) -> Ints:
        found: Ints = self.page.cells.filled.argmax(axis=1)
        return found

    @cached_property
    def last_column(self) -> Ints:
        filled = self.page.cells.filled
        found: Ints = filled.shape[1] - 1 - filled[:, ::-1].argmax(axis=1)
        return found

    @cached_property
    def later(self) -> Bools:
        """The filled cells after each line's first."""
        filled = self.page.cells.filled
        return filled & (np.arange(filled.shape[1]) > self.first_column[:, None])

    @cached_property
    def figures(self) -> Bools:
        return np.equal(self.kinds, Kind.WHOLE.value) | np.equal(self.kinds, Kind.NUMBER.value)

    @cached_property
    def has_figures(self) -> Bools:
        """Lines with a figure past their first value, or with nothing but figures."""
        # A date is shorter than a row of figures that no separator has split.
        unsplit = (self.kinds == Kind.DATE.value) & (self.page.cells.trait(Trait.LENGTH) > 30)
        found: Bools = ((self.figures | unsplit) & (self.later | (self.page.value_count == 1)[:, None])).any(axis=1)
        return found

    @cached_property
    def headings(self) -> Bools:
        """Lines of one value that cannot be part of a header, because they name the whole table or a group of rows."""
        page, lines = self.page, np.arange(len(self.rows))
        lone = page.value_count == 1
        under_lone, over_fuller = shift(lone, 1, True), shift(~lone, -1)
        # The last of the lines that stand alone at the left, with a gap below it.
        left = lone & (self.first_column == 0)
        titles = left & shift(left, 1, True) & shift(page.after_blank & ~left, -1)
        # The first of three or more that look alike, each above figures.
        opens = lone & over_fuller & shift(self.numeric, -1)
        looks = self.first_column * len(Case) + page.cells.trait(Trait.CASE)[lines, self.first_column]
        found: Bools = titles | opens & ~under_lone & (np.bincount(looks, opens)[looks] > 2)
        return found

    @cached_property
    def completes_header(self) -> Bools:
        """Lines of words over the figures of the next two lines, where the line above leaves some of them unnamed."""
        codes, figures = self.page.cells.codes, shift(self.figures, -1)
        columns = figures & shift(figures, -1)
        named = columns & self.page.cells.has_symbol(LETTERS) & self.page.cells.present
        found = np.asarray((named > shift(self.page.cells.filled, 1)).any(axis=1) & ~self.figures.any(axis=1))
        for line in found.nonzero()[0].tolist():
            names = codes[line, named[line]].tolist()
            found[line] = len(set(names)) > 1 and len(names) * 3 > columns[line].sum() * 2
        return found

    @cached_property
    def nil_return(self) -> bool:
        """Whether the file ends by saying that it has no records, straight under its only line of several values."""
        count = self.page.value_count
        last_alone = len(count) > 1 and count[-1] == 1 and count[-2] > 2 and (count[:-2] < 3).all()
        return bool(last_alone and _NIL.fullmatch("".join(self.rows[-1]).strip()))

    @cached_property
    def numeric(self) -> Bools:
        """Lines with a good share of figures or markers past their first value."""
        found: Bools = ((self.kinds <= Kind.NUMBER.value) & self.later).sum(axis=1) * 3 >= self.page.value_count
        return found

    @cached_property
    def text(self) -> Bools:
        return (self.kinds >= Kind.CODE.value) & (self.kinds <= Kind.SENTENCE.value)


def evenly(among: Bools) -> Matrix:
    """For each line, equal weights on some of its cells. With them `vecdot` gives a mean, or 0 if there are none."""
    cells = among.astype(np.float32)
    cells /= np.maximum(cells @ np.ones((cells.shape[1], 1), np.float32), 1)
    return cells


def shift(values: NDArray[Value], down: int, edge: int = 0) -> NDArray[Value]:
    """Each line gets the value of the line above (1) or below (-1), and `edge` where there is none."""
    shifted = np.empty_like(values)
    if down > 0:
        shifted[:1], shifted[1:] = edge, values[:-1]
    else:
        shifted[-1:], shifted[:-1] = edge, values[1:]
    return shifted


def _is_merged(row: list[str]) -> bool:
    repeated = len(row) > 2 and row[0] == row[1] == row[2] and set(row) <= {row[0], ""}
    return repeated and sum(map(str.isalpha, row[0])) > 5 and not is_null_like(row[0])


def _spread(rows: list[list[str]]) -> list[list[str]]:
    """Of many columns, the first ones and an even choice of the rest. A row with no text there brings its own."""
    width = max(map(len, rows), default=0)
    if width <= MAX_COLUMNS:
        return rows
    used = list(filter(any, zip_longest(*rows, fillvalue="")))
    leading, rest = MAX_COLUMNS * 2 // 3, MAX_COLUMNS - MAX_COLUMNS * 2 // 3
    if len(used) > MAX_COLUMNS:
        used = used[:leading] + [used[step] for step in np.linspace(leading, len(used) - 1, rest).astype(int).tolist()]
    chosen = list(map(list, zip(*used, strict=True))) or [[] for _ in rows]
    for row, cells in zip(rows, chosen, strict=True):
        if cells and not any(map(str.strip, cells)):
            cells[-1] = next(filter(str.strip, row), "")
    return chosen
