"""Split a table into the tables that stand side by side in it."""

from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from pytheas_core.discovery.outline import Outline
from pytheas_core.discovery.side_by_side.column_blocks import ColumnBlock, find_column_blocks
from pytheas_core.model import Alternative, Finding, Layout
from pytheas_core.reading import Grid, RowBatch

Search = Callable[[Grid], list[Finding]]

# The confidence of a table that is as likely to be two tables.
UNDECIDED = 0.5
# A single column is not taken for a table of its own.
MIN_TABLE_WIDTH = 2


def split_side_by_side(grid: Grid, outline: Outline, findings: list[Finding], search: Search) -> list[Finding]:
    """Return the findings, with each table that is clearly several tables split into them.

    A table that only may be several gets a lower confidence, and the split as its alternative. `search` finds the
    tables in some of the grid's columns.
    """
    pieces: dict[Layout, list[Finding]] = {}
    for finding in findings:
        layout = finding.layout
        if parts := _possible_split(grid, outline, layout, search):
            found, is_clear = parts
            if is_clear:
                pieces[layout] = found
            else:
                reason = f"the columns were read as one table, but may be {len(found)} tables side by side"
                confidence = min(finding.confidence, UNDECIDED)
                alternative = Alternative(tuple(each.layout for each in found), confidence, reason, layout.header)
                pieces[layout] = [Finding(layout, confidence, (alternative,))]
    if not pieces:
        return findings

    def with_splits(layouts: tuple[Layout, ...]) -> tuple[Layout, ...]:
        return tuple(piece.layout for layout in layouts for piece in pieces.get(layout, [Finding(layout, 0)]))

    result, layouts = [], tuple(finding.layout for finding in findings)
    for at, finding in enumerate(findings):
        above, below = with_splits(layouts[:at]), with_splits(layouts[at + 1 :])
        for piece in pieces.get(finding.layout, []):
            alternatives = (
                replace(alternative, layouts=above + alternative.layouts + below) for alternative in piece.rivals
            )
            result.append(replace(piece, rivals=tuple(alternatives)))
        if finding.layout not in pieces:
            alternatives = (
                replace(alternative, layouts=with_splits(alternative.layouts)) for alternative in finding.rivals
            )
            result.append(replace(finding, rivals=tuple(alternatives)))
    return result


def _possible_split(grid: Grid, outline: Outline, layout: Layout, search: Search) -> tuple[list[Finding], bool] | None:
    """Return the tables that a layout may really be and whether the split is clear, or None if it is one table."""
    if grid.width < 2 * MIN_TABLE_WIDTH or not layout.header or layout.last <= layout.first:
        return None
    left, *rest = find_column_blocks(outline, layout)
    others = [block for block in rest if block.stands_apart_from(left) and _gap_is_empty(block, grid, layout)]
    stops = [block.start - (not block.touches) for block in others]
    if not others or stops[0] < MIN_TABLE_WIDTH:
        return None
    top = min((*layout.context, *layout.header, layout.first))
    bottom = max((layout.last, *layout.footnotes, *layout.skipped))
    starts = [0, *(block.start for block in others)]
    strips = []
    for start, stop in zip(starts, [*stops, grid.width], strict=True):
        found = search(_subgrid(grid, top, bottom, start, stop))
        if not found or not all(each.layout.header for each in found):
            return None
        strips.append([_in_columns(each, (start + 1, stop)) for each in found])

    # The split is only as certain as the least certain of its tables.
    pieces, confidence = [], min(each.confidence for strip in strips for each in strip)
    for at, strip in enumerate(strips):
        before, after = (
            tuple(each.layout for other in part for each in other) for part in (strips[:at], strips[at + 1 :])
        )
        for each in strip:
            alternatives = [
                replace(alternative, layouts=before + alternative.layouts + after) for alternative in each.rivals
            ]
            alternatives.append(Alternative((layout,), 0.0, "the tables side by side may be one", each.layout.header))
            pieces.append(Finding(each.layout, confidence, tuple(alternatives)))
    uneven = len({(each.layout.first, each.layout.last) for each in pieces}) > 1
    # A header of several rows may span the gap, and stacked tables on either side are easily misread.
    simple = len(pieces) == len(strips) and all(len(each.layout.header) == 1 for each in pieces)
    distinct = all(block.repeats_key_of(left) or (uneven and block.has_key and all(block.header)) for block in others)
    # Tables that touch may be one, as the result of a join is.
    return pieces, simple and distinct and not any(block.touches for block in others)


def _gap_is_empty(block: ColumnBlock, grid: Grid, layout: Layout) -> bool:
    """Return whether the empty column to the left of a block, if there is one, is empty down the whole body."""
    if block.touches:
        return True
    column = block.start - 1
    batches = (batch.cells for batch in grid.batches(layout.first, layout.last) if column < batch.cells.num_columns)
    return not any(pc.max(pc.binary_length(pc.utf8_trim_whitespace(cells.column(column)))).as_py() for cells in batches)


def _subgrid(grid: Grid, top: int, bottom: int, start: int, stop: int) -> Grid:
    """Return a grid of some columns of some rows. The rows above them are blank, so that all keep their numbers."""

    def blank(first: int, count: int) -> RowBatch:
        return RowBatch(first, pa.RecordBatch.from_arrays([pa.nulls(count, pa.string())], ["1"]))

    chunks = [blank(1, top - 1)]
    for batch in grid.batches(top, bottom):
        columns = list(range(start, min(stop, batch.cells.num_columns)))
        chunks.append(
            RowBatch(batch.first, batch.cells.select(columns)) if columns else blank(batch.first, len(batch.cells))
        )
    return Grid(chunks=chunks, row_count=bottom, width=stop - start)


def _in_columns(finding: Finding, columns: tuple[int, int]) -> Finding:
    def place(layout: Layout) -> Layout:
        return replace(layout, columns=columns)

    alternatives = (
        replace(alternative, layouts=tuple(map(place, alternative.layouts))) for alternative in finding.rivals
    )
    return Finding(place(finding.layout), finding.confidence, tuple(alternatives))
