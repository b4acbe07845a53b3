"""The keywords of section 2.2 of the paper. Every file in word_lists/ adds to them. Case and accents are ignored."""

import re
import tomllib
import unicodedata
from enum import IntFlag, auto
from pathlib import Path


def fold(text: str) -> str:
    """Return text in the form in which words are compared: lower case, without accents, and with single spaces."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    return " ".join(text.casefold().split())


def _entries(kind: str) -> list[str]:
    return [entry for language in _LANGUAGES for entry in language.get(kind, ())]


def _words(kind: str) -> frozenset[str]:
    return frozenset(map(fold, _entries(kind)))


def _any_of(words: frozenset[str]) -> str:
    return "|".join(re.escape(word) + r"\b" * word[-1].isalpha() for word in sorted(words))


def _range_form(text: str) -> str:
    """Return folded text as the lists of ranges write it: with N for each amount, and no spaces around signs."""
    return _SPACE_BY_SIGN.sub("", _AMOUNT.sub("N", text))


_ACCENTS = re.compile("[\u0300-\u036f]")
_AMOUNT = re.compile(r"[$£€]?\d(?:[\d.,]*\d)?%?")
_DIGIT, _WORD = re.compile(r"\d"), re.compile(r"\w+")
_SPACE_BY_SIGN = re.compile(r" (?:(?=[-–+])|(?<=[-–+<>=≤≥] ))")
_LANGUAGES = [
    tomllib.loads(path.read_text(encoding="utf-8")) for path in Path(__file__).with_name("word_lists").glob("*.toml")
]

# Whole values that stand for a missing one.
NULL_LIKE = _words("null_like")
# Words for a sum, and words for any aggregate, such as a sum or a mean.
TOTAL_WORDS = _words("total")
AGGREGATION = TOTAL_WORDS | _words("statistic")
# Words and marks that start a footnote.
FOOTNOTE = _words("footnote")
# Whole values that name a data type, or head a column of a data dictionary.
DATA_TYPE = _words("data_type")
DICTIONARY_HEADER = _words("dictionary_header")
# Parts of a range expression, with N for an amount.
RANGE = frozenset(_range_form(fold(entry.replace("N", "0"))) for entry in _entries("range"))

# Chinese and Japanese put no spaces between words, so theirs count wherever they stand.
_UNSPACED_TOTAL = re.compile("|".join(sorted(word for word in TOTAL_WORDS if "一" <= word[0] <= "鿿")))
_TOTAL = re.compile(rf"\b(?:{_any_of(TOTAL_WORDS)})|{_UNSPACED_TOTAL.pattern}")
_AGGREGATION = re.compile(rf"\b(?:{_any_of(AGGREGATION)})|{_UNSPACED_TOTAL.pattern}")
# The first word of each entry. Most texts have none of them, and a set lookup is quicker than the full pattern.
_AGGREGATION_OPENERS = frozenset(_WORD.findall(entry)[0] for entry in AGGREGATION)
_RANGE_OPENERS = frozenset(word for entry in RANGE for word in _WORD.findall(entry.replace("N", ""))[:1])
_RANGE_SIGN = re.compile(r"[\d%] ?[-–+]|[<>≤≥]")
# Footnotes are also itemised: "(1) ...", "[a] ...", "2/ ...", "3. ...", "4 Includes ...".
_FOOTNOTE = re.compile(rf"{_any_of(FOOTNOTE)}|[(\[]\w{{1,2}}[)\]]|(?:\d{{1,2}}[./)]?|[a-z][./)]) [^\W\d]")
_RANGE = re.compile(rf"(?<![\w/-])(?:{_any_of(RANGE)})(?![/-])")


class Keyword(IntFlag):
    """One bit for each word list that a value can match."""

    NULL_LIKE = auto()
    TOTAL = auto()
    AGGREGATION = auto()
    FOOTNOTE = auto()
    DATA_TYPE = auto()
    DICTIONARY_HEADER = auto()
    RANGE = auto()


def is_null_like(text: str) -> bool:
    """Return whether a whole value stands for a missing one, as "n/a" and ".." do."""
    return fold(text) in NULL_LIKE


def has_total_word(text: str) -> bool:
    """Return whether a text contains a word for a sum, such as "total" or "insgesamt"."""
    return _TOTAL.search(fold(text)) is not None


def keyword_bits(text: str) -> int:
    """Return the `Keyword` bits of a value."""
    text = fold(text)
    if text in NULL_LIKE:
        return Keyword.NULL_LIKE.value
    found, words = 0, _WORD.findall(text)
    if not (text.isascii() and _AGGREGATION_OPENERS.isdisjoint(words)) and _AGGREGATION.search(text):
        found |= Keyword.AGGREGATION | (Keyword.TOTAL if _TOTAL.search(text) else 0)
    if _FOOTNOTE.match(text):
        found |= Keyword.FOOTNOTE
    if text in DATA_TYPE:
        found |= Keyword.DATA_TYPE
    if text in DICTIONARY_HEADER:
        found |= Keyword.DICTIONARY_HEADER
    may_span = _DIGIT.search(text) and (_RANGE_SIGN.search(text) or not _RANGE_OPENERS.isdisjoint(words))
    if may_span and _RANGE.search(_range_form(text)):
        found |= Keyword.RANGE
    return int(found)
