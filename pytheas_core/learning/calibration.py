"""Calibrate a network's confidence from its results on files that it did not learn from."""

from collections.abc import Iterable, Sequence

import numpy as np

from pytheas_core.discovery import Floats
from pytheas_core.discovery.decoder import PRIOR_CALIBRATION, Decoder, NetworkWeights, calibration_inputs, tables_in
from pytheas_core.discovery.paper import RuleWeights
from pytheas_core.learning.examples import LabelledSequence
from pytheas_core.learning.scores import boundaries

# The inputs of the calibration for one table, and whether the table is right.
CalibrationPoint = tuple[Floats, bool]

# The strength of the L2 penalty that holds the calibration near its prior when there are few tables to learn from.
PRIOR_STRENGTH = 2
# The steps are short so that none overshoots, and it takes many of them to converge.
NEWTON_STEPS = 500


def calibration_points(
    network: NetworkWeights, weights: RuleWeights, sequence: LabelledSequence
) -> list[CalibrationPoint]:
    """Return a calibration point for each table that one network finds in a labelled file."""
    evidence = sequence.evidence
    if not len(evidence):
        return []
    decoder = Decoder({name: values[None] for name, values in network.items()}, ())
    lattice, rows = decoder.lattice(evidence, weights), evidence.rows.tolist()
    best, truth = lattice.best, {boundaries(layout) for _, layout in tables_in(sequence.states.tolist(), rows)}
    return [
        (
            calibration_inputs(lattice.probability(*lattice.claim(best, lines)), evidence, best, lines),
            boundaries(layout) in truth,
        )
        for lines, layout in tables_in(best, rows)
    ]


def calibrate(points: Sequence[CalibrationPoint]) -> tuple[float, ...]:
    """Return the weights of the calibration, fitted as a logistic regression by Newton's method."""
    inputs = np.array([each for each, _ in points]).reshape(-1, len(PRIOR_CALIBRATION))
    right, found = np.array([each for _, each in points]), np.array(PRIOR_CALIBRATION)
    # A quarter bounds the true curvature, so no step overshoots.
    curvature = inputs.T @ inputs / 4 + PRIOR_STRENGTH * np.eye(len(found))
    for _ in range(NEWTON_STEPS):
        expected = 1 / (1 + np.exp(-inputs @ found))
        found += np.linalg.solve(
            curvature, inputs.T @ (right - expected) - PRIOR_STRENGTH * (found - PRIOR_CALIBRATION)
        )
    return tuple(found.round(4).tolist())


def plain_confidence(sequences: Iterable[LabelledSequence]) -> float:
    """Return how often `plain_layout` is right about the files that it takes, with add-one smoothing."""
    results = [sequence.plain_is_right for sequence in sequences if sequence.plain_is_right is not None]
    return round((sum(results) + 1) / (len(results) + 2), 4)
