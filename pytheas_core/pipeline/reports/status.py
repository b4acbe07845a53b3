"""What happened to a file and its tables, as plain data for every interface."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import contains_eager, joinedload, selectinload, undefer

from pytheas_core.catalog import Decision, File, SourceTable, TableState, find_drops, queue, stopped
from pytheas_core.model import Reading, TableReading
from pytheas_core.pipeline.gate import audit
from pytheas_core.pipeline.loading.feed_loads import carried_notes
from pytheas_core.pipeline.locations import own_files
from pytheas_core.pipeline.workspace import Workspace


@dataclass(frozen=True)
class TableStatus:
    """One table of a file: where it went, and why."""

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
    def of(cls, table: SourceTable) -> "TableStatus":
        """The status of a table in the catalog."""
        shown = ("id", "number", "version", "state", "reading", "confidence", "cause", "reason", "row_count", "load")
        omitted = table.reading.row_count - table.row_count if table.reading else 0
        notices = (
            *table.notices,
            *[f"{omitted:,} of its rows are left out, since other files or a decision stand in their place."]
            * bool(omitted),
            *carried_notes(table),
            *[f"It would now be held: {table.unasked}"] * bool(table.unasked),
        )
        return cls(feed=table.feed.name, notices=notices, **{name: getattr(table, name) for name in shown})

    def place(self, path: str) -> str:
        """Its file's path, with the sheet, member or page that it stands in."""
        return f"{path} [{self.reading.part}]" if self.reading and self.reading.part else path


@dataclass(frozen=True)
class FileStatus:
    """One version of a file, with its tables."""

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
        """The status of a version in the catalog."""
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
    """One decision on a file."""

    id: int
    action: str
    who: str
    made_at: datetime
    summary: str
    undone_by: str | None
    scope: str


@dataclass(frozen=True)
class DropStatus:
    """Every version at one path, and every decision on them."""

    versions: list[FileStatus]
    decisions: list[DecisionStatus]


def file_statuses(workspace: Workspace, ids: Collection[int]) -> list[FileStatus]:
    """The status of some versions, in order of arrival."""
    tables = selectinload(File.tables).options(undefer(SourceTable.reading), joinedload(SourceTable.feed))
    query = select(File).options(undefer(File.reading), joinedload(File.drop), tables).order_by(File.id)
    ordered = sorted(ids)
    with workspace.catalog.read() as session:
        batches = (ordered[start : start + 500] for start in range(0, len(ordered), 500))
        return [FileStatus.of(file) for some in batches for file in session.scalars(query.where(File.id.in_(some)))]


def drop_statuses(workspace: Workspace, name: str) -> list[DropStatus]:
    """The status of each drop that a path, a file name or a glob names."""
    audit(workspace)
    with workspace.catalog.read() as session:
        found = []
        for drop in find_drops(session, name):
            made = select(Decision).where(Decision.file_key.in_({file.key for file in drop.versions}))
            decisions = [
                DecisionStatus(each.id, each.action, each.who, each.made_at, each.summary, each.undone_by, each.scope)
                for each in session.scalars(made.order_by(Decision.id))
            ]
            found.append(DropStatus([FileStatus.of(file) for file in drop.versions], decisions))
        return found


def held_tables(workspace: Workspace, *, of_all_locations: bool = False) -> list[tuple[str, TableStatus]]:
    """The review queue, each with its file's path. By default it leaves out what another pipeline answers for."""
    query = queue().options(
        undefer(SourceTable.reading), contains_eager(SourceTable.file), joinedload(SourceTable.feed)
    )
    with workspace.catalog.read() as session:
        query = query if of_all_locations else query.where(own_files(workspace, session))
        return [(table.file.path, TableStatus.of(table)) for table in session.scalars(query)]


def unasked_questions(workspace: Workspace) -> list[tuple[str, str]]:
    """What would be asked about tables whose rows stay because an earlier release loaded them, or they were pruned.

    Each question comes after its file's path.
    """
    audit(workspace)
    query = select(File.path, SourceTable.unasked).join(SourceTable).where(SourceTable.unasked.is_not(None))
    with workspace.catalog.read() as session:
        return [
            (path, str(text))
            for path, text in session.execute(query.where(~File.retracted, ~File.obsolete).order_by(File.id))
        ]


def stopped_files(workspace: Workspace) -> list[FileStatus]:
    """The refused and failed files, newest first."""
    with workspace.catalog.read() as session:
        return [FileStatus.of(file) for file in session.scalars(stopped().where(own_files(workspace, session)))]
