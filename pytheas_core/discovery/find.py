"""The one door of this package: a grid to its tables."""

from pytheas_core.discovery.model import Model
from pytheas_core.discovery.outline import search_outline
from pytheas_core.discovery.paper.search import search
from pytheas_core.layout import Finding
from pytheas_core.reading.grid import Grid


def find_tables(grid: Grid, model: Model) -> list[Finding]:
    return search_outline(grid, lambda outline: search(outline.rows, model.weights))
