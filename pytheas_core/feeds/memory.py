"""Which decision settles a table's layout, and what a decision keeps for the feed's other files."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from pytheas_core.catalog.models import Decision
from pytheas_core.catalog.types import adapter
from pytheas_core.feeds.names import default_name, stem, words
from pytheas_core.feeds.pattern import Pattern
from pytheas_core.hints import Hints
from pytheas_core.layout import Layout
from pytheas_core.settings import Settings
from pytheas_core.tables.reading import TableReading


@dataclass(frozen=True)
class Memo:
    """A decision with nothing of its own file in it. `Decision.memo` holds it as JSON."""

    # The words of the sheet's or member's name.
    part: tuple[str, ...]
    # The encoding and dialect that the reviewer chose.
    dialect: Hints
    pattern: Pattern
    # Which of the pattern's tables the decision was about.
    tables: tuple[int, ...]
    format: int = 1

    def dump(self) -> str:
        return adapter(Memo).dump_json(self).decode()

    @staticmethod
    def parse(text: str) -> "Memo":
        memo: Memo = adapter(Memo).validate_json(text)
        return memo


def family_of(settings: Settings, path: str) -> str:
    """Memory goes by a file's name and not by its table's feed, because a misread header leads to another feed."""
    return settings.route(path).table or str(default_name(path))


def part_words(part: str) -> tuple[str, ...]:
    return words(stem(part))


def layout_key(table: TableReading) -> str:
    """The same for tables that differ only in length, values and the dates in their text."""
    texts = (table.context, [column.title for column in table.columns if column.position], table.footnotes)
    outline = ([[words(text) for text in part] for part in texts], len(table.layout.header))
    return hashlib.sha256(repr(outline).encode()).hexdigest()[:16]


def decision_on(table: TableReading | None, decisions: Sequence[Decision]) -> Decision | None:
    """The last of a file's decisions that was about this table. None stands for a file that has no table."""
    on_tables = (each for each in reversed(decisions) if each.action in ("accept", "correct", "reject"))
    if table is None:
        return next((each for each in on_tables if each.layout is None), None)
    return next((each for each in on_tables if each.part == table.part and extent(table.layout) in extents(each)), None)


def extents(decision: Decision) -> set[tuple[object, ...]]:
    """The tables that a decision is about: its own, and any that it split off or added."""
    part = decision.file_hints.parts.get(decision.part)
    drawn = set((part and part.layouts) or ()) - {layout for layout, _ in decision.untouched}
    return {extent(layout) for layout in (*drawn, decision.layout) if layout}


def extent(layout: Layout) -> tuple[object, ...]:
    return layout.header, layout.first, layout.last, layout.columns
