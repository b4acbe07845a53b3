"""The runs of a table's columns that could be tables of their own, judged on the rows of the outline."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from pytheas_core.discovery.outline import Outline
from pytheas_core.discovery.words import has_total_word, is_null_like
from pytheas_core.layout import Layout

# So many rows at each end of a body show what its columns hold. The first few of an outline's follow one another.
SAMPLE, UNBROKEN = 15, 6
# The most columns of a table that is taken for one by its key alone.
WIDEST = 12

_KEY = re.compile(r".*[^\W\d_]{2}.*|[^\W\d_]\W?\d*|\d{1,4}([-/.])\d\d?\1\d{1,4}\b.*|\d{4}-\d\d|(19|20)\d\d", re.DOTALL)
_FILLED_RUN = re.compile(b"\1+")

Column = tuple[str, ...]


@dataclass(frozen=True)
class Side:
    # Columns count from 0. Each has the sampled rows of the body.
    start: int
    header: tuple[str, ...]
    columns: list[Column]
    # No empty column stands between it and the side to its left.
    touches: bool = False

    @property
    def height(self) -> int:
        return max(map(_height, self.columns))

    @property
    def has_key(self) -> bool:
        """Whether the first column names the rows: with words, codes, dates or a count."""
        cells = [cell for cell in self.columns[0] if cell and not is_null_like(cell)]
        counts = len(cells) > 2 and all(map(str.isdecimal, cells)) and all(len(cell) < 10 for cell in cells)
        if counts and all(int(below) - int(above) == 1 for above, below in pairwise(cells[:UNBROKEN])):
            return True
        names = sum(bool(_KEY.fullmatch(cell)) for cell in cells)
        return len(set(cells)) * 2 > self.height and names >= 0.8 * len(cells)

    def repeats_key_of(self, left: "Side") -> bool:
        return bool(left.header[0]) and self.header[0] == left.header[0]

    def stands_apart_from(self, left: "Side") -> bool:
        if len(self.columns) < 2:
            return False
        if self.touches or self.repeats_key_of(left) or self.height > left.height + 1:
            return True
        # Wide records have many columns of names, and now and then an unused one.
        return max(len(left.columns), len(self.columns)) <= WIDEST and self.has_key

    def cut(self, start: int, stop: int) -> "Side":
        return Side(self.start + start, self.header[start:stop], self.columns[start:stop], start > 0)


def sides_of(outline: Outline, layout: Layout) -> Iterator[Side]:
    """The runs of columns that have text, cut where two tables seem to touch."""
    top, first, stop = outline.numbers.searchsorted([min(layout.header), layout.first, layout.last + 1]).tolist()
    skipped, shown = (
        set(layout.skipped),
        list(zip(outline.numbers[top:stop].tolist(), outline.rows[top:stop], strict=True)),
    )
    above = [row for number, row in shown[: first - top] if number in layout.header]
    body = [row for number, row in shown[first - top :] if number not in skipped]
    rows = above + body[:SAMPLE] + body[SAMPLE:][-SAMPLE:]
    columns = list(zip_longest(*(map(str.strip, row) for row in rows), fillvalue=""))
    for run in _FILLED_RUN.finditer(bytes(map(any, columns))):
        own = columns[run.start() : run.end()]
        header = tuple([next(filter(None, reversed(column[: len(above)])), "") for column in own])
        side = Side(run.start(), header, [column[len(above) :] for column in own])
        # A row of headings above the last would tell the columns apart, and make them one table.
        seams = _seams(side) if len(layout.header) == 1 and len(own) > 3 and all(header) else []
        yield from (side.cut(*ends) for ends in pairwise([0, *seams, len(own)]))


def _seams(side: Side) -> list[int]:
    """The columns at which another table starts: under the first heading again, or where the height changes."""
    width, key = len(side.columns), side.columns[0]
    again = [at for at in range(1, width) if side.header[at] == side.header[0]]
    # A wide table may repeat its key to be easier to read.
    again = [at for at in again if sum(map(str.__eq__, side.columns[at], key)) * 2 < len(key)]
    parts = [side.cut(*ends) for ends in pairwise([0, *again, width])]
    if again and all(len(part.columns) > 1 and part.has_key for part in parts):
        return again
    left, right = _height(key), _height(side.columns[-1])
    if abs(left - right) < 2 or min(left, right) < 2:
        return []
    # Each column is full down to its table's end. Optional fields have gaps, or open with a date or a code.
    heights = [len(column) - column.count("") for column in side.columns]
    seam = heights.count(left)
    if heights != [left] * seam + [right] * (width - seam) or not 1 < seam < width - 1:
        return []
    names = side.columns[seam][:right]
    named = len(set(names)) == right and not any(character.isdecimal() for name in names for character in name)
    longer = right > left and not any(map(has_total_word, names[left:]))
    return [seam] if side.cut(seam, width).has_key and (longer or (named and right < left)) else []


def _height(column: Column) -> int:
    return next((row for row in range(len(column), 0, -1) if column[row - 1]), 0)
