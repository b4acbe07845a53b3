"""How a line compares with its neighbours, and what the rules make of that."""

from collections.abc import Iterator

import numpy as np

from pytheas_core.discovery.decoder.cells import Cells, Feature, Kind
from pytheas_core.discovery.signatures import (
    DEPTH,
    SPACE,
    SYMBOL_BITS,
    Bools,
    Trait,
)

# A line is compared with so many lines above it and below it.
REACH = 6
# Counts by distance, to those of the nearest line, of the next, and of all.
_NEAREST = np.column_stack([np.eye(REACH, 2), np.ones(REACH)]).astype(np.float32)


def neighbours(cells: Cells) -> Iterator[Feature]:
    """Agreement, column by column, with each of the nearest lines and with all those within REACH."""
    signatures, lines = cells.page.cells, np.arange(len(cells.rows))
    distances = np.arange(1, REACH + 1)
    below = np.minimum(lines[:, None] + distances, len(lines) - 1)
    exists = (lines[:, None] + distances < len(lines))[..., None]

    def pair(values: Feature) -> tuple[Feature, Feature]:
        return values[:, None], values[below]

    def same(values: Feature) -> Bools:
        return np.equal(*pair(values))

    filled, filled_below = pair(signatures.filled)
    both = filled & filled_below & exists
    (text, text_below), (figure, figure_below) = pair(cells.text), pair(cells.figures)
    step = np.subtract(*pair(signatures.whole_numbers))
    tests = [
        same(cells.families),
        same(cells.shapes),
        same(signatures.trait(Trait.CASE)) & same(signatures.trait(Trait.SYMBOL_SET)),
        same(signatures.codes),
        same(signatures.trait(Trait.LENGTH)),
        np.abs(np.subtract(*pair(cells.log_lengths))) > 0.6,
        text & figure_below,
        figure & text_below,
        step == -distances[:, None],
        both,
        filled > filled_below,
        filled < filled_below,
    ]
    found = np.array(tests)
    found[:-3] &= both
    # By side, test, line and distance.
    counts = np.empty((2, *found.shape[:3]), np.float32)
    counts[0] = np.einsum("tldc->tld", found.view(np.uint8)) * exists[..., 0]
    counts[1] = counts[0][:, np.maximum(lines[:, None] - distances, 0), distances - 1] * (lines[:, None] >= distances)
    # The last three tests are shares of the columns that either line fills, and the others of those that both do.
    near = (counts @ _NEAREST).transpose(0, 3, 1, 2)
    totals = np.empty_like(near)
    totals[:, :, :-3], totals[:, :, -3:] = near[:, :, -3:-2], near[:, :, -3:].sum(axis=2, keepdims=True)
    best = np.ascontiguousarray(counts[:, :4].transpose(3, 0, 1, 2)).max(axis=0) / cells.page.value_count
    for shares, most in zip(near / np.maximum(totals, 1), best, strict=True):
        yield from (*shares, most)


def shifted(cells: Cells) -> Iterator[Feature]:
    """Agreement with the lines above and below, were the cells a column off, as a stray separator leaves them."""
    signatures = cells.page.cells
    shapes = np.where(cells.kinds >= Kind.WORDS.value, -1, cells.shapes)
    telling = signatures.filled & (shapes != -1)
    around = np.zeros((len(shapes) + 2, shapes.shape[1] + 2), np.int64)
    around[1:-1, 1:-1] = shapes
    views = [[side[:, offset : offset + shapes.shape[1]] for offset in range(3)] for side in (around[:-2], around[2:])]
    found = (np.array(views) == shapes).any(axis=1)
    yield np.vecdot(found, cells.over_filled)
    yield np.log1p((found & telling).sum(axis=2))


def over_next(cells: Cells) -> Iterator[Feature]:
    """Where a line's values stand, against the columns below: a heading is over its own, and a title is not."""
    filled, lines = cells.page.cells.filled, np.arange(len(cells.rows))
    below = np.minimum(lines + 1, lines[-1])
    # The nearest line below that has figures.
    body = np.minimum.accumulate(np.where(cells.numeric, lines, lines[-1])[::-1])[::-1][below]
    first, last, figures_from = cells.first_column, cells.last_column, cells.figures.argmax(axis=1)[body]
    right = last[body]
    yield np.array([first < figures_from, first == figures_from, last < figures_from, last == right, last > right])
    yield np.array([first == right, first < first[below], filled[below, first], filled[below, last], filled[below, 0]])
    yield np.log1p(np.minimum(body - lines, 8))
    opening = cells.page.cells.trait(Trait.FORWARD)[lines, first] >> SYMBOL_BITS * (DEPTH - 1)
    marked = opening > SPACE
    yield np.array([marked & (opening == opening[0]), marked & (opening == opening[below])])


def rules(cells: Cells) -> Iterator[Feature]:
    yield np.einsum("rlc->rl", cells.page.firings.column.view(np.uint8)) / cells.page.value_count
    yield cells.page.firings.line
