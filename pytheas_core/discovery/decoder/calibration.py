"""From the probability that the networks give a table, to the probability that it is right."""

import math
from collections.abc import Sequence
from itertools import compress

import numpy as np

from pytheas_core.discovery.decoder.chain import DATA_STATES, State
from pytheas_core.discovery.decoder.evidence import Evidence
from pytheas_core.discovery.signatures import Floats

# The weight of each sign before any outcome is known: half the networks' own log-odds, and nothing else.
CAUTIOUS = (0, 0.5, 0, 0, 0, 0, 0)


def signs(probability: float, evidence: Evidence, states: Sequence[int], lines: range) -> Floats:
    """The networks' log-odds for the table on these lines, and the traits that make tables likelier right or wrong."""
    own, counts = states[lines.start : lines.stop], evidence.value_count[lines.start : lines.stop].tolist()
    context, header = own.count(State.CONTEXT), own.count(State.HEADER)
    records = list(compress(counts, map(DATA_STATES.__contains__, own)))
    width, top = max(records, default=1), lines.start + context
    return np.array(
        [
            1,
            # Past a point, surer networks are no likelier to be right.
            math.log((probability + 0.003) / (1.003 - probability)),
            header > 1,
            header < 2 and header + len(records) == len(states),
            # A line of a value or two on top of a header may as well be a title.
            header > 1 and counts[context] <= 2 and counts[context] * 2 < width,
            context > 0 and evidence.rows[top] - evidence.rows[top - 1] > 1,
            sum([count * 2 <= width for count in records]) / max(len(records), 1),
        ]
    )


def confidence(signs: Floats, calibration: Sequence[float]) -> float:
    return round(float(1 / (1 + np.exp(-signs[: len(calibration)] @ calibration))), 4)
