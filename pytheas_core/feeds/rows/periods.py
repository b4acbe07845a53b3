"""Headers that name a period, such as "2024" or "2025 Q2 p"."""

from functools import lru_cache

from pytheas_core.feeds.names import words
from pytheas_core.tables import periods_in, without_status

__all__ = ["period_of_header", "without_status"]


@lru_cache(maxsize=1 << 12)
def period_of_header(header: str) -> str | None:
    """The period that a header names, then its other words: "2025-04/2025-06 exports". None if it names no period.

    It is the same for every spelling of the period, and for a provisional and a revised figure.
    """
    text = without_status(header)
    periods = periods_in(text)
    return " ".join((*(period.text for period in periods), *words(text))) if periods else None
