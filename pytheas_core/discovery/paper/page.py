"""The lines that the search works on, and that its weights are learned from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest

import numpy as np

from pytheas_core.discovery.paper.confidence import Firings, fire_rules
from pytheas_core.discovery.signatures import Bools, Ints, Signatures, signatures

# The rules see only the leftmost columns (section 4.2.2).
MAX_COLUMNS = 25


@dataclass(frozen=True)
class Page:
    """Rows without their blank lines and empty columns. Lines count from 0."""

    # The row of each line, counted from 1 with the blank ones.
    rows: Ints
    cells: Signatures

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "Page":
        numbers = [number for number, row in enumerate(rows, 1) if _has_text(row)]
        columns = filter(_has_text, zip_longest(*(rows[number - 1] for number in numbers), fillvalue=""))
        lines = list(zip(*islice(columns, MAX_COLUMNS), strict=True))
        return cls(np.array(numbers, np.int64), signatures(lines))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def firings(self) -> Firings:
        return fire_rules(self.cells)

    @cached_property
    def after_blank(self) -> Bools:
        return np.diff(self.rows, prepend=0) > 1

    @cached_property
    def value_count(self) -> Ints:
        counts: Ints = self.cells.filled.sum(axis=1)
        return counts

    def text(self, line: int) -> list[str]:
        return [self.cells.values[code] for code in self.cells.codes[line].tolist()]


def _has_text(cells: Sequence[str]) -> bool:
    return any(map(str.strip, cells))
