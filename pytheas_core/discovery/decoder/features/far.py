"""How a line compares with its whole file, and where it stands in it."""

from collections.abc import Iterator

import numpy as np

from pytheas_core.discovery.decoder.cells import Cells, Feature, evenly, shift
from pytheas_core.discovery.patterns import previous_occurrence
from pytheas_core.discovery.signatures import (
    LETTERS,
    Case,
    Ints,
    Trait,
)


def in_file(cells: Cells) -> Iterator[Feature]:
    """How usual a line's cells are in their columns, among the file's fuller lines."""
    signatures, count = cells.page.cells, cells.page.value_count
    filled, columns = signatures.filled, np.arange(signatures.codes.shape[1])
    full = count * 2 > count.max()
    voters = filled & full[:, None]
    votes = voters.sum(axis=0)
    others = np.maximum(votes - voters, 1)
    traits = np.array(
        [cells.families, cells.shapes % 251, signatures.trait(Trait.LENGTH) % 251, signatures.trait(Trait.CASE)]
    )
    keys = (traits * len(traits) + np.arange(len(traits))[:, None, None]) * len(columns) + columns
    usual = (np.bincount(keys.ravel(), np.tile(voters.ravel(), len(traits)))[keys] - voters) / others
    # In a column where nearly all cells agree, one that does not says a lot.
    steady = (usual * voters).sum(axis=1, keepdims=True) > 0.7 * votes
    tests = np.array([usual, usual == 0, steady & (usual < 0.15), steady & (usual > 0.5)], np.float32)
    yield from np.vecdot(tests, cells.over_filled).swapaxes(0, 1)
    yield np.vecdot(votes / full.sum(), cells.over_filled)

    previous = previous_occurrence(signatures.codes)
    earlier, later = previous >= 0, np.zeros_like(filled)
    later[previous[earlier], earlier.nonzero()[1]] = True
    repeating = (earlier & voters).sum(axis=0) > 0.4 * votes
    like_top = (signatures.codes == signatures.codes[full.argmax()]) & earlier
    yield np.vecdot(
        np.array([earlier, later, like_top, repeating & ~earlier & ~later]), evenly(filled & ~cells.figures)
    )
    used = filled.cumsum(axis=0)
    yield np.vecdot(np.array([used == 1, used == used[-1]]), cells.over_filled)
    yield ((used - filled) > 0).mean(axis=1)


def either_side(cells: Cells) -> Iterator[Feature]:
    """What lies around a line, further off: whether one table runs on past it, and whether it fills a header's gaps."""
    signatures, count, lines = cells.page.cells, cells.page.value_count, np.arange(len(cells.rows))
    filled, families = signatures.filled, cells.families
    own = (families[..., None] == np.arange(1, 5)).reshape(len(lines), -1).astype(np.float32)
    full, lone = count * 2 > count.max(), count == 1
    # Profiles of the lines that are likely data, summed from the top.
    likely = full & cells.numeric if (full & cells.numeric).sum() * 3 > full.sum() else full
    sums = np.concatenate([own[:1] * 0, own[likely].cumsum(axis=0)])
    through = likely.cumsum()
    before = through - likely
    above, below = (
        sums[before] - sums[np.maximum(before - 4, 0)],
        sums[np.minimum(through + 4, through[-1])] - sums[through],
    )
    profiles = np.array([own, above, below, own[[full.argmax()] * len(lines)], sums[-1] - own * likely[:, None]])
    by_column = (profiles.reshape(-1, 4) @ np.ones(4, np.float32)).reshape(len(profiles), *filled.shape)
    for profile in profiles, by_column:
        unit = profile / (np.sqrt(np.vecdot(profile, profile))[..., None] + 1e-6)
        yield from (np.vecdot(unit[0], unit[1:]), np.vecdot(unit[1], unit[2]))

    # Columns that the nearest lines above, titles apart, have given a heading.
    itself = filled & ~(lone & (cells.first_column == 0))[:, None]
    headings = itself.cumsum(axis=0)
    recent = headings.copy()
    recent[5:] -= headings[:-5]
    yield np.vecdot(np.array([headings == itself, recent == itself]), cells.over_filled)
    in_body = by_column[2] > 0
    yield np.vecdot(np.array([filled, recent > itself, filled & (recent == itself)]), evenly(in_body))
    yield np.vecdot(in_body, cells.over_filled)

    # Group rows come in sets that look alike, and amid data. A lone heading is one of a kind.
    amid = lone & (before > 0) & (through < through[-1])
    at = lines, cells.first_column
    looks = cells.first_column * len(Case) + signatures.trait(Trait.CASE)[at]
    alike = np.bincount(looks, amid)[looks] - amid
    opens = lone & (shift(count, -1) > 1)
    later = (opens & amid)[::-1].cumsum()[::-1] - (opens & amid)
    yield np.array([opens & (later > 0), opens & (later > 0) & (alike > 0), opens & (later == 0) & (before == 0)])
    yield np.log1p(np.minimum([amid.sum() - amid, alike, amid.cumsum() - amid], 8)) * lone
    yield np.array([amid, np.full(len(lines), amid.mean()), signatures.trait(Trait.SYMBOL_SET)[at] == 1 << LETTERS])


def place(cells: Cells, hidden: Ints) -> Iterator[Feature]:
    page, lines = cells.page, np.arange(len(cells.rows))
    blanks = page.blanks_above
    yield np.array([blanks > 0, blanks > 1, shift(blanks, -1) > 0, shift(blanks, -1) > 1, hidden > 0])
    yield np.array([lines == 0, lines == lines[-1]])
    blocks = (blanks > 0).cumsum()
    sizes, widths = np.bincount(blocks, 1 + np.minimum(hidden, 20)), np.bincount(blocks, page.value_count)
    fullness = (widths / np.maximum(np.bincount(blocks), 1))[blocks] / page.value_count.max()
    yield np.array([np.log(np.minimum(sizes[blocks], 20)), sizes[blocks] / sizes.max(), fullness])
    numeric = cells.numeric
    marked = np.array([lines >= 0, numeric, page.value_count * 2 > page.value_count.max()]).T
    so_far, line = marked.cumsum(axis=0), lines[:, None]
    since = line - np.maximum.accumulate(np.where(shift(marked, 1), line - 1, -99))
    until = np.minimum.accumulate(np.where(shift(marked, -1), line + 1, len(lines) + 99)[::-1])[::-1] - line
    yield from np.log1p(np.minimum([so_far - marked, so_far[-1] - so_far, since, until], 15)).transpose(2, 0, 1)

    fields = np.array([len(row) for row in cells.rows])
    values = np.array([len(row) - row.count("") for row in cells.rows])
    yield np.array(
        [fields / fields.max(), values / values.max(), fields < shift(fields, 1), fields < shift(fields, -1)]
    )
    yield (fields != shift(fields, 1)) & (shift(fields, 1) == shift(fields, -1))
    width = page.cells.codes.shape[1]
    shares = np.array([blanks > 0, page.value_count / width, numeric, page.value_count == 1]).mean(axis=1)
    yield np.array([*shares, np.log(width), width == 1])[:, None].repeat(len(lines), axis=1)
