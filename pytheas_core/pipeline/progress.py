"""How a pass tells its caller where it is."""

from collections.abc import Callable

# Told the step's name, and how many of how many files it has done.
Progress = Callable[[str, int, int | None], object]


def unseen(step: str, done: int, total: int | None) -> None:
    pass
