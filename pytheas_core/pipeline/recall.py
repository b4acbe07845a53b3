"""Carry a decision on one file over to the others of its feed that have the same layout."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from pytheas_core.catalog.models import Decision, File
from pytheas_core.errors import BadHint, Refused
from pytheas_core.feeds.memory import Memo, extent, extents, family_of, part_words
from pytheas_core.feeds.pattern import Fit, Pattern
from pytheas_core.feeds.shapes import Sheet
from pytheas_core.hints import NO_HINTS, Hints
from pytheas_core.layout import Layout
from pytheas_core.pipeline.discover import decided_hints
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.reading.source import read_grids
from pytheas_core.tables.interpret import Interpretation


def dialect_of(hints: Hints) -> Hints:
    return Hints(encoding=hints.encoding, delimiter=hints.delimiter, quote=hints.quote, escape=hints.escape)


def memo_of(decision: Decision, found: Interpretation, hints: Hints) -> Memo | None:
    """`found` is the file as the decision leaves it, and `hints` are what reviewers have said of it."""
    tables = [table for table in found.tables if table.reading.part == decision.part]
    if decision.part not in found.grids:
        return None
    hints = hints.parts.get(decision.part, NO_HINTS)
    layouts = [table.place.finding.layout for table in tables]
    grid = tables[0].place.grid if tables else found.grids[decision.part]
    if (pattern := Pattern.of(Sheet(grid), layouts, hints.totals)) is None:
        return None
    about = tuple(index for index, layout in enumerate(layouts) if extent(layout) in extents(decision))
    return Memo(part_words(decision.part), dialect_of(hints), pattern, about)


class Memory:
    """The memos of the feeds that one batch touches, each read from the catalog once."""

    def __init__(self, workspace: Workspace, session: Session) -> None:
        self._workspace, self._session = workspace, session
        self._memos: dict[str, list[tuple[Decision, Memo]]] = {}

    def recall(self, file: File, own: Sequence[Decision]) -> list[Decision]:
        """The decisions on other files and sheets that fit, as if they had been made here. They are never stored."""
        memos = self._of(file.path)
        if not memos or _has_passed(file):
            return []
        assert file.reading
        only_accepted = all(decision.action == "accept" and memo.dialect == NO_HINTS for decision, memo in memos)
        if only_accepted and self._is_sure(file):
            return []

        reader = _Reader(self._workspace, file, decided_hints(own))
        recalled = []
        for part in file.reading.parts:
            fits = [
                (decision, memo, *found)
                for decision, memo in memos
                if (decision.file_key, decision.part) != (file.key, part.name)
                and memo.part == part_words(part.name)
                and (found := reader.fit(part.name, memo))
            ]
            # The latest word on the layout counts, with earlier decisions on its other tables.
            agreed = [each for each in fits if each[3].layouts == fits[-1][3].layouts]
            decided = set().union(*(extents(each) for each in own if each.part == part.name))
            if agreed and decided <= set(map(extent, agreed[0][3].layouts)):
                recalled += [moved for each in agreed for moved in _moved(file, part.name, *each)]
        return recalled

    def _of(self, path: str) -> list[tuple[Decision, Memo]]:
        family = family_of(self._workspace.settings, path)
        if family not in self._memos:
            standing = Decision.family == family, Decision.undone_at.is_(None), Decision.memo.is_not(None)
            latest = select(func.max(Decision.id)).where(*standing).group_by(Decision.memo)
            decisions = self._session.scalars(select(Decision).where(Decision.id.in_(latest)).order_by(Decision.id))
            self._memos[family] = [(each, Memo.parse(each.memo)) for each in decisions if each.memo]
        return self._memos[family]

    def _is_sure(self, file: File) -> bool:
        """An acceptance has nothing to add to such a file, which is then not read a second time."""
        settings, tables = self._workspace.settings, file.reading.tables if file.reading else ()
        threshold = settings.threshold_for(file.path)
        return bool(tables) and all(table.confidence >= threshold and not table.doubts for table in tables)


class _Reader:
    """A file's grids in each remembered dialect."""

    def __init__(self, workspace: Workspace, file: File, decided: Hints) -> None:
        self._store, self._file, self._decided = workspace.store, file, decided
        self._pinned = workspace.settings.route(file.path).hints
        self._sheets: dict[str, dict[str, Sheet]] = {}

    def fit(self, part: str, memo: Memo) -> tuple[Hints, Fit] | None:
        dialect = memo.dialect
        if dialect.encoding and (plain := self._sheet(part, NO_HINTS)):
            # Bytes that are valid Unicode are so by no accident: the sender has changed the encoding.
            detected = plain.grid.dialect.encoding.lower() if plain.grid.dialect else "utf"
            dialect = replace(dialect, encoding=None) if detected.startswith(("utf", "ascii")) else dialect
        sheet = self._sheet(part, dialect)
        fit = memo.pattern.fit(sheet) if sheet else None
        return (dialect, fit) if fit else None

    def _sheet(self, part: str, dialect: Hints) -> Sheet | None:
        hints = self._pinned | (Hints(parts={part: dialect}) if dialect != NO_HINTS else NO_HINTS) | self._decided
        if (key := repr(hints)) not in self._sheets:
            self._sheets[key] = {}
            # A file that cannot be read in that dialect is not of that layout.
            with suppress(BadHint, Refused), self._store.file(self._file.sha256) as path:
                grids = read_grids(path, hints, self._file.path)
                self._sheets[key] = {grid.part: Sheet(grid) for grid in grids if not grid.refused}
        return self._sheets[key].get(part)


def _has_passed(file: File) -> bool:
    """A file that went through whole, with no help from memory, is not touched by later decisions on others."""
    helped = (table.decision and table.decision.memo for table in file.tables)
    whole = bool(file.tables) and all(table.verdict == "accepted" for table in file.tables)
    return whole and not file.round and not any(helped)


def _moved(file: File, part: str, decision: Decision, memo: Memo, dialect: Hints, fit: Fit) -> Iterator[Decision]:
    """One copy of the decision for each table that it is about, with this file's rows, and with no file of its own."""
    assert file.reading
    found = {table.layout: table.layout_confidence for table in file.reading.tables if table.part == part}
    hints, untouched = replace(dialect, totals=fit.totals), []
    if dialect != NO_HINTS or tuple(found) != fit.layouts:
        hints = replace(hints, layouts=fit.layouts)
        untouched = [(each, found.get(each, 0.0)) for at, each in enumerate(fit.layouts) if at not in memo.tables]
    about: list[Layout | None] = [fit.layouts[at] for at in memo.tables]
    if decision.action == "reject":
        # Only a decision on the table itself takes out rows that were let in.
        kept = (table.reading for table in file.tables if table.verdict == "accepted")
        if any(each and each.part == part and each.layout in about for each in kept):
            return
    for layout in about or [None]:
        yield Decision(
            id=decision.id,
            action=decision.action,
            file_key=None,
            file_hints=Hints(parts={part: hints}) if hints != NO_HINTS else NO_HINTS,
            part=part,
            layout=layout,
            untouched=tuple(untouched),
        )
