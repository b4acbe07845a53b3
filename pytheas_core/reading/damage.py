"""Rows that do not fit their table."""

from pytheas_core.doubts import Doubt
from pytheas_core.layout import Layout
from pytheas_core.reading.grid import Grid


def row_doubts(grid: Grid, layout: Layout) -> tuple[Doubt, ...]:
    return tuple(doubt for doubt in grid.doubts if not doubt.rows or layout.first <= doubt.rows[0] <= layout.last)
