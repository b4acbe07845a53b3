"""Labels that name a period or a unit, and labels that name a thing."""

import re
from functools import lru_cache

from pytheas_core.facts.cues import cues_of
from pytheas_core.facts.lexicon import tokens_of
from pytheas_core.facts.years import dates_in
from pytheas_core.tables.calendar_words import MONTHS
from pytheas_core.tables.period import periods_in

_OF_PERIODS = re.compile(
    r"as|at|of|in|for|the|and|fiscal|financial|fy?|q|s|years?|months?|quarters?|weeks?|ended|ending|three|six|nine|twelve"
    r"|unaudited|amounts?"
)


def is_date(label: str) -> bool:
    return any(date.quote == label.removesuffix(".0") for date in dates_in(label))


def is_unit(word: str) -> bool:
    """Whether a word of a title may give only a scale or a currency. Its sign may have been cut off."""
    cues = cues_of(f"({word})")
    return bool(cues.statements or cues.currencies) or word in ("k", "m", "s")


@lru_cache(maxsize=1 << 12)
def period_of(words: str) -> str | None:
    return next((period.text for period in periods_in(words)), None)


@lru_cache(maxsize=1 << 12)
def names_something(label: str) -> bool:
    """Not so "Year ended 31 March 2024" or "(in millions, except per share data)"."""
    for token in tokens_of(label):
        if token.entry == "except":
            break
        plain = token.group in ("scale", "currency") or token.text in MONTHS or _OF_PERIODS.fullmatch(token.text)
        if token.text.isalpha() and not plain:
            return True
    return False
