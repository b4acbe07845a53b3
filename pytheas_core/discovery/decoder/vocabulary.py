"""Words that hint at the part a cell plays."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from pytheas_core.discovery.words import fold

_LISTS = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
VOCABULARY: dict[str, list[str]] = {role: words.split() for role, words in _LISTS.items()}
# Bit `i` of a text's roles stands for ROLES[i], and the bit after them for a text that ends in a column name.
ROLES = ("column_name", "unit", "calendar", "title", "note", "control")
ENDS_IN_COLUMN_NAME = 1 << len(ROLES)

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_BITS: dict[str, int] = {}
for _bit, _role in enumerate(ROLES):
    _BITS |= {word: _BITS.get(word, 0) | 1 << _bit for word in VOCABULARY[_role]}


@lru_cache(maxsize=1 << 14)
def roles(text: str) -> int:
    """The bits of the roles that any word of a text has. `unitPrice` and `unit_price` are two words each."""
    found = last = 0
    for word in _WORD.findall(text if text.isascii() else fold(text)):
        last = _BITS.get(word.lower(), 0)
        found |= last
    return found | ENDS_IN_COLUMN_NAME * (last & 1)
