"""What a line holds."""

from collections.abc import Iterator

import numpy as np

from pytheas_core.discovery.decoder.cells import Cells, Feature, Kind, evenly, shift
from pytheas_core.discovery.decoder.vocabulary import ROLES, phrasing
from pytheas_core.discovery.signatures import (
    SPACE,
    Case,
    Trait,
    symbol_at,
    symbol_of,
)
from pytheas_core.discovery.words import Keyword

_KINDS = np.arange(1, len(Kind))[:, None]
_CASES = np.array([Case.UPPER, Case.LOWER, Case.TITLE, Case.SNAKE, Case.CAMEL, Case.MIXED])[:, None]
_ROLE_BITS = 1 << np.arange(len(ROLES) + 1)[:, None]
_KEYWORD_BITS = np.array([Keyword.TOTAL, Keyword.FOOTNOTE, Keyword.RANGE])[:, None]
_OPENERS = np.array([symbol_of(character) for character in "0#*([-\\<"])[:, None]
_CLOSERS = np.array([symbol_of(character) for character in "0:.),%"])[:, None]
_SYMBOL_BITS = 1 << np.array([SPACE, *map(symbol_of, ":=(%/,")])[:, None]


def contents(cells: Cells) -> Iterator[Feature]:
    signatures, count = cells.page.cells, cells.page.value_count
    filled, width = signatures.filled, signatures.codes.shape[1]
    yield np.array([count / width, count / count.max(), np.log(count), count == 1, count == 2, cells.merged])
    yield np.vecdot(cells.kinds == _KINDS[..., None], cells.over_later)
    yield np.vecdot(signatures.trait(Trait.CASE) == _CASES[..., None], evenly(cells.text))
    yield np.vecdot(cells.roles & _ROLE_BITS[..., None] > 0, cells.over_filled)
    yield np.vecdot(signatures.trait(Trait.SYMBOL_SET) & _SYMBOL_BITS[..., None] > 0, cells.over_later)
    yield np.vecdot(signatures.keywords & _KEYWORD_BITS[..., None] > 0, cells.over_later)
    lengths = cells.log_lengths
    yield np.array([np.vecdot(lengths, cells.over_later), lengths.max(axis=1), np.log1p(cells.figures.sum(axis=1))])

    first, last = cells.first_column, cells.last_column
    yield np.array([first == 0, first == 1, first / width, last / width, count / (last - first + 1)])
    yield np.minimum(np.maximum(first - np.array([shift(first, 1), shift(first, -1)]), -2), 2)
    ordered = np.sort(signatures.codes, axis=1)
    yield ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] > 0)).sum(axis=1) / count
    steps = signatures.whole_numbers[:, 1:] - signatures.whole_numbers[:, :-1]
    beside = filled[:, 1:] & filled[:, :-1]
    yield np.vecdot(
        np.array([np.abs(steps) == 1, steps > 0, signatures.codes[:, 1:] == signatures.codes[:, :-1]]), evenly(beside)
    )


def first_value(cells: Cells) -> Iterator[Feature]:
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
    yield np.sign([indent - shift(indent, 1), indent - shift(indent, -1)])


def wording(cells: Cells) -> Iterator[Feature]:
    """How the first and the last value read, on lines of few values."""
    signatures, lines = cells.page.cells, np.arange(len(cells.rows))
    few = cells.page.value_count <= 3
    ends = signatures.form_codes[lines, [cells.first_column, cells.last_column]] * [
        few,
        few & (cells.page.value_count > 1),
    ]
    found = b"".join([phrasing(signatures.forms[code][:120]) for code in ends.ravel().tolist()])
    yield from np.log2(np.frombuffer(found, np.uint8) + np.float32(1)).reshape(2, len(lines), -1).swapaxes(1, 2)


def magnitudes(cells: Cells) -> Iterator[Feature]:
    """Whole numbers that head columns, as serial dates do, are in order or close together, and others are not."""
    whole = cells.page.cells.whole_numbers
    known = whole >= 0
    sizes, several = np.log1p(whole), known.sum(axis=1) > 2
    spread = np.fmax.reduce(sizes, axis=1, initial=0) - np.fmin.reduce(sizes, axis=1, initial=99)
    steps = whole[:, 1:] - whole[:, :-1]
    rising, falling = (steps > 0).sum(axis=1), (steps < 0).sum(axis=1)
    ordered = several & (np.abs(rising - falling) > 0.7 * (known.sum(axis=1) - 1))
    close = several & (spread > 0) & (spread < 0.1)
    serial = ((whole > 29000) & (whole < 50000)).sum(axis=1) > 0.7 * known.sum(axis=1)
    marks = np.array([ordered, close, serial & close])
    yield from (marks, marks * (1 - marks.mean(axis=1, keepdims=True)) ** 4)
