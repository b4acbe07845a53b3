"""How a line compares with its whole file, and where it stands in it."""

import math
from collections.abc import Iterator

import numpy as np

from pytheas_core.discovery.decoder.cells import Cells, Feature, evenly, shift
from pytheas_core.discovery.patterns import previous_occurrence
from pytheas_core.discovery.signatures import LETTERS, Ints, Trait, count_cells, ones

# By family of kinds, which of the four in a profile it is.
_PROFILES = np.eye(6, 4, -1, np.float32)


def in_file(cells: Cells) -> Iterator[Feature]:
    """How usual a line's cells are in their columns, among the file's fuller lines."""
    signatures, full, columns = cells.page.cells, cells.full, cells.columns
    filled = signatures.filled
    voters = filled & full[:, None]
    votes = count_cells(voters.T)
    traits = np.array([cells.families, cells.shapes, signatures.trait(Trait.LENGTH), signatures.trait(Trait.CASE)])
    traits[1:3] %= 251
    places = len(traits) * len(columns)
    keys = traits * places + np.arange(places).reshape(len(traits), 1, -1)
    voting = voters.astype(np.float64)
    alike = np.bincount(keys.ravel(), voting[None].repeat(len(traits), axis=0).ravel())[keys]
    usual = (alike - voting) / np.maximum(votes - voting, 1)
    # In a column where nearly all cells agree, one that does not says a lot.
    steady = (usual * voting).sum(axis=1, keepdims=True) > 0.7 * votes
    tests = np.array([usual, usual == 0, steady & (usual < 0.15), steady & (usual > 0.5)], np.float32)
    yield np.vecdot(tests, cells.over_filled).swapaxes(0, 1)
    yield cells.over_filled.dot(votes / np.count_nonzero(full))

    previous = previous_occurrence(signatures.codes)
    earlier, later = previous >= 0, np.zeros(filled.shape, np.bool_)
    later[previous[earlier], earlier.nonzero()[1]] = True
    repeating = count_cells((earlier & voters).T) > 0.4 * votes
    like_top = (signatures.codes == signatures.codes[full.argmax()]) & earlier
    tests = np.array([earlier, later, like_top, repeating & ~(earlier | later)])
    yield np.vecdot(tests, evenly(filled & ~cells.figures))
    used = filled.cumsum(axis=0)
    yield np.vecdot(np.array([used == 1, used == used[-1]]), cells.over_filled)
    yield count_cells(used > filled) / len(columns)


def either_side(cells: Cells) -> Iterator[Feature]:
    """What lies around a line, further off: whether one table runs on past it, and whether it fills a header's gaps."""
    filled, full, lone, lines = cells.page.cells.filled, cells.full, cells.lone, len(cells.rows)
    likely = full & cells.numeric
    if np.count_nonzero(likely) * 3 <= np.count_nonzero(full):
        likely = full
    through = np.add.accumulate(likely, dtype=np.int64)
    before = through - likely
    # Profiles of the lines that are likely data, summed from the top.
    own = _PROFILES.take(cells.families, axis=0).reshape(lines, -1)
    sums = np.zeros((through[-1] + 1, own.shape[1]), np.float32)
    np.add.accumulate(own.compress(likely, axis=0), out=sums[1:])
    far_above, just_above, just_below, far_below = sums.take([before - 4, before, through, through + 4], 0, mode="clip")
    # Of the line itself, those above, those below, the first full line, and all the others.
    profiles = np.empty((5, *own.shape), np.float32)
    profiles[0], profiles[1], profiles[2] = own, just_above - far_above, far_below - just_below
    profiles[3], profiles[4] = own[full.argmax()], sums[-1] - just_below + just_above
    by_column = profiles.reshape(-1, 4).dot(ones(4)).reshape(len(profiles), *filled.shape)
    for profile in profiles, by_column:
        sizes = np.sqrt(np.vecdot(profile, profile)) + 1e-6
        yield np.vecdot(profile[0], profile[1:]) / (sizes[0] * sizes[1:])
        yield np.vecdot(profile[1], profile[2]) / (sizes[1] * sizes[2])

    # Columns that the nearest lines above, titles apart, have given a heading.
    itself = (filled & ~(lone & (cells.first_column == 0))[:, None]).astype(np.int64)
    headings = np.add.accumulate(itself)
    recent = headings.copy()
    recent[5:] -= headings[:-5]
    unnamed, in_body = recent == itself, by_column[2] > 0
    yield np.vecdot(np.array([headings == itself, unnamed]), cells.over_filled)
    yield np.vecdot(np.array([filled, ~unnamed, filled & unnamed]), evenly(in_body))
    yield np.vecdot(in_body, cells.over_filled)

    # Group rows come in sets that look alike, and amid data. A lone heading is one of a kind.
    under_data = before > 0
    amid = lone & under_data & (through < through[-1])
    alike, amid_count = np.bincount(cells.looks, amid)[cells.looks] - amid, np.count_nonzero(amid)
    opens = lone & shift(~lone, -1)
    more_follow = shift(np.logical_or.accumulate((opens & amid)[::-1])[::-1], -1)
    yield from (opens & more_follow, opens & more_follow & (alike > 0), opens & ~(more_follow | under_data))
    yield np.log1p(np.minimum([amid_count - amid, alike, amid.cumsum() - amid], 8)) * lone
    yield from (amid, np.full(lines, amid_count / lines), cells.first_traits[Trait.SYMBOL_SET] == 1 << LETTERS)


def place(cells: Cells, hidden: Ints) -> Iterator[Feature]:
    page, lines, end = cells.page, cells.lines, len(cells.rows) - 1
    after_blank, after_blanks = page.after_blank, page.blanks_above > 1
    yield from (after_blank, after_blanks, shift(after_blank, -1), shift(after_blanks, -1), hidden > 0)
    yield from (lines == 0, lines == end)
    blocks = after_blank.cumsum()
    sizes = np.bincount(blocks, 1 + np.minimum(hidden, 20))[blocks]
    widths = np.bincount(blocks, page.value_count)[blocks] / np.bincount(blocks)[blocks]
    yield from (np.log(np.minimum(sizes, 20)), sizes / sizes.max(), widths / cells.most_values)

    # For any line, one with figures and a full one: how many lie above and below, and how far off the nearest are.
    marked = np.array([lines >= 0, cells.numeric, cells.full])
    so_far = np.add.accumulate(marked, 1, np.int64)
    found = np.full((4, *marked.shape), 15)
    found[0], found[1] = so_far - marked, so_far[:, -1:] - so_far
    found[2, :, 1:] = lines[1:] - np.maximum.accumulate(np.where(marked, lines, -99), 1)[:, :-1]
    found[3, :, :-1] = np.minimum.accumulate(np.where(marked, lines, end + 99)[:, ::-1], 1)[:, -2::-1] - lines[:-1]
    yield np.log1p(np.minimum(found, 15)).swapaxes(0, 1)

    lengths = list(map(len, cells.rows))
    fields = np.array(lengths)
    values = fields - [row.count("") for row in cells.rows]
    above, below = shift(fields, 1), shift(fields, -1)
    yield from (fields / max(lengths), values / values.max(), fields < above, fields < below)
    yield (fields != above) & (above == below)
    width = len(cells.columns)
    totals = np.count_nonzero(after_blank), page.value_count.sum() / width, so_far[1, -1], np.count_nonzero(cells.lone)
    yield np.array([*(total / len(lines) for total in totals), math.log(width), width == 1]).repeat(len(lines))
