"""Tell labels that describe something from labels that give only a period or a unit."""

import re
from functools import lru_cache

from pytheas_core.facts.text.cues import cues_of, unit_cues
from pytheas_core.facts.text.lexicon import tokens_of
from pytheas_core.tables import MONTHS

_PERIOD_OR_FILLER_WORD = re.compile(
    r"as|at|of|in|for|the|and|fiscal|financial|fy?|q|s|years?|months?|quarters?|weeks?|ended|ending|three|six|nine|twelve"
    r"|unaudited|amounts?"
)
# What is left of "£k", "£m" and "£000s" once their signs and digits are dropped.
_SCALE_LETTERS = ("k", "m", "s")


def is_unit_word(word: str) -> bool:
    """Return True if one word of a title may be just a scale or a currency."""
    cues = unit_cues(word)
    return bool(cues.statements or cues.currencies) or word in _SCALE_LETTERS


def is_unit_column(title: str) -> bool:
    """Return True if a column with this title, such as "Unit of measure", gives the unit of each row."""
    return cues_of(title).words.get("unit") == title


@lru_cache(maxsize=1 << 12)
def is_descriptive(label: str) -> bool:
    """Return True if a label says more than a period or a unit.

    "Revenue" does. "Year ended 31 March 2024" and "(in millions, except per share data)" do not.
    """
    for token in tokens_of(label):
        if token.entry == "except":
            break
        is_period_or_unit = (
            token.group in ("scale", "currency") or token.text in MONTHS or _PERIOD_OR_FILLER_WORD.fullmatch(token.text)
        )
        if token.text.isalpha() and not is_period_or_unit:
            return True
    return False
