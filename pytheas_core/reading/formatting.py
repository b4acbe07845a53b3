"""How a sheet looks: its merged cells, bold type, indents and outline. Rows and columns count from 1."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple


class Merge(NamedTuple):
    """A range of cells that is shown as one. Its ends are inclusive."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True, kw_only=True)
class RowStyle:
    """The look of one row: which columns are bold, how far each is indented, and how deeply the row is grouped."""

    bold: frozenset[int] = frozenset()
    indents: Mapping[int, int] = field(default_factory=dict)
    outline_level: int = 0


_PLAIN = RowStyle()


@dataclass(frozen=True, kw_only=True)
class Formatting:
    """The formatting of a grid. It is false where there is none, as in delimited text."""

    # In order of their top left cells.
    merges: tuple[Merge, ...] = ()
    # Each run is a row number and a style, which lasts until the next run.
    runs: tuple[tuple[int, RowStyle], ...] = ()
    # By column: the powers of ten by which formats multiply its stored numbers, such as 2 for a percentage.
    shifts: Mapping[int, frozenset[int]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.merges or self.runs)

    def merges_in(self, row: int) -> tuple[Merge, ...]:
        """Return the merges that start in this row, from left to right."""
        top = itemgetter(0)
        return self.merges[bisect_left(self.merges, row, key=top) : bisect_right(self.merges, row, key=top)]

    def is_bold(self, row: int, column: int) -> bool:
        """Return whether a cell is in bold type."""
        return column in self._style(row).bold

    def indent(self, row: int, column: int) -> int:
        """Return how many levels a cell is indented by. Spaces typed before its text do not count."""
        return self._style(row).indents.get(column, 0)

    def outline_level(self, row: int) -> int:
        """Return how many of the sheet's collapsible groups a row is in."""
        return self._style(row).outline_level

    def _style(self, row: int) -> RowStyle:
        index = bisect_right(self.runs, row, key=itemgetter(0))
        return self.runs[index - 1][1] if index else _PLAIN
