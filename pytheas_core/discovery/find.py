"""The one door of this package: a grid to its tables."""

from functools import partial

from pytheas_core.discovery.decoder.decode import BEYOND_DOUBT, decode
from pytheas_core.discovery.model import Model
from pytheas_core.discovery.outline import search_outline
from pytheas_core.discovery.paper.confidence import Weights
from pytheas_core.discovery.paper.search import search
from pytheas_core.discovery.plain import plain_layout
from pytheas_core.discovery.scan import scan
from pytheas_core.discovery.side_by_side import split_side_by_side
from pytheas_core.layout import Finding
from pytheas_core.reading.grid import Grid


def find_tables(grid: Grid, model: Model) -> list[Finding]:
    if model.method == "paper":
        return find_by_paper(grid, model.weights)
    odd = scan(grid)
    if model.plain_confidence >= BEYOND_DOUBT and (layout := plain_layout(grid, odd)):
        return [Finding(layout, model.plain_confidence)]
    by_decoder = partial(decode, decoder=model.decoder, weights=model.weights)
    findings, outline = search_outline(grid, odd, by_decoder)
    return split_side_by_side(grid, outline, findings, lambda strip: search_outline(strip, scan(strip), by_decoder)[0])


def find_by_paper(grid: Grid, weights: Weights) -> list[Finding]:
    return search_outline(grid, scan(grid), lambda outline: search(outline.rows, weights))[0]
