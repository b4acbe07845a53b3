"""The features that describe what a line holds."""

from collections.abc import Iterator

import numpy as np

from pytheas_core.discovery.arrays import count_cells, of_line_above, of_line_below
from pytheas_core.discovery.decoder.cells import VOCABULARY_LENGTH, CellKind, Feature, LineCells, mean_weights
from pytheas_core.discovery.paper import SPACE, LetterCase, Trait, count_repeats, symbol_at, symbol_of
from pytheas_core.discovery.words import ROLES, Keyword, phrasing

# Wording is looked at only on lines of at most this many values, where it tells titles from headings.
FEW_VALUES = 3
# Spreadsheets store the dates from about 1980 to 2036 as whole numbers in this range.
FIRST_SERIAL_DATE, LAST_SERIAL_DATE = 29000, 50000
# More than this share of a line's numbers must rise, fall or be serial dates for the line to count as such.
MAJORITY = 0.7
# Numbers are close together if the logarithms of the least and the greatest differ by less than this.
CLOSE_SPREAD = 0.1

_KINDS = np.arange(1, len(CellKind))[:, None]
_CASES = np.array(
    [LetterCase.UPPER, LetterCase.LOWER, LetterCase.TITLE, LetterCase.SNAKE, LetterCase.CAMEL, LetterCase.MIXED]
)[:, None]
_ROLE_BITS = 1 << np.arange(len(ROLES) + 1)[:, None]
_KEYWORD_BITS = np.array([Keyword.TOTAL, Keyword.FOOTNOTE, Keyword.RANGE])[:, None]
_OPENERS = np.array([symbol_of(character) for character in "0#*([-\\<"])[:, None]
_CLOSERS = np.array([symbol_of(character) for character in "0:.),%"])[:, None]
_SYMBOL_BITS = 1 << np.array([SPACE, *map(symbol_of, ":=(%/,")])[:, None]


def line_contents(cells: LineCells) -> Iterator[Feature]:
    """Yield how many values a line has, where they stand, and their kinds, letter cases, words and symbols."""
    signatures, count = cells.signatures, cells.value_count
    filled, codes, width = signatures.filled, signatures.codes, cells.width
    yield from (count / width, count / cells.most_values, np.log(count), cells.one_value, count == 2, cells.merged)
    yield np.vecdot(cells.kinds == _KINDS[..., None], cells.later_weights)
    yield np.vecdot(signatures.trait(Trait.CASE) == _CASES[..., None], cells.text_weights)
    yield np.vecdot(cells.roles & _ROLE_BITS[..., None] > 0, cells.filled_weights)
    yield np.vecdot(signatures.trait(Trait.SYMBOL_SET) & _SYMBOL_BITS[..., None] > 0, cells.later_weights)
    yield np.vecdot(signatures.keywords & _KEYWORD_BITS[..., None] > 0, cells.later_weights)
    lengths = cells.log_lengths
    yield from (np.vecdot(lengths, cells.later_weights), lengths.max(axis=1), np.log1p(count_cells(cells.figures)))

    first, last = cells.first_column, cells.last_column
    yield from (first == 0, first == 1, first / width, last / width, count / (last - first + 1))
    yield np.minimum(np.maximum(first - np.array([of_line_above(first), of_line_below(first)]), -2), 2)
    yield count_repeats(codes) / count
    steps, beside = signatures.steps, filled[:, 1:] & filled[:, :-1]
    yield np.vecdot(np.array([np.abs(steps) == 1, steps > 0, codes[:, 1:] == codes[:, :-1]]), mean_weights(beside))


def first_value(cells: LineCells) -> Iterator[Feature]:
    """Yield the kind, letter case, words, punctuation, length and indent of a line's first value."""
    at, traits = (cells.lines, cells.first_column), cells.first_traits
    yield cells.kinds[at] == _KINDS
    yield traits[Trait.CASE] == _CASES
    yield cells.roles[at] & _ROLE_BITS > 0
    yield cells.signatures.keywords[at] & _KEYWORD_BITS > 0
    opener, closer = symbol_at(traits[Trait.FORWARD : Trait.BACKWARD + 1], 0)
    yield from (opener == _OPENERS, closer == _CLOSERS, traits[Trait.SYMBOL_SET] & _SYMBOL_BITS > 0)
    texts = [next(filter(str.strip, row)) for row in cells.rows]
    indent = np.array([len(text) - len(text.lstrip()) for text in texts])
    yield from (np.log(traits[Trait.LENGTH]), indent > 0, np.array([text.lstrip()[0].islower() for text in texts]))
    yield from (np.sign(indent - of_line_above(indent)), np.sign(indent - of_line_below(indent)))


def wording(cells: LineCells) -> Iterator[Feature]:
    """Yield how the first and the last value of a line are phrased, on lines of few values."""
    signatures, lines = cells.signatures, cells.lines
    few = cells.value_count <= FEW_VALUES
    first = signatures.form_codes[lines, cells.first_column] * few
    last = signatures.form_codes[lines, cells.last_column] * (few & ~cells.one_value)
    codes = first.tolist() + last.tolist()
    phrasings = {code: phrasing(signatures.forms[code][:VOCABULARY_LENGTH]) for code in set(codes)}
    found = np.frombuffer(b"".join(map(phrasings.__getitem__, codes)), np.uint8)
    yield np.log2(found + np.float32(1)).reshape(2, len(lines), -1).swapaxes(1, 2)


def number_sequences(cells: LineCells) -> Iterator[Feature]:
    """Yield whether a line's whole numbers are in order or close together, as those that head columns are."""
    whole, steps = cells.signatures.whole_numbers, cells.signatures.steps
    known, serials = count_cells(np.array([whole >= 0, (whole > FIRST_SERIAL_DATE) & (whole < LAST_SERIAL_DATE)]))
    rising, falling = count_cells(np.array([steps > 0, steps < 0]))
    several = known > 2
    spread = np.log1p(np.fmax.reduce(whole, axis=1)) - np.log1p(np.fmin.reduce(whole, axis=1))
    ordered = several & (np.abs(rising - falling) > MAJORITY * (known - 1))
    close = several & (spread > 0) & (spread < CLOSE_SPREAD)
    marks = np.array([ordered, close, close & (serials > MAJORITY * known)])
    # The second three are near 0 where many lines of the file are the same, since those lines are data.
    yield from (marks, marks * (1 - marks.sum(axis=1, keepdims=True) / cells.height) ** 4)
