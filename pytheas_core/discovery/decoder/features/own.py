"""What a line holds."""

from collections.abc import Iterator

import numpy as np

from pytheas_core.discovery.decoder.cells import Cells, Feature, Kind, evenly
from pytheas_core.discovery.decoder.vocabulary import ROLES, phrasing
from pytheas_core.discovery.patterns import count_repeats
from pytheas_core.discovery.signatures import (
    SPACE,
    Case,
    Trait,
    count_cells,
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
    filled, codes, width = signatures.filled, signatures.codes, cells.width
    yield from (count / width, count / cells.most_values, np.log(count), cells.lone, count == 2, cells.merged)
    yield np.vecdot(cells.kinds == _KINDS[..., None], cells.over_later)
    yield np.vecdot(signatures.trait(Trait.CASE) == _CASES[..., None], cells.over_text)
    yield np.vecdot(cells.roles & _ROLE_BITS[..., None] > 0, cells.over_filled)
    yield np.vecdot(signatures.trait(Trait.SYMBOL_SET) & _SYMBOL_BITS[..., None] > 0, cells.over_later)
    yield np.vecdot(signatures.keywords & _KEYWORD_BITS[..., None] > 0, cells.over_later)
    lengths = cells.log_lengths
    yield from (np.vecdot(lengths, cells.over_later), lengths.max(axis=1), np.log1p(count_cells(cells.figures)))

    first, last, shift = cells.first_column, cells.last_column, cells.spans.shift
    yield from (first == 0, first == 1, first / width, last / width, count / (last - first + 1))
    yield np.minimum(np.maximum(first - np.array([shift(first, 1), shift(first, -1)]), -2), 2)
    yield count_repeats(codes) / count
    steps, beside = signatures.steps, filled[:, 1:] & filled[:, :-1]
    yield np.vecdot(np.array([np.abs(steps) == 1, steps > 0, codes[:, 1:] == codes[:, :-1]]), evenly(beside))


def first_value(cells: Cells) -> Iterator[Feature]:
    at, traits, shift = (cells.lines, cells.first_column), cells.first_traits, cells.spans.shift
    yield cells.kinds[at] == _KINDS
    yield traits[Trait.CASE] == _CASES
    yield cells.roles[at] & _ROLE_BITS > 0
    yield cells.page.cells.keywords[at] & _KEYWORD_BITS > 0
    opener, closer = symbol_at(traits[Trait.FORWARD : Trait.BACKWARD + 1], 0)
    yield from (opener == _OPENERS, closer == _CLOSERS, traits[Trait.SYMBOL_SET] & _SYMBOL_BITS > 0)
    texts = [next(filter(str.strip, row)) for row in cells.rows]
    indent = np.array([len(text) - len(text.lstrip()) for text in texts])
    yield from (np.log(traits[Trait.LENGTH]), indent > 0, np.array([text.lstrip()[0].islower() for text in texts]))
    yield from (np.sign(indent - shift(indent, 1)), np.sign(indent - shift(indent, -1)))


def wording(cells: Cells) -> Iterator[Feature]:
    """How the first and the last value read, on lines of few values."""
    signatures, lines = cells.page.cells, cells.lines
    few = cells.page.value_count <= 3
    first = signatures.form_codes[lines, cells.first_column] * few
    last = signatures.form_codes[lines, cells.last_column] * (few & ~cells.lone)
    codes = first.tolist() + last.tolist()
    phrasings = {code: phrasing(signatures.forms[code][:120]) for code in set(codes)}
    found = np.frombuffer(b"".join(map(phrasings.__getitem__, codes)), np.uint8)
    yield np.log2(found + np.float32(1)).reshape(2, len(lines), -1).swapaxes(1, 2)


def magnitudes(cells: Cells) -> Iterator[Feature]:
    """Whole numbers that head columns, as serial dates do, are in order or close together, and others are not."""
    whole, steps = cells.page.cells.whole_numbers, cells.page.cells.steps
    known, serials = count_cells(np.array([whole >= 0, (whole > 29000) & (whole < 50000)]))
    rising, falling = count_cells(np.array([steps > 0, steps < 0]))
    several = known > 2
    spread = np.log1p(np.fmax.reduce(whole, axis=1)) - np.log1p(np.fmin.reduce(whole, axis=1))
    ordered = several & (np.abs(rising - falling) > 0.7 * (known - 1))
    close = several & (spread > 0) & (spread < 0.1)
    marks = np.array([ordered, close, close & (serials > 0.7 * known)])
    yield from (marks, marks * (1 - cells.spans.total(marks.T).T / cells.spans.length) ** 4)
