"""The features of one number, and the kinds and scales that they choose between.

Most features are votes. A vote's weight does not depend on the choice that it is for, so what the model learns from
tables in millions also holds for tables in thousands.
"""

from typing import NamedTuple

# The kinds of number that a statement such as "in millions" can apply to.
SCALED_KINDS = ("money", "shares", "other")
# A percentage is reported as a pure number with the scale "percent", but the model treats it as a kind of its own.
KINDS = (*SCALED_KINDS, "per_share", "percent", "pure")
# "rare" is any other scale of the lexicon, such as crore. It is reported as unknown.
SCALES = ("none", "thousand", "million", "billion", "rare")
# A number with this many decimals is often a price with its cents.
PRICE_DECIMALS = 2


class Vote(NamedTuple):
    """A piece of evidence for one kind, scale or year. Its weight is the sum of its features' weights."""

    choice: str
    # The first names the type of evidence, and the others refine it.
    features: tuple[str, ...]
    # The words that the evidence rests on, as printed.
    quote: str = ""
    # The line that has those words, if they come from the prose.
    prose_line: str = ""


class CellFeatures(NamedTuple):
    """All the features of one number."""

    kind_votes: list[Vote]
    # Features that vote for no one kind, such as the count of decimals. Each has a weight for every kind.
    traits: list[str]
    # For each of SCALED_KINDS, the votes on the scale that the number has if it is of that kind.
    scale_votes: list[list[Vote]]
    year_votes: list[Vote]

    @property
    def year_choices(self) -> list[str]:
        """The years that have a vote, after "", which stands for any other year."""
        return list(dict.fromkeys(["", *(vote.choice for vote in self.year_votes)]))
