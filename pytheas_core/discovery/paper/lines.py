"""The lines of a file that are not blank, with their signatures and the rules that fire on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count, islice, zip_longest
from typing import NamedTuple

import numpy as np

from pytheas_core.discovery.arrays import Bools, Ints, of_line_above
from pytheas_core.discovery.paper.confidence import RuleFirings, fire_rules
from pytheas_core.discovery.paper.line_rules import LINE_RULES
from pytheas_core.discovery.paper.signatures import Signatures, signatures_of_columns

# The rules see only the leftmost columns (section 4.2.2).
MAX_COLUMNS = 25
# Whole numbers in this range may be years, which a header can hold, so they do not count as figures.
FIRST_YEAR, LAST_YEAR = 1900, 2100
# A line has figures if at least one in this many of its values is one. The others may be labels, codes or markers.
FIGURES_ONE_IN = 3

_FOOTNOTE_RULE = [rule.name for rule in LINE_RULES].index("opens_like_a_footnote")
_LONG_RUN_RULES = [rule.name in ("counting_run_of_5", "counting_run_of_6_or_more") for rule in LINE_RULES]


class TrimmedLines(NamedTuple):
    """The text of some rows, without blank lines, empty columns, or spaces around values."""

    # The row of each line, counted from 1 with the blank ones.
    rows: list[int]
    # How many values each line has, counting those that the rules do not see.
    value_count: list[int]
    columns: list[tuple[str, ...]]

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "TrimmedLines":
        """Return the trimmed text of the first MAX_COLUMNS columns that have any."""
        trimmed = [list(map(str.strip, row)) for row in rows]
        counts = [len(row) - row.count("") for row in trimmed]
        used = islice(filter(any, zip_longest(*compress(trimmed, counts), fillvalue="")), MAX_COLUMNS)
        return cls(list(compress(count(1), counts)), list(filter(None, counts)), list(used))


@dataclass(frozen=True)
class FileLines:
    """The lines of a file with their signatures. Lines count from 0, and `rows` gives the row of each, from 1."""

    rows: Ints
    value_count: Ints
    cells: Signatures

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "FileLines":
        """Return the lines of some rows of text."""
        return cls.of_trimmed(TrimmedLines.of(rows))

    @classmethod
    def of_trimmed(cls, text: TrimmedLines) -> "FileLines":
        """Return the lines of rows that are already trimmed."""
        cells = signatures_of_columns(text.columns or [()])
        return cls(np.array(text.rows, np.int64), np.array(text.value_count, np.int64), cells)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def firings(self) -> RuleFirings:
        """Where each rule fires, with the lines below each cell as its context."""
        return fire_rules(self.cells)

    @cached_property
    def blanks_above(self) -> Ints:
        """The number of blank rows directly above each line."""
        return self.rows - of_line_above(self.rows) - 1

    @cached_property
    def after_blank(self) -> Bools:
        """Whether each line follows a blank row."""
        return self.blanks_above > 0

    @cached_property
    def one_value(self) -> Bools:
        """Whether each line has one value and no figure, in a file of several columns, as titles and notes do."""
        single = self.value_count == 1
        one_column = np.count_nonzero(~single) < 2 and single[-1:].all()
        one_value: Bools = single & ~self.has_figures & (not one_column)
        return one_value

    @cached_property
    def opens_like_a_footnote(self) -> Bools:
        """Whether the line rule of this name fires on each line."""
        found: Bools = self.firings.line[_FOOTNOTE_RULE]
        return found

    @cached_property
    def has_figures(self) -> Bools:
        """Whether each line has a good share of numbers, other than years and column numbers."""
        whole = self.cells.whole_numbers
        figures = self.cells.number & ~((whole >= FIRST_YEAR) & (whole <= LAST_YEAR))
        counting = np.logical_or(*self.firings.line[_LONG_RUN_RULES])
        # Three counting lines in a row are not column numbers, but a table of multiples or of ranks.
        counting[:-2] &= ~(counting[1:-1] & counting[2:])
        found: Bools = (FIGURES_ONE_IN * figures.sum(axis=1) >= self.cells.filled.sum(axis=1).clip(1)) & ~counting
        return found

    def text(self, line: int) -> list[str]:
        """Return the trimmed values of a line."""
        return [self.cells.values[code] for code in self.cells.codes[line].tolist()]
