"""Choose the rows of a table to try as aggregates: all those of a short one, and the likely ones of a long one."""

from collections.abc import Mapping, Sequence

import numpy as np

from pytheas_core.model import Hints
from pytheas_core.tables.aggregates.account import NO_ROWS, AggregateAccount, Aggregates
from pytheas_core.tables.aggregates.candidates import find_candidates
from pytheas_core.tables.aggregates.figures import FigureColumns, Figures, read_floats
from pytheas_core.tables.aggregates.sums import MAX_CLOSING_ROWS, Clue
from pytheas_core.tables.body import BodyBatch, TableBody
from pytheas_core.tables.labels import RowOutline
from pytheas_core.tables.values import ColumnPlan, ColumnProfile

# Every row of a table up to this length is tried. So is every row of a longer one whose first rows have aggregates
# that no word marks, up to a number of figures that fits in memory.
_SHORT_TABLE_ROWS, _FIRST_ROWS, _MAX_FIGURES = 5_000, 1_000, 2_000_000
# Of a long table's rows that say just "Total", only the last are compared with sums. All are flagged.
_MAX_COMPARED_LABELS = 20_000


def find_aggregates(
    body: TableBody,
    row_count: int,
    plans: Sequence[ColumnPlan],
    profiles: Mapping[int, ColumnProfile],
    outline: RowOutline,
    hints: Hints,
) -> Aggregates:
    """Return the aggregates of a table. Its hints about totals and aggregates overrule the arithmetic."""
    columns = FigureColumns.of(plans)
    if not columns.numeric or not row_count:
        return Aggregates()

    def account_of(figures: Figures) -> AggregateAccount:
        return AggregateAccount(figures, outline, hints)

    if row_count <= _SHORT_TABLE_ROWS:
        return account_of(Figures.read(body, columns, None, NO_ROWS)).result(body, plans, profiles, NO_ROWS)

    head = account_of(Figures.read(body.first_rows(_FIRST_ROWS), columns, None, NO_ROWS))
    unmarked = head.figures.rows[head.sums.is_aggregate & (head.sums.clues < Clue.WORD)].tolist()
    if unmarked and row_count * len(columns.numeric) <= _MAX_FIGURES:
        return account_of(Figures.read(body, columns, None, NO_ROWS)).result(body, plans, profiles, NO_ROWS)

    labelled = [at for at, profile in profiles.items() if profile.is_prose or profile.count("label", "word")]
    key, describing = (
        next(plan.position for plan in plans if plan.format.type),
        [each.position for each in columns.describing],
    )
    found = list(body.map(lambda batch: find_candidates(batch, labelled, describing, key)))
    certain, possible = (np.concatenate(each) for each in zip(*found, strict=True))
    tail = body.last_batch()
    assert tail
    hinted = [*hints.totals, *hints.aggregates, *unmarked]
    if not (len(certain) or len(possible) or hinted or _has_large_edge(head.figures, tail)):
        return Aggregates()
    ends = [head.figures.rows[:1], tail.rows[-2 * MAX_CLOSING_ROWS :]]
    singled = np.unique(np.concatenate([certain[-_MAX_COMPARED_LABELS:], possible, *ends, np.array(hinted, np.int64)]))
    uncompared = certain[:-_MAX_COMPARED_LABELS]
    account = account_of(Figures.read(body, columns, singled, uncompared))
    if unmarked:
        reason = "is a total that no word marks, and the table is too long to search for all the others"
        account.ask(account.figures.places_of(unmarked), reason, is_likely=True)
    return account.result(body, plans, profiles, uncompared)


def _has_large_edge(head: Figures, tail: BodyBatch) -> bool:
    """Return whether a long table's first row or one of its last could be an aggregate, by its look or its size."""
    last = Figures.read(tail.only(tail.rows >= tail.rows[-MAX_CLOSING_ROWS:][0]), head.columns, None, NO_ROWS)
    if last.wordings.any() or (~last.filled[:, head.usual]).any():
        return True
    firsts, lasts = abs(head.values * head.units), abs(read_floats(tail, head.columns.numeric).T[-MAX_CLOSING_ROWS:])
    edges = np.maximum(firsts[0], lasts.max(axis=0))
    # Figures of both signs may add up to anything.
    return bool((edges > firsts[1:].sum(axis=0)).any() or ((head.values < 0).any() and not head.dates.any()))
