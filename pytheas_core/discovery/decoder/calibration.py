"""From the probability that the networks give a table, to the probability that it is right."""

from collections.abc import Sequence

import numpy as np

from pytheas_core.discovery.decoder.chain import State
from pytheas_core.discovery.decoder.evidence import Evidence
from pytheas_core.discovery.signatures import Floats

# The weight of each sign before any outcome is known: half the networks' own log-odds, and nothing else.
CAUTIOUS = (0, 0.5, 0, 0, 0, 0, 0)


def signs(probability: float, evidence: Evidence, states: Sequence[int], lines: range) -> Floats:
    """The networks' log-odds for the table on these lines, and the traits that make tables likelier right or wrong."""
    own, counts = np.array(states[lines.start : lines.stop]), evidence.value_count[lines.start : lines.stop]
    context, header, first_data, _, data, _, _, _ = np.bincount(own, minlength=len(State)).tolist()
    records = counts[(own == State.DATA.value) | (own == State.FIRST_DATA.value)]
    width, top = records.max(initial=1), lines.start + context
    return np.array(
        [
            1,
            # Past a point, surer networks are no likelier to be right.
            np.log((probability + 0.003) / (1.003 - probability)),
            header > 1,
            header < 2 and header + first_data + data == len(states),
            # A line of a value or two on top of a header may as well be a title.
            header > 1 and counts[context] <= 2 and counts[context] * 2 < width,
            context > 0 and evidence.rows[top] - evidence.rows[top - 1] > 1,
            np.count_nonzero(records * 2 <= width) / max(len(records), 1),
        ]
    )


def confidence(signs: Floats, calibration: Sequence[float]) -> float:
    return round(float(1 / (1 + np.exp(-signs[: len(calibration)] @ calibration))), 4)
