"""Settle the row between a header and a body, by comparing it with the body's subheaders."""

from dataclasses import replace

from pytheas_core.model import Finding
from pytheas_core.reading import Grid
from pytheas_core.tables.body import positions_of, read_rows
from pytheas_core.tables.labels import is_unit_label

_MAX_COMPARED = 50


def settle_header_edge(grid: Grid, finding: Finding) -> Finding:
    """Return the finding with the row at the header's edge on the side where its like are.

    The name of the first group may have been taken for a header, and a row of units for the name of a group.
    """
    layout = finding.layout
    if not (layout.header and layout.subheaders):
        return finding
    edge, subheaders = layout.header[-1], layout.subheaders[:_MAX_COMPARED]
    rows = read_rows(grid, {*layout.header, *subheaders, layout.first + 1}, positions_of(grid, layout))
    filled = {row: [at for at, cell in enumerate(cells) if cell.strip()] for row, cells in rows.items()}
    if subheaders[0] > layout.first:
        names_a_group = filled[edge] == [0] and all(filled[row] == [0] for row in subheaders)
        is_adjacent = not any(edge < row < layout.first for row in layout.context)
        if names_a_group and is_adjacent and any(any(filled[row]) for row in layout.header[:-1]):
            layout = replace(layout, header=layout.header[:-1], first=edge, subheaders=(edge, *layout.subheaders))
    elif layout.first == edge + 1 < layout.last and filled[layout.first + 1][:1] == [0]:
        over_figures = [row for row in subheaders if filled[row][:1] != [0]]
        is_unit = is_unit_label(" ".join(rows[layout.first]))
        if is_unit and over_figures == [layout.first] and len(layout.subheaders) <= _MAX_COMPARED:
            header = (*layout.header, layout.first)
            layout = replace(layout, header=header, first=layout.first + 1, subheaders=layout.subheaders[1:])
    return replace(finding, layout=layout)
