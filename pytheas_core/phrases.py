"""The wording of counts, times and confidences, which every interface shares."""

import math
from datetime import datetime


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, as in "1 row" and "1,200 rows"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def moment(time: datetime) -> str:
    """Return a time of the catalog, which is in UTC, to the minute."""
    return f"{time:%Y-%m-%d %H:%M} UTC"


def percent(confidence: float) -> int:
    """Return a confidence in percent, rounded down so that a table under a threshold never seems to reach it."""
    return math.floor(round(confidence * 100, 6))


def rounded_down(confidence: float) -> str:
    """Return a confidence as text with two decimals, rounded down as in `percent`."""
    return f"{percent(confidence) / 100:.2f}"
