"""Find the dates and periods that a label or a line of prose mentions."""

import re
from functools import lru_cache
from typing import NamedTuple

from pytheas_core.facts.text.lexicon import MAX_TEXT_LENGTH
from pytheas_core.tables import MONTHS, periods_in

_MONTH = rf"(?:{'|'.join(sorted(MONTHS, key=len, reverse=True))})\.?"
_DATE = re.compile(
    # An optional day, month or quarter,
    rf"(?P<day>\b(?:{_MONTH} ?\d\d?|\d\d? {_MONTH}),? ?|\b\d\d?[/.]\d\d?[/.])?(?:\b{_MONTH} |\bq[1-4] )?"
    # then a year that is not part of an amount or of a longer number.
    r"(?<![\d$£€])(?<!\d[.,])(?P<year>(?:19|20)\d\d)(?:[-/–]\d\d(?:-\d\d)?)?(?![.,]?[1-9]|[.,]?0\d|0)"
    # Or else a short fiscal year, such as "FY24".
    r"|\bfy? ?(?P<short>[0-3]\d)\b",
    re.IGNORECASE,
)
# Most texts have no year, and this rules them out much faster than `_DATE` does.
_ANY_YEAR = re.compile(r"(?:19|20)\d\d|[Ff][Yy]? ?\d\d")


class DateMention(NamedTuple):
    """A year or a fuller date in a text. Mentions sort by year, and within a year those with a day come last."""

    year: int
    has_day: bool
    quote: str


@lru_cache(maxsize=1 << 12)
def dates_in(text: str) -> tuple[DateMention, ...]:
    """Return the dates in a text, in order of appearance."""
    if not _ANY_YEAR.search(text):
        return ()
    return tuple(
        DateMention(int(match["year"] or f"20{match['short']}"), bool(match["day"]), match[0])
        for match in _DATE.finditer(text[:MAX_TEXT_LENGTH])
    )


def is_date(label: str) -> bool:
    """Return True if a label is a date and nothing else. A spreadsheet may have written the year as "2024.0"."""
    return any(date.quote == label.removesuffix(".0") for date in dates_in(label))


@lru_cache(maxsize=1 << 12)
def period_of(text: str) -> str | None:
    """Return the first period in a text, in ISO 8601, or None if it has none."""
    return next((period.text for period in periods_in(text)), None)
