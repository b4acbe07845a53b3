"""How every interface words a count and a confidence."""

import math


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(confidence: float) -> int:
    """Rounded down, so that a table under a threshold never seems to reach it."""
    return math.floor(round(confidence * 100, 6))


def rounded_down(confidence: float) -> str:
    return f"{percent(confidence) / 100:.2f}"
