"""The weights of the features, and the probabilities that they give to a passage's numbers."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pytheas_core.errors import PytheasError
from pytheas_core.facts.graph import Factors, Floats, marginals, softmax
from pytheas_core.facts.linguistic import LINGUISTIC, spacy_tagger
from pytheas_core.facts.votes import KINDS, SCALED, SCALES, Ballot, Tagger, Vote, no_tags

FORMAT = 1
SHIPPED = Path(__file__).with_name("weights.json")
Links = dict[str, list[tuple[int, int]]]


class Beliefs(NamedTuple):
    """For each cell, the probability of each kind, of each scale given each scaled kind, and of each year."""

    kinds: Floats
    scales: Floats
    years: list[dict[str, float]]


@dataclass(frozen=True)
class Weights:
    votes: dict[str, float]
    # A weight for each of KINDS.
    traits: dict[str, list[float]]
    _sums: dict[tuple[str, ...], float] = field(default_factory=dict, compare=False, repr=False)

    def of(self, vote: Vote) -> float:
        if vote.features not in self._sums:
            self._sums[vote.features] = sum(self.votes.get(feature, 0) for feature in vote.features)
        return self._sums[vote.features]

    def tagger(self) -> Tagger:
        """Weights that were fitted with linguistic features need spaCy."""
        return spacy_tagger() if any(name.startswith(LINGUISTIC) for name in self.votes) else no_tags

    def believe(self, ballots: Sequence[Ballot], links: Links | None = None) -> Beliefs:
        """With `links`, the kinds of neighbours are inferred together."""
        scales = np.zeros((len(ballots), len(SCALED), len(SCALES)))
        years = []
        for index, ballot in enumerate(ballots):
            scales[index] = [self._tally(votes, SCALES) for votes in ballot.scale]
            choices = year_choices(ballot)
            shares = softmax(np.array(self._tally(ballot.year, choices), float))
            years.append(dict(zip(choices, shares.tolist(), strict=True)))
        factors = [
            Factors(np.array(pairs, np.intp), self.votes.get(name, 0) * np.eye(len(KINDS)))
            for name, pairs in (links or {}).items()
        ]
        return Beliefs(marginals(self.kind_scores(ballots), factors), softmax(scales), years)

    def kind_scores(self, ballots: Sequence[Ballot]) -> Floats:
        scores = np.zeros((len(ballots), len(KINDS)))
        for index, ballot in enumerate(ballots):
            traits = (self.traits[trait] for trait in ballot.traits if trait in self.traits)
            scores[index] = [sum(each) for each in zip(self._tally(ballot.kind, KINDS), *traits, strict=True)]
        return scores

    def _tally(self, votes: Iterable[Vote], choices: Sequence[str]) -> list[float]:
        scores = dict.fromkeys(choices, 0.0)
        for vote in votes:
            scores[vote.choice] += self.of(vote)
        return list(scores.values())

    def save(self, path: Path) -> None:
        lines = {
            "votes": [f"{json.dumps(name)}: {weight:.3f}" for name, weight in sorted(self.votes.items())],
            "traits": [
                f"{json.dumps(name)}: {np.round(each, 3).tolist()}" for name, each in sorted(self.traits.items())
            ],
        }
        parts = (f'"{part}": {{\n' + ",\n".join(entries) + "\n}" for part, entries in lines.items())
        path.write_text(f'{{"format": {FORMAT},\n' + ",\n".join(parts) + "}\n", encoding="utf-8")


def year_choices(ballot: Ballot) -> list[str]:
    """The years that have a vote, after "" for any other."""
    return list(dict.fromkeys(["", *(vote.choice for vote in ballot.year)]))


@cache
def load_weights(path: Path | None = None) -> Weights:
    try:
        stored = json.loads((path or SHIPPED).read_bytes())
        if stored["format"] > FORMAT:
            raise PytheasError(f"{path} was written by a newer Pytheas. Upgrade this one.")
        return Weights(stored["votes"], stored["traits"])
    except (OSError, ValueError, LookupError, TypeError):
        raise PytheasError(f"{path} is not a file of weights from `pytheas compare-facts --out`.") from None
