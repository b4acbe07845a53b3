"""Signatures (table 1 of the paper): what each cell looks like, as integer arrays of rows by columns.

Text becomes symbols: A for a run of letters, D for digits, S for spaces, and each other character for itself.
"Jane Roe 12" is A4 S1 A3 S1 D2. The work is done once for each distinct value, on all their characters at once.
"""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from pytheas_core.discovery.words import Keyword, keywords

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]

# Symbol 0 ends a sequence. Punctuation takes the codes after these, and rare marks share the last ones.
LETTERS, DIGITS, SPACE = 1, 2, 3
SYMBOL_BITS = 6
# So many symbols from each end of a value fit in one integer, the first in its highest bits.
DEPTH = 10
# A longer value is judged by its two ends.
LONGEST = 200

_NUMBER = re.compile(r"[-+−–(<>~±]? ?[$£€¥]? ?[-−]?(?:\d+(?:[.,'’\s]\d+)*\.?|[.,]\d+)(?:[eE][-+]?\d+)?\s?[%$£€]?\)?")
_WHOLE_NUMBER = re.compile(r"\d{1,9}(?:\.0)?")
_UPPER, _LOWER = 1, 2


class Case(IntEnum):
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


@dataclass(frozen=True)
class Signatures:
    # s0: each cell's index in `values`, the distinct trimmed texts. The empty text is 0.
    codes: Ints
    values: list[str]
    # Indexed by `Trait`, then by row and column.
    traits: Ints
    # s7 to s10: `Keyword` bits.
    keywords: Ints
    # The value of a small whole number such as a year, and NaN for anything else.
    whole_numbers: Floats

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | Ints) -> "Signatures":
        return Signatures(
            self.codes[rows], self.values, self.traits[:, rows], self.keywords[rows], self.whole_numbers[rows]
        )

    def trait(self, trait: Trait) -> Ints:
        found: Ints = self.traits[trait]
        return found

    def has(self, keyword: Keyword) -> Bools:
        return (self.keywords & keyword.value) > 0

    def has_symbol(self, symbol: int) -> Bools:
        return (self.trait(Trait.SYMBOL_SET) & (1 << symbol)) > 0

    @cached_property
    def filled(self) -> Bools:
        return np.not_equal(self.codes, 0)

    @cached_property
    def present(self) -> Bools:
        """Neither empty nor null-like: the cells that count in a pattern."""
        return self.filled & ~self.has(Keyword.NULL_LIKE)

    @cached_property
    def number(self) -> Bools:
        return np.not_equal(self.trait(Trait.NUMBER), 0)


def signatures(rows: Sequence[Sequence[str]], columns: int | None = None) -> Signatures:
    """The signatures of rows of any lengths, or of their leftmost `columns`. There is always at least one column."""
    if columns is not None:
        rows = [row[:columns] for row in rows]
    cells = list(map(str.strip, chain.from_iterable(rows)))
    index = dict(zip(dict.fromkeys(chain([""], cells)), count()))
    values = list(index)
    widths = np.fromiter(map(len, rows), np.int64, len(rows))
    codes = np.zeros((len(rows), widths.max(initial=1)), np.int64)
    codes[np.arange(codes.shape[1]) < widths[:, None]] = list(map(index.__getitem__, cells))

    texts = [v if len(v) <= LONGEST else v[: LONGEST // 2] + v[-LONGEST // 2 :] for v in values]
    numbers = list(map(bool, map(_NUMBER.fullmatch, texts)))
    traits = np.zeros((len(Trait), len(values)), np.int64)
    traits[Trait.LENGTH] = list(map(len, values))
    traits[Trait.NUMBER] = numbers
    if len(values) > 1:
        _describe_symbols(texts[1:], traits[:, 1:])
    words = [
        0 if number and text[0] not in "<>" else keywords(text) for text, number in zip(texts, numbers, strict=True)
    ]
    whole = [
        float(text) if match else np.nan for text, match in zip(texts, map(_WHOLE_NUMBER.fullmatch, texts), strict=True)
    ]
    return Signatures(codes, values, traits.take(codes, axis=1), np.array(words)[codes], np.array(whole)[codes])


def symbol_of(character: str) -> int:
    return int(_character_tables()[0].take(ord(character), mode="clip"))


def symbol_at(packed: Ints, position: int) -> Ints:
    return (packed >> (SYMBOL_BITS * (DEPTH - 1 - position))) & ((1 << SYMBOL_BITS) - 1)


@cache
def _character_tables() -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The symbol and the letter case of each code point. The last entry serves all those past the table."""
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
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    starts = lengths.cumsum() - lengths

    opens_run = np.ones(len(points) + 1, np.bool_)
    opens_run[1:-1] = symbols[1:] != symbols[:-1]
    opens_run[starts] = True
    edges = opens_run.nonzero()[0]
    runs, run_lengths = symbols[edges[:-1]].astype(np.int64), edges[1:] - edges[:-1]
    first = edges.searchsorted(starts)
    last = edges.searchsorted(starts + lengths) - 1
    from_start = np.arange(len(runs)) - first.repeat(last - first + 1)
    from_end = last.repeat(last - first + 1) - np.arange(len(runs))

    traits[Trait.FORWARD] = np.add.reduceat(runs * _PLACES[from_start], first)
    traits[Trait.BACKWARD] = np.add.reduceat(runs * _PLACES[from_end], first)
    traits[Trait.FIRST_RUN] = run_lengths[first]
    traits[Trait.LAST_RUN] = run_lengths[last]
    traits[Trait.SEQUENCE] = np.add.reduceat(runs * _HASHES[from_start], first)
    traits[Trait.SYMBOL_SET] = np.bitwise_or.reduceat(1 << runs, first)
    traits[Trait.CASE] = _letter_case(cases, opens_run[:-1], starts, traits[Trait.SYMBOL_SET])


def _letter_case(cases: NDArray[np.uint8], opens_word: Bools, starts: Ints, symbol_set: Ints) -> Ints:
    # The low two bits tell which cases open a word, and the next two which come later in one.
    seen = np.bitwise_or.reduceat(np.where(opens_word, cases, cases << 2), starts)
    opening, later = seen & 3, seen >> 2
    either = opening | later
    one_word = symbol_set & (1 << SPACE) == 0
    tests = {
        Case.NONE: either == 0,
        Case.SNAKE: one_word & (symbol_set & (1 << symbol_of("_")) != 0),
        Case.SLUG: one_word & (symbol_set & (1 << symbol_of("-")) != 0) & (either == _LOWER),
        Case.UPPER: either == _UPPER,
        Case.LOWER: either == _LOWER,
        Case.TITLE: (opening == _UPPER) & (later == _LOWER),
        Case.CAMEL: one_word & (later == _UPPER | _LOWER),
    }
    found = np.full(len(starts), Case.MIXED.value)
    for case, holds in reversed(tests.items()):
        found[holds] = case.value
    return found


_PLACES = np.array([1 << (SYMBOL_BITS * (DEPTH - 1 - i)) if i < DEPTH else 0 for i in range(LONGEST)])
_HASHES = np.array([pow(1_000_003, i + 1, (1 << 47) - 115) for i in range(LONGEST)])
