"""Score facts against their labels, and test whether two systems differ."""

from typing import Any

import numpy as np

from pytheas_core.facts.inference import Floats, PartProbabilities
from research.facts.corpus import FactLabel

# With the observed split this makes 10,000, so the smallest p-value is 0.0001.
_SHUFFLES = 9999
# Two gaps in F1 that differ only by floating-point error count as equal.
_TOLERANCE = 1e-12


def score_fact(label: FactLabel, predicted: PartProbabilities) -> tuple[float, bool]:
    """Return the probability of the likeliest values of all the labelled parts together, and whether all are right."""
    probability, right = 1.0, True
    for part, probabilities in predicted._asdict().items():
        if part in label:
            best = max(filter(None, probabilities), key=probabilities.__getitem__, default="")
            probability *= probabilities[best] if best else 0.0
            right = right and best == str(label[part])
    return probability, right


def f1(counts: Floats) -> Any:
    """Return F1 from counts whose last axis holds the facts that are right, those predicted, and those labelled."""
    return 2 * counts[..., 0] / (counts[..., 1] + counts[..., 2])


def randomization_test(one: Floats, other: Floats, seed: int = 0) -> float:
    """Return the p-value of the gap in F1 between two systems, by Chinchor's approximate randomization.

    Each system has a row of counts for each file. The p-value is how often a random swap of files gives as large a gap.
    """
    moved = np.random.default_rng(seed).integers(0, 2, (_SHUFFLES, len(one))) @ (other - one)
    gaps = np.abs(f1(one.sum(0) + moved) - f1(other.sum(0) - moved))
    observed = abs(f1(one.sum(0)) - f1(other.sum(0)))
    return float((gaps >= observed - _TOLERANCE).sum() + 1) / (_SHUFFLES + 1)
