"""The words of a text that the lexicon knows."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

# Capitals part the words of "AmountUSD". Hyphens, full stops, underscores and apostrophes part words and are dropped.
_TOKEN = re.compile(
    r"\d+(?:[.,]\d+)*|[a-z]{3,}(?=[A-Z])|[A-Z][a-z]{2,}(?=[A-Z])|[^\W\d_]+|[^\w\s'’‘`.-]|(?<!\.[A-Z])\.(?= [A-Z])"
)
_ZEROS = re.compile(r"(?<![\d-])1?000(?:000)?(?!\d)")
_LONGEST_PHRASE = 5


class Token(NamedTuple):
    """A word, number or sign. A phrase of the lexicon is one token, with its `group` and the `entry` in that group."""

    text: str
    start: int
    end: int
    group: str = ""
    entry: str = ""


def tokens_of(text: str) -> list[Token]:
    phrases, openers = _phrases()
    found = list(_TOKEN.finditer(text))
    words = [match[0].casefold() for match in found]
    tokens: list[Token] = []
    index = 0
    while index < len(words):
        length, start = 1, found[index].start()
        meanings: tuple[tuple[str, str], ...] = (("number" if words[index][0].isdecimal() else "", ""),)
        for size in range(min(_LONGEST_PHRASE, len(words) - index), 0, -1) if words[index] in openers else ():
            phrase = tuple(words[index : index + size])
            # The "a" of "a $5 fee" and the "s" of "Ann's $5" are no part of a currency.
            loose = size == 2 and len(phrase[0]) == 1 and phrase[1] == "$" and not text.startswith("$", start + 1)
            if phrase in phrases and not loose:
                length, meanings = size, phrases[phrase]
                break
        index += length
        tokens += [Token(words[index - length], start, found[index - 1].end(), *meaning) for meaning in meanings]
    return tokens


def may_state_scale(text: str) -> bool:
    """A quick look, which errs towards yes."""
    return bool(_ZEROS.search(text)) or not _scale_openers().isdisjoint(map(str.casefold, set(_TOKEN.findall(text))))


@cache
def _scale_openers() -> set[str]:
    return {phrase[0] for phrase, meanings in _phrases()[0].items() if meanings[-1][0] == "scale"}


@cache
def _phrases() -> tuple[dict[tuple[str, ...], tuple[tuple[str, str], ...]], frozenset[str]]:
    lexicon = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text(encoding="utf-8"))
    groups = {
        group: [(phrase.strip(), entry) for entry, phrases in entries.items() for phrase in phrases.split(",")]
        for group, entries in lexicon.items()
    }
    suffixes, prefixes = groups.pop("suffix"), groups.pop("prefix")
    meanings: dict[str, tuple[tuple[str, str], ...]] = {}
    for sign, currency in groups["currency"]:
        if len(sign) <= 3 or sign.endswith("$"):
            joined = [(f"{sign}{gap}{letter}", scale) for letter, scale in suffixes for gap in ("", " ")]
            joined += [(letter + sign, scale) for letter, scale in prefixes]
            meanings |= {phrase: (("currency", currency), ("scale", scale)) for phrase, scale in joined}
    meanings |= {phrase: ((group, entry),) for group, entries in groups.items() for phrase, entry in entries}
    phrases = {tuple(_TOKEN.findall(phrase.casefold())): meaning for phrase, meaning in meanings.items()}
    return phrases, frozenset(phrase[0] for phrase in phrases)
