"""Tables that stand side by side, with an empty column between them or none.

Many single tables have such a column too, as a spacer. What tells the two apart is a right side that can stand alone.
"""

from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from pytheas_core.discovery.outline import Outline
from pytheas_core.discovery.sides import Side, sides_of
from pytheas_core.layout import Finding, Layout, Rival
from pytheas_core.reading.grid import Grid, Rows

Search = Callable[[Grid], list[Finding]]

# The confidence of a table that may as well be two.
UNDECIDED = 0.5


def split_side_by_side(grid: Grid, outline: Outline, findings: list[Finding], search: Search) -> list[Finding]:
    """Split what is plainly several tables, and lower the confidence of what may be."""
    pieces: dict[Layout, list[Finding]] = {}
    for finding in findings:
        layout = finding.layout
        if parts := _parts(grid, outline, layout, search):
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


def _parts(grid: Grid, outline: Outline, layout: Layout, search: Search) -> tuple[list[Finding], bool] | None:
    """The tables that a layout may really be, and whether that is plain."""
    if grid.width < 4 or not layout.header or layout.last <= layout.first:
        return None
    left, *rest = sides_of(outline, layout)
    others = [side for side in rest if side.stands_apart_from(left) and _gap_holds(side, grid, layout)]
    stops = [side.start - (not side.touches) for side in others]
    if not others or stops[0] < 2:
        return None
    top = min((*layout.context, *layout.header, layout.first))
    bottom = max((layout.last, *layout.footnotes, *layout.skipped))
    starts = [0, *(side.start for side in others)]
    strips = []
    for start, stop in zip(starts, [*stops, grid.width], strict=True):
        found = search(_strip(grid, top, bottom, start, stop))
        if not found or not all(each.layout.header for each in found):
            return None
        strips.append([_in_columns(each, (start + 1, stop)) for each in found])

    # A doubt about one side's rows is a doubt about the split.
    pieces, confidence = [], min(each.confidence for strip in strips for each in strip)
    for at, strip in enumerate(strips):
        before, after = (
            tuple(each.layout for other in side for each in other) for side in (strips[:at], strips[at + 1 :])
        )
        for each in strip:
            rivals = [replace(rival, layouts=before + rival.layouts + after) for rival in each.rivals]
            rivals.append(Rival((layout,), 0.0, "the tables side by side may be one", each.layout.header))
            pieces.append(Finding(each.layout, confidence, tuple(rivals)))
    uneven = len({(each.layout.first, each.layout.last) for each in pieces}) > 1
    # A header of several rows may span the gap, and stacks on either side are easily misread.
    simple = len(pieces) == len(strips) and all(len(each.layout.header) == 1 for each in pieces)
    distinct = all(side.repeats_key_of(left) or (uneven and side.has_key and all(side.header)) for side in others)
    # Tables that touch may be one, as the result of a join is.
    return pieces, simple and distinct and not any(side.touches for side in others)


def _gap_holds(side: Side, grid: Grid, layout: Layout) -> bool:
    """Whether the gap to a side's left, if it has one, runs down the whole body."""
    if side.touches:
        return True
    column = side.start - 1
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
