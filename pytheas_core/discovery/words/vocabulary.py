"""The decoder's vocabulary: words that suggest that a cell is a column name, a unit, a title, a note and so on."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from pytheas_core.discovery.words.keywords import fold

_LISTS = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
VOCABULARY: dict[str, list[str]] = {role: words.split() for role, words in _LISTS.items()}
# Bit `i` of a text's roles stands for ROLES[i], and the bit after them for a text that ends in a column name.
ROLES = ("column_name", "unit", "calendar", "title", "note", "control")
ENDS_IN_COLUMN_NAME = 1 << len(ROLES)

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_BITS: dict[str, int] = {}
for _bit, _role in enumerate(ROLES):
    _BITS |= {word: _BITS.get(word, 0) | 1 << _bit for word in VOCABULARY[_role]}

_LETTERS = re.compile(r"[^\W\d_]+")
_LINKS, _ASIDES = frozenset(VOCABULARY["link"]), frozenset(VOCABULARY["aside"])
_WHOLE_TEXT_LISTS = [
    frozenset(word for name in names for word in VOCABULARY[name])
    for names in (["unit", "measure"], ["column_name"], ["calendar"], ["place"], ["navigation"])
]
# A numbered caption, a year, and a key with its value. They are matched in text whose digits are all zeros.
_CAPTION = re.compile(r"\W*[A-Za-z]{4,9}\.? ?[A-Z]{0,3}[.-]?0\S*\s+\S")
_YEAR, _KEY_AND_VALUE = re.compile(r"\b0000\b"), re.compile(r"[:=]\s*\S")


@lru_cache(maxsize=1 << 14)
def roles(text: str) -> int:
    """Return the bits of the ROLES that any word of a text has. `unitPrice` and `unit_price` are two words each."""
    found = last = 0
    for word in _WORD.findall(text if text.isascii() else fold(text)):
        last = _BITS.get(word.lower(), 0)
        found |= last
    return found | ENDS_IN_COLUMN_NAME * (last & 1)


@lru_cache(maxsize=1 << 14)
def phrasing(text: str) -> bytes:
    """Return flags for how a short text reads: as a unit, a heading, a link, a remark, half a phrase or a caption.

    Each flag is a byte of 0 or 1. A last byte gives the number of words.
    """
    words = _LETTERS.findall(fold(text))
    content_words = set(words) - _LINKS
    first, last = (words[0], words[-1]) if words else ("", "")
    found = list(map(content_words.issubset, _WHOLE_TEXT_LISTS)) if content_words else [False] * len(_WHOLE_TEXT_LISTS)
    found += first in _ASIDES, first in _LINKS, last in _LINKS or text.endswith(("-", "&", "/", ";"))
    found += text.count("(") != text.count(")"), _CAPTION.match(text) is not None
    found += "0000" in text and _YEAR.search(text) is not None, _KEY_AND_VALUE.search(text) is not None
    return bytes([*found, min(len(words), 30)])
