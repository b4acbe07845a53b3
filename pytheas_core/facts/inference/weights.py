"""The log-linear model: a weight for each feature, and the probabilities that they give to a passage's numbers."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pytheas_core.errors import PytheasError
from pytheas_core.facts.features import KINDS, SCALED_KINDS, SCALES, CellFeatures, CellLinks, Vote
from pytheas_core.facts.inference.factor_graph import FactorGroup, Floats, marginals, softmax

FORMAT = 1
SHIPPED_WEIGHTS = Path(__file__).with_name("weights.json")
# The kinds that are reported as a unit of another name.
_UNIT_BY_KIND = {"per_share": "money_per_share", "percent": "pure"}
# Only the research code computes the features that start with these. Weights that rely on them would mislead here.
_LINGUISTIC_PREFIXES = ("pos ", "ner ", "parse ")


class PartProbabilities(NamedTuple):
    """For one number, the probability of each value of the three parts that the model predicts."""

    scale: dict[str, float]
    unit: dict[str, float]
    # The key "" stands for any year that has no vote.
    year: dict[str, float]


@dataclass(frozen=True)
class FactWeights:
    """The model's weights, by the name of their feature. A feature that is not listed has no weight."""

    votes: dict[str, float]
    # Each trait has a weight for each of KINDS.
    traits: dict[str, list[float]]
    _cached_sums: dict[tuple[str, ...], float] = field(default_factory=dict, compare=False, repr=False)

    def weigh(self, vote: Vote) -> float:
        """Return the weight of a vote, which is the sum of its features' weights."""
        if vote.features not in self._cached_sums:
            self._cached_sums[vote.features] = sum(self.votes.get(feature, 0) for feature in vote.features)
        return self._cached_sums[vote.features]

    def predict(self, cells: Sequence[CellFeatures], links: CellLinks | None = None) -> list[PartProbabilities]:
        """Return the probabilities for each number. With `links`, the kinds of neighbours are inferred together."""
        factors = [
            FactorGroup(np.array(pairs, np.intp), self.votes.get(name, 0) * np.eye(len(KINDS)))
            for name, pairs in (links or {}).items()
        ]
        kinds = marginals(self.kind_scores(cells), factors)
        scale_scores = np.zeros((len(cells), len(SCALED_KINDS), len(SCALES)))
        for index, cell in enumerate(cells):
            scale_scores[index] = [self._scores(votes, SCALES) for votes in cell.scale_votes]
        # P(scale) is the sum over the scaled kinds of P(kind) * P(scale | kind). The other kinds are added below.
        scales = (kinds[:, : len(SCALED_KINDS), None] * softmax(scale_scores)).sum(1)

        predictions = []
        for cell, of_kinds, of_scales in zip(cells, kinds.tolist(), scales.tolist(), strict=True):
            by_scale = dict(zip(SCALES, of_scales, strict=True), percent=0.0)
            by_unit: dict[str, float] = {}
            for kind, probability in zip(KINDS, of_kinds, strict=True):
                unit = _UNIT_BY_KIND.get(kind, kind)
                by_unit[unit] = by_unit.get(unit, 0) + probability
                if kind not in SCALED_KINDS:
                    by_scale["percent" if kind == "percent" else "none"] += probability
            predictions.append(PartProbabilities(by_scale, by_unit, self._year_probabilities(cell)))
        return predictions

    def kind_scores(self, cells: Sequence[CellFeatures]) -> Floats:
        """Return the log weight of each of KINDS for each number, from its own features alone."""
        scores = np.zeros((len(cells), len(KINDS)))
        for index, cell in enumerate(cells):
            traits = (self.traits[trait] for trait in cell.traits if trait in self.traits)
            scores[index] = [sum(terms) for terms in zip(self._scores(cell.kind_votes, KINDS), *traits, strict=True)]
        return scores

    def save(self, path: Path) -> None:
        """Write the weights as JSON, rounded and with one feature on each line, so that two files compare well."""
        lines = {
            "votes": [f"{json.dumps(name)}: {weight:.3f}" for name, weight in sorted(self.votes.items())],
            "traits": [
                f"{json.dumps(name)}: {np.round(each, 3).tolist()}" for name, each in sorted(self.traits.items())
            ],
        }
        sections = (f'"{section}": {{\n' + ",\n".join(entries) + "\n}" for section, entries in lines.items())
        path.write_text(f'{{"format": {FORMAT},\n' + ",\n".join(sections) + "}\n", encoding="utf-8")

    def _year_probabilities(self, cell: CellFeatures) -> dict[str, float]:
        years = cell.year_choices
        return dict(zip(years, softmax(np.array(self._scores(cell.year_votes, years), float)).tolist(), strict=True))

    def _scores(self, votes: Iterable[Vote], choices: Sequence[str]) -> list[float]:
        """Return the total weight of the votes for each choice."""
        scores = dict.fromkeys(choices, 0.0)
        for vote in votes:
            scores[vote.choice] += self.weigh(vote)
        return list(scores.values())


@cache
def load_weights(path: Path | None = None) -> FactWeights:
    """Return the weights in a file, or the shipped ones. Raise `PytheasError` if the file cannot be used."""
    try:
        stored = json.loads((path or SHIPPED_WEIGHTS).read_bytes())
        if stored["format"] > FORMAT:
            raise PytheasError(f"{path} was written by a newer Pytheas. Upgrade this one.")
        if any(name.startswith(_LINGUISTIC_PREFIXES) for name in stored["votes"]):
            raise PytheasError(
                f"{path} was fitted with spaCy's features, which Pytheas does not compute. "
                "Fit the weights again without --linguistic."
            )
        return FactWeights(stored["votes"], stored["traits"])
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise PytheasError(f"{path} is not a file of weights from `python -m research.facts compare --out`.") from None
