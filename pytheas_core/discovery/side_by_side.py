"""Tables that stand side by side, with an empty column between them.

Many single tables have such a column too, as a spacer. What tells the two apart is a right side that can stand alone.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pytheas_core.discovery.scan import take_rows
from pytheas_core.discovery.words import is_null_like
from pytheas_core.layout import Finding, Layout, Rival
from pytheas_core.reading.grid import Grid, Rows

Search = Callable[[Grid], list[Finding]]

# The confidence of a table that may as well be two.
UNDECIDED = 0.5
# So many rows at each end of a body show what its columns hold.
SAMPLE = 15
# The most columns of a table that is taken for one by its key alone.
WIDEST = 12

_KEY = re.compile(r".*[^\W\d_]{2}.*|[^\W\d_]\W?\d*|\d{1,4}([-/.])\d\d?\1\d{1,4}\b.*|\d{4}-\d\d|(19|20)\d\d", re.DOTALL)


@dataclass(frozen=True)
class _Side:
    # Columns count from 0. Each has the sampled rows of the body.
    start: int
    header: tuple[str, ...]
    columns: list[tuple[str, ...]]

    @property
    def height(self) -> int:
        return max((row + 1 for column in self.columns for row, cell in enumerate(column) if cell), default=0)

    @property
    def has_key(self) -> bool:
        """Whether the first column names the rows: with words, codes, dates or a count."""
        cells = [cell for cell in self.columns[0][: self.height] if cell and not is_null_like(cell)]
        counts = len(cells) > 2 and all(map(str.isdecimal, cells)) and all(len(cell) < 10 for cell in cells)
        if counts and set(np.diff(list(map(int, cells[:SAMPLE])))) == {1}:
            return True
        names = sum(bool(_KEY.fullmatch(cell)) for cell in cells)
        return len(set(cells)) * 2 > self.height and names >= 0.8 * len(cells)


def split_side_by_side(grid: Grid, findings: list[Finding], search: Search) -> list[Finding]:
    """Split what is plainly several tables, and lower the confidence of what may be."""
    pieces: dict[Layout, list[Finding]] = {}
    for finding in findings:
        layout = finding.layout
        if parts := _parts(grid, layout, search):
            found, plain = parts
            if plain:
                pieces[layout] = found
            else:
                reason = f"these may be {len(found)} tables side by side"
                rival = Rival(tuple(each.layout for each in found), 1 - UNDECIDED, reason, layout.header)
                pieces[layout] = [Finding(layout, min(finding.confidence, UNDECIDED), (rival,))]
    if not pieces:
        return findings

    def whole(layouts: tuple[Layout, ...]) -> tuple[Layout, ...]:
        return tuple(piece.layout for layout in layouts for piece in pieces.get(layout, [Finding(layout, 0)]))

    result, layouts = [], tuple(finding.layout for finding in findings)
    for at, finding in enumerate(findings):
        above, below = whole(layouts[:at]), whole(layouts[at + 1 :])
        for piece in pieces.get(finding.layout, []):
            rivals = (replace(rival, layouts=above + rival.layouts + below) for rival in piece.rivals)
            result.append(replace(piece, rivals=tuple(rivals)))
        if finding.layout not in pieces:
            rivals = (replace(rival, layouts=whole(rival.layouts)) for rival in finding.rivals)
            result.append(replace(finding, rivals=tuple(rivals)))
    return result


def _parts(grid: Grid, layout: Layout, search: Search) -> tuple[list[Finding], bool] | None:
    """The tables that a layout may really be, and whether that is plain."""
    sides = list(_sides(grid, layout))
    if len(sides) < 2:
        return None
    left = sides[0]

    def repeats_key(side: _Side) -> bool:
        return bool(left.header[0]) and side.header[0] == left.header[0]

    def stands_alone(side: _Side) -> bool:
        # Wide records have many columns of names, and now and then an unused one.
        keyed = side.has_key and max(len(left.columns), len(side.columns)) <= WIDEST
        return len(side.columns) > 1 and (repeats_key(side) or keyed or side.height > left.height + 1)

    others = [side for side in sides[1:] if stands_alone(side) and _is_empty(grid, layout, side.start - 1)]
    if not others or others[0].start < 3:
        return None
    top = min((*layout.context, *layout.header, layout.first))
    bottom = max((layout.last, *layout.footnotes, *layout.skipped))
    starts = [0, *(side.start for side in others)]
    strips = []
    for start, stop in zip(starts, [*(start - 1 for start in starts[1:]), grid.width], strict=True):
        found = search(_strip(grid, top, bottom, start, stop))
        if not found or not all(each.layout.header for each in found):
            return None
        strips.append([_in_columns(each, (start + 1, stop)) for each in found])

    pieces = []
    for at, strip in enumerate(strips):
        before, after = (
            tuple(each.layout for other in side for each in other) for side in (strips[:at], strips[at + 1 :])
        )
        for each in strip:
            rivals = [replace(rival, layouts=before + rival.layouts + after) for rival in each.rivals]
            rivals.append(Rival((layout,), 0.0, "the tables side by side may be one", each.layout.header))
            pieces.append(replace(each, rivals=tuple(rivals)))
    uneven = len({(each.layout.first, each.layout.last) for each in pieces}) > 1
    # A header of several rows may span the gap, and stacks on either side are easily misread.
    simple = len(pieces) == len(strips) and all(len(each.layout.header) == 1 for each in pieces)
    distinct = all(repeats_key(side) or (uneven and side.has_key and all(side.header)) for side in others)
    return pieces, simple and distinct


def _sides(grid: Grid, layout: Layout) -> Iterator[_Side]:
    """The runs of columns that have text, unless the first row fills them all."""
    if grid.width < 5 or layout.last <= layout.first:
        return
    [first] = grid.rows(layout.first, layout.first)
    if all(map(str.strip, first)) and len(first) == grid.width:
        return
    body = range(layout.first, layout.last + 1)
    rows = take_rows(grid, np.array(sorted({*layout.header, *body[:SAMPLE], *body[-SAMPLE:]})))
    columns = [tuple(map(str.strip, column)) for column in zip_longest(*rows, fillvalue="")]
    used, split = "".join("01"[any(column)] for column in columns), len(layout.header)
    for run in re.finditer("1+", used):
        own = columns[run.start() : run.end()]
        header = tuple(next(filter(None, reversed(column[:split])), "") for column in own)
        yield _Side(run.start(), header, [column[split:] for column in own])


def _is_empty(grid: Grid, layout: Layout, column: int) -> bool:
    batches = (batch.cells for batch in grid.batches(layout.first, layout.last) if column < batch.cells.num_columns)
    return not any(pc.max(pc.binary_length(pc.utf8_trim_whitespace(cells.column(column)))).as_py() for cells in batches)


def _strip(grid: Grid, top: int, bottom: int, start: int, stop: int) -> Grid:
    """Some columns of some rows. The rows above are blank, so that all keep their numbers."""

    def blank(first: int, count: int) -> Rows:
        return Rows(first, pa.RecordBatch.from_arrays([pa.nulls(count, pa.string())], ["1"]))

    chunks = [blank(1, top - 1)]
    for batch in grid.batches(top, bottom):
        columns = list(range(start, min(stop, batch.cells.num_columns)))
        chunks.append(
            Rows(batch.first, batch.cells.select(columns)) if columns else blank(batch.first, len(batch.cells))
        )
    return Grid(chunks=chunks, row_count=bottom, width=stop - start)


def _in_columns(finding: Finding, columns: tuple[int, int]) -> Finding:
    def place(layout: Layout) -> Layout:
        return replace(layout, columns=columns)

    rivals = (replace(rival, layouts=tuple(map(place, rival.layouts))) for rival in finding.rivals)
    return Finding(place(finding.layout), finding.confidence, tuple(rivals))
