"""Learn how far to trust a network from its results on files that it did not learn from."""

from collections.abc import Iterable, Sequence

import numpy as np

from pytheas_core.discovery.decoder.calibration import CAUTIOUS, signs
from pytheas_core.discovery.decoder.chain import tables_in
from pytheas_core.discovery.decoder.decode import Decoder
from pytheas_core.discovery.decoder.network import Network
from pytheas_core.discovery.paper.confidence import Weights
from pytheas_core.discovery.signatures import Floats
from pytheas_core.learning.examples import Exercise
from pytheas_core.learning.scores import shape

# The signs of a table's confidence, and whether it is right.
Outcome = tuple[Floats, bool]

# How firmly the calibration holds to its cautious start.
FIRMNESS = 2


def outcomes(network: Network, weights: Weights, exercise: Exercise) -> list[Outcome]:
    """One for each table that one network finds."""
    evidence = exercise.evidence
    if not len(evidence):
        return []
    decoder = Decoder({name: values[None] for name, values in network.items()}, ())
    lattice, rows = decoder.lattice(evidence, weights), evidence.rows.tolist()
    best, truth = lattice.best, {shape(layout) for _, layout in tables_in(exercise.states.tolist(), rows)}
    return [
        (signs(lattice.probability(*lattice.claim(best, lines)), evidence, best, lines), shape(layout) in truth)
        for lines, layout in tables_in(best, rows)
    ]


def calibrate(outcomes: Sequence[Outcome]) -> tuple[float, ...]:
    """Logistic regression by Newton's method."""
    evidence = np.array([each for each, _ in outcomes]).reshape(-1, len(CAUTIOUS))
    right, found = np.array([each for _, each in outcomes]), np.array(CAUTIOUS)
    # A quarter bounds the true curvature, so no step overshoots.
    curvature = evidence.T @ evidence / 4 + FIRMNESS * np.eye(len(found))
    for _ in range(500):
        expected = 1 / (1 + np.exp(-evidence @ found))
        found += np.linalg.solve(curvature, evidence.T @ (right - expected) - FIRMNESS * (found - CAUTIOUS))
    return tuple(found.round(4).tolist())


def plain_confidence(exercises: Iterable[Exercise]) -> float:
    """The share of the files taken for plain that are, by Laplace's rule of succession."""
    verdicts = [exercise.rightly_plain for exercise in exercises if exercise.rightly_plain is not None]
    return round((sum(verdicts) + 1) / (len(verdicts) + 2), 4)
