"""The default method, which gives each line of an outline a state with a trained model.

`decode_tables` is the entry point. It gathers the `evidence` for each line, and the `network` scores each step from one
line's state to the next. The `lattice` finds the likeliest sequence that the `grammar` allows. Then `calibration` gives
each table its confidence, and `alternatives` the next likeliest layouts. The other exports are for training.
"""

from pytheas_core.discovery.decoder.calibration import PRIOR_CALIBRATION, calibration_inputs
from pytheas_core.discovery.decoder.decode import SURE_CONFIDENCE, Decoder, decode_tables
from pytheas_core.discovery.decoder.evidence import FEATURE_COUNT, LineEvidence
from pytheas_core.discovery.decoder.grammar import (
    MAX_SCORE,
    STATES,
    LineState,
    allowed_steps,
    states_of,
    step_probabilities,
    tables_in,
)
from pytheas_core.discovery.decoder.network import REACHES, NetworkWeights, gradients_of, step_scores
from pytheas_core.discovery.decoder.skipped import ruled_lines

__all__ = [
    "FEATURE_COUNT",
    "MAX_SCORE",
    "PRIOR_CALIBRATION",
    "REACHES",
    "STATES",
    "SURE_CONFIDENCE",
    "Decoder",
    "LineEvidence",
    "LineState",
    "NetworkWeights",
    "allowed_steps",
    "calibration_inputs",
    "decode_tables",
    "gradients_of",
    "ruled_lines",
    "states_of",
    "step_probabilities",
    "step_scores",
    "tables_in",
]
