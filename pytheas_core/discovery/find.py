"""The one door of this package: a grid to its tables."""

from collections.abc import Sequence
from functools import partial

from pytheas_core.discovery.decoder.decode import BEYOND_DOUBT, decode, decode_each
from pytheas_core.discovery.model import Model
from pytheas_core.discovery.outline import Outline, search_outline
from pytheas_core.discovery.paper.confidence import Weights
from pytheas_core.discovery.paper.search import search
from pytheas_core.discovery.plain import plain_layout
from pytheas_core.discovery.scan import scan
from pytheas_core.discovery.side_by_side import split_side_by_side
from pytheas_core.layout import Finding
from pytheas_core.reading.grid import Grid


def find_tables(grid: Grid, model: Model) -> list[Finding]:
    return find_in_each([grid], model)[0]


def find_in_each(grids: Sequence[Grid], model: Model) -> list[list[Finding]]:
    """The tables of each grid. Small grids take much less time together than one by one."""
    if model.method == "paper":
        return [find_by_paper(grid, model.weights) for grid in grids]
    found: dict[int, list[Finding]] = {}
    outlines: dict[int, Outline] = {}
    odds = list(map(scan, grids))
    for at, (grid, odd) in enumerate(zip(grids, odds, strict=True)):
        if model.plain_confidence >= BEYOND_DOUBT and (layout := plain_layout(grid, odd)):
            found[at] = [Finding(layout, model.plain_confidence)]
        else:
            outlines[at] = Outline.of(grid, odd)

    by_decoder = partial(decode, decoder=model.decoder, weights=model.weights)

    def in_strip(strip: Grid) -> list[Finding]:
        return search_outline(strip, scan(strip), by_decoder)[0]

    decoded = decode_each(list(outlines.values()), model.decoder, model.weights)
    for at, first in zip(outlines, decoded, strict=True):
        findings, outline = search_outline(grids[at], odds[at], by_decoder, (outlines[at], first))
        found[at] = split_side_by_side(grids[at], outline, findings, in_strip)
    return [found[at] for at in range(len(grids))]


def find_by_paper(grid: Grid, weights: Weights) -> list[Finding]:
    return search_outline(grid, scan(grid), lambda outline: search(outline.rows, weights))[0]
