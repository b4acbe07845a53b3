"""How a line compares with its neighbours, and what the rules make of that."""

from collections.abc import Iterator

import numpy as np

from pytheas_core.discovery.decoder.cells import Cells, Feature, Kind
from pytheas_core.discovery.signatures import DEPTH, SPACE, SYMBOL_BITS, Trait, count_cells, ones

# A line is compared with so many lines above it and below it.
REACH = 6
_DISTANCES = np.arange(1, REACH + 1)[:, None]
# Counts by distance, to those of the nearest line, of the next, and of all.
_NEAREST = np.vstack([np.eye(2, REACH), np.ones(REACH)]).astype(np.float32)
# Counts by test, to the number of columns that each is a share of. For the last three tests those are the columns that
# either line fills, and for the others those that both do.
_OUT_OF = np.zeros((12, 12), np.float32)
_OUT_OF[:, -3] = _OUT_OF[-3:, -2:] = 1


def neighbours(cells: Cells) -> Iterator[Feature]:
    """Agreement, column by column, with each of the nearest lines and with all those within REACH."""
    signatures, lines = cells.page.cells, len(cells.rows)
    below = cells.lines + _DISTANCES

    def pair(values: Feature) -> tuple[Feature, Feature]:
        """Ready to compare by distance, line and column."""
        return values[..., None, :, :], values.take(below, axis=-2, mode="clip")

    traits = [signatures.trait(trait) for trait in (Trait.CASE, Trait.SYMBOL_SET, Trait.LENGTH)]
    same = np.equal(*pair(np.array([cells.families, cells.shapes, signatures.codes, *traits])))
    family, shape, value, case, symbols, length = same
    own, others = pair(np.array([signatures.filled, cells.text, cells.figures]))
    (filled, text, figure), (filled_below, text_below, figure_below) = own, others
    both = filled & filled_below
    tests = [
        family,
        shape,
        case & symbols,
        value,
        length,
        np.abs(np.subtract(*pair(cells.log_lengths))) > 0.6,
        text & figure_below,
        figure & text_below,
        np.subtract(*pair(signatures.whole_numbers)) == -_DISTANCES[..., None],
        both,
        filled > filled_below,
        filled < filled_below,
    ]
    found = np.array(tests)
    found[:-3] &= both
    downward = found.reshape(-1, len(cells.columns)).dot(ones(len(cells.columns))).reshape(len(tests), -1)
    downward *= (below <= cells.spans.end).ravel()
    # A line's count with one above is that one's count with it. Past a file's top lie the zeros of a file's bottom.
    sides = np.array([(cells.lines - _DISTANCES * up) % lines for up in (0, 1)]) + (_DISTANCES - 1) * lines
    # By side, distance, test and line.
    counts = downward.take(sides, axis=1).transpose(1, 2, 0, 3).reshape(2, REACH, -1)
    near = (_NEAREST @ counts).reshape(2, -1, len(tests), lines)
    shares = near / np.maximum(_OUT_OF @ near, 1)
    best = np.maximum.reduce(counts[..., : 4 * lines], axis=1).reshape(2, 4, lines) / cells.page.value_count
    yield from (shares[0], best[0], shares[1], best[1])


def shifted(cells: Cells) -> Iterator[Feature]:
    """Agreement with the lines above and below, were the cells a column off, as a stray separator leaves them."""
    wordy = cells.kinds >= Kind.WORDS.value
    shapes = np.where(wordy, -1, cells.shapes)
    around = np.zeros((len(shapes), shapes.shape[1] + 2), np.int64)
    around[:, 1:-1] = shapes
    sides = np.array([cells.spans.shift(around, 1), cells.spans.shift(around, -1)])
    found = (sides[..., :-2] == shapes) | (sides[..., 1:-1] == shapes) | (sides[..., 2:] == shapes)
    yield np.vecdot(found, cells.over_filled)
    yield np.log1p(count_cells(found & (cells.page.cells.filled & ~wordy)))


def over_next(cells: Cells) -> Iterator[Feature]:
    """Where a line's values stand, against the columns below: a heading is over its own, and a title is not."""
    filled, lines, end = cells.page.cells.filled, cells.lines, cells.spans.end
    below = np.minimum(lines + 1, end)
    # The nearest line below that has figures.
    body = np.minimum.accumulate(np.where(cells.numeric, lines, end)[::-1])[::-1][below]
    first, last, figures_from = cells.first_column, cells.last_column, cells.figures.argmax(axis=1)[body]
    right = last[body]
    yield from (first < figures_from, first == figures_from, last < figures_from, last == right, last > right)
    yield from (first == right, first < first[below], filled[below, first], filled[below, last], filled[:, 0][below])
    yield np.log1p(np.minimum(body - lines, 8))
    opening = cells.first_traits[Trait.FORWARD] >> SYMBOL_BITS * (DEPTH - 1)
    marked = opening > SPACE
    yield from (marked & (opening == opening[cells.spans.top]), marked & (opening == opening[below]))


def rules(cells: Cells) -> Iterator[Feature]:
    yield count_cells(cells.page.firings.column) / cells.page.value_count
    yield cells.page.firings.line
