"""The one door of this package: a grid to its tables."""

from pytheas_core.discovery.decoder.decode import decode
from pytheas_core.discovery.model import Model
from pytheas_core.discovery.outline import search_outline
from pytheas_core.discovery.paper.confidence import Weights
from pytheas_core.discovery.paper.search import search
from pytheas_core.discovery.side_by_side import split_side_by_side
from pytheas_core.layout import Finding
from pytheas_core.reading.grid import Grid


def find_tables(grid: Grid, model: Model) -> list[Finding]:
    if model.method == "paper":
        return find_by_paper(grid, model.weights)

    def stacked_tables(grid: Grid) -> list[Finding]:
        return search_outline(grid, lambda outline: decode(outline, model.decoder, model.weights))

    return split_side_by_side(grid, stacked_tables(grid), stacked_tables)


def find_by_paper(grid: Grid, weights: Weights) -> list[Finding]:
    return search_outline(grid, lambda outline: search(outline.rows, weights))
