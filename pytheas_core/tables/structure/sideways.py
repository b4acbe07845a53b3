"""Join the pieces of a table that lies on its side. Each field of text passes for a header, and so cuts it up."""

from collections.abc import Sequence

from pytheas_core.model import Finding, Layout
from pytheas_core.reading import Grid
from pytheas_core.tables.body import read_rows
from pytheas_core.tables.structure.likeness import SURELY_SIDEWAYS, sideways_mixing

# Each row of such a table becomes a column, and warehouses allow no more than about this many.
MAX_TURNED_ROWS = 1_000


def join_sideways(grid: Grid, findings: Sequence[Finding]) -> list[Finding]:
    """Return one finding in place of several, if they make a block of named rows with one kind of cell each."""
    layouts = [finding.layout for finding in findings]
    if not layouts or any(layout.columns for layout in layouts):
        return list(findings)
    top, last = min((*layouts[0].header, layouts[0].first)), max((layouts[-1].last, *layouts[-1].footnotes))
    rows = read_rows(grid, range(top, last + 1) if last - top <= MAX_TURNED_ROWS else (), range(1, grid.width + 1))
    cells = [[cell.strip() for cell in row] for row in rows.values()]
    while cells and not any(cells[-1][1:]):
        cells.pop()
    last = top + len(cells) - 1
    names = [row[0] for row in cells[1:]]
    is_whole = last >= layouts[-1].last and (len(layouts) > 1 or last > layouts[-1].last)
    is_whole = is_whole and all(cells[0][1:])
    if not (is_whole and all(names) and len(set(names)) == len(names) and sideways_mixing(cells[1:]) > SURELY_SIDEWAYS):
        return list(findings)
    notes = tuple(row for row in layouts[-1].footnotes if row > last)
    whole = Layout(context=layouts[0].context, header=(top,), first=top + 1, last=last, footnotes=notes)
    return [Finding(whole, min(finding.confidence for finding in findings))]
