"""A discovered table on its way through the gate: given to a feed, and read again with what that feed knows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy.orm import Session

from pytheas_core.catalog.models import Decision, File, Shape, Spool, Table
from pytheas_core.doubts import Doubt
from pytheas_core.feeds.drift import feed_hints
from pytheas_core.feeds.fingerprints import Fingerprints
from pytheas_core.feeds.history import History
from pytheas_core.feeds.memory import decision_on
from pytheas_core.feeds.routing import Feeds, subject_of
from pytheas_core.hints import NO_HINTS, Hints
from pytheas_core.pipeline.discover import decided_hints, save_spools
from pytheas_core.pipeline.spool import Spooled, read_and_spool
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.tables.reading import Reading, TableReading


@dataclass(kw_only=True)
class Candidate:
    reading: TableReading
    spool: Spooled
    history: History
    # The hints of the whole file that give this reading, and what the feed added to them for this table.
    file_hints: Hints
    guidance: Hints
    decision: Decision | None
    # A decision on another file of this layout that changed how the table's part is read.
    moved: Decision | None = None

    # What the gate finds.
    doubts: list[Doubt] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    answered: list[str] = field(default_factory=list)
    omitted: bytes = b""
    covers: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        reading = self.reading
        self.hints = self.history.remembered | self.file_hints.for_part(reading.part).for_table(reading.number)

    @property
    def shape(self) -> Shape:
        """A spelling that the feed supplied is no new evidence for the feed."""
        columns = self.reading.columns
        if self.guidance.usual_date_order or self.guidance.usual_decimal:
            order, mark = self.guidance.usual_date_order, self.guidance.usual_decimal
            columns = tuple(
                replace(
                    column,
                    date_order=None if column.date_order == order else column.date_order,
                    decimal=None if column.decimal == mark else column.decimal,
                )
                for column in columns
            )
        return Shape(columns, subject_of(self.reading))

    @property
    def recalled(self) -> Decision | None:
        """The last decision on another table of the feed that this one makes use of."""
        for decision in reversed(self.history.decisions):
            lesson = decision.feed_hints
            if lesson.columns.keys() & self.guidance.columns.keys() or lesson.answers.keys() & set(self.answered):
                return decision
            if lesson.usual_date_order and lesson.usual_date_order == self.guidance.usual_date_order:
                return decision
            if lesson.usual_decimal and lesson.usual_decimal == self.guidance.usual_decimal:
                return decision
        return None


def candidates_of(
    workspace: Workspace, session: Session, feeds: Feeds, file: File, decisions: Sequence[Decision]
) -> list[Candidate]:
    assert file.reading
    route, decided = workspace.settings.route(file.path), decided_hints(decisions)
    readings, spools = file.reading.tables, file.spools
    moved = {each.part: each for each in decisions if each.file_key != file.key and each.file_hints != NO_HINTS}
    if moved:
        # Discovery knew only of the file's own decisions.
        again, spools = _read_again(workspace, session, file, route.hints | decided)
        readings, file.reading = again.tables, replace(file.reading, parts=again.parts)

    histories = feeds.route(file.path, route, readings, decided)
    guidance = {
        table.number: hints
        for table, history in zip(readings, histories, strict=True)
        if (hints := feed_hints(table, history, route.hints)) != NO_HINTS
    }
    hints = route.hints | (Hints(tables=guidance) if guidance else NO_HINTS) | decided
    if guidance:
        readings, spools = _guided(workspace, session, file, hints, readings)

    untouched = dict(pair for decision in decisions for pair in decision.untouched)
    return [
        Candidate(
            reading=replace(table, layout_confidence=untouched.get(table.layout, table.layout_confidence)),
            spool=Spooled(spool, stored_fingerprints(session, spool)),
            history=history,
            file_hints=hints,
            guidance=guidance.get(table.number, NO_HINTS),
            decision=decision_on(table, decisions),
            moved=moved.get(table.part),
        )
        for table, spool, history in zip(readings, spools, histories, strict=True)
    ]


def _guided(
    workspace: Workspace, session: Session, file: File, hints: Hints, unguided: Sequence[TableReading]
) -> tuple[tuple[TableReading, ...], tuple[str, ...]]:
    rows = [row for row in file.tables if row.number]
    if file.state == "requeued" and rows and all(row.hints == hints for row in rows):
        # Each decision requeues the feed's held files, and tells most of them nothing new.
        return tuple(map(_own_reading, rows)), tuple(str(row.spool_id) for row in rows)
    again, spools = _read_again(workspace, session, file, hints)
    if [table.layout for table in again.tables] != [table.layout for table in unguided]:
        # The model or the settings changed since the file was discovered.
        raise Outdated
    return again.tables, spools


def _read_again(workspace: Workspace, session: Session, file: File, hints: Hints) -> tuple[Reading, tuple[str, ...]]:
    reading, spools = read_and_spool(workspace.store, file.sha256, file.path, hints, workspace.model)
    save_spools(session, spools)
    return reading, tuple(spool.id for spool in spools)


def _own_reading(row: Table) -> TableReading:
    assert row.reading
    return replace(row.reading, doubts=row.reading.doubts[: row.own_doubts])


class Outdated(Exception):
    """The file must go through discovery again."""


def stored_fingerprints(session: Session, spool: str) -> Fingerprints:
    return Fingerprints.from_bytes(session.get_one(Spool, spool).fingerprints)
