"""What happened to a file, and how each feed is doing, as plain data for every interface."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median

from sqlalchemy import func, select
from sqlalchemy.orm import Session, contains_eager, joinedload, selectinload, undefer

from pytheas_core.catalog.models import Decision, Drop, Feed, File, Table, TableState
from pytheas_core.catalog.types import now
from pytheas_core.feeds.history import History
from pytheas_core.pipeline.decisions import queue
from pytheas_core.pipeline.operations import find_drops
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.tables.reading import Column, Reading, TableReading

# Files that arrive this close together are one delivery, and a feed is quiet after this many of its usual gaps.
_ONE_DELIVERY = timedelta(minutes=10)
_GAPS_UNTIL_QUIET = 2
_RECENT_DELIVERIES = 12


@dataclass(frozen=True)
class TableStatus:
    id: int
    number: int
    version: int
    state: TableState
    feed: str
    # None for a file with text but no table.
    reading: TableReading | None
    confidence: float
    cause: str | None
    reason: str | None
    notices: tuple[str, ...]
    row_count: int
    load: str | None

    @classmethod
    def of(cls, table: Table) -> "TableStatus":
        shown = ("id", "number", "version", "state", "reading", "confidence", "cause", "reason", "row_count", "load")
        omitted = table.reading.row_count - table.row_count if table.reading else 0
        notices = (*table.notices, *[f"{omitted:,} rows that the feed has already are left out."] * bool(omitted))
        return cls(feed=table.feed.name, notices=notices, **{name: getattr(table, name) for name in shown})


@dataclass(frozen=True)
class FileStatus:
    id: int
    url: str
    path: str
    sha256: str
    arrived_at: datetime
    # Why it was refused, or failed.
    cause: str | None
    message: str | None
    pruned: bool
    reading: Reading
    tables: tuple[TableStatus, ...]
    # One word for the whole file: "refused", "failed", "pending", or the state of the table that is furthest behind.
    state: str

    @classmethod
    def of(cls, file: File) -> "FileStatus":
        tables = tuple(map(TableStatus.of, file.tables))
        states = {table.state for table in tables}
        order = ("held", "accepted", "loaded", "replaced", "retracted", "rejected")
        state = {"refused": "refused", "failed": "failed"}.get(file.state, "pending")
        state = next(each for each in order if each in states) if file.state == "gated" else state
        reading = file.reading or Reading(parts=(), tables=())
        about = (file.drop.url, file.drop.path, file.sha256, file.arrived_at, file.cause, file.message, file.pruned)
        return cls(file.id, *about, reading, tables, state)


@dataclass(frozen=True)
class DecisionStatus:
    id: int
    action: str
    who: str
    made_at: datetime
    summary: str
    undone_by: str | None


@dataclass(frozen=True)
class DropStatus:
    versions: list[FileStatus]
    decisions: list[DecisionStatus]


@dataclass(frozen=True)
class FeedStatus:
    name: str
    family: str
    mode: str
    # The drop locations that its files came from.
    sources: tuple[str, ...]
    columns: tuple[Column, ...]
    row_count: int
    files: int
    held: int
    oldest_held: datetime | None
    last_arrival: datetime
    last_path: str
    usual_gap: timedelta | None
    # Its warehouse table is not yet what the catalog says it should be, and why the last load failed.
    is_behind: bool
    error: str | None

    def is_quiet(self, after: timedelta | None = None) -> bool:
        """Nothing has come for `after`, or by default for twice the feed's usual gap."""
        limit = after or (self.usual_gap and _GAPS_UNTIL_QUIET * self.usual_gap)
        return bool(limit and now() - self.last_arrival > limit)


def file_statuses(workspace: Workspace, ids: Collection[int]) -> list[FileStatus]:
    tables = selectinload(File.tables).options(undefer(Table.reading), joinedload(Table.feed))
    query = select(File).options(undefer(File.reading), joinedload(File.drop), tables).order_by(File.id)
    ordered = sorted(ids)
    with workspace.catalog.read() as session:
        batches = (ordered[start : start + 500] for start in range(0, len(ordered), 500))
        return [FileStatus.of(file) for some in batches for file in session.scalars(query.where(File.id.in_(some)))]


def drop_statuses(workspace: Workspace, name: str) -> list[DropStatus]:
    with workspace.catalog.read() as session:
        found = []
        for drop in find_drops(session, name):
            made = select(Decision).where(Decision.file_key.in_({file.key for file in drop.versions}))
            decisions = [
                DecisionStatus(each.id, each.action, each.who, each.made_at, each.summary, each.undone_by)
                for each in session.scalars(made.order_by(Decision.id))
            ]
            found.append(DropStatus([FileStatus.of(file) for file in drop.versions], decisions))
        return found


def feed_statuses(workspace: Workspace, names: Collection[str] | None = None) -> list[FeedStatus]:
    """The feeds that have a table, or only those named."""
    with workspace.catalog.read() as session:
        waiting = queue().order_by(None).with_only_columns(Table.feed_id, func.count(), func.min(File.arrived_at))
        held = {feed: (count, oldest) for feed, count, oldest in session.execute(waiting.group_by(Table.feed_id))}
        feeds = session.scalars(select(Feed).where(Feed.id.in_(select(Table.feed_id))).order_by(Feed.name)).all()
        return [
            _feed(session, feed, *held.get(feed.id, (0, None))) for feed in feeds if names is None or feed.name in names
        ]


def held_tables(workspace: Workspace) -> list[tuple[str, TableStatus]]:
    """The review queue, each with its file's path."""
    query = queue().options(undefer(Table.reading), contains_eager(Table.file), joinedload(Table.feed))
    with workspace.catalog.read() as session:
        return [(table.file.path, TableStatus.of(table)) for table in session.scalars(query)]


def stopped_files(workspace: Workspace) -> list[FileStatus]:
    """The refused and failed files that no later version has followed."""
    with workspace.catalog.read() as session:
        stopped = session.scalars(select(File).where(File.state.in_(("refused", "failed")), ~File.retracted))
        return [FileStatus.of(file) for file in stopped if file is file.drop.versions[-1]]


def route_suggestions(feeds: Collection[FeedStatus]) -> list[list[FeedStatus]]:
    """Feeds of one schema that share a header, and may be one feed under changing file names."""
    alike: dict[tuple[str, ...], list[FeedStatus]] = {}
    for feed in feeds:
        if header := [column.name for column in feed.columns if column.title]:
            alike.setdefault((feed.name.partition(".")[0], *header), []).append(feed)
    return sorted(
        (group for group in alike.values() if len({feed.family for feed in group}) == len(group) > 1),
        key=len,
        reverse=True,
    )


def _feed(session: Session, feed: Feed, held: int, oldest_held: datetime | None) -> FeedStatus:
    files = (
        select(File.arrived_at, Drop.source, Drop.path)
        .join(Drop)
        .where(File.id.in_(select(Table.file_id).filter_by(feed_id=feed.id)))
    )
    arrivals = session.execute(files.order_by(File.arrived_at)).all()
    times = [file.arrived_at for file in arrivals]
    gaps = [later - earlier for earlier, later in pairwise(times) if later - earlier > _ONE_DELIVERY]
    return FeedStatus(
        name=feed.name,
        family=feed.family,
        mode=feed.mode,
        sources=tuple(sorted({file.source for file in arrivals})),
        columns=tuple(History(session, feed).schema.columns.values()),
        row_count=feed.row_count,
        files=len(times),
        held=held,
        oldest_held=oldest_held,
        last_arrival=times[-1],
        last_path=arrivals[-1].path,
        usual_gap=timedelta(seconds=median(gap.total_seconds() for gap in gaps[-_RECENT_DELIVERIES:]))
        if gaps
        else None,
        is_behind=feed.revision != feed.loaded_revision,
        error=feed.error,
    )
