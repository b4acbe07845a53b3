"""Turn features into probabilities, and decide which answers may count as sure.

`weights` holds the log-linear model, whose shipped weights are in `weights.json`. It infers the kinds of neighbouring
cells together, with the Gibbs sampler in `factor_graph`. `supporting_text` has the rules that an answer must also pass
to be sure.
"""

from pytheas_core.facts.inference.factor_graph import FactorGroup, Floats, marginals, softmax
from pytheas_core.facts.inference.supporting_text import (
    UnitMention,
    find_currency,
    find_physical_unit,
    support_for_kind,
    support_for_scale,
)
from pytheas_core.facts.inference.weights import FactWeights, PartProbabilities, load_weights

__all__ = [
    "FactWeights",
    "FactorGroup",
    "Floats",
    "PartProbabilities",
    "UnitMention",
    "find_currency",
    "find_physical_unit",
    "load_weights",
    "marginals",
    "softmax",
    "support_for_kind",
    "support_for_scale",
]
