"""The entry point of discovery, which runs its steps in order on one grid."""

from functools import partial

from pytheas_core.discovery.decoder import SURE_CONFIDENCE, decode_tables
from pytheas_core.discovery.model import Model
from pytheas_core.discovery.outline import find_odd_rows, search_outline
from pytheas_core.discovery.paper import RuleWeights, search_by_rules
from pytheas_core.discovery.plain import plain_layout
from pytheas_core.discovery.sections import STATED_CONFIDENCE, marked_layouts
from pytheas_core.discovery.side_by_side import split_side_by_side
from pytheas_core.model import Finding
from pytheas_core.reading import Grid


def find_tables(grid: Grid, model: Model) -> list[Finding]:
    """Return the tables of a grid from top to bottom, each with its layout, confidence and alternatives."""
    if model.method == "paper":
        return find_by_paper(grid, model.weights)
    if layouts := marked_layouts(grid):
        return [Finding(layout, STATED_CONFIDENCE) for layout in layouts]
    odd = find_odd_rows(grid)
    if model.plain_confidence >= SURE_CONFIDENCE and (layout := plain_layout(grid, odd)):
        return [Finding(layout, model.plain_confidence)]

    by_decoder = partial(decode_tables, decoder=model.decoder, weights=model.weights)

    def find_in_columns(columns: Grid) -> list[Finding]:
        return search_outline(columns, find_odd_rows(columns), by_decoder)[0]

    findings, outline = search_outline(grid, odd, partial(by_decoder, formatting=grid.formatting))
    return split_side_by_side(grid, outline, findings, find_in_columns)


def find_by_paper(grid: Grid, weights: RuleWeights) -> list[Finding]:
    """Return the tables that the paper's rules alone find in a grid."""
    return search_outline(grid, find_odd_rows(grid), lambda outline: search_by_rules(outline.rows, weights))[0]
