"""Learn the weights of the paper's rules (its sections 3.2 and 4.2.3)."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from pytheas_core.discovery import Ints
from pytheas_core.discovery.paper import COLUMN_RULES, DATA, LINE_RULES, NOT_DATA, FileLines, RuleWeights
from pytheas_core.model import Layout

# Data is undersampled to this many lines a file, which balances the two classes.
DATA_LINES = 2

_NAMES = [rule.name for rule in COLUMN_RULES] + [rule.name for rule in LINE_RULES]
_SAYS_DATA = [rule.consequent == "D" for rule in COLUMN_RULES] + [rule.consequent == "D" for rule in LINE_RULES]
_GROUPS = [f"column {rule.group}" for rule in COLUMN_RULES] + [f"line {rule.group}" for rule in LINE_RULES]
# The groups of rules that an ablation can leave out.
RULE_GROUPS = tuple(dict.fromkeys(_GROUPS))

# How often each rule fired, by the true class (DATA or NOT_DATA) and then by rule.
FiringCounts = Ints


def count_firings(rows: Sequence[Sequence[str]], layouts: Sequence[Layout]) -> FiringCounts:
    """Return how often each rule fires on the first data lines of a file's first table, and on the lines above them."""
    counts = np.zeros((2, len(_NAMES)), np.int64)
    if layouts:
        table = min(layouts, key=lambda layout: layout.first)
        file = FileLines.of(rows)
        in_body = (file.rows >= table.first) & (file.rows <= table.last)
        data = np.flatnonzero(in_body & ~np.isin(file.rows, table.subheaders + table.skipped))
        fired = np.concatenate([file.firings.column.sum(axis=2), file.firings.line])
        counts[DATA] = fired[:, data[:DATA_LINES]].sum(axis=1)
        counts[NOT_DATA] = fired[:, file.rows < table.first].sum(axis=1)
    return counts


def learn_weights(file_counts: Iterable[FiringCounts], without: Collection[str] = ()) -> RuleWeights:
    """Return the weight of each rule: its confidence for its own class, less that for the other (equation 2).

    The rules of the groups in `without` get no weight.
    """
    if unknown := set(without) - set(RULE_GROUPS):
        raise ValueError(f"No such rule groups: {sorted(unknown)}. The groups are {RULE_GROUPS}.")
    total = sum(file_counts, np.zeros((2, len(_NAMES)), np.int64))
    confidence = total / np.maximum(total.sum(axis=0), 1)
    weights = (confidence[DATA] - confidence[NOT_DATA]) * np.where(_SAYS_DATA, 1, -1)
    rules = zip(_NAMES, _GROUPS, weights.round(4).tolist(), strict=True)
    return RuleWeights({name: weight for name, group, weight in rules if group not in without})
