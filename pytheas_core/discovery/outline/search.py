"""Search an outline for tables, and extend the result to the rows that the outline hides.

Where hundreds of rows are odd in the same way, as group rows are, the outline keeps only a sample of them. If the whole
sample gets one class, so do the others. If not, the search runs again on an outline that keeps them all.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pytheas_core.discovery.arrays import Ints
from pytheas_core.discovery.line_classes import LineClass, listed_classes
from pytheas_core.discovery.outline.odd_rows import HEADER_COPY, OddRows
from pytheas_core.discovery.outline.outline import ROWS_ABOVE, ROWS_BELOW, Outline, SampledRows
from pytheas_core.model import Alternative, Finding, Layout
from pytheas_core.reading import Grid

# An outline grows to at most this many cells, which bounds the time and memory that a search takes.
MAX_CELLS = 1_000_000
# A row counts as at least this many cells, because much of the cost is for each row, however narrow.
MIN_ROW_COST = 10


def search_outline(
    grid: Grid, odd: OddRows, search: Callable[[Outline], list[Finding]]
) -> tuple[list[Finding], Outline]:
    """Return the tables that `search` finds, with the grid's row numbers, and the last outline that it was given."""
    in_full: set[int] = set()
    while True:
        outline = Outline.of(grid, odd, in_full)
        findings = search(outline)
        classes = _sampled_classes(outline, [finding.layout for finding in findings])
        unsettled = [group for group in outline.sampled if group.shape not in classes]
        growth = sum(len(group.rows) for group in unsettled) * (ROWS_ABOVE + 1 + ROWS_BELOW)
        if not unsettled or min(len(outline.rows) + growth, grid.row_count) * max(grid.width, MIN_ROW_COST) > MAX_CELLS:
            return [_restore(finding, outline, classes, unsettled) for finding in findings], outline
        in_full |= {group.shape for group in unsettled}


def _sampled_classes(outline: Outline, layouts: list[Layout]) -> dict[int, LineClass]:
    """Return, by shape, the class of each sampled group whose other rows can stay hidden."""
    if not outline.sampled:
        return {}
    in_body = np.zeros(len(outline.rows) + 1, np.bool_)
    listed: dict[int, LineClass] = {}
    for layout in layouts:
        in_body[layout.first : layout.last + 1] = True
        listed |= listed_classes(layout)
    classes = {}
    for group in outline.sampled:
        sample = outline.numbers.searchsorted(group.sample) + 1
        found, *others = {listed.get(row, LineClass.DATA) for row in sample.tolist()}
        hidden_in_body = in_body[outline.numbers.searchsorted(group.rows)]
        if not in_body[sample].any() and not hidden_in_body.any():
            classes[group.shape] = LineClass.CONTEXT
        elif in_body[sample].all() and not others and (found != LineClass.OTHER or group.shape == HEADER_COPY):
            classes[group.shape] = found
    return classes


def _restore(
    finding: Finding, outline: Outline, classes: dict[int, LineClass], unsettled: list[SampledRows]
) -> Finding:
    """Return a finding with the grid's row numbers. A table with unclassified hidden rows gets a confidence of 0."""

    def restore(layout: Layout) -> Layout:
        layout = outline.to_grid(layout)
        if not classes:
            return layout
        lists = {LineClass.SUBHEADER: list(layout.subheaders), LineClass.OTHER: list(layout.skipped)}
        for group in outline.sampled:
            if classes.get(group.shape) in lists:
                lists[classes[group.shape]] += _within(group.rows, layout).tolist()
        subheaders, skipped = (tuple(sorted(rows)) for rows in lists.values())
        return replace(layout, subheaders=subheaders, skipped=skipped)

    layout = restore(finding.layout)
    if unsure := [int(rows[0]) for group in unsettled if len(rows := _within(group.rows, layout))]:
        reason = f"row {min(unsure)} and others like it may not be data, and there are too many to judge one by one"
        return Finding(layout, 0.0, (Alternative((layout,), 0.0, reason, tuple(sorted(unsure))),))
    alternatives = (
        replace(alternative, layouts=tuple(map(restore, alternative.layouts)), rows=outline.grid_rows(alternative.rows))
        for alternative in finding.rivals
    )
    return Finding(layout, finding.confidence, tuple(alternatives))


def _within(rows: Ints, layout: Layout) -> Ints:
    return rows[rows.searchsorted(layout.first) : rows.searchsorted(layout.last, "right")]
