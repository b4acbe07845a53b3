"""Signatures (table 1 of the paper): what each cell looks like, as integer arrays of rows by columns.

Text becomes symbols: A for a run of letters, D for digits, S for spaces, and each other character for itself.
"Jane Roe 12" is A4 S1 A3 S1 D2. No signature but the value itself tells one digit from another, so the work is done
once for each *form*: a value with zeros for its digits.
"""

import re
import string
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from itertools import accumulate, chain, compress, count, islice, zip_longest
from typing import AnyStr

import numpy as np
from numpy.typing import NDArray

from pytheas_core.discovery.arrays import Bools, Floats, Ints
from pytheas_core.discovery.words import Keyword, keyword_bits

# Symbol 0 ends a sequence. Punctuation takes the codes after these, and rare marks share the last ones.
LETTERS, DIGITS, SPACE = 1, 2, 3
SYMBOL_BITS = 6
# This many symbols from each end of a value fit in one integer, the first in its highest bits.
DEPTH = 10
# A longer value is judged by its two ends.
LONGEST = 200

_NUMBER = re.compile(r"[-+−–(<>~±]? ?[$£€¥]? ?[-−]?(?:\d+(?:[.,'’\s]\d+)*\.?|[.,]\d+)(?:[eE][-+]?\d+)?\s?[%$£€]?\)?")
_WHOLE_NUMBER = re.compile(r"\d{1,9}(?:\.0)?")
_ZEROS = bytes.maketrans(b"123456789", b"000000000")
# Values are joined with this byte, which no UTF-8 text contains.
_GAP = b"\xff"
_UPPER, _LOWER = 1, 2


class LetterCase(IntEnum):
    """The letter case of a whole value. NONE means that it has no letters that have a case."""

    NONE = 0
    UPPER = 1
    LOWER = 2
    TITLE = 3
    SNAKE = 4
    SLUG = 5
    CAMEL = 6
    MIXED = 7


class Trait(IntEnum):
    """The signatures that patterns summarise."""

    FORWARD = 0  # s2: the first symbols, packed
    BACKWARD = 1  # s2: the last symbols, the very last first
    FIRST_RUN = 2  # s1: the length of the first run
    LAST_RUN = 3  # s1: the length of the last run
    SEQUENCE = 4  # s2: a hash of all the symbols in order
    SYMBOL_SET = 5  # s3: one bit for each symbol
    CASE = 6  # s4
    LENGTH = 7  # s5
    NUMBER = 8  # s11: 1 for a number in the broad sense, with sign, separators and decimals


@dataclass
class Signatures:
    """The signatures of a block of cells. Arrays are indexed by row and column, and indexing the block picks rows."""

    # s0: each cell's index in `values`, the distinct trimmed texts. The empty text is 0.
    codes: Ints
    values: list[str]
    # Each cell's index in `forms`, the distinct values when every digit is a zero. The empty text is 0 here too.
    form_codes: Ints
    forms: list[str]
    # Indexed by `Trait`, then by row and column.
    traits: Ints
    # s7 to s10: `Keyword` bits.
    keywords: Ints
    # The value of a small whole number such as a year, and NaN for anything else.
    whole_numbers: Floats

    def __post_init__(self) -> None:
        self.filled: Bools = self.codes != 0
        # Neither empty nor null-like: the cells that count in a pattern.
        self.present: Bools = self.filled > self.has(Keyword.NULL_LIKE)
        self.number: Bools = self.trait(Trait.NUMBER).astype(np.bool_)
        # From each whole number to the one on its right.
        self.steps: Floats = self.whole_numbers[:, 1:] - self.whole_numbers[:, :-1]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | Ints) -> "Signatures":
        traits, words, whole = self.traits[:, rows], self.keywords[rows], self.whole_numbers[rows]
        return Signatures(self.codes[rows], self.values, self.form_codes[rows], self.forms, traits, words, whole)

    def trait(self, trait: Trait) -> Ints:
        """Return one trait of every cell."""
        found: Ints = self.traits[trait]
        return found

    def has(self, keyword: Keyword) -> Bools:
        """Return which cells match a word list."""
        return (self.keywords & int(keyword)).astype(np.bool_)

    def has_symbol(self, symbol: int) -> Bools:
        """Return which cells contain a symbol."""
        return (self.trait(Trait.SYMBOL_SET) & (1 << symbol)).astype(np.bool_)


def signatures_of_rows(rows: Sequence[Sequence[str]], columns: int | None = None) -> Signatures:
    """Return the signatures of rows of any lengths, or of their leftmost `columns`. There is at least one column."""
    by_column = islice(zip_longest(*(map(str.strip, row) for row in rows), fillvalue=""), columns)
    return signatures_of_columns(list(by_column) or [[""] * len(rows)])


def signatures_of_columns(columns: Sequence[Iterable[str]]) -> Signatures:
    """Return the signatures of columns of one length, whose values are already trimmed."""
    values, indices = _distinct(list(chain([""], *columns)))
    codes = indices[1:].reshape(len(columns), -1).T.copy()

    encoded, form_of = _distinct(_GAP.join(map(str.encode, values)).translate(_ZEROS).split(_GAP))
    forms = list(map(bytes.decode, encoded))
    lengths = list(map(len, forms))
    texts = forms if max(lengths) <= LONGEST else list(map(_ends_of, forms))
    number, whole, words = np.frombuffer(b"".join(map(_classify_form, texts)), np.uint8).reshape(-1, 3).T
    traits = np.zeros((len(Trait), len(forms)), np.int64)
    traits[Trait.LENGTH], traits[Trait.NUMBER] = lengths, number
    if len(forms) > 1:
        _describe_symbols(texts[1:], traits[:, 1:])
    wholes, is_whole = np.full(len(values), np.nan), whole.view(np.bool_)[form_of]
    wholes[is_whole] = list(map(float, compress(values, is_whole.tolist())))
    # 7.5 has the same form as 7.0, but is not a whole number.
    wholes[wholes != np.floor(wholes)] = np.nan
    cell_forms = form_of[codes]
    return Signatures(
        codes,
        values,
        cell_forms,
        forms,
        traits.take(cell_forms, axis=1),
        words.astype(np.int64)[cell_forms],
        wholes[codes],
    )


def _ends_of(form: str) -> str:
    return form if len(form) <= LONGEST else form[: LONGEST // 2] + form[-LONGEST // 2 :]


def _distinct(texts: list[AnyStr]) -> tuple[list[AnyStr], Ints]:
    """Return the distinct texts in the order that they come, and the index of each text among them."""
    index: dict[AnyStr, int] = defaultdict(count().__next__)
    places = np.fromiter(map(index.__getitem__, texts), np.int64, len(texts))
    return list(index), places


@lru_cache(maxsize=1 << 14)
def _classify_form(form: str) -> bytes:
    """Return three bytes: whether a form is a number, whether it is a small whole one, and its `Keyword` bits."""
    is_number = _NUMBER.fullmatch(form) is not None
    if is_number and form[0] not in "<>":
        return bytes((True, _WHOLE_NUMBER.fullmatch(form) is not None, 0))
    return bytes((is_number, False, keyword_bits(form)))


def symbol_of(character: str) -> int:
    """Return the symbol that stands for a character."""
    return int(_character_tables()[0].take(ord(character), mode="clip"))


def symbol_at(packed: Ints, position: int) -> Ints:
    """Return the symbol at a position, from 0, in each packed sequence."""
    return (packed >> (SYMBOL_BITS * (DEPTH - 1 - position))) & ((1 << SYMBOL_BITS) - 1)


@cache
def _character_tables() -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Return the symbol and the letter case of each code point. The last entry serves all higher code points."""
    points = np.arange(0x10001, dtype=np.uint32)
    characters = points.view("U1")
    first_rare = SPACE + 1 + len(string.punctuation)
    symbols = (first_rare + points % (63 - first_rare)).astype(np.uint8)
    symbols[list(string.punctuation.encode())] = range(SPACE + 1, first_rare)
    symbols[np.strings.isalpha(characters)] = LETTERS
    symbols[0x300:0x370] = LETTERS  # Combining accents.
    symbols[np.strings.isdecimal(characters)] = DIGITS
    symbols[np.strings.isspace(characters)] = SPACE
    cases = np.strings.isupper(characters) * _UPPER + np.strings.islower(characters) * _LOWER
    return symbols, cases.astype(np.uint8)


def _describe_symbols(texts: list[str], traits: Ints) -> None:
    """Fill in s1 to s4 for texts that are not empty."""
    points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    symbols, cases = (table.take(points, mode="clip") for table in _character_tables())
    bounds = np.fromiter(accumulate(map(len, texts), initial=0), np.int64, len(texts) + 1)

    opens_run = np.empty(len(points) + 1, np.bool_)
    np.not_equal(symbols[1:], symbols[:-1], opens_run[1:-1])
    opens_run[bounds] = True
    edges = opens_run.nonzero()[0]
    runs, run_lengths = symbols[edges[:-1]].astype(np.int64), edges[1:] - edges[:-1]
    run_bounds = edges.searchsorted(bounds)
    first, last, counts = run_bounds[:-1], run_bounds[1:] - 1, run_bounds[1:] - run_bounds[:-1]
    places = np.arange(len(runs))
    from_start, from_end = places - first.repeat(counts), last.repeat(counts) - places

    traits[Trait.FORWARD] = np.add.reduceat(runs * _PLACES[from_start], first)
    traits[Trait.BACKWARD] = np.add.reduceat(runs * _PLACES[from_end], first)
    traits[Trait.FIRST_RUN] = run_lengths[first]
    traits[Trait.LAST_RUN] = run_lengths[last]
    traits[Trait.SEQUENCE] = np.add.reduceat(runs * _HASHES[from_start], first)
    traits[Trait.SYMBOL_SET] = np.bitwise_or.reduceat(1 << runs, first)
    traits[Trait.CASE] = _letter_case(cases, opens_run[:-1], bounds[:-1], traits[Trait.SYMBOL_SET])


def _letter_case(cases: NDArray[np.uint8], opens_word: Bools, starts: Ints, symbol_set: Ints) -> Ints:
    # The index has two bits for the cases that start a word, two for those later in one, and three for word separators.
    seen = np.bitwise_or.reduceat(np.where(opens_word, cases, cases << 2), starts)
    found: Ints = _CASES[seen + _JOINT_BITS.dot(symbol_set & _WORD_JOINTS != 0)]
    return found


def _case(opening: int, later: int, spaced: int, underscored: int, hyphenated: int) -> LetterCase:
    either = opening | later
    tests = {
        LetterCase.NONE: not either,
        LetterCase.SNAKE: not spaced and underscored,
        LetterCase.SLUG: not spaced and hyphenated and either == _LOWER,
        LetterCase.UPPER: either == _UPPER,
        LetterCase.LOWER: either == _LOWER,
        LetterCase.TITLE: (opening, later) == (_UPPER, _LOWER),
        LetterCase.CAMEL: not spaced and later == _UPPER | _LOWER,
    }
    return next((case for case, holds in tests.items() if holds), LetterCase.MIXED)


_CASES = np.array([_case(bits & 3, bits >> 2 & 3, bits & 16, bits & 32, bits & 64) for bits in range(128)])
_WORD_JOINTS = 1 << np.array([[SPACE], [symbol_of("_")], [symbol_of("-")]])
_JOINT_BITS = np.array([16, 32, 64])
_PLACES = np.array([1 << (SYMBOL_BITS * (DEPTH - 1 - i)) if i < DEPTH else 0 for i in range(LONGEST)])
_HASHES = np.array([pow(1_000_003, i + 1, (1 << 47) - 115) for i in range(LONGEST)])
