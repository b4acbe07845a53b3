"""The features that compare a line with its whole file, and say where it stands in it."""

from collections.abc import Iterator

import numpy as np

from pytheas_core.discovery.arrays import Bools, Ints, count_cells, of_line_above, of_line_below, ones, running_sum
from pytheas_core.discovery.decoder.cells import Feature, LineCells, mean_weights
from pytheas_core.discovery.paper import LETTERS, Trait, previous_occurrence

# A column is uniform if its cells agree with one another more often than this.
UNIFORM_SHARE = 0.7
# In such a column, a cell is rare if under the first share of the others are like it, and usual if over the second are.
RARE_SHARE, USUAL_SHARE = 0.15, 0.5
# A column repeats its values if more than this share of them have come before.
REPEATING_SHARE = 0.4
# A line is compared with this many likely data lines on each side, and with the headings in as many lines above it.
NEARBY_LINES = 4
# Past these limits, a greater number of subheaders, of lines in a block, or of lines to one side makes no difference.
MAX_SUBHEADERS, MAX_BLOCK_LINES, MAX_LINES = 8, 20, 15

# Symbol sequences and lengths are hashed into this many buckets for counting.
_BUCKETS = 251
# A cell's profile is a one-hot vector for its family of kinds: figure, year, date or text. Other families have zeros.
_PROFILES = np.eye(6, 4, -1, np.float32)


def agreement_with_file(cells: LineCells) -> Iterator[Feature]:
    """Yield how usual a line's cells are in their columns, among the file's fuller lines."""
    signatures, full = cells.signatures, cells.full
    filled = signatures.filled
    counted = filled & full[:, None]
    column_sizes, weights = counted.sum(axis=0), counted.astype(np.float64)
    traits = np.array([cells.families, cells.shapes, signatures.trait(Trait.LENGTH), signatures.trait(Trait.CASE)])
    traits[1:3] %= _BUCKETS
    # Each trait of each column has a histogram of its own, and one call of `bincount` fills them all.
    histogram_count = len(traits) * cells.width
    histogram = np.arange(histogram_count).reshape(len(traits), 1, -1).repeat(cells.height, axis=1)
    keys = traits * histogram_count + histogram
    alike = np.bincount(keys.ravel(), weights[None].repeat(len(traits), axis=0).ravel())[keys]
    # The share of the column's other cells that have the same trait as this one.
    usual = (alike - weights) / np.maximum(column_sizes - weights, 1)
    # In a column where nearly all cells agree, one that does not says a lot.
    uniform = np.bincount(histogram.ravel(), (usual * weights).ravel())[histogram] > UNIFORM_SHARE * column_sizes
    tests = np.array([usual, usual == 0, uniform & (usual < RARE_SHARE), uniform & (usual > USUAL_SHARE)], np.float32)
    yield np.vecdot(tests, cells.filled_weights).swapaxes(0, 1)
    yield np.vecdot(column_sizes, filled) / (full.sum() * cells.value_count)

    previous = previous_occurrence(signatures.codes)
    earlier, later = previous >= 0, np.zeros(filled.shape, np.bool_)
    later[previous[earlier], earlier.nonzero()[1]] = True
    repeating = (earlier & counted).sum(axis=0) > REPEATING_SHARE * column_sizes
    like_top = (signatures.codes == signatures.codes[full.argmax()]) & earlier
    tests = np.array([earlier, later, like_top, repeating & ~(earlier | later)])
    yield np.vecdot(tests, mean_weights(filled & ~cells.figures))
    used = running_sum(filled)
    yield np.vecdot(np.array([used == 1, used == used[-1]]), cells.filled_weights)
    yield count_cells(used > filled) / cells.width


def surroundings(cells: LineCells) -> Iterator[Feature]:
    """Yield whether one table runs on past a line, whether it fills a header's gaps, and whether it names a group."""
    filled, full, one_value = cells.signatures.filled, cells.full, cells.one_value
    likely = full & cells.numeric
    # The likely data lines are the full lines with figures, or all full lines in a file that is mostly text.
    likely = likely if likely.sum() * 3 > full.sum() else full
    # The number of them down to and including each line, above each line, and in the whole file.
    through = likely.cumsum()
    before, total = through - likely, through[-1]
    # Their profiles are summed from the top, so that the sum over any range of them is one subtraction.
    own = _PROFILES.take(cells.families, axis=0).reshape(len(filled), -1)
    sums = np.zeros((through[-1] + 1, own.shape[1]), np.float32)
    np.add.accumulate(own.compress(likely, axis=0), out=sums[1:])
    ends = [np.maximum(before - NEARBY_LINES, 0), before, through, np.minimum(through + NEARBY_LINES, total)]
    far_above, just_above, just_below, far_below = sums.take(ends, axis=0)
    above, below, others = just_above - far_above, far_below - just_below, sums[-1] - just_below + just_above
    profiles = np.array([own, above, below, np.broadcast_to(own[full.argmax()], own.shape), others])
    by_column = profiles.reshape(-1, 4).dot(ones(4)).reshape(len(profiles), *filled.shape)
    # The cosine similarity of the line with each of the others, and of the data above it with the data below it.
    for profile in profiles, by_column:
        sizes = np.sqrt(np.vecdot(profile, profile)) + 1e-6
        yield np.vecdot(profile[0], profile[1:]) / (sizes[0] * sizes[1:])
        yield np.vecdot(profile[1], profile[2]) / (sizes[1] * sizes[2])

    # Which columns have no heading yet in the nearest lines above, not counting titles.
    itself = filled & ~(one_value & (cells.first_column == 0))[:, None]
    unnamed, in_body = running_sum(itself, NEARBY_LINES + 1) == itself, by_column[2] > 0
    yield np.vecdot(np.array([running_sum(itself) == itself, unnamed]), cells.filled_weights)
    yield np.vecdot(np.array([filled, ~unnamed, filled & unnamed]), mean_weights(in_body))
    yield np.vecdot(in_body, cells.filled_weights)

    # Subheaders stand amid data and share a style, whereas a heading of one value is the only one of its style.
    under_data = before > 0
    amid = one_value & under_data & (through < total)
    alike, amid_so_far = np.bincount(cells.styles, amid)[cells.styles] - amid, running_sum(amid)
    amid_count = amid_so_far[-1]
    opens = one_value & of_line_below(~one_value)
    opened = (opens & amid).cumsum()
    more_follow = opened < opened[-1]
    yield from (opens & more_follow, opens & more_follow & (alike > 0), opens & ~(more_follow | under_data))
    yield np.log1p(np.minimum([amid_count - amid, alike, amid_so_far - amid], MAX_SUBHEADERS)) * one_value
    yield from (
        amid,
        np.full(cells.height, amid_count / cells.height),
        cells.first_traits[Trait.SYMBOL_SET] == 1 << LETTERS,
    )


def position_in_file(cells: LineCells) -> Iterator[Feature]:
    """Yield where a line stands among blank rows and other lines, how many fields it has, and what its file is like."""
    lines, after_blank, after_blanks = cells.lines, cells.file.after_blank, cells.file.blanks_above > 1
    yield from (after_blank, after_blanks, of_line_below(after_blank), of_line_below(after_blanks), cells.hidden > 0)
    yield from (lines == 0, lines == cells.height - 1)
    # A block is a run of lines between blank rows.
    blocks = after_blank.cumsum()
    sizes = np.bincount(blocks, 1 + np.minimum(cells.hidden, MAX_BLOCK_LINES))[blocks]
    widths = np.bincount(blocks, cells.value_count)[blocks] / np.bincount(blocks)[blocks]
    yield from (np.log(np.minimum(sizes, MAX_BLOCK_LINES)), sizes / sizes.max(), widths / cells.most_values)

    # For all lines, lines with figures and full lines: how many lie above and below, and how far off the nearest are.
    marked = np.array([lines >= 0, cells.numeric, cells.full]).T
    so_far = running_sum(marked)
    counts = np.minimum([so_far - marked, so_far[-1] - so_far], MAX_LINES)
    yield np.log1p([*counts, _distance_above(marked), _distance_above(marked[::-1])[::-1]]).transpose(2, 0, 1)

    fields = np.array(list(map(len, cells.rows)))
    values = fields - [row.count("") for row in cells.rows]
    above, below = of_line_above(fields), of_line_below(fields)
    yield from (fields / fields.max(), values / values.max(), fields < above, fields < below)
    yield (fields != above) & (above == below)

    # These describe the whole file, and are the same for every line.
    per_line = np.array([after_blank, cells.value_count, cells.numeric, cells.one_value])
    blank, filled, numeric, one_value = per_line.mean(axis=1)
    of_file = np.array([blank, filled / cells.width, numeric, one_value, np.log(cells.width), cells.width == 1])
    yield of_file.repeat(cells.height)


def _distance_above(marked: Bools) -> Ints:
    """Return how far above each line the nearest marked line is, by line and kind of mark, up to MAX_LINES."""
    line = np.arange(len(marked))[:, None]
    nearest = of_line_above(np.maximum.accumulate(np.where(marked, line, -1)), edge=-1)
    return np.where(nearest < 0, MAX_LINES, np.minimum(line - nearest, MAX_LINES))
