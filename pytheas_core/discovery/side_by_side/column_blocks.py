"""The blocks of a table's columns that could be tables of their own, judged on the rows of the outline."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from pytheas_core.discovery.outline import Outline
from pytheas_core.discovery.words import has_total_word, is_null_like
from pytheas_core.model import Layout

# This many rows from each end of a body are enough to show what its columns hold.
SAMPLE_ROWS = 15
# An outline hides none of the first rows of a body, so these can be tested for counting up by one.
CONSECUTIVE_ROWS = 6
# Wide records have many columns of names, and now and then an unused one. So a key column sets a block apart only if
# neither block is wider than this.
MAX_KEYED_WIDTH = 12
# This share of a key column's values must look like names, codes or dates. The rest allows for a few stray values.
MIN_KEY_SHARE = 0.8

_KEY = re.compile(r".*[^\W\d_]{2}.*|[^\W\d_]\W?\d*|\d{1,4}([-/.])\d\d?\1\d{1,4}\b.*|\d{4}-\d\d|(19|20)\d\d", re.DOTALL)
_FILLED_RUN = re.compile(b"\1+")

Column = tuple[str, ...]


@dataclass(frozen=True)
class ColumnBlock:
    """Some neighbouring columns of a table, none of them empty."""

    # The index of the first column, from 0.
    start: int
    header: tuple[str, ...]
    # The cells of each column in the sampled rows of the body.
    columns: list[Column]
    # True if no empty column stands between this block and the one to its left.
    touches: bool = False

    @property
    def height(self) -> int:
        """The number of sampled rows down to the block's last value."""
        return max(map(_height, self.columns))

    @property
    def has_key(self) -> bool:
        """Whether the first column names the rows, with words, codes, dates or a running count."""
        cells = [cell for cell in self.columns[0] if cell and not is_null_like(cell)]
        counts = len(cells) > 2 and all(map(str.isdecimal, cells)) and all(len(cell) < 10 for cell in cells)
        if counts and all(int(below) - int(above) == 1 for above, below in pairwise(cells[:CONSECUTIVE_ROWS])):
            return True
        names = sum(bool(_KEY.fullmatch(cell)) for cell in cells)
        return len(set(cells)) * 2 > self.height and names >= MIN_KEY_SHARE * len(cells)

    def repeats_key_of(self, left: "ColumnBlock") -> bool:
        """Return whether this block starts with the same heading as the one on the left."""
        return bool(left.header[0]) and self.header[0] == left.header[0]

    def stands_apart_from(self, left: "ColumnBlock") -> bool:
        """Return whether this block could be a table without the one on the left."""
        if len(self.columns) < 2:
            return False
        if self.touches or self.repeats_key_of(left) or self.height > left.height + 1:
            return True
        return max(len(left.columns), len(self.columns)) <= MAX_KEYED_WIDTH and self.has_key

    def cut(self, start: int, stop: int) -> "ColumnBlock":
        """Return the block of this one's columns from `start` up to `stop`."""
        return ColumnBlock(self.start + start, self.header[start:stop], self.columns[start:stop], start > 0)


def find_column_blocks(outline: Outline, layout: Layout) -> Iterator[ColumnBlock]:
    """Yield the runs of columns that have text, from left to right, each cut where two tables seem to touch."""
    top, first, stop = outline.numbers.searchsorted([min(layout.header), layout.first, layout.last + 1]).tolist()
    skipped, shown = (
        set(layout.skipped),
        list(zip(outline.numbers[top:stop].tolist(), outline.rows[top:stop], strict=True)),
    )
    above = [row for number, row in shown[: first - top] if number in layout.header]
    body = [row for number, row in shown[first - top :] if number not in skipped]
    rows = above + body[:SAMPLE_ROWS] + body[SAMPLE_ROWS:][-SAMPLE_ROWS:]
    columns = list(zip_longest(*(map(str.strip, row) for row in rows), fillvalue=""))
    for run in _FILLED_RUN.finditer(bytes(map(any, columns))):
        own = columns[run.start() : run.end()]
        header = tuple([next(filter(None, reversed(column[: len(above)])), "") for column in own])
        block = ColumnBlock(run.start(), header, [column[len(above) :] for column in own])
        # Only a header of one row is cut. An upper row would tell repeated headings apart within one table.
        starts = _table_starts(block) if len(layout.header) == 1 and len(own) > 3 and all(header) else []
        yield from (block.cut(*ends) for ends in pairwise([0, *starts, len(own)]))


def _table_starts(block: ColumnBlock) -> list[int]:
    """Return the columns at which another table starts: where the first heading comes again or the height changes."""
    width, key = len(block.columns), block.columns[0]
    again = [at for at in range(1, width) if block.header[at] == block.header[0]]
    # A wide table may repeat its key to be easier to read.
    again = [at for at in again if sum(map(str.__eq__, block.columns[at], key)) * 2 < len(key)]
    parts = [block.cut(*ends) for ends in pairwise([0, *again, width])]
    if again and all(len(part.columns) > 1 and part.has_key for part in parts):
        return again
    left, right = _height(key), _height(block.columns[-1])
    if abs(left - right) < 2 or min(left, right) < 2:
        return []
    # Two tables of different heights each have full columns, and the right one starts with names. Optional fields of
    # one table have gaps instead, or start with a date or a code.
    heights = [len(column) - column.count("") for column in block.columns]
    start = heights.count(left)
    if heights != [left] * start + [right] * (width - start) or not 1 < start < width - 1:
        return []
    names = block.columns[start][:right]
    named = len(set(names)) == right and not any(character.isdecimal() for name in names for character in name)
    longer = right > left and not any(map(has_total_word, names[left:]))
    return [start] if block.cut(start, width).has_key and (longer or (named and right < left)) else []


def _height(column: Column) -> int:
    return next((row for row in range(len(column), 0, -1) if column[row - 1]), 0)
