"""How a line compares with its whole file, and where it stands in it."""

from collections.abc import Iterator

import numpy as np

from pytheas_core.discovery.decoder.cells import Cells, Feature, evenly
from pytheas_core.discovery.patterns import previous_occurrence
from pytheas_core.discovery.signatures import LETTERS, Trait, count_cells, ones

# By family of kinds, which of the four in a profile it is.
_PROFILES = np.eye(6, 4, -1, np.float32)


def in_file(cells: Cells) -> Iterator[Feature]:
    """How usual a line's cells are in their columns, among the file's fuller lines."""
    signatures, full, spans = cells.page.cells, cells.full, cells.spans
    filled = signatures.filled
    voters = filled & full[:, None]
    votes, voting = spans.total(voters), voters.astype(np.float64)
    traits = np.array([cells.families, cells.shapes, signatures.trait(Trait.LENGTH), signatures.trait(Trait.CASE)])
    traits[1:3] %= 251
    # Each trait of each column of each file has a ballot of its own.
    ballots = np.arange(len(traits) * spans.count * len(cells.columns)).reshape(len(traits), spans.count, -1)
    ballot = ballots.take(spans.file, axis=1)
    keys = traits * ballots.size + ballot
    alike = np.bincount(keys.ravel(), voting[None].repeat(len(traits), axis=0).ravel())[keys]
    usual = (alike - voting) / np.maximum(votes - voting, 1)
    # In a column where nearly all cells agree, one that does not says a lot.
    steady = np.bincount(ballot.ravel(), (usual * voting).ravel())[ballot] > 0.7 * votes
    tests = np.array([usual, usual == 0, steady & (usual < 0.15), steady & (usual > 0.5)], np.float32)
    yield np.vecdot(tests, cells.over_filled).swapaxes(0, 1)
    yield np.vecdot(votes, filled) / (spans.total(full) * cells.page.value_count)

    previous = previous_occurrence(signatures.codes)
    earlier, later = previous >= spans.top[:, None], np.zeros(filled.shape, np.bool_)
    later[previous[earlier], earlier.nonzero()[1]] = True
    repeating = spans.total(earlier & voters) > 0.4 * votes
    like_top = (signatures.codes == signatures.codes.take(spans.first(full), axis=0)) & earlier
    tests = np.array([earlier, later, like_top, repeating & ~(earlier | later)])
    yield np.vecdot(tests, evenly(filled & ~cells.figures))
    used = spans.so_far(filled)
    yield np.vecdot(np.array([used == 1, used == used.take(spans.end, axis=0)]), cells.over_filled)
    yield count_cells(used > filled) / cells.width


def either_side(cells: Cells) -> Iterator[Feature]:
    """What lies around a line, further off: whether one table runs on past it, and whether it fills a header's gaps."""
    filled, full, lone, spans = cells.page.cells.filled, cells.full, cells.lone, cells.spans
    likely = full & cells.numeric
    likely = np.where(spans.total(likely) * 3 > spans.total(full), likely, full)
    # How many lines are likely data: down to each line, above it, above its file, and down to its file's end.
    through = likely.cumsum()
    before = through - likely
    start, stop = before[spans.top], through[spans.end]
    # Their profiles, summed from the top.
    own = _PROFILES.take(cells.families, axis=0).reshape(len(filled), -1)
    sums = np.zeros((through[-1] + 1, own.shape[1]), np.float32)
    np.add.accumulate(own.compress(likely, axis=0), out=sums[1:])
    marks = [start, np.maximum(before - 4, start), before, through, np.minimum(through + 4, stop), stop]
    at_top, far_above, just_above, just_below, far_below, at_end = sums.take(marks, axis=0)
    above, below, others = just_above - far_above, far_below - just_below, at_end - just_below + just_above - at_top
    profiles = np.array([own, above, below, own.take(spans.first(full), axis=0), others])
    by_column = profiles.reshape(-1, 4).dot(ones(4)).reshape(len(profiles), *filled.shape)
    for profile in profiles, by_column:
        sizes = np.sqrt(np.vecdot(profile, profile)) + 1e-6
        yield np.vecdot(profile[0], profile[1:]) / (sizes[0] * sizes[1:])
        yield np.vecdot(profile[1], profile[2]) / (sizes[1] * sizes[2])

    # Columns that the nearest lines above, titles apart, have given a heading.
    itself = filled & ~(lone & (cells.first_column == 0))[:, None]
    unnamed, in_body = spans.so_far(itself, 5) == itself, by_column[2] > 0
    yield np.vecdot(np.array([spans.so_far(itself) == itself, unnamed]), cells.over_filled)
    yield np.vecdot(np.array([filled, ~unnamed, filled & unnamed]), evenly(in_body))
    yield np.vecdot(in_body, cells.over_filled)

    # Group rows come in sets that look alike, and amid data. A lone heading is one of a kind.
    under_data = before > start
    amid = lone & under_data & (through < stop)
    alike, amid_so_far = np.bincount(cells.looks, amid)[cells.looks] - amid, spans.so_far(amid)
    amid_count = amid_so_far[spans.end]
    opens = lone & spans.shift(~lone, -1)
    opened = (opens & amid).cumsum()
    more_follow = opened < opened[spans.end]
    yield from (opens & more_follow, opens & more_follow & (alike > 0), opens & ~(more_follow | under_data))
    yield np.log1p(np.minimum([amid_count - amid, alike, amid_so_far - amid], 8)) * lone
    yield from (amid, amid_count / spans.length, cells.first_traits[Trait.SYMBOL_SET] == 1 << LETTERS)


def place(cells: Cells) -> Iterator[Feature]:
    page, lines, spans, shift = cells.page, cells.lines, cells.spans, cells.spans.shift
    after_blank, after_blanks, at_top = page.after_blank, page.blanks_above > 1, lines == spans.top
    yield from (after_blank, after_blanks, shift(after_blank, -1), shift(after_blanks, -1), cells.hidden > 0)
    yield from (at_top, lines == spans.end)
    blocks = (after_blank | at_top).cumsum()
    sizes = np.bincount(blocks, 1 + np.minimum(cells.hidden, 20))[blocks]
    widths = np.bincount(blocks, page.value_count)[blocks] / np.bincount(blocks)[blocks]
    yield from (np.log(np.minimum(sizes, 20)), sizes / spans.greatest(sizes), widths / cells.most_values)

    # For any line, one with figures and a full one: how many lie above and below, and how far off the nearest are.
    marked = np.array([lines >= 0, cells.numeric, cells.full]).T
    so_far = spans.so_far(marked)
    counts = np.minimum([so_far - marked, so_far.take(spans.end, axis=0) - so_far], 15)
    yield np.log1p([*counts, spans.since(marked, 15), spans.until(marked, 15)]).transpose(2, 0, 1)

    fields = np.array(list(map(len, cells.rows)))
    values = fields - [row.count("") for row in cells.rows]
    above, below = shift(fields, 1), shift(fields, -1)
    yield from (fields / spans.greatest(fields), values / spans.greatest(values), fields < above, fields < below)
    yield (fields != above) & (above == below)
    totals = spans.total(np.array([after_blank, page.value_count, cells.numeric, cells.lone]).T)
    blank, filled, numeric, lone = totals.T / spans.length
    yield from (blank, filled / cells.width, numeric, lone, np.log(cells.width), cells.width == 1)
