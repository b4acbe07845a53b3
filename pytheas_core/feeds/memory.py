"""Which decision settles a table's layout."""

import hashlib
from collections.abc import Sequence

from pytheas_core.catalog.models import Decision
from pytheas_core.feeds.names import words
from pytheas_core.layout import Layout
from pytheas_core.tables.reading import TableReading


def layout_key(table: TableReading) -> str:
    """The same for tables that differ only in length, values and the dates in their text."""
    texts = (table.context, [column.title for column in table.columns if column.position], table.footnotes)
    outline = ([[words(text) for text in part] for part in texts], len(table.layout.header))
    return hashlib.sha256(repr(outline).encode()).hexdigest()[:16]


def decision_on(table: TableReading | None, decisions: Sequence[Decision]) -> Decision | None:
    """The last of a file's decisions that was about this table. None stands for a file that has no table."""
    about = (table.part, _extent(table.layout)) if table else ("", None)
    on_tables = (each for each in reversed(decisions) if each.action in ("accept", "correct", "reject"))
    return next((each for each in on_tables if (each.part, _extent(each.layout)) == about), None)


def _extent(layout: Layout | None) -> tuple[object, ...] | None:
    return (layout.header, layout.first, layout.last, layout.columns) if layout else None
