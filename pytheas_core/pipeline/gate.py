"""Step three: accept or hold each table. Files pass one at a time in order of arrival, so batches change nothing."""

import hashlib
import uuid
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement, case, func, select, update
from sqlalchemy.orm import Session, selectinload, undefer

from pytheas_core.catalog.models import Decision, Drop, Feed, File, Spool, Table, Verdict
from pytheas_core.errors import BadHint, Refused
from pytheas_core.feeds.history import Member
from pytheas_core.feeds.memory import decision_on, family_of, layout_key
from pytheas_core.feeds.routing import Feeds
from pytheas_core.feeds.versions import choose_current
from pytheas_core.pipeline.candidate import Candidate, Outdated, candidates_of
from pytheas_core.pipeline.discover import decided_hints, discover, standing_decisions
from pytheas_core.pipeline.questions import ask_about_feed, ask_about_version
from pytheas_core.pipeline.recall import Memory
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.tables.reading import TableReading


def gate(workspace: Workspace) -> list[int]:
    """Gate every file that is ready, and return them. It stops at one that is still being discovered."""
    done: dict[int, None] = {}
    while True:
        with workspace.catalog.write() as session:
            files = _ready(session, workspace.settings.batch_size)
            outdated = _Batch(workspace, session, files).run()
        if not files:
            return list(done)
        done |= dict.fromkeys(file.id for file in files)
        discover(workspace, outdated)


def requeue(session: Session, *tables: ColumnElement[bool]) -> None:
    """Send the files of some tables through the gate again."""
    session.flush()
    files = select(Table.file_id).where(*tables)
    standing = (File.state == "gated", ~File.replaced, ~File.retracted, ~File.pruned)
    session.execute(update(File).where(File.id.in_(files), *standing).values(state="requeued"))


def revise(feeds: Iterable[Feed]) -> None:
    """Note that what some feeds' tables should hold has changed."""
    for feed in feeds:
        feed.revision = uuid.uuid4().hex[:16]


def _ready(session: Session, limit: int) -> list[File]:
    """First those that a person acted on, then those that may gain from it, and then new ones."""
    turn = case((File.state == "requeued", 1), (File.round > 0, 0), else_=2)
    blocker = session.scalar(select(func.min(File.id)).where(File.state == "registered", File.round == 0))
    waiting = [File.state.in_(("discovered", "requeued")), *([(turn < 2) | (File.id < blocker)] if blocker else [])]
    first = session.scalar(select(func.min(turn)).where(*waiting))
    versions = selectinload(File.drop).selectinload(Drop.versions)
    query = select(File).options(undefer(File.reading), selectinload(File.tables), versions)
    return list(session.scalars(query.where(*waiting, turn == first).order_by(File.id).limit(limit)))


class _Batch:
    def __init__(self, workspace: Workspace, session: Session, files: Sequence[File]) -> None:
        self._workspace, self._session, self._files = workspace, session, files
        self._feeds = Feeds(session)
        self._memory = Memory(workspace, session)
        self._decisions = standing_decisions(session, (file.key for file in files))
        # Held here so that the session finds them without a query each.
        spools = [spool for file in files if file.size < 1 << 20 for spool in file.spools][:10_000]
        self._spools = session.scalars(select(Spool).where(Spool.id.in_(spools))).all()
        self._changed: set[Feed] = set()

    def run(self) -> list[int]:
        """Returns the files that must be discovered again."""
        stirred: set[int] = set()
        for file in self._files:
            acted_on = file.state == "discovered" and file.round > 0
            before = {table.feed_id for table in file.tables}
            try:
                self._gate(file)
            except Outdated:
                file.state, file.round = "registered", file.round + 1
            except (BadHint, Refused) as error:
                file.state, file.cause, file.message = "failed", "settings", f"{error} Then run `pytheas retry`."
            if acted_on:
                stirred |= before | {table.feed.id for table in file.tables}
        revise(self._changed)
        if stirred:
            requeue(self._session, Table.feed_id.in_(stirred), Table.verdict == "held")
        return [file.id for file in self._files if file.state == "registered"]

    def _gate(self, file: File) -> None:
        session, store, decisions = self._session, self._workspace.store, self._decisions[file.key]
        decisions = [*self._memory.recall(file, decisions), *decisions]
        route = self._workspace.settings.route(file.path)
        before = {table: table.load for table in file.tables if table.verdict == "accepted"}
        for table in before:
            self._feeds.of(table.feed).remove(table.id)
        candidates = candidates_of(self._workspace, session, self._feeds, file, decisions)

        corrected = ask_about_version(session, store, file, candidates)
        old_place, file.corrects = file.place, corrected.place if corrected else None
        for later in file.drop.versions:
            if later.corrects == file.id:
                later.corrects = file.place

        rows = {table.number: table for table in file.tables}
        for candidate in candidates:
            row = rows.get(candidate.reading.number)
            # A table that stood whole is not in doubt because a later one was allowed to repeat it.
            stood = bool(row and row.loaded_at and not (row.omitted or row.covers))

            def beside(member: Member, row: Table | None = row, stood: bool = stood) -> bool:
                if member.place == file.place or (row and row.id in member.covers):
                    return False
                return member.place < file.place or not stood

            inherited = [each for each in corrected.tables if each.feed is candidate.history.feed] if corrected else []
            candidate.covers = tuple(id for each in inherited for id in each.covers)
            ask_about_feed(store, candidate, candidate.history.feed.name == route.table, beside)
            self._record(file, rows.pop(candidate.reading.number, None), candidate)
        if not candidates or (file.reading and file.reading.missed):
            self._record_no_table(file, rows.pop(0, None), decisions)
        for row in rows.values():
            file.tables.remove(row)
        file.state = "gated"

        if gone := {table.feed for table, load in before.items() if table not in file.tables or table.load != load}:
            self._changed |= gone
            requeue(
                session, Table.feed_id.in_([feed.id for feed in gone]), Table.omitted != b"", Table.file_id > file.id
            )
        self._stand(file, {old_place, file.place})

    def _record(self, file: File, row: Table | None, candidate: Candidate) -> None:
        reading = replace(candidate.reading, doubts=(*candidate.reading.doubts, *candidate.doubts))
        verdict, cause, reason = self._verdict(file, reading, candidate.decision)
        decision = candidate.decision or candidate.moved or candidate.recalled
        load = None
        if verdict == "accepted":
            made_of = (file.key, reading.number, candidate.history.feed.name, candidate.spool.id, candidate.omitted)
            load = hashlib.sha256(repr((made_of, decision and decision.id)).encode()).hexdigest()[:16]

        row = self._row(file, row, reading.number, candidate.history.feed, reading, load)
        row.verdict, row.cause, row.reason, row.notices = verdict, cause, reason, tuple(candidate.notices)
        row.confidence, row.layout_key = reading.confidence, layout_key(reading)
        row.hints, row.shape, row.spool_id = candidate.file_hints, candidate.shape, candidate.spool.id
        if row.id and row.decision_id != (decision and decision.id):
            row.version += 1
        row.decision_id = decision.id if decision else None
        row.own_doubts = len(candidate.reading.doubts)
        row.guided = bool(candidate.file_hints.tables or candidate.answered)
        row.row_count, row.omitted, row.covers = (
            reading.row_count - candidate.omitted_count,
            candidate.omitted,
            candidate.covers,
        )
        if verdict == "accepted" and not file.retracted:
            self._session.flush()
            candidate.history.add(row, candidate.spool.fingerprints)

    def _record_no_table(self, file: File, row: Table | None, decisions: Sequence[Decision]) -> None:
        route, family = self._workspace.settings.route(file.path), family_of(self._workspace.settings, file.path)
        row = self._row(file, row, 0, self._feeds.named(family, family).feed, None, None)
        decision = decision_on(None, decisions)
        row.verdict, row.decision_id = ("rejected", decision.id) if decision else ("held", None)
        missed = file.reading.missed if file.reading and file.reading.tables else ()
        row.cause, row.reason = "no_table", " ".join(missed[:5]) or "The file has text, but no table was found in it."
        row.confidence, row.layout_key, row.hints = 0, "no_table", route.hints | decided_hints(decisions)

    def _row(
        self, file: File, row: Table | None, number: int, feed: Feed, reading: TableReading | None, load: str | None
    ) -> Table:
        if row is None:
            row = Table(file=file, number=number, version=0, load=None, reading=None)
            self._session.add(row)
        elif row.reading != reading:
            row.version += 1
        if row.load != load:
            self._changed |= {feed, row.feed or feed}
            row.loaded_at, row.displaced = None, False
        row.feed, row.reading, row.load = feed, reading, load
        return row

    def _verdict(
        self, file: File, table: TableReading, decision: Decision | None
    ) -> tuple[Verdict, str | None, str | None]:
        if decision and decision.action == "reject":
            return "rejected", None, None
        if table.doubts:
            return "held", table.doubts[0].kind, table.doubts[0].message
        if decision or table.confidence >= self._workspace.settings.threshold_for(file.path):
            return "accepted", None, None
        return "held", "layout", table.rivals[0].reason if table.rivals else "The layout is unusual."

    def _stand(self, file: File, places: Collection[int]) -> None:
        """Choose the current version wherever this file may have changed that."""
        for place in places:
            versions = [each for each in file.drop.versions if each.place == place and each.state != "registered"]
            before = [(each.current, each.replaced) for each in versions]
            choose_current(versions)
            for version, was in zip(versions, before, strict=True):
                if was == (version.current, version.replaced):
                    continue
                for table in (table for table in version.tables if table.verdict == "accepted"):
                    self._changed.add(table.feed)
                    if version.replaced:
                        self._feeds.of(table.feed).remove(table.id)
                    elif was[1]:
                        # It stands again, but other files may have brought its rows in the meantime.
                        self._feeds.forget(table.feed)
                        table.loaded_at = None
                        version.state = "requeued" if version.state == "gated" and not version.pruned else version.state
