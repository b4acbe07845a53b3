"""The cells of an outline's lines, as the decoder sees them."""

import re
from enum import IntEnum
from itertools import zip_longest
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pytheas_core.discovery.decoder.vocabulary import ROLES, roles
from pytheas_core.discovery.paper.page import MAX_COLUMNS, Page
from pytheas_core.discovery.signatures import DIGITS, LETTERS, Bools, Case, Ints, Signatures, Trait, count_cells, ones
from pytheas_core.discovery.words import is_null_like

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
_IS_FIGURE: Bools = np.array([kind in (Kind.WHOLE, Kind.NUMBER) for kind in Kind])
_MAY_BE_FIGURE: Bools = np.array([kind <= Kind.NUMBER for kind in Kind])
_IS_TEXT: Bools = np.array([Kind.CODE <= kind <= Kind.SENTENCE for kind in Kind])
_CASE_COUNT = len(Case)
_CALENDAR, _UNIT = (1 << ROLES.index(role) for role in ("calendar", "unit"))


class Cells:
    """Arrays are by line, or by line and column."""

    def __init__(self, page: Page, rows: list[list[str]], merged: Bools) -> None:
        self.page = page
        # Each line's cells in full, and whether one text fills several, as a merged cell does in some exports.
        self.rows, self.merged = rows, merged
        signatures, count = page.cells, page.value_count
        filled = signatures.filled
        self.lines, self.columns = np.arange(len(rows)), np.arange(filled.shape[1])
        self.most_values = int(count.max(initial=0))
        self.lone: Bools = count == 1
        self.full: Bools = count > self.most_values // 2
        self.first_column: Ints = filled.argmax(axis=1)
        self.last_column: Ints = self.columns[::-1][filled[:, ::-1].argmax(axis=1)]
        # The filled cells after each line's first.
        self.later: Bools = filled & (self.columns > self.first_column[:, None])
        # Each line's first value has these traits, and lines look alike if it has one place and one letter case.
        self.first_traits: Ints = signatures.traits[:, self.lines, self.first_column]
        self.looks: Ints = self.first_column * _CASE_COUNT + self.first_traits[Trait.CASE]

        # Units that look like numbers.
        multipliers = np.frombuffer(bytes(map(_MULTIPLIERS.__contains__, signatures.values)), np.bool_)[
            signatures.codes
        ]
        self.roles: Ints = np.array([roles(form[:120]) for form in signatures.forms], np.int64)[signatures.form_codes]
        self.roles |= multipliers * _UNIT
        self.kinds = kinds = _kinds(signatures, self.roles & _CALENDAR > 0, multipliers)
        self.families: Ints = _FAMILIES[kinds]
        self.figures: Bools = _IS_FIGURE[kinds]
        self.text: Bools = _IS_TEXT[kinds]
        # Lines with a good share of figures or markers past their first value.
        self.numeric: Bools = count_cells(_MAY_BE_FIGURE[kinds] & self.later) * 3 >= count
        # Symbol sequences, with one for all whole numbers: spreadsheets write 7 and 7.0 alike.
        self.shapes: Ints = np.where(signatures.whole_numbers >= 0, kinds, signatures.trait(Trait.SEQUENCE))
        self.log_lengths: Matrix = np.log1p(signatures.trait(Trait.LENGTH).astype(np.float32))
        self.over_filled, self.over_later, self.over_text = evenly(np.array([filled, self.later, self.text]))

    @classmethod
    def of(cls, rows: list[list[str]]) -> "Cells":
        merged = list(map(_is_merged, rows))
        if any(merged):
            rows = [[row[0], *[""] * (len(row) - 1)] if fills else row for row, fills in zip(rows, merged, strict=True)]
        page = Page.of(_spread(rows))
        kept = page.rows - 1
        return cls(page, list(map(rows.__getitem__, kept.tolist())), np.array(merged, np.bool_)[kept])

    @property
    def has_figures(self) -> Bools:
        """Lines with a figure past their first value, or with nothing but figures."""
        # A date is shorter than a row of figures that no separator has split.
        unsplit = (self.kinds == Kind.DATE.value) & (self.page.cells.trait(Trait.LENGTH) > 30)
        found: Bools = ((self.figures | unsplit) & (self.later | self.lone[:, None])).any(axis=1)
        return found

    @property
    def headings(self) -> Bools:
        """Lines of one value that cannot be part of a header, because they name the whole table or a group of rows."""
        page, lone, looks = self.page, self.lone, self.looks
        under_lone, over_fuller = shift(lone, 1, True), shift(~lone, -1)
        # The last of the lines that stand alone at the left, with a gap below it.
        left = lone & (self.first_column == 0)
        titles = left & shift(left, 1, True) & shift(page.after_blank & ~left, -1)
        # The first of three or more that look alike, each above figures.
        opens = lone & over_fuller & shift(self.numeric, -1)
        found: Bools = titles | opens & ~under_lone & (np.bincount(looks, opens)[looks] > 2)
        return found

    @property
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

    @property
    def nil_return(self) -> bool:
        """Whether the file ends by saying that it has no records, straight under its only line of several values."""
        count = self.page.value_count
        last_alone = len(count) > 1 and count[-1] == 1 and count[-2] > 2 and (count[:-2] < 3).all()
        return bool(last_alone and _NIL.fullmatch("".join(self.rows[-1]).strip()))


def _kinds(cells: Signatures, calendar: Bools, multipliers: Bools) -> Ints:
    letters, digits, whole = cells.has_symbol(LETTERS), cells.has_symbol(DIGITS), cells.whole_numbers
    length = cells.trait(Trait.LENGTH)
    kinds = np.where(letters, Kind.WORDS.value, Kind.SIGNS.value)
    # Later lines overrule earlier ones.
    kinds[letters & digits & (length < 16)] = Kind.CODE.value
    kinds[length >= PROSE] = Kind.SENTENCE.value
    kinds[digits & (~letters | calendar & (length < 20))] = Kind.DATE.value
    kinds[cells.number] = Kind.NUMBER.value
    kinds[whole >= 0] = Kind.WHOLE.value
    kinds[(whole >= 1900) & (whole <= 2060)] = Kind.YEAR.value
    kinds[~cells.present] = Kind.MARKER.value
    kinds[multipliers] = Kind.WORDS.value
    kinds[~cells.filled] = Kind.EMPTY.value
    return kinds


def evenly(among: Bools) -> Matrix:
    """For each line, equal weights on some of its cells. With them `vecdot` gives a mean, or 0 if there are none."""
    cells = among.astype(np.float32)
    cells /= np.maximum(cells @ ones(cells.shape[-1]), 1)[..., None]
    return cells


def shift(values: NDArray[Value], down: int, edge: int = 0) -> NDArray[Value]:
    """Each line gets the value of the line above (1) or below (-1), and `edge` where there is none."""
    shifted = np.zeros(values.shape, values.dtype)
    if edge:
        shifted.fill(edge)
    if down > 0:
        shifted[1:] = values[:-1]
    else:
        shifted[:-1] = values[1:]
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
