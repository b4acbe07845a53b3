"""Headers that name a period, such as "2024" or "2025 Q2 p"."""

import re
from functools import lru_cache

from pytheas_core.feeds.names import words
from pytheas_core.tables import periods_in

# The marks that say how final a figure is. "F" is missing because it more often stands for "female".
_STATUS = re.compile(
    r"(?<![^\W\d_])(?:[pre]|rp|pr|prov(?:isional)?|prelim(?:inary)?|rev(?:ised)?|est(?:imated?)?|final)(?![^\W_])\.?"
    r"|[*†‡ᵖʳᵉ]|\[note \d+\]",
    re.IGNORECASE,
)


def without_status(header: str) -> str:
    """The header less any mark such as "p" or "revised"."""
    return _STATUS.sub(" ", header)


@lru_cache(maxsize=1 << 12)
def period_of_header(header: str) -> str | None:
    """The period that a header names, then its other words: "2025-04/2025-06 exports". None if it names no period.

    It is the same for every spelling of the period, and for a provisional and a revised figure.
    """
    text = without_status(header)
    periods = periods_in(text)
    return " ".join((*(period.text for period in periods), *words(text))) if periods else None
