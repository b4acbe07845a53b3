"""Learn the weights of the paper's rules (its sections 3.2 and 4.2.3)."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from pytheas_core.discovery.paper.column_rules import COLUMN_RULES
from pytheas_core.discovery.paper.confidence import DATA, NOT_DATA, Weights
from pytheas_core.discovery.paper.line_rules import LINE_RULES
from pytheas_core.discovery.paper.page import Page
from pytheas_core.discovery.signatures import Ints
from pytheas_core.layout import Layout

# Data is undersampled to so many lines a file, which balances the two classes.
DATA_LINES = 2

_NAMES = [rule.name for rule in COLUMN_RULES] + [rule.name for rule in LINE_RULES]
_SAYS_DATA = [rule.consequent == "D" for rule in COLUMN_RULES] + [rule.consequent == "D" for rule in LINE_RULES]
_GROUPS = [f"column {rule.group}" for rule in COLUMN_RULES] + [f"line {rule.group}" for rule in LINE_RULES]
# What an ablation can leave out.
RULE_GROUPS = tuple(dict.fromkeys(_GROUPS))

# How often each rule fired, by the true class (DATA or NOT_DATA) and then by rule.
Tally = Ints


def count_firings(rows: Sequence[Sequence[str]], layouts: Sequence[Layout]) -> Tally:
    """Tally one file: the lines above its first table's body, and the first data lines of that body."""
    tally = np.zeros((2, len(_NAMES)), np.int64)
    if layouts:
        table = min(layouts, key=lambda layout: layout.first)
        page = Page.of(rows)
        in_body = (page.rows >= table.first) & (page.rows <= table.last)
        data = np.flatnonzero(in_body & ~np.isin(page.rows, table.subheaders + table.skipped))
        fired = np.concatenate([page.firings.column.sum(axis=2), page.firings.line])
        tally[DATA] = fired[:, data[:DATA_LINES]].sum(axis=1)
        tally[NOT_DATA] = fired[:, page.rows < table.first].sum(axis=1)
    return tally


def learn_weights(tallies: Iterable[Tally], without: Collection[str] = ()) -> Weights:
    """Equation 2, the penalised certainty factor: a rule's confidence for its class, less that for the other.

    The rules of the groups in `without` get no weight.
    """
    if unknown := set(without) - set(RULE_GROUPS):
        raise ValueError(f"No such rule groups: {sorted(unknown)}. The groups are {RULE_GROUPS}.")
    total = sum(tallies, np.zeros((2, len(_NAMES)), np.int64))
    confidence = total / np.maximum(total.sum(axis=0), 1)
    weights = (confidence[DATA] - confidence[NOT_DATA]) * np.where(_SAYS_DATA, 1, -1)
    rules = zip(_NAMES, _GROUPS, weights.round(4).tolist(), strict=True)
    return Weights({name: weight for name, group, weight in rules if group not in without})
