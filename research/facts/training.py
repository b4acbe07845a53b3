"""Fit the weights of the facts model to labelled cells, by penalised maximum likelihood.

Each cell has a row of scores: one for each kind, one for each scale of each scaled kind, and one for each year.
A sparse design matrix turns the weights into all those scores at once.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack

from pytheas_core.facts import FactWeights
from pytheas_core.facts.features import KINDS, LINK_FEATURES, SCALED_KINDS, SCALES, CellFeatures
from pytheas_core.facts.inference import Floats, softmax
from research.facts.corpus import FactLabel, LabelledPassage

# Where the scales and the years start in a cell's row of scores. Years beyond the limit are left out of training.
_SCALES_START = len(KINDS)
_YEARS_START = _SCALES_START + len(SCALED_KINDS) * len(SCALES)
_MAX_YEARS = 12
_ROW_WIDTH = _YEARS_START + _MAX_YEARS

_KINDS_BY_UNIT = {"money_per_share": ("per_share",), "pure": ("percent", "pure")}
# The penalty pulls each weight towards its prior. That is 1 for the first feature of a vote, so that a vote counts for
# its choice where the labels say nothing, and 0 for any other feature. These are the exceptions.
_PRIORS = {
    "stated": 5,
    "stated elsewhere": 0,
    "word near": 3,
    "word declared near": 2,
    "own unit": 3,
    "derived": 6,
    "year nearest": 2,
    "year row bare": 3,
    "year unshifted": 0,
}
# These weights are not learned. A percent sign always means a percentage, and a number has no scale unless something
# suggests one, even if every labelled table is in millions.
_FIXED_WEIGHTS = {"word cell percent": 30, "declared unit": 4, "signed": 4, "unstated": 3}
_L2_PENALTY = 0.3
# Some labels are wrong, so this is added to each likelihood to limit what one label can cost.
_LABEL_NOISE = 1e-3
# The optimiser stops when a step improves the loss by less than this share.
_TOLERANCE = 1e-5

# A feature's name, and the kind that the weight is for. Only a trait has a kind: for a vote it is "".
_WeightKey = tuple[str, str]


def fit_weights(
    passages: Sequence[LabelledPassage], system: str, *, with_links: bool = False, without: tuple[str, ...] = ()
) -> FactWeights:
    """Return the weights that best fit the labels, given the features that one system sees.

    `without` leaves out the features whose names start with any of its prefixes. `with_links` then fits the links to
    what the other features leave unexplained, by pseudo-likelihood with each neighbour at its predicted probabilities.
    """
    cells = [(each.features[system].cells[index], label) for each in passages for index, label in each.labels.items()]
    # The cells of one table share their evidence, so they do not count as that many independent observations.
    importance = np.array([len(passage.labels) ** -0.5 for passage in passages for _ in passage.labels])
    columns: dict[_WeightKey, int] = {}
    entries = [
        (index * _ROW_WIDTH + slot, columns.setdefault(key, len(columns)))
        for index, (cell, _) in enumerate(cells)
        for slot, key in _design_entries(cell)
        if not key[0].startswith(without)
    ]
    design = csr_array((np.ones(len(entries)), np.transpose(entries)), shape=(len(cells) * _ROW_WIDTH, len(columns)))
    first_features = {
        vote.features[0]
        for cell, _ in cells
        for votes in (cell.kind_votes, *cell.scale_votes, cell.year_votes)
        for vote in votes
    }
    priors = dict.fromkeys(first_features, 1) | _PRIORS | _FIXED_WEIGHTS
    prior = np.array([0 if kind else priors.get(name, 0) for name, kind in columns], float)
    loss = _FactLoss(cells, importance)
    fitted = loss.minimise(design, prior, free=np.array([name not in _FIXED_WEIGHTS for name, _ in columns]))
    if with_links:
        design = hstack([design, _link_design(passages, system, _as_weights(columns, fitted))], format="csr")
        columns |= {(name, ""): len(columns) + index for index, name in enumerate(LINK_FEATURES)}
        is_link = np.arange(len(columns)) >= len(fitted)
        fitted = loss.minimise(design, np.pad(fitted, (0, len(LINK_FEATURES))), free=is_link)
    return _as_weights(columns, fitted)


def _design_entries(cell: CellFeatures) -> Iterator[tuple[int, _WeightKey]]:
    """Yield a slot in a cell's row of scores and the key of a weight, for each weight that adds to a score."""
    sections = [(0, KINDS, cell.kind_votes), (_YEARS_START, cell.year_choices, cell.year_votes)]
    sections += [(_SCALES_START + index * len(SCALES), SCALES, votes) for index, votes in enumerate(cell.scale_votes)]
    for start, choices, votes in sections:
        for vote in votes:
            if (slot := start + choices.index(vote.choice)) < _ROW_WIDTH:
                yield from ((slot, (feature, "")) for feature in vote.features)
    yield from ((slot, (trait, kind)) for trait in cell.traits for slot, kind in enumerate(KINDS))


def _link_design(passages: Sequence[LabelledPassage], system: str, weights: FactWeights) -> Any:
    """Return a column of the design matrix for each type of link: the summed kind probabilities of the neighbours."""
    blocks = []
    for passage in passages:
        features = passage.features[system]
        kinds = softmax(weights.kind_scores(features.cells))
        neighbours = np.zeros((len(kinds), _ROW_WIDTH, len(LINK_FEATURES)))
        for index, name in enumerate(LINK_FEATURES):
            for one, other in features.links[name]:
                neighbours[one, :_SCALES_START, index] += kinds[other]
                neighbours[other, :_SCALES_START, index] += kinds[one]
        blocks.append(neighbours[list(passage.labels)].reshape(-1, len(LINK_FEATURES)))
    return csr_array(np.concatenate(blocks))


def _as_weights(keys: Iterable[_WeightKey], fitted: Floats) -> FactWeights:
    weights = FactWeights({}, {})
    for (name, kind), weight in zip(keys, fitted.tolist(), strict=True):
        if kind:
            weights.traits.setdefault(name, []).append(weight)
        else:
            weights.votes[name] = weight
    return weights


class _FactLoss:
    """The negative log likelihood of the labels, with each cell weighted by its importance."""

    def __init__(self, cells: Sequence[tuple[CellFeatures, FactLabel]], importance: Floats) -> None:
        self._importance = importance
        # 1 for each kind and scale that agree with the label. An unscaled kind has its probability under "none".
        self._allowed = np.zeros((len(cells), len(KINDS), len(SCALES)))
        # 1 for the labelled year, and minus infinity for the slots that a cell has no year for.
        self._true_year, self._unused_years = np.zeros((2, len(cells), _MAX_YEARS))
        for index, (cell, label) in enumerate(cells):
            scale, unit = label["scale"], label.get("unit")
            # A label with no unit is money, a percentage, or a kind that has a vote.
            possible = {"money", "percent", *(vote.choice for vote in cell.kind_votes)}
            kinds = _KINDS_BY_UNIT.get(unit, (unit,)) if unit else possible
            for slot, kind in enumerate(KINDS):
                if kind in kinds and (kind == "percent") == (scale == "percent"):
                    self._allowed[index, slot, SCALES.index("none" if scale == "percent" else scale)] = 1
            choices = cell.year_choices[:_MAX_YEARS]
            self._unused_years[index, len(choices) :] = -np.inf
            if "year" in label:
                self._true_year[index, choices.index(year) if (year := str(label["year"])) in choices else 0] = 1

    def minimise(self, design: Any, prior: Floats, free: NDArray[np.bool_]) -> Floats:
        """Return the weights with the least penalised loss. They start at `prior`, and only the `free` ones move."""

        def objective(weights: Floats) -> tuple[float, Floats]:
            loss, gradient = self._loss_and_gradient((design @ weights).reshape(-1, _ROW_WIDTH))
            offset = weights - prior
            penalty = _L2_PENALTY * float(offset @ offset) / 2
            return loss + penalty, (design.T @ gradient.ravel() + _L2_PENALTY * offset) * free

        fitted: Floats = minimize(objective, prior, jac=True, method="L-BFGS-B", options={"ftol": _TOLERANCE}).x
        return fitted

    def _loss_and_gradient(self, scores: Floats) -> tuple[float, Floats]:
        """Return the loss, and its gradient with respect to each score."""
        count, scaled = len(scores), len(SCALED_KINDS)
        kinds = softmax(scores[:, :_SCALES_START])
        scales = np.zeros_like(self._allowed)
        scales[:, :scaled] = softmax(scores[:, _SCALES_START:_YEARS_START].reshape(count, scaled, -1))
        scales[:, scaled:, 0] = 1
        agreeing = kinds[..., None] * scales * self._allowed
        likelihood = agreeing.sum((1, 2)) + _LABEL_NOISE
        posterior = agreeing / likelihood[:, None, None]
        kind_posterior = posterior.sum(2)
        years = softmax(scores[:, _YEARS_START:] + self._unused_years)
        has_year = self._true_year.sum(1)
        gradients = [
            kinds * kind_posterior.sum(1, keepdims=True) - kind_posterior,
            (scales * kind_posterior[..., None] - posterior)[:, :scaled].reshape(count, -1),
            years * has_year[:, None] - self._true_year,
        ]
        # A label with no year has a year likelihood of 1. The tiny term keeps the logarithm finite.
        year_likelihood = (years * self._true_year).sum(1) + 1 - has_year + 1e-300
        losses = -np.log(likelihood) - np.log(year_likelihood)
        return float(losses @ self._importance), np.hstack(gradients) * self._importance[:, None]
