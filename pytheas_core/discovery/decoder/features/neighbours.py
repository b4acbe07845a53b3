"""The features that compare a line with the lines near it."""

from collections.abc import Iterator

import numpy as np

from pytheas_core.discovery.arrays import count_cells, of_line_above, of_line_below, ones
from pytheas_core.discovery.decoder.cells import CellKind, Feature, LineCells
from pytheas_core.discovery.paper import DEPTH, SPACE, SYMBOL_BITS, Trait

# A line is compared with this many lines above it and below it.
REACH = 6
# Two values differ in length if the logarithms of their lengths differ by more than this, which is nearly twofold.
LENGTH_GAP = 0.6
# Past this many lines, the distance down to the next line with figures makes no difference.
MAX_DISTANCE = 8

_DISTANCES = np.arange(1, REACH + 1)[:, None]
# This matrix turns counts by distance into the counts for the nearest line, for the second nearest, and for all.
_NEAREST = np.vstack([np.eye(2, REACH), np.ones(REACH)]).astype(np.float32)
# This matrix turns counts by test into the number of columns that each count is a share of. For the last three tests
# those are the columns that either line fills, and for the others those that both do.
_OUT_OF = np.zeros((12, 12), np.float32)
_OUT_OF[:, -3] = _OUT_OF[-3:, -2:] = 1


def agreement_with_neighbours(cells: LineCells) -> Iterator[Feature]:
    """Yield how well a line agrees, column by column, with its nearest lines and with all those within REACH."""
    signatures, lines = cells.signatures, len(cells.rows)
    below = cells.lines + _DISTANCES

    def pair(values: Feature) -> tuple[Feature, Feature]:
        """Return each line's values and those of the lines below, to be compared by distance, line and column."""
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
        np.abs(np.subtract(*pair(cells.log_lengths))) > LENGTH_GAP,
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
    downward *= (below < lines).ravel()
    # Counts with the lines above are read from those lines' counts with the lines below. Above the first line, the
    # index wraps round to counts that reach past the last line, which are zero.
    sides = np.array([(cells.lines - _DISTANCES * up) % lines for up in (0, 1)]) + (_DISTANCES - 1) * lines
    # Indexed by direction (down or up), distance, test and line.
    counts = downward.take(sides, axis=1).transpose(1, 2, 0, 3).reshape(2, REACH, -1)
    near = (_NEAREST @ counts).reshape(2, -1, len(tests), lines)
    shares = near / np.maximum(_OUT_OF @ near, 1)
    best = np.maximum.reduce(counts[..., : 4 * lines], axis=1).reshape(2, 4, lines) / cells.value_count
    yield from (shares[0], best[0], shares[1], best[1])


def agreement_if_shifted(cells: LineCells) -> Iterator[Feature]:
    """Yield how well a line agrees with its neighbours if a stray delimiter has moved its cells by one column."""
    wordy = cells.kinds >= CellKind.WORDS.value
    shapes = np.where(wordy, -1, cells.shapes)
    around = np.zeros((len(shapes), shapes.shape[1] + 2), np.int64)
    around[:, 1:-1] = shapes
    sides = np.array([of_line_above(around), of_line_below(around)])
    found = (sides[..., :-2] == shapes) | (sides[..., 1:-1] == shapes) | (sides[..., 2:] == shapes)
    yield np.vecdot(found, cells.filled_weights)
    yield np.log1p(count_cells(found & (cells.signatures.filled & ~wordy)))


def alignment_with_body(cells: LineCells) -> Iterator[Feature]:
    """Yield where a line's values stand against the columns below, which tells a heading from a title."""
    filled, lines, end = cells.signatures.filled, cells.lines, cells.height - 1
    below = np.minimum(lines + 1, end)
    # The nearest line below that has figures.
    body = np.minimum.accumulate(np.where(cells.numeric, lines, end)[::-1])[::-1][below]
    first, last, figures_from = cells.first_column, cells.last_column, cells.figures.argmax(axis=1)[body]
    right = last[body]
    yield from (first < figures_from, first == figures_from, last < figures_from, last == right, last > right)
    yield from (first == right, first < first[below], filled[below, first], filled[below, last], filled[:, 0][below])
    yield np.log1p(np.minimum(body - lines, MAX_DISTANCE))
    opening = cells.first_traits[Trait.FORWARD] >> SYMBOL_BITS * (DEPTH - 1)
    marked = opening > SPACE
    yield from (marked & (opening == opening[0]), marked & (opening == opening[below]))


def rule_firings(cells: LineCells) -> Iterator[Feature]:
    """Yield the share of a line's values on which each column rule fires, and whether each line rule fires."""
    yield count_cells(cells.file.firings.column) / cells.value_count
    yield cells.file.firings.line
