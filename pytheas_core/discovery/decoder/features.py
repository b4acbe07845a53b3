"""The evidence for each line: what it holds, how it compares with its neighbours and its file, what the rules say.

A model is tied to the order and meaning of these numbers. See FORMAT in model.py before changing them.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytheas_core.discovery.decoder.cells import Cells, Kind
from pytheas_core.discovery.decoder.vocabulary import ROLES
from pytheas_core.discovery.outline import Outline
from pytheas_core.discovery.paper.confidence import Firings, Weights, line_confidence
from pytheas_core.discovery.patterns import previous_occurrence
from pytheas_core.discovery.signatures import LETTERS, SPACE, Bools, Case, Ints, Trait, symbol_at, symbol_of
from pytheas_core.discovery.words import Keyword

Matrix = NDArray[np.float32]
# One number for each line, or several such rows.
Feature = NDArray[Any]

# A line is compared with so many lines above it and below it.
REACH = 6

_KINDS = np.arange(1, len(Kind))[:, None]
_CASES = np.array([Case.UPPER, Case.LOWER, Case.TITLE, Case.SNAKE, Case.CAMEL, Case.MIXED])[:, None]
_ROLE_BITS = 1 << np.arange(len(ROLES) + 1)[:, None]
_KEYWORD_BITS = np.array([Keyword.TOTAL, Keyword.FOOTNOTE, Keyword.RANGE])[:, None]
_OPENERS = np.array([symbol_of(character) for character in "0#*([-\\<"])[:, None]
_CLOSERS = np.array([symbol_of(character) for character in "0:.),%"])[:, None]
_SYMBOL_BITS = 1 << np.array([SPACE, *map(symbol_of, ":=(%/,")])[:, None]
# Kinds that may stand for one another in a column.
_FAMILIES = np.array([0, 1, 1, 1, 2, 3, 4, 4, 4, 5], np.int8)


@dataclass(frozen=True)
class Evidence:
    # Each line's row in the outline, from 1.
    rows: Ints
    # By line and feature: all that does not depend on the weights of the rules.
    fixed: Matrix
    firings: Firings
    # Lines that follow a hidden run, and so go on with whatever is above it.
    after_run: Bools
    # Lines that would lose figures if they were taken for subheaders.
    has_figures: Bools
    value_count: Ints
    merged: Bools
    headings: Bools
    nil_return: bool

    @classmethod
    def of(cls, outline: Outline, without: Collection[int] = ()) -> "Evidence":
        """`without` names rows to pass over as if they were not in the file."""
        kept = [row for row in range(1, len(outline.rows) + 1) if row not in without]
        cells = Cells.of([outline.rows[row - 1] for row in kept])
        page = cells.page
        rows = np.array(kept, np.int64)[page.rows - 1]
        hidden = outline.hidden[rows - 1]
        groups = (
            _contents(cells),
            _first_value(cells),
            _neighbours(cells),
            _shifted(cells),
            _in_file(cells),
            _either_side(cells),
            _place(cells, hidden),
        )
        features = [*(feature for group in groups for feature in group), *_rules(cells)] if len(page) else [rows]
        return cls(
            rows=rows,
            fixed=np.vstack(features, dtype=np.float32).T,
            firings=page.firings,
            after_run=_shift(hidden, 1) > 0,
            has_figures=cells.has_figures,
            value_count=page.value_count,
            merged=cells.merged,
            headings=cells.headings,
            nil_return=cells.nil_return,
        )

    def __len__(self) -> int:
        return len(self.rows)

    def matrix(self, weights: Weights) -> Matrix:
        return np.hstack([self.fixed, line_confidence(self.firings, weights).T], dtype=np.float32)


def _contents(cells: Cells) -> Iterator[Feature]:
    signatures, count = cells.page.cells, cells.page.value_count
    filled, width = signatures.filled, signatures.codes.shape[1]
    yield np.array([count / width, count / count.max(), np.log(count), count == 1, count == 2, cells.merged])
    yield _share(cells.kinds == _KINDS[..., None], cells.later)
    yield _share(signatures.trait(Trait.CASE) == _CASES[..., None], cells.text)
    yield _share(cells.roles & _ROLE_BITS[..., None] > 0, filled)
    yield _share(signatures.trait(Trait.SYMBOL_SET) & _SYMBOL_BITS[..., None] > 0, cells.later)
    yield _share(signatures.keywords & _KEYWORD_BITS[..., None] > 0, cells.later)
    lengths = np.log1p(signatures.trait(Trait.LENGTH))
    yield np.array([_share(lengths, cells.later), lengths.max(axis=1), np.log1p(cells.figures.sum(axis=1))])

    last = width - 1 - filled[:, ::-1].argmax(axis=1)
    first = cells.first_column
    yield np.array([first == 0, first == 1, first / width, last / width, count / (last - first + 1)])
    yield np.array([first - _shift(first, 1), first - _shift(first, -1)]).clip(-2, 2)
    ordered = np.sort(signatures.codes, axis=1)
    yield ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] > 0)).sum(axis=1) / count
    steps = signatures.whole_numbers[:, 1:] - signatures.whole_numbers[:, :-1]
    beside = filled[:, 1:] & filled[:, :-1]
    yield _share(np.array([np.abs(steps) == 1, steps > 0, signatures.codes[:, 1:] == signatures.codes[:, :-1]]), beside)


def _first_value(cells: Cells) -> Iterator[Feature]:
    signatures = cells.page.cells
    at = np.arange(len(signatures)), cells.first_column
    traits = signatures.traits[:, *at]
    yield cells.kinds[at] == _KINDS
    yield traits[Trait.CASE] == _CASES
    yield cells.roles[at] & _ROLE_BITS > 0
    yield signatures.keywords[at] & _KEYWORD_BITS > 0
    yield symbol_at(traits[Trait.FORWARD], 0) == _OPENERS
    yield symbol_at(traits[Trait.BACKWARD], 0) == _CLOSERS
    yield traits[Trait.SYMBOL_SET] & _SYMBOL_BITS > 0
    texts = [next(filter(str.strip, row)) for row in cells.rows]
    indent = np.array([len(text) - len(text.lstrip()) for text in texts])
    yield np.array([np.log(traits[Trait.LENGTH]), indent > 0, [text.lstrip()[0].islower() for text in texts]])
    yield np.sign([indent - _shift(indent, 1), indent - _shift(indent, -1)])


def _neighbours(cells: Cells) -> Iterator[Feature]:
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
    lengths = pair(np.log1p(signatures.trait(Trait.LENGTH).astype(np.float32)))
    step = np.subtract(*pair(signatures.whole_numbers.astype(np.float32)))
    agreements = [
        same(_FAMILIES[cells.kinds]),
        same(_shapes(cells)),
        same(signatures.trait(Trait.CASE)) & same(signatures.trait(Trait.SYMBOL_SET)),
        same(signatures.codes),
        same(signatures.trait(Trait.LENGTH)),
        np.abs(np.subtract(*lengths)) > 0.6,
        text & figure_below,
        figure & text_below,
        step == -distances[:, None],
    ]
    layouts = [both, filled & ~filled_below, ~filled & filled_below]
    counts = np.array([*(agreement & both for agreement in agreements), *layouts]).sum(axis=3, dtype=np.float32)
    counts *= exists[..., 0]
    above = np.maximum(lines[:, None] - distances, 0)
    for side in counts, counts[:, above, distances - 1] * (lines[:, None] >= distances):
        totals = np.empty_like(side)
        totals[: len(agreements)], totals[len(agreements) :] = side[len(agreements)], side[len(agreements) :].sum(0)
        shares = side / np.maximum(totals, 1)
        yield from (shares[..., 0], shares[..., 1], side.sum(axis=2) / np.maximum(totals.sum(axis=2), 1))
        yield (side[:4] / cells.page.value_count[:, None]).max(axis=2)


def _shifted(cells: Cells) -> Iterator[Feature]:
    """Agreement with the lines above and below, were the cells a column off, as a stray separator leaves them."""
    signatures = cells.page.cells
    shapes = np.where(cells.kinds >= Kind.WORDS.value, -1, _shapes(cells))
    telling = signatures.filled & (shapes != -1)
    around = np.zeros((len(shapes) + 2, shapes.shape[1] + 2), np.int64)
    around[1:-1, 1:-1] = shapes
    views = [[side[:, offset : offset + shapes.shape[1]] for offset in range(3)] for side in (around[:-2], around[2:])]
    found = (np.array(views) == shapes).any(axis=1)
    yield _share(found, signatures.filled)
    yield np.log1p((found & telling).sum(axis=2))


def _in_file(cells: Cells) -> Iterator[Feature]:
    """How usual a line's cells are in their columns, among the file's fuller lines."""
    signatures, count = cells.page.cells, cells.page.value_count
    filled, columns = signatures.filled, np.arange(signatures.codes.shape[1])
    full = count * 2 > count.max()
    voters = filled & full[:, None]
    others = np.maximum(voters.sum(axis=0) - voters, 1)
    for trait in _FAMILIES[cells.kinds], _shapes(cells), signatures.trait(Trait.LENGTH), signatures.trait(Trait.CASE):
        keys = trait % np.int64(251) * len(columns) + columns
        usual = (np.bincount(keys.ravel(), voters.ravel())[keys] - voters) / others
        # In a column where nearly all cells agree, one that does not says a lot.
        steady = (usual * voters).sum(axis=0) > 0.7 * voters.sum(axis=0)
        yield _share(np.array([usual, usual == 0, steady & (usual < 0.15), steady & (usual > 0.5)]), filled)
    yield _share(voters.sum(axis=0) / full.sum(), filled)

    earlier, later = previous_occurrence(signatures.codes) >= 0, previous_occurrence(signatures.codes[::-1])[::-1] >= 0
    repeating = (earlier & voters).sum(axis=0) > 0.4 * voters.sum(axis=0)
    like_top = (signatures.codes == signatures.codes[full.argmax()]) & earlier
    yield _share(np.array([earlier, later, like_top, repeating & ~earlier & ~later]), filled & ~cells.figures)
    used = filled.cumsum(axis=0)
    yield _share(np.array([used == 1, used == used[-1]]), filled)
    yield ((used - filled) > 0).mean(axis=1)


def _either_side(cells: Cells) -> Iterator[Feature]:
    """What lies around a line, further off: whether one table runs on past it, and whether it fills a header's gaps."""
    signatures, count, lines = cells.page.cells, cells.page.value_count, np.arange(len(cells.rows))
    filled, families = signatures.filled, _FAMILIES[cells.kinds]
    own = (families[..., None] == np.arange(1, 5)).reshape(len(lines), -1).astype(np.float32)
    full, lone = count * 2 > count.max(), count == 1
    # Profiles of the lines that are likely data, summed from the top.
    likely = full & cells.numeric if (full & cells.numeric).sum() * 3 > full.sum() else full
    sums = np.vstack([np.zeros_like(own[:1]), own[likely].cumsum(axis=0)])
    through = likely.cumsum()
    before = through - likely
    above, below = (
        sums[before] - sums[np.maximum(before - 4, 0)],
        sums[np.minimum(through + 4, through[-1])] - sums[through],
    )
    profiles = np.array([own, above, below, own[[full.argmax()] * len(lines)], sums[-1] - own * likely[:, None]])
    for profile in profiles, profiles.reshape(*profiles.shape[:2], -1, 4).sum(axis=3):
        unit = profile / (np.sqrt(np.einsum("plc,plc->pl", profile, profile))[..., None] + 1e-6)
        yield np.einsum("lc,plc->pl", unit[0], unit[1:])
        yield np.einsum("lc,lc->l", unit[1], unit[2])

    # Columns that the nearest lines above, titles apart, have given a heading.
    headings = (filled & ~(lone & (cells.first_column == 0))[:, None]).cumsum(axis=0)
    recent = headings - np.vstack([np.zeros_like(headings[:5]), headings[:-5]])
    itself = filled & ~(lone & (cells.first_column == 0))[:, None]
    yield _share(np.array([headings == itself, recent == itself]), filled)
    in_body = profiles[2].reshape(len(lines), -1, 4).sum(axis=2) > 0
    yield _share(np.array([filled, recent > itself, filled & (recent == itself)]), in_body)
    yield _share(in_body, filled)

    # Group rows come in sets that look alike, and amid data. A lone heading is one of a kind.
    amid = lone & (before > 0) & (through < through[-1])
    at = lines, cells.first_column
    looks = cells.first_column * len(Case) + signatures.trait(Trait.CASE)[at]
    alike = np.bincount(looks, amid)[looks] - amid
    opens = lone & (_shift(count, -1) > 1)
    later = (opens & amid)[::-1].cumsum()[::-1] - (opens & amid)
    yield np.array([opens & (later > 0), opens & (later > 0) & (alike > 0), opens & (later == 0) & (before == 0)])
    yield np.log1p(np.minimum([amid.sum() - amid, alike, amid.cumsum() - amid], 8)) * lone
    yield np.array([amid, np.full(len(lines), amid.mean()), signatures.trait(Trait.SYMBOL_SET)[at] == 1 << LETTERS])


def _place(cells: Cells, hidden: Ints) -> Iterator[Feature]:
    page, lines = cells.page, np.arange(len(cells.rows))
    blanks = np.diff(page.rows, prepend=0) - 1
    yield np.array([blanks > 0, blanks > 1, _shift(blanks, -1) > 0, _shift(blanks, -1) > 1, hidden > 0])
    yield np.array([lines == 0, lines == lines[-1]])
    blocks = (blanks > 0).cumsum()
    sizes, widths = np.bincount(blocks, 1 + np.minimum(hidden, 20)), np.bincount(blocks, page.value_count)
    fullness = (widths / np.maximum(np.bincount(blocks), 1))[blocks] / page.value_count.max()
    yield np.array([np.log(np.minimum(sizes[blocks], 20)), sizes[blocks] / sizes.max(), fullness])
    numeric = cells.numeric
    for marked in lines >= 0, numeric, page.value_count * 2 > page.value_count.max():
        so_far = marked.cumsum()
        since = lines - np.maximum.accumulate(np.where(_shift(marked, 1), lines - 1, -99))
        until = np.minimum.accumulate(np.where(_shift(marked, -1), lines + 1, len(lines) + 99)[::-1])[::-1] - lines
        yield np.log1p(np.minimum([so_far - marked, so_far[-1] - so_far, since, until], 15))

    fields = np.array([len(row) for row in cells.rows])
    values = np.array([len(row) - row.count("") for row in cells.rows])
    yield np.array(
        [fields / fields.max(), values / values.max(), fields < _shift(fields, 1), fields < _shift(fields, -1)]
    )
    yield (fields != _shift(fields, 1)) & (_shift(fields, 1) == _shift(fields, -1))
    width = page.cells.codes.shape[1]
    shares = np.array([blanks > 0, page.value_count / width, numeric, page.value_count == 1]).mean(axis=1)
    yield np.array([*shares, np.log(width), width == 1])[:, None].repeat(len(lines), axis=1)


def _rules(cells: Cells) -> Iterator[Feature]:
    yield cells.page.firings.column.sum(axis=2) / cells.page.value_count
    yield cells.page.firings.line


def _shapes(cells: Cells) -> Ints:
    """Symbol sequences, with one for all whole numbers: spreadsheets write 7 and 7.0 alike."""
    signatures = cells.page.cells
    return np.where(signatures.whole_numbers >= 0, cells.kinds, signatures.trait(Trait.SEQUENCE))


def _share(values: Feature, among: Bools) -> Feature:
    """For each line, the mean of `values` over some of its cells, or 0 if it has none."""
    shares: Feature = (values * among).sum(axis=-1) / np.maximum(among.sum(axis=1), 1)
    return shares


def _shift(values: Feature, down: int) -> Feature:
    """Each line gets the value of the line above (1) or below (-1), and zero where there is none."""
    edge = np.zeros(min(len(values), 1), values.dtype)
    return np.concatenate([edge, values[:-1]] if down > 0 else [values[1:], edge])
