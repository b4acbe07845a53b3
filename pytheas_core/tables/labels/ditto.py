"""Find the columns in which an empty cell means "as above", as in a pivot table's outline or under a merged cell."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pytheas_core.arrays import Integers
from pytheas_core.tables.body import TableBody
from pytheas_core.tables.labels.rows import RowTree
from pytheas_core.tables.values import ColumnPlan

# So many rows show how a table is written.
_SAMPLED_ROWS = 2_000
# Labels that are written once for their group leave at least this share of rows empty. Fewer are missing values.
_MIN_EMPTY_SHARE = 0.1
# Such labels seldom stand twice in a row, since the second would have been left out.
_MAX_REPEATED_SHARE = 0.1
# The rows that leave one out are nearly as full as the others. Emptier rows are notes or headings.
_MIN_FULLNESS = 0.75


def ditto_columns(
    body: TableBody, plans: Sequence[ColumnPlan], tree: RowTree, aggregates: Integers, width: int
) -> list[int]:
    """Return the positions of the leading columns whose labels are written only where they change.

    Each has a label in its first row, and wherever a column to its left has a new one. `plans` may be only
    some of the table's `width` columns.
    """
    width -= sum(not plan.format.type for plan in plans)
    plans = [plan for plan in plans if plan.format.type]
    if len(tree.stub) > 1 or not plans or not body.last_batch():
        return []
    head = body.first_rows(_SAMPLED_ROWS)
    head = head.only(~head.holds(aggregates))
    found: list[int] = []
    opens = np.arange(len(head.rows)) == 0
    for plan in plans if len(plans) < width else plans[:-1]:
        cells = head[plan.position]
        labels = cells.at(np.flatnonzero(cells.filled))
        repeats = sum(one == other for one, other in pairwise(labels))
        is_sparse = len(labels) <= (1 - _MIN_EMPTY_SHARE) * len(cells) and repeats <= _MAX_REPEATED_SHARE * len(labels)
        is_label = plan.format.type not in ("decimal", "float") or not found
        if not (labels and is_sparse and is_label and cells.filled[opens].all()):
            break
        others = np.sum([head[each.position].filled for each in plans if each.position > plan.position], axis=0)
        if np.ndim(others) and others[~cells.filled].mean() < _MIN_FULLNESS * others[cells.filled].mean() - 1:
            break
        found.append(plan.position)
        opens |= cells.filled
    return found
