"""The lines that the search works on, and that its weights are learned from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, count, islice, zip_longest
from typing import NamedTuple

import numpy as np

from pytheas_core.discovery.paper.confidence import Firings, fire_rules
from pytheas_core.discovery.paper.line_rules import LINE_RULES
from pytheas_core.discovery.signatures import Bools, Ints, Signatures, signatures_of_columns
from pytheas_core.discovery.spans import Spans

# The rules see only the leftmost columns (section 4.2.2).
MAX_COLUMNS = 25

_FOOTNOTE_RULE = [rule.name for rule in LINE_RULES].index("opens_like_a_footnote")
_LONG_RUN_RULES = [rule.name in ("counting_run_of_5", "counting_run_of_6_or_more") for rule in LINE_RULES]


class Trimmed(NamedTuple):
    """Rows without their blank lines and empty columns, as text."""

    # The row of each line, counted from 1 with the blank ones.
    rows: list[int]
    # How many values each line has, counting those that the rules do not see.
    value_count: list[int]
    columns: list[tuple[str, ...]]

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "Trimmed":
        trimmed = [list(map(str.strip, row)) for row in rows]
        counts = [len(row) - row.count("") for row in trimmed]
        used = islice(filter(any, zip_longest(*compress(trimmed, counts), fillvalue="")), MAX_COLUMNS)
        return cls(list(compress(count(1), counts)), list(filter(None, counts)), list(used))


@dataclass(frozen=True)
class Page:
    """`Trimmed` rows with their signatures. Lines count from 0."""

    rows: Ints
    value_count: Ints
    cells: Signatures
    spans: Spans

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "Page":
        return cls.of_each([Trimmed.of(rows)])

    @classmethod
    def of_each(cls, texts: Sequence[Trimmed]) -> "Page":
        """Several files end to end, for the decoder. The narrower ones get empty columns on the right."""
        width = max(1, *(len(text.columns) for text in texts))
        padded = (text.columns + [("",) * len(text.rows)] * (width - len(text.columns)) for text in texts)
        return cls(
            np.fromiter(chain.from_iterable(text.rows for text in texts), np.int64),
            np.fromiter(chain.from_iterable(text.value_count for text in texts), np.int64),
            signatures_of_columns([chain(*pieces) for pieces in zip(*padded, strict=True)]),
            Spans([len(text.rows) for text in texts]),
        )

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def firings(self) -> Firings:
        return fire_rules(self.cells, self.spans)

    @cached_property
    def blanks_above(self) -> Ints:
        return self.rows - self.spans.shift(self.rows, 1) - 1

    @cached_property
    def after_blank(self) -> Bools:
        return self.blanks_above > 0

    @cached_property
    def lone(self) -> Bools:
        """Lines of one value in a file of several columns: titles, subheaders and notes, as a rule."""
        one_value = self.value_count == 1
        one_column = np.count_nonzero(~one_value) < 2 and one_value[-1:].all()
        lone: Bools = one_value & ~self.has_figures & (not one_column)
        return lone

    @cached_property
    def opens_like_a_footnote(self) -> Bools:
        found: Bools = self.firings.line[_FOOTNOTE_RULE]
        return found

    @cached_property
    def has_figures(self) -> Bools:
        """Lines whose values are largely numbers, and not years or column numbers, which a header might hold."""
        whole = self.cells.whole_numbers
        figures = self.cells.number & ~((whole >= 1900) & (whole <= 2100))
        counting = np.logical_or(*self.firings.line[_LONG_RUN_RULES])
        # Three such lines in a row are a table of multiples, or of ranks.
        counting[:-2] &= ~(counting[1:-1] & counting[2:])
        found: Bools = (3 * figures.sum(axis=1) >= self.cells.filled.sum(axis=1).clip(1)) & ~counting
        return found

    def text(self, line: int) -> list[str]:
        return [self.cells.values[code] for code in self.cells.codes[line].tolist()]
