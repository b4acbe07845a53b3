"""Ask once for a table what would otherwise be asked for each of its columns."""

import re
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from pytheas_core.model import Column, Doubt, Option
from pytheas_core.reading import quote_cell
from pytheas_core.tables.values import MAX_DOUBT_ROWS

_QUOTED_COLUMNS = 5


def merge_alike(doubts: Iterable[Doubt], columns: Sequence[Column]) -> tuple[Doubt, ...]:
    """Return the doubts, with one in place of those that ask the same of several columns. Its answers cover all."""
    groups: list[list[Doubt]] = []
    by_question: dict[object, list[list[Doubt]]] = {}
    for doubt in doubts:
        labels = tuple(re.sub(r"\bit\b", "them", option.label) for option in doubt.options)
        candidates = by_question.setdefault((doubt.kind, labels), [])
        if group := next((each for each in candidates if _is_same_question(each[0], doubt)), None):
            group.append(doubt)
        else:
            groups.append(group := [doubt])
            candidates.append(group)
    names = {column.position: column.title or column.key for column in columns}
    return tuple(_merged(group, names) if len(group) > 1 else group[0] for group in groups)


def _is_same_question(one: Doubt, other: Doubt) -> bool:
    if None in (one.column, other.column) or one.column == other.column:
        return False
    # One slip in an amount and another in a date are two questions, but one remark across a row is one.
    return one.kind != "misfit" or not set(one.rows).isdisjoint(other.rows) or bool(_texts(one) & _texts(other))


def _texts(doubt: Doubt) -> set[str]:
    """Return the texts that a doubt offers to treat as missing."""
    return {text for option in doubt.options for hint in option.hints.columns.values() for text in hint.missing or ()}


def _merged(doubts: list[Doubt], names: dict[int | None, str]) -> Doubt:
    first, *others = doubts
    listed = ", ".join(quote_cell(names.get(each.column, "")) for each in others[:_QUOTED_COLUMNS])
    more = f" and {len(others) - _QUOTED_COLUMNS} more" if len(others) > _QUOTED_COLUMNS else ""
    return Doubt(
        kind=first.kind,
        message=f"{first.message} The same goes for {listed}{more}.",
        rows=tuple(sorted({row for each in doubts for row in each.rows})[:MAX_DOUBT_ROWS]),
        column=first.column,
        options=tuple(
            Option(alike[0].label, reduce(or_, (option.hints for option in alike)))
            for alike in zip(*(each.options for each in doubts), strict=True)
        ),
    )
