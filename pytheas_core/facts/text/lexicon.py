"""Split a text into tokens, and look them up in the word lists of `lexicon.toml`."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

# The signs that several currencies share, and the ISO 4217 codes that each may stand for.
CURRENCIES_BY_SIGN = {"$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN"), "¥": ("JPY", "CNY")}
# Only the start of a longer text is searched, which bounds the cost of a huge cell.
MAX_TEXT_LENGTH = 4000

# A capital starts a new word, as in "AmountUSD". Hyphens, underscores and apostrophes separate words and are dropped,
# and so are full stops unless they end a sentence.
_TOKEN = re.compile(
    r"\d+(?:[.,]\d+)*|[a-z]{3,}(?=[A-Z])|[A-Z][a-z]{2,}(?=[A-Z])|[^\W\d_]+|[^\w\s'’‘`.-]|(?<!\.[A-Z])\.(?= [A-Z])"
)
_SCALE_ZEROS = re.compile(r"(?<![\d-])1?000(?:000)?(?!\d)")
_MAX_PHRASE_WORDS = 5
# A sign or a code can take a scale letter, as in "£m" and "USDk". A name such as "euros" cannot.
_MAX_CURRENCY_CODE_LENGTH = 3

# The (group, entry) pairs of a phrase. "£m" has two: ("currency", "GBP") and ("scale", "million").
_Senses = tuple[tuple[str, str], ...]


class LexiconToken(NamedTuple):
    """A word, number or sign, or a whole phrase of the lexicon, with its offsets in the text."""

    # In lower case. For a phrase, this is its first word.
    text: str
    start: int
    end: int
    # The table of `lexicon.toml` that lists it, such as "currency", or else "number" or "".
    group: str = ""
    # Its key in that table, such as "GBP".
    entry: str = ""


def tokens_of(text: str) -> list[LexiconToken]:
    """Return the tokens of a text, taking the longest phrase of the lexicon that matches at each word."""
    phrases, first_words = _load_phrases()
    matches = list(_TOKEN.finditer(text))
    words = [match[0].casefold() for match in matches]
    tokens: list[LexiconToken] = []
    index = 0
    while index < len(words):
        length, start = 1, matches[index].start()
        senses: _Senses = (("number" if words[index][0].isdecimal() else "", ""),)
        longest = min(_MAX_PHRASE_WORDS, len(words) - index) if words[index] in first_words else 0
        for size in range(longest, 0, -1):
            phrase = tuple(words[index : index + size])
            # "A$" and "S$" are currencies, but the "a" of "a $5 fee" and the "s" of "Ann's $5" do not touch the sign.
            detached = size == 2 and len(phrase[0]) == 1 and phrase[1] == "$" and not text.startswith("$", start + 1)
            if phrase in phrases and not detached:
                length, senses = size, phrases[phrase]
                break
        end = matches[index + length - 1].end()
        tokens += [LexiconToken(words[index], start, end, *sense) for sense in senses]
        index += length
    return tokens


def may_state_scale(text: str) -> bool:
    """Return False if a text certainly states no scale. This is much faster than `cues_of`."""
    if _SCALE_ZEROS.search(text):
        return True
    return not _first_words_of_scales().isdisjoint(map(str.casefold, set(_TOKEN.findall(text))))


def same_currency(one: str, other: str) -> bool:
    """Return True if two codes or signs may name the same currency, as "$" and "CAD" may."""
    return one == other or one in CURRENCIES_BY_SIGN.get(other, ()) or other in CURRENCIES_BY_SIGN.get(one, ())


@cache
def _first_words_of_scales() -> set[str]:
    phrases, _ = _load_phrases()
    return {phrase[0] for phrase, senses in phrases.items() if senses[-1][0] == "scale"}


@cache
def _load_phrases() -> tuple[dict[tuple[str, ...], _Senses], frozenset[str]]:
    """Return the senses of each phrase of the lexicon, keyed by its words, and the words that start a phrase."""
    lexicon = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text(encoding="utf-8"))
    groups = {
        group: [(phrase.strip(), entry) for entry, phrases in entries.items() for phrase in phrases.split(",")]
        for group, entries in lexicon.items()
    }
    suffixes, prefixes = groups.pop("suffix"), groups.pop("prefix")
    senses: dict[str, _Senses] = {}
    for sign, currency in groups["currency"]:
        if len(sign) <= _MAX_CURRENCY_CODE_LENGTH or sign.endswith("$"):
            joined = [(f"{sign}{gap}{letter}", scale) for letter, scale in suffixes for gap in ("", " ")]
            joined += [(letter + sign, scale) for letter, scale in prefixes]
            senses |= {phrase: (("currency", currency), ("scale", scale)) for phrase, scale in joined}
    senses |= {phrase: ((group, entry),) for group, entries in groups.items() for phrase, entry in entries}
    phrases = {tuple(_TOKEN.findall(phrase.casefold())): sense for phrase, sense in senses.items()}
    return phrases, frozenset(phrase[0] for phrase in phrases)
