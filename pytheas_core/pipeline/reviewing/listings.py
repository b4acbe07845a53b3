"""The lists that reviewers page through. No query here loads a stored reading, which keeps them quick."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Select, case, func, or_, select
from sqlalchemy.orm import Session, aliased

from pytheas_core.catalog import ACTIVE, HELD, Decision, Feed, File, SourceTable, queue, stopped
from pytheas_core.pipeline.reviewing.causes import CAUSE_LABELS
from pytheas_core.pipeline.workspace import Workspace

PAGE_SIZE = 50
# Ids are 32-bit integers in PostgreSQL, which raises an error when it is given a larger one.
MAX_ID = (1 << 31) - 1

_STATES = {
    "held": HELD,
    "loaded": (SourceTable.verdict == "accepted")
    & ACTIVE
    & func.coalesce(SourceTable.outcome, "kept").in_(("kept", "waiting")),
    "rejected": (SourceTable.verdict == "rejected") & ~File.retracted,
}

Item = TypeVar("Item")


class ListFilters(BaseModel, frozen=True):
    """The search words, filters, order and page number of a list. An empty or zero filter matches everything."""

    q: Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")] = ""
    cause: Annotated[str, Field(pattern=r"^\w*$")] = ""
    layout: Annotated[str, Field(pattern=r"^\w*$")] = ""
    feed: Annotated[int, Field(ge=0, lt=MAX_ID + 1)] = 0
    order: Literal["oldest", "largest", "teach"] = "oldest"
    page: Annotated[int, Field(ge=1, lt=1 << 24)] = 1


@dataclass(frozen=True)
class ListPage(Generic[Item]):
    """One page of a list. Pages are numbered from 1."""

    rows: Sequence[Item]
    number: int
    has_more: bool


class TableVersion(NamedTuple):
    """A table's id and its present version, which together are enough to ask for a preview."""

    id: int
    version: int


@dataclass(frozen=True)
class TableSummary:
    """A table as a list shows it."""

    id: int
    version: int
    number: int
    cause: str | None
    reason: str | None
    confidence: float
    row_count: int
    loaded_at: datetime | None
    feed_id: int
    feed: str
    path: str
    arrived_at: datetime
    # Who made the decision that applies to it, if there is one.
    who: str | None


@dataclass(frozen=True)
class QueueGroup:
    """The held tables that share a layout and a cause."""

    first: TableSummary
    layout_key: str
    cause: str
    size: int
    feed_count: int
    since: datetime
    # The lowest confidence in the group.
    confidence: float


@dataclass(frozen=True)
class ReviewQueue:
    """One page of the queue, and the totals that are shown above it."""

    page: ListPage[QueueGroup]
    # How many tables each cause holds, most first. The filter on the cause does not narrow this.
    causes: dict[str, int]
    # How many held tables the filters select, and how many there are in all.
    selected: int
    total: int
    # How many feeds the next run has changes for.
    unloaded_feeds: int
    has_files: bool


@dataclass(frozen=True)
class RefusedFile:
    """A file that was refused, or whose reading failed."""

    id: int
    path: str
    cause: str | None
    message: str | None
    arrived_at: datetime


@dataclass(frozen=True)
class FeedSummary:
    """A feed as a list shows it."""

    id: int
    name: str
    row_count: int
    error: str | None
    held: int
    files: int
    last_arrival: datetime


@dataclass(frozen=True)
class DecisionSummary:
    """A decision as a list shows it."""

    id: int
    action: str
    summary: str
    who: str
    made_at: datetime
    undone_by: str | None
    undone_at: datetime | None
    file_key: str
    # The file that it was made on, and the table of that file to link to.
    path: str | None
    table_id: int | None
    # How many decisions were made in the same action, and are undone with it.
    action_size: int


def review_queue(workspace: Workspace, filters: ListFilters) -> ReviewQueue:
    """Return a page of the held tables, grouped by layout and cause."""
    with workspace.catalog.read() as session:
        # The pass over the tables is what takes time, so one pass gives both the page and the counts.
        groups, causes = [], Counter[str]()
        for group in session.execute(_select_groups(filters)):
            causes[group.cause] += group.size
            if filters.cause in ("", group.cause):
                groups.append(group)
        shown = groups[(filters.page - 1) * PAGE_SIZE :][:PAGE_SIZE]
        found = session.execute(_select_tables().where(SourceTable.id.in_([group.first for group in shown])))
        firsts = {table.id: TableSummary(**table) for table in found.mappings()}
        # A correction may have removed a table between the two queries.
        rows = [QueueGroup(firsts[first], *rest) for first, *rest in shown if first in firsts]
        unloaded = select(func.count()).where(Feed.revision.is_distinct_from(Feed.loaded_revision))
        return ReviewQueue(
            page=ListPage(rows, filters.page, len(groups) > filters.page * PAGE_SIZE),
            causes=dict(causes.most_common()),
            selected=sum(group.size for group in groups),
            total=session.execute(queue().with_only_columns(func.count()).order_by(None)).scalar_one(),
            unloaded_feeds=session.execute(unloaded).scalar_one(),
            has_files=session.scalar(select(File.id).limit(1)) is not None,
        )


def list_tables(workspace: Workspace, state: str, filters: ListFilters) -> ListPage[TableSummary]:
    """Return a page of the "held" tables, oldest first, or of the "loaded" or "rejected" ones, newest first."""
    query = _select_tables().where(_STATES[state], *_table_conditions(filters))
    order = SourceTable.id.asc() if state == "held" else SourceTable.id.desc()
    with workspace.catalog.read() as session:
        return fetch_page(session, query.order_by(order), filters, TableSummary)


def list_refused(workspace: Workspace, filters: ListFilters) -> ListPage[RefusedFile]:
    """Return a page of the refused and failed files, newest first."""
    query = stopped().with_only_columns(File.id, File.path, File.cause, File.message, File.arrived_at)
    with workspace.catalog.read() as session:
        return fetch_page(
            session, query.where(*search(filters, File.path, File.message, cause=File.cause)), filters, RefusedFile
        )


def list_feeds(workspace: Workspace, filters: ListFilters) -> ListPage[FeedSummary]:
    """Return a page of the feeds that have a table, in order of name."""
    totals = (
        func.count().filter(HELD).label("held"),
        func.count(File.id.distinct()).label("files"),
        func.max(File.arrived_at).label("last_arrival"),
    )
    query = (
        select(Feed.id, Feed.name, Feed.row_count, Feed.error, *totals)
        .select_from(SourceTable)
        .join(SourceTable.feed)
        .join(SourceTable.file)
        .where(*search(filters, Feed.name))
        .group_by(Feed.id)
        .order_by(Feed.name)
    )
    with workspace.catalog.read() as session:
        return fetch_page(session, query, filters, FeedSummary)


def list_decisions(workspace: Workspace, filters: ListFilters) -> ListPage[DecisionSummary]:
    """Return a page of the decisions, newest first."""
    query = select_decisions()
    query = query.where(*search(filters, Decision.who, Decision.summary, query.selected_columns.path))
    with workspace.catalog.read() as session:
        return fetch_page(session, query, filters, DecisionSummary)


def feed_name(workspace: Workspace, feed_id: int) -> str | None:
    """Return the name of the feed with this id, if there is one."""
    with workspace.catalog.read() as session:
        return session.scalar(select(Feed.name).where(Feed.id == feed_id))


def next_held(workspace: Workspace, filters: ListFilters, table_id: int, *, skip: bool) -> TableVersion | None:
    """Return the held table to review after this one, among those that the filters select and in their order.

    Unless it is to `skip` the table, that is the table itself while it is held. Tables that are waiting to pass the
    gate again are left out, because a decision may have settled them.
    """
    ready = select(SourceTable.id, SourceTable.version).join(File).where(HELD, File.state == "gated")
    itself = ready.where(SourceTable.id == min(table_id, MAX_ID))
    ready = ready.where(*_table_conditions(filters))
    with workspace.catalog.read() as session:
        if not skip and (found := session.execute(itself).first()):
            return TableVersion(*found)
        if filters.order == "oldest":
            ready = ready.order_by(SourceTable.id <= min(table_id, MAX_ID), SourceTable.id).limit(1)
            return next((TableVersion(*row) for row in session.execute(ready)), None)
        groups = session.execute(_select_groups(filters))
        ranks = {(group.layout_key, group.cause): rank for rank, group in enumerate(groups)}
        rows = session.execute(ready.add_columns(SourceTable.layout_key, SourceTable.cause)).all()
    tables = [
        TableVersion(*row[:2])
        for row in sorted(rows, key=lambda row: (ranks.get((row.layout_key, row.cause), 0), row.id))
    ]
    place = next((at + 1 for at, table in enumerate(tables) if table.id == table_id), 0)
    return tables[place % len(tables)] if tables else None


def fetch_page(
    session: Session, query: Select[Any], filters: ListFilters, build: Callable[..., Item]
) -> ListPage[Item]:
    """Return the page of a query that the filters name. `build` takes each row's columns, in order."""
    rows = session.execute(query.offset((filters.page - 1) * PAGE_SIZE).limit(PAGE_SIZE + 1)).all()
    return ListPage([build(*row) for row in rows[:PAGE_SIZE]], filters.page, len(rows) > PAGE_SIZE)


def search(filters: ListFilters, *columns: Any, cause: Any = None) -> list[ColumnElement[bool]]:
    """Return the conditions under which every search word occurs in one of the columns, or in the label of `cause`."""
    conditions = []
    for pattern in map(_any_spelling, filters.q.split()):
        found = [column.regexp_match(pattern) for column in columns]
        if cause is not None:
            labelled = [name for name, label in CAUSE_LABELS.items() if re.search(pattern, label)]
            found += [cause.in_(labelled), cause.regexp_match(pattern)]
        conditions.append(or_(*found))
    return conditions


def select_decisions() -> Select[Any]:
    """Return the query for the fields of `DecisionSummary`, newest decision first."""
    path = select(func.min(File.path)).where(File.key == Decision.file_key).scalar_subquery()
    of_file = select(func.min(SourceTable.id)).join(File).where(File.key == Decision.file_key)
    decided = of_file.where(SourceTable.decision_id == Decision.id)
    other = aliased(Decision)
    together = select(func.count()).where(other.group_id == Decision.group_id).scalar_subquery()
    return select(
        Decision.id,
        Decision.action,
        Decision.summary,
        Decision.who,
        Decision.made_at,
        Decision.undone_by,
        Decision.undone_at,
        Decision.file_key,
        path.label("path"),
        func.coalesce(decided.scalar_subquery(), of_file.scalar_subquery()).label("table_id"),
        together.label("action_size"),
    ).order_by(Decision.id.desc())


def _any_spelling(word: str) -> str:
    """Return a regular expression for a word in either letter case, with its accents joined to the letters or not.

    SQLite, and PostgreSQL in some locales, know the cases of ASCII letters only.
    """

    def spellings(letter: str) -> str:
        cases = {letter, letter.lower(), letter.upper(), letter.casefold()}
        forms = {unicodedata.normalize(form, each) for each in cases for form in ("NFC", "NFD")}
        return f"(?:{'|'.join(map(re.escape, sorted(forms)))})"

    return "".join(map(spellings, unicodedata.normalize("NFC", word)))


def _select_tables() -> Select[Any]:
    own = (
        SourceTable.id,
        SourceTable.version,
        SourceTable.number,
        SourceTable.cause,
        SourceTable.reason,
        SourceTable.confidence,
        SourceTable.row_count,
        SourceTable.loaded_at,
    )
    joined = (SourceTable.feed_id, Feed.name.label("feed"), File.path, File.arrived_at, Decision.who)
    return select(*own, *joined).join(SourceTable.file).join(SourceTable.feed).outerjoin(SourceTable.decision)


def _select_groups(filters: ListFilters) -> Select[Any]:
    """Return the query for the fields of `QueueGroup`, for every cause. `first` is a table's id."""
    first = func.min(SourceTable.id).label("first")
    size = func.count().label("size")
    confidence = func.min(SourceTable.confidence).label("confidence")
    feed_count = func.count(SourceTable.feed_id.distinct()).label("feed_count")
    since = func.min(File.arrived_at).label("since")
    # The model learns only from layouts, and most from those that it is least sure of.
    layouts_first = case((SourceTable.cause.in_(("layout", "no_table")), 0), else_=1)
    orders: dict[str, list[Any]] = {
        "oldest": [],
        "largest": [size.desc()],
        "teach": [layouts_first, confidence, size.desc()],
    }
    return (
        select(first, SourceTable.layout_key, SourceTable.cause, size, feed_count, since, confidence)
        .join(SourceTable.file)
        .where(HELD, *_table_conditions(filters.model_copy(update={"cause": ""})))
        .group_by(SourceTable.layout_key, SourceTable.cause)
        .order_by(*orders[filters.order], first)
    )


def _table_conditions(filters: ListFilters) -> list[ColumnElement[bool]]:
    exact = (
        (SourceTable.cause, filters.cause),
        (SourceTable.layout_key, filters.layout),
        (SourceTable.feed_id, filters.feed),
    )
    feed = select(Feed.name).where(Feed.id == SourceTable.feed_id).correlate(SourceTable).scalar_subquery()
    return [
        *(column == value for column, value in exact if value),
        *search(filters, File.path, feed, SourceTable.reason, cause=SourceTable.cause),
    ]
