"""Fit the weights of the facts' features to labelled cells, by penalised maximum likelihood."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack

from pytheas_core.facts.evidence import LINKS
from pytheas_core.facts.graph import Floats, softmax
from pytheas_core.facts.model import Links, Weights, year_choices
from pytheas_core.facts.votes import KINDS, SCALED, SCALES, Ballot
from pytheas_core.reading.arrays import Mask

# A cell's scores lie in one row: its kinds, its scales for each scaled kind, and its years.
_SCALES_AT, _YEARS_AT = len(KINDS), len(KINDS) + len(SCALED) * len(SCALES)
_MOST_YEARS = 12
_WIDTH = _YEARS_AT + _MOST_YEARS
_UNITS = {"money_per_share": ("per_share",), "pure": ("percent", "pure")}
# Where the labels say nothing, a vote counts for what it names. These sorts start from another weight than 1.
_PRIORS = {
    "stated": 5,
    "word near": 3,
    "word declared near": 2,
    "own unit": 3,
    "derived": 6,
    "year nearest": 2,
    "year row bare": 3,
}
_PRIORS |= {"stated elsewhere": 0, "year unshifted": 0}
# These are not learned. A percent sign is one, and a number is as printed unless something speaks against that, even if
# every table that was labelled is in millions.
_FIXED = {"word cell percent": 30, "declared unit": 4, "signed": 4, "unstated": 3}
PENALTY = 0.3


class Example(NamedTuple):
    """A passage, with the labels of some of its cells by their place. A label may lack its unit and its year."""

    ballots: list[Ballot]
    links: Links
    labels: dict[int, dict[str, Any]]


def fit(examples: Sequence[Example], *, linked: bool = False, without: tuple[str, ...] = ()) -> Weights:
    """`without` leaves out the features that start so. With `linked`, the links are then fitted to what the other
    features leave unexplained, by pseudo-likelihood with each neighbour at its belief."""
    cells = [(example.ballots[place], label) for example in examples for place, label in example.labels.items()]
    # The cells of one table share their evidence, so they do not count as that many observations.
    shares = np.array([len(example.labels) ** -0.5 for example in examples for _ in example.labels])
    names: dict[tuple[str, str], int] = {}
    entries = [
        (index * _WIDTH + slot, names.setdefault(name, len(names)))
        for index, (ballot, _) in enumerate(cells)
        for slot, name in _entries(ballot)
        if not name[0].startswith(without)
    ]
    design = csr_array((np.ones(len(entries)), np.transpose(entries)), shape=(len(cells) * _WIDTH, len(names)))
    sorts = {
        vote.features[0] for ballot, _ in cells for votes in (ballot.kind, *ballot.scale, ballot.year) for vote in votes
    }
    prior = np.array([(_PRIORS | _FIXED).get(name, name in sorts) if not kind else 0 for name, kind in names], float)
    loss = _Loss(cells, shares)
    free = np.array([name not in _FIXED for name, _ in names])
    fitted = loss.least(design, prior, prior, free)
    if linked:
        design = hstack([design, _neighbours(examples, _weights(names, fitted))], format="csr")
        names |= {(name, ""): len(names) + index for index, name in enumerate(LINKS)}
        new = np.arange(len(names)) >= len(fitted)
        start = np.pad(fitted, (0, len(LINKS)))
        fitted = loss.least(design, start, start, new)
    return _weights(names, fitted)


def _entries(ballot: Ballot) -> Iterator[tuple[int, tuple[str, str]]]:
    """Each slot with a feature that adds to its score. A trait has a weight for each kind."""
    polls = [(0, KINDS, ballot.kind), (_YEARS_AT, year_choices(ballot), ballot.year)]
    polls += [(_SCALES_AT + index * len(SCALES), SCALES, votes) for index, votes in enumerate(ballot.scale)]
    for start, choices, votes in polls:
        for vote in votes:
            if (slot := start + choices.index(vote.choice)) < _WIDTH:
                yield from ((slot, (feature, "")) for feature in vote.features)
    yield from ((slot, (trait, kind)) for trait in ballot.traits for slot, kind in enumerate(KINDS))


def _weights(names: Iterable[tuple[str, str]], fitted: Floats) -> Weights:
    weights = Weights({}, {})
    for (name, kind), weight in zip(names, fitted.tolist(), strict=True):
        if kind:
            weights.traits.setdefault(name, []).append(weight)
        else:
            weights.votes[name] = weight
    return weights


def _neighbours(examples: Sequence[Example], weights: Weights) -> Any:
    blocks = []
    for example in examples:
        kinds = softmax(weights.kind_scores(example.ballots))
        around = np.zeros((len(kinds), _WIDTH, len(LINKS)))
        for index, name in enumerate(LINKS):
            for one, other in example.links[name]:
                around[one, :_SCALES_AT, index] += kinds[other]
                around[other, :_SCALES_AT, index] += kinds[one]
        blocks.append(around[list(example.labels)].reshape(-1, len(LINKS)))
    return csr_array(np.concatenate(blocks))


class _Loss:
    def __init__(self, cells: Sequence[tuple[Ballot, dict[str, Any]]], shares: Floats) -> None:
        self._shares = shares
        # The kinds and scales that agree with each label. An unscaled kind has its probability under "none".
        self._allowed = np.zeros((len(cells), len(KINDS), len(SCALES)))
        self._years, self._no_year = np.zeros((2, len(cells), _MOST_YEARS))
        for index, (ballot, label) in enumerate(cells):
            scale, unit = label["scale"], label.get("unit")
            # A label with no unit is of money, or of a kind that a vote names.
            kinds = _UNITS.get(unit, (unit,)) if unit else {"money", "percent", *(vote.choice for vote in ballot.kind)}
            for place, kind in enumerate(KINDS):
                if kind in kinds and (kind == "percent") == (scale == "percent"):
                    self._allowed[index, place, SCALES.index("none" if scale == "percent" else scale)] = 1
            choices = year_choices(ballot)[:_MOST_YEARS]
            self._no_year[index, len(choices) :] = -np.inf
            if "year" in label:
                self._years[index, choices.index(year) if (year := str(label["year"])) in choices else 0] = 1

    def least(self, design: Any, prior: Floats, start: Floats, free: Mask) -> Floats:
        def objective(weights: Floats) -> tuple[float, Floats]:
            loss, slopes = self._at((design @ weights).reshape(-1, _WIDTH))
            away = weights - prior
            return loss + PENALTY * float(away @ away) / 2, (design.T @ slopes.ravel() + PENALTY * away) * free

        fitted: Floats = minimize(objective, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x
        return fitted

    def _at(self, scores: Floats) -> tuple[float, Floats]:
        kinds = softmax(scores[:, :_SCALES_AT])
        scales = np.zeros_like(self._allowed)
        scales[:, : len(SCALED)] = softmax(scores[:, _SCALES_AT:_YEARS_AT].reshape(len(scores), len(SCALED), -1))
        scales[:, len(SCALED) :, 0] = 1
        agreeing = kinds[..., None] * scales * self._allowed
        # Some labels are wrong, so none may cost without limit.
        likelihood = agreeing.sum((1, 2)) + 1e-3
        posterior = agreeing / likelihood[:, None, None]
        by_kind = posterior.sum(2)
        years = softmax(scores[:, _YEARS_AT:] + self._no_year)
        dated = self._years.sum(1)
        slopes = [
            kinds * by_kind.sum(1, keepdims=True) - by_kind,
            (scales * by_kind[..., None] - posterior)[:, : len(SCALED)].reshape(len(scores), -1),
            years * dated[:, None] - self._years,
        ]
        losses = -np.log(likelihood) - np.log((years * self._years).sum(1) + 1 - dated + 1e-300)
        return float(losses @ self._shares), np.hstack(slopes) * self._shares[:, None]
