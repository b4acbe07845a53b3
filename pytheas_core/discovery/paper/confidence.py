"""From the rules that fire to the confidence that a line is data, and that it is not (sections 3.3.2 and 3.3.3)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pytheas_core.discovery.paper.column_rules import COLUMN_RULES, fire_column_rules
from pytheas_core.discovery.paper.line_rules import LINE_RULES, fire_line_rules
from pytheas_core.discovery.patterns import Contexts, windows_below
from pytheas_core.discovery.signatures import Bools, Floats, Ints, Signatures
from pytheas_core.discovery.spans import Spans

# γ of equation 3: the certainty factor nears 1 when a window is full.
GAMMA = 0.3
# The first index of every array of confidences.
DATA, NOT_DATA = 0, 1

# By the size of a context. It rounds to 1 well before the last.
_CERTAINTY = 1 - (1 - GAMMA) ** (2 * np.arange(100))
# The column rules for data come first.
_FIRST_NOT_DATA = [rule.consequent for rule in COLUMN_RULES].index("N")
_COLUMN_CLASSES = slice(_FIRST_NOT_DATA), slice(_FIRST_NOT_DATA, None)
_LINE_CLASSES = np.array([[rule.consequent == c for rule in LINE_RULES] for c in "DN"])


@dataclass(frozen=True)
class Weights:
    """The weight of each rule by its name. A rule with no weight, or none above zero, has no say."""

    by_name: Mapping[str, float]

    @cached_property
    def column(self) -> NDArray[np.float32]:
        """Shaped to weigh `Firings.column`."""
        weights = np.array([self.by_name.get(rule.name, 0.0) for rule in COLUMN_RULES], np.float32)
        return weights.clip(0, 1)[:, None, None]

    @cached_property
    def line(self) -> Floats:
        """By class, shaped to weigh `Firings.line`."""
        weights = np.array([self.by_name.get(rule.name, 0.0) for rule in LINE_RULES])
        found: Floats = (_LINE_CLASSES * weights.clip(0, 1))[:, :, None]
        return found


@dataclass(frozen=True)
class Firings:
    """What the rules say of a block of lines. It does not depend on the weights."""

    # By rule of COLUMN_RULES, row and column.
    column: Bools
    # By rule of LINE_RULES, and row.
    line: Bools
    # k, the number of values in each cell's context.
    context_size: Ints

    @classmethod
    def of(cls, contexts: Contexts, line: Bools) -> "Firings":
        return cls(fire_column_rules(contexts), line, contexts.size)

    def part(self, lines: slice, width: int) -> "Firings":
        return Firings(self.column[:, lines, :width], self.line[:, lines], self.context_size[lines, :width])


def fire_rules(cells: Signatures, spans: Spans | None = None) -> Firings:
    """Test all 71 rules, with the lines below each cell as its context. With no `spans`, the lines are one file's."""
    spans = spans or Spans([len(cells)])
    windows = windows_below(cells, spans)
    return Firings.of(windows, fire_line_rules(windows, spans))


def cell_confidence(firings: Firings, weights: Weights) -> Floats:
    """Equation 3, by class, row and column: the heaviest rule fired, less certain where the context is sparse."""
    heaviest = np.array([np.maximum.reduce(firings.column[rules] * weights.column[rules]) for rules in _COLUMN_CLASSES])
    confidence: Floats = heaviest * _CERTAINTY.take(firings.context_size, mode="clip")
    return confidence


def line_confidence(firings: Firings, weights: Weights) -> Floats:
    """Equation 4, by class and row: the fuzzy algebraic sum of a line's cell confidences and line rule weights."""
    return 1 - _line_uncertainty(firings, weights)


def provisional_classes(firings: Firings, weights: Weights) -> tuple[Bools, Floats]:
    """CS and z of section 3.3.4: whether each line is tentatively data, and the confidence of its class."""
    # On a wide line both confidences round to 1, while their complements can still be compared.
    uncertainty = _line_uncertainty(firings, weights)
    return uncertainty[DATA] <= uncertainty[NOT_DATA], 1 - uncertainty.min(axis=0)


def _line_uncertainty(firings: Firings, weights: Weights) -> Floats:
    from_cells = (1 - cell_confidence(firings, weights)).prod(axis=2)
    from_rules = (1 - weights.line * firings.line).prod(axis=1)
    uncertainty: Floats = from_cells * from_rules
    return uncertainty
