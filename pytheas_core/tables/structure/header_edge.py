"""Settle rows of one cell that discovery may have misread, by comparing them with the rest of their table."""

from dataclasses import replace

from pytheas_core.model import Finding
from pytheas_core.reading import Grid
from pytheas_core.tables.body import positions_of, read_rows
from pytheas_core.tables.labels import is_unit_label
from pytheas_core.tables.structure.likeness import look_of

_MAX_COMPARED = 50


def drop_false_subheaders(grid: Grid, finding: Finding) -> Finding:
    """Return the finding without its subheaders, if they are records that leave their other cells empty.

    The first rows of such a table are in no group, and the rows beside its subheaders are mostly empty too, or begin
    further to the left.
    """
    layout = finding.layout
    if not 0 < len(layout.subheaders) <= _MAX_COMPARED or layout.subheaders[0] <= layout.first + 1:
        return finding
    near = {row + step for row in layout.subheaders for step in (-1, 0, 1) if row + step <= layout.last}
    rows = read_rows(grid, {layout.first, *near}, positions_of(grid, layout))
    filled = {row: [at for at, cell in enumerate(cells) if cell.strip()] for row, cells in rows.items()}
    records = [places for row, places in filled.items() if places and row not in layout.subheaders]
    own = {at for row in layout.subheaders for at in filled[row]}
    if not (records and own) or any(not filled.get(row - 1) for row in layout.subheaders):
        return finding
    is_sparse = own == {0} and 2 * sum(len(each) - 1 for each in records) <= len(records) * max(
        each[-1] for each in records
    )
    is_inside = min(own) > 0 and all(places[0] <= min(own) and own <= {*places} for places in records)
    has_words = all(
        look.kind == "word" for cells in rows.values() for at in own if (look := look_of(cells[at].strip()))
    )
    is_false = is_sparse or (is_inside and has_words and filled[layout.first][:1] == [0])
    return replace(finding, layout=replace(layout, subheaders=())) if is_false else finding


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
