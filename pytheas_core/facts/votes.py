"""Features as votes. A vote's weight does not depend on what it is for, so what is learned of millions holds for
thousands too."""

from collections.abc import Callable
from typing import NamedTuple

# A percentage is a pure number, but its scale is its own.
KINDS = ("money", "shares", "other", "per_share", "percent", "pure")
SCALED = KINDS[:3]
# "rare" is any other scale of the lexicon, such as crore. It is reported as unknown.
SCALES = ("none", "thousand", "million", "billion", "rare")

# Gives the linguistic features of some words in a line.
Tagger = Callable[[str, str], tuple[str, ...]]


class Vote(NamedTuple):
    """Evidence for one choice. The first feature says what sort it is, and the others refine that."""

    choice: str
    features: tuple[str, ...]
    quote: str = ""


class Ballot(NamedTuple):
    """All the evidence on one cell."""

    kind: list[Vote]
    # Features that have a weight for each kind.
    traits: list[str]
    # For each kind in SCALED, the votes on the scale that the cell has if it is of that kind.
    scale: list[list[Vote]]
    year: list[Vote]


def no_tags(line: str, words: str) -> tuple[str, ...]:
    return ()
