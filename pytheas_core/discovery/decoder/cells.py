"""The cells of the lines of one file or several, as the decoder sees them."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytheas_core.discovery.decoder.sheet import Sheet
from pytheas_core.discovery.decoder.vocabulary import ROLES, roles
from pytheas_core.discovery.paper.page import MAX_COLUMNS, Page
from pytheas_core.discovery.signatures import DIGITS, LETTERS, Bools, Case, Ints, Signatures, Trait, count_cells, ones

Matrix = NDArray[np.float32]
# One number for each line, or several such rows.
Feature = NDArray[Any]

# Text from this length on reads as a sentence.
PROSE = 50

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
_CALENDAR, _UNIT = (1 << ROLES.index(role) for role in ("calendar", "unit"))


class Cells:
    """Arrays are by line, or by line and column."""

    def __init__(self, sheets: Sequence[Sheet]) -> None:
        self.page = page = Page.of_each([sheet.text for sheet in sheets])
        self.spans = spans = page.spans
        self.rows = list(chain.from_iterable(sheet.rows for sheet in sheets))
        self.merged: Bools = np.fromiter(chain.from_iterable(sheet.merged for sheet in sheets), np.bool_)
        self.hidden: Ints = np.fromiter(chain.from_iterable(sheet.hidden for sheet in sheets), np.int64)
        signatures, count = page.cells, page.value_count
        filled = signatures.filled
        self.lines, self.columns = spans.lines, np.arange(filled.shape[1])
        # Of each line's file. The columns past its width are empty.
        self.width: Ints = np.array([len(sheet.text.columns) for sheet in sheets if sheet.rows], np.int64)[spans.file]
        self.most_values = spans.greatest(count)
        self.lone: Bools = count == 1
        self.full: Bools = count * 2 > self.most_values
        self.first_column: Ints = filled.argmax(axis=1)
        self.last_column: Ints = self.columns[::-1][filled[:, ::-1].argmax(axis=1)]
        # The filled cells after each line's first.
        self.later: Bools = filled & (self.columns > self.first_column[:, None])
        # Each line's first value has these traits. Lines of a file look alike if it has one place and letter case.
        self.first_traits: Ints = signatures.traits[:, self.lines, self.first_column]
        self.looks: Ints = (spans.file * MAX_COLUMNS + self.first_column) * len(Case) + self.first_traits[Trait.CASE]

        # Units that look like numbers.
        multipliers = np.fromiter(map(_MULTIPLIERS.__contains__, signatures.values), np.bool_)[signatures.codes]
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
        page, lone, looks, shift = self.page, self.lone, self.looks, self.spans.shift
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
        shift = self.spans.shift
        codes, figures = self.page.cells.codes, shift(self.figures, -1)
        columns = figures & shift(figures, -1)
        named = columns & self.page.cells.has_symbol(LETTERS) & self.page.cells.present
        found = np.asarray((named > shift(self.page.cells.filled, 1)).any(axis=1) & ~self.figures.any(axis=1))
        for line in found.nonzero()[0].tolist():
            names = codes[line, named[line]].tolist()
            found[line] = len(set(names)) > 1 and len(names) * 3 > columns[line].sum() * 2
        return found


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
