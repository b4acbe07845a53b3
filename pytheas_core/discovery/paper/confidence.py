"""Turn the rules that fire into the confidence that a line is data, and that it is not (sections 3.3.2 and 3.3.3)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pytheas_core.discovery.arrays import Bools, Floats, Ints
from pytheas_core.discovery.paper.column_rules import COLUMN_RULES, fire_column_rules
from pytheas_core.discovery.paper.line_rules import LINE_RULES, fire_line_rules
from pytheas_core.discovery.paper.patterns import ColumnContexts, windows_below
from pytheas_core.discovery.paper.signatures import Signatures

# γ of equation 3: the certainty factor nears 1 when a window is full.
GAMMA = 0.3
# The first index of every array of confidences.
DATA, NOT_DATA = 0, 1

# The certainty factor for each size of context. It rounds to 1 well before the last entry.
_CERTAINTY = 1 - (1 - GAMMA) ** (2 * np.arange(100))
# The column rules for data come first.
_FIRST_NOT_DATA = [rule.consequent for rule in COLUMN_RULES].index("N")
_COLUMN_CLASSES = slice(_FIRST_NOT_DATA), slice(_FIRST_NOT_DATA, None)
_LINE_CLASSES = np.array([[rule.consequent == c for rule in LINE_RULES] for c in "DN"])


@dataclass(frozen=True)
class RuleWeights:
    """The weight of each rule by its name. A rule whose weight is missing, zero or negative is ignored."""

    by_name: Mapping[str, float]

    @cached_property
    def column(self) -> NDArray[np.float32]:
        """The weights of the column rules, shaped to multiply `RuleFirings.column`."""
        weights = np.array([self.by_name.get(rule.name, 0.0) for rule in COLUMN_RULES], np.float32)
        return weights.clip(0, 1)[:, None, None]

    @cached_property
    def line(self) -> Floats:
        """The weights of the line rules for each class, shaped to multiply `RuleFirings.line`."""
        weights = np.array([self.by_name.get(rule.name, 0.0) for rule in LINE_RULES])
        found: Floats = (_LINE_CLASSES * weights.clip(0, 1))[:, :, None]
        return found


@dataclass(frozen=True)
class RuleFirings:
    """Where each rule fires in a block of lines. It does not depend on the weights."""

    # By rule of COLUMN_RULES, row and column.
    column: Bools
    # By rule of LINE_RULES, and row.
    line: Bools
    # k, the number of values in each cell's context.
    context_size: Ints

    @classmethod
    def of(cls, contexts: ColumnContexts, line: Bools) -> "RuleFirings":
        """Return the firings of the column rules on these contexts, together with those of the line rules in `line`."""
        return cls(fire_column_rules(contexts), line, contexts.size)


def fire_rules(cells: Signatures) -> RuleFirings:
    """Return where each of the 71 rules fires, with the lines below each cell as its context."""
    windows = windows_below(cells)
    return RuleFirings.of(windows, fire_line_rules(windows))


def cell_confidence(firings: RuleFirings, weights: RuleWeights) -> Floats:
    """Return the confidence of each cell by class, row and column (equation 3).

    It is the weight of the heaviest rule that fired, reduced where the context has few values.
    """
    heaviest = np.array([np.maximum.reduce(firings.column[rules] * weights.column[rules]) for rules in _COLUMN_CLASSES])
    confidence: Floats = heaviest * _CERTAINTY.take(firings.context_size, mode="clip")
    return confidence


def line_confidence(firings: RuleFirings, weights: RuleWeights) -> Floats:
    """Return the confidence of each line by class and row (equation 4).

    It is the fuzzy algebraic sum of the line's cell confidences and the weights of the line rules that fired.
    """
    return 1 - _line_uncertainty(firings, weights)


def provisional_classes(firings: RuleFirings, weights: RuleWeights) -> tuple[Bools, Floats]:
    """Return whether each line is provisionally data, and the confidence of that: CS and z of section 3.3.4."""
    # On a wide line both confidences round to 1, while their complements can still be compared.
    uncertainty = _line_uncertainty(firings, weights)
    return uncertainty[DATA] <= uncertainty[NOT_DATA], 1 - uncertainty.min(axis=0)


def _line_uncertainty(firings: RuleFirings, weights: RuleWeights) -> Floats:
    from_cells = (1 - cell_confidence(firings, weights)).prod(axis=2)
    from_rules = (1 - weights.line * firings.line).prod(axis=1)
    uncertainty: Floats = from_cells * from_rules
    return uncertainty
