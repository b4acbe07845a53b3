"""The cells of an outline's lines, as the decoder sees them."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from pytheas_core.discovery.decoder.vocabulary import ROLES, roles
from pytheas_core.discovery.paper.page import MAX_COLUMNS, Page
from pytheas_core.discovery.signatures import DIGITS, LETTERS, Bools, Case, Ints, Trait
from pytheas_core.discovery.words import Keyword, is_null_like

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
        worded = np.zeros(len(cells.values), np.bool_)
        worded[cells.codes[cells.has_symbol(LETTERS)]] = True
        found = np.zeros(len(cells.values), np.int64)
        found[worded] = [roles(cells.values[code][:120]) for code in np.flatnonzero(worded).tolist()]
        return found[cells.codes] | self.multipliers << ROLES.index("unit")

    @cached_property
    def multipliers(self) -> Bools:
        """Units that look like numbers."""
        cells = self.page.cells
        found: Bools = np.array([value in _MULTIPLIERS for value in cells.values])[cells.codes]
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
    def first_column(self) -> Ints:
        found: Ints = self.page.cells.filled.argmax(axis=1)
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
        """Lines with a figure past their first value, or with nothing but a figure."""
        found: Bools = (self.figures & (self.later | (self.page.value_count == 1)[:, None])).any(axis=1)
        return found

    @cached_property
    def headings(self) -> Bools:
        """Lines of one value that cannot be part of a header, because they name the whole table or a group of rows."""
        page, lines = self.page, np.arange(len(self.rows))
        lone = page.value_count == 1
        under_lone, over_fuller = np.append(True, lone)[:-1], np.append(~lone, False)[1:]
        # The last of the lines that stand alone at the left, with a gap below it.
        left = lone & (self.first_column == 0)
        titles = left & np.append(True, left)[:-1] & np.append(page.after_blank & ~left, False)[1:]
        # The first of three or more that look alike, each above figures.
        opens = lone & over_fuller & np.append(self.numeric, False)[1:]
        looks = self.first_column * len(Case) + page.cells.trait(Trait.CASE)[lines, self.first_column]
        found: Bools = titles | opens & ~under_lone & (np.bincount(looks, opens)[looks] > 2)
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


def _is_merged(row: list[str]) -> bool:
    repeated = len(row) > 2 and row[0] == row[1] == row[2] and set(row) <= {row[0], ""}
    return repeated and sum(map(str.isalpha, row[0])) > 5 and not is_null_like(row[0])


def _spread(rows: list[list[str]]) -> list[list[str]]:
    """Of many columns, the first ones and an even choice of the rest. A row with no text there brings its own."""
    width = max(map(len, rows), default=0)
    if width <= MAX_COLUMNS:
        return rows
    used = sorted({column for row in rows for column, cell in enumerate(row) if cell})
    leading = MAX_COLUMNS * 2 // 3
    if len(used) > MAX_COLUMNS:
        steps = np.linspace(leading, len(used) - 1, MAX_COLUMNS - leading).astype(int).tolist()
        used = used[:leading] + [used[step] for step in steps]
    chosen = [[row[column] if column < len(row) else "" for column in used] for row in rows]
    for row, cells in zip(rows, chosen, strict=True):
        if cells and not any(map(str.strip, cells)):
            cells[-1] = next(filter(str.strip, row), "")
    return chosen
