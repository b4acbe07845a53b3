"""Step three: accept or hold each table. Files pass one at a time in order of arrival, so batches change nothing."""

import uuid
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial

from sqlalchemy import ColumnElement, case, func, select, update
from sqlalchemy.orm import Session, selectinload, undefer

from pytheas_core.catalog.models import Decision, Drop, Feed, File, Spool, Table
from pytheas_core.errors import BadHint, Refused
from pytheas_core.feeds.history import Member
from pytheas_core.feeds.memory import family_of
from pytheas_core.feeds.routing import Feeds
from pytheas_core.feeds.versions import choose_current
from pytheas_core.pipeline.candidate import Candidate, Outdated, candidates_of
from pytheas_core.pipeline.discover import discover, standing_decisions
from pytheas_core.pipeline.queries import STANDING
from pytheas_core.pipeline.questions import ask_about_feed, ask_about_version
from pytheas_core.pipeline.recall import Memory
from pytheas_core.pipeline.verdicts import Verdicts
from pytheas_core.pipeline.workspace import Workspace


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
    standing = (File.state == "gated", STANDING, ~File.pruned)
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


def _stays_beside(file: File, row: Table | None, part: str, parts: Mapping[int, str], member: Member) -> bool:
    """Whether a table of the feed would be in the warehouse together with this one, and could repeat it by mistake."""
    if member.id in parts:
        return parts[member.id] != part
    if member.place == file.place or (row and row.id in member.covers):
        return False
    # A table that stood whole is not in doubt because a later one was allowed to repeat it.
    stood = row and row.loaded_at and not (row.omitted or row.covers)
    return member.place < file.place or not stood


class _Batch:
    def __init__(self, workspace: Workspace, session: Session, files: Sequence[File]) -> None:
        self._workspace, self._session, self._files = workspace, session, files
        self._feeds = Feeds(session)
        self._memory = Memory(workspace, session)
        self._decisions = standing_decisions(session, (file.key for file in files))
        # Held here so that the session finds them without a query each.
        spools = [spool for file in files if file.size < 1 << 20 for spool in file.spools][:10_000]
        self._spools = session.scalars(select(Spool).where(Spool.id.in_(spools))).all()
        self._verdicts = Verdicts(workspace.settings, session)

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
        revise(self._verdicts.changed)
        if stirred:
            requeue(self._session, Table.feed_id.in_(stirred), Table.verdict == "held")
        return [file.id for file in self._files if file.state == "registered"]

    def _gate(self, file: File) -> None:
        own = self._decisions[file.key]
        decisions = [*self._memory.recall(file, own), *own]
        loads = {table: table.load for table in file.tables if table.verdict == "accepted"}
        for table in loads:
            self._feeds.of(table.feed).remove(table.id)
        candidates = candidates_of(self._workspace, self._session, self._feeds, file, decisions)
        old_place = file.place
        self._find_place(file, candidates)
        self._judge(file, candidates, decisions)
        file.state = "gated"

        if gone := {table.feed for table, load in loads.items() if table not in file.tables or table.load != load}:
            # Later files left out rows because these tables had them.
            self._verdicts.changed |= gone
            of_feeds = Table.feed_id.in_([feed.id for feed in gone])
            requeue(self._session, of_feeds, Table.omitted != b"", Table.file_id > file.id)
        self._stand(file, {old_place, file.place})

    def _find_place(self, file: File, candidates: Sequence[Candidate]) -> None:
        """A correction takes the place of the version that it corrects, and of what that had replaced."""
        corrected = ask_about_version(self._session, self._workspace.store, file, candidates)
        file.corrects = corrected.place if corrected else None
        for later in file.drop.versions:
            if later.corrects == file.id:
                later.corrects = file.place
        for candidate in candidates:
            inherited = [each for each in corrected.tables if each.feed is candidate.history.feed] if corrected else []
            candidate.covers = tuple(id for each in inherited for id in each.covers)

    def _judge(self, file: File, candidates: Sequence[Candidate], decisions: Sequence[Decision]) -> None:
        settings = self._workspace.settings
        rows = {table.number: table for table in file.tables}
        # The sheet or member of each table so far.
        parts: dict[int, str] = {}
        for candidate in candidates:
            row, part = rows.pop(candidate.reading.number, None), candidate.reading.part
            routed = candidate.history.feed.name == settings.route(file.path).table
            ask_about_feed(self._workspace.store, candidate, routed, partial(_stays_beside, file, row, part, parts))
            parts[self._verdicts.record(file, row, candidate).id] = part
        if not candidates or (file.reading and file.reading.missed):
            family = family_of(settings, file.path)
            self._verdicts.record_no_table(file, rows.pop(0, None), self._feeds.named(family, family).feed, decisions)
        for row in rows.values():
            file.tables.remove(row)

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
                    self._verdicts.changed.add(table.feed)
                    if version.replaced:
                        self._feeds.of(table.feed).remove(table.id)
                    elif was[1]:
                        # It stands again, but other files may have brought its rows in the meantime.
                        self._feeds.forget(table.feed)
                        table.loaded_at = None
                        version.state = "requeued" if version.state == "gated" and not version.pruned else version.state
