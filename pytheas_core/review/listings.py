"""The app's lists, each one page of a query. They leave the stored readings alone, so they stay quick."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Row, Select, case, func, or_, select
from sqlalchemy.orm import Session

from pytheas_core.catalog import HELD, STANDING, Decision, Feed, File, SourceTable, queue, stopped

PAGE = 50

_STATES = {
    "held": HELD,
    "loaded": (SourceTable.verdict == "accepted") & STANDING & SourceTable.outcome.is_distinct_from("superseded"),
    "rejected": (SourceTable.verdict == "rejected") & ~File.retracted,
}


class Filters(BaseModel):
    q: Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")] = ""
    cause: Annotated[str, Field(pattern=r"^\w*$")] = ""
    layout: Annotated[str, Field(pattern=r"^\w*$")] = ""
    feed: Annotated[int, Field(ge=0, lt=1 << 31)] = 0
    order: Literal["oldest", "largest", "teach"] = "oldest"
    page: Annotated[int, Field(ge=1, lt=1 << 24)] = 1

    def search(self, *columns: Any) -> list[ColumnElement[bool]]:
        """Every word must be in one of the columns."""
        return [or_(*(each.icontains(word, autoescape=True) for each in columns)) for word in self.q.split()]

    def on_tables(self) -> list[ColumnElement[bool]]:
        exact = (
            (SourceTable.cause, self.cause),
            (SourceTable.layout_key, self.layout),
            (SourceTable.feed_id, self.feed),
        )
        feed = select(Feed.name).where(Feed.id == SourceTable.feed_id).correlate(SourceTable).scalar_subquery()
        return [
            *(column == value for column, value in exact if value),
            *self.search(File.path, feed, SourceTable.reason),
        ]


@dataclass(frozen=True)
class Page:
    rows: Sequence[Any]
    number: int
    has_more: bool

    @classmethod
    def of(cls, session: Session, query: Select[Any], filters: Filters) -> "Page":
        rows = session.execute(query.offset((filters.page - 1) * PAGE).limit(PAGE + 1)).all()
        return cls(rows[:PAGE], filters.page, len(rows) > PAGE)


@dataclass(frozen=True)
class Queue:
    """The held tables by layout and reason."""

    page: Page
    # The first table of each group on the page, by its id.
    firsts: dict[int, Row[Any]]
    # How many tables each reason has, whichever reason is chosen.
    causes: Counter[str]

    @classmethod
    def of(cls, session: Session, filters: Filters) -> "Queue":
        first, size, least = (
            func.min(SourceTable.id).label("id"),
            func.count().label("size"),
            func.min(SourceTable.confidence),
        )
        feeds, since = (
            func.count(SourceTable.feed_id.distinct()).label("feeds"),
            func.min(File.arrived_at).label("since"),
        )
        # The model learns only from layouts, and most from those that it is least sure of.
        teaches = case((SourceTable.cause.in_(("layout", "no_table")), 0), else_=1)
        orders: dict[str, list[Any]] = {"oldest": [], "largest": [size.desc()], "teach": [teaches, least, size.desc()]}
        query = (
            select(first, size, feeds, since, least.label("confidence"), SourceTable.layout_key, SourceTable.cause)
            .join(SourceTable.file)
            .where(HELD, *filters.model_copy(update={"cause": ""}).on_tables())
            .group_by(SourceTable.layout_key, SourceTable.cause)
            .order_by(*orders[filters.order], first)
        )
        # The pass over the tables is what takes time, so one gives both the page and the counts.
        groups, causes = [], Counter[str]()
        for group in session.execute(query):
            causes[group.cause] += group.size
            groups += [group] * (filters.cause in ("", group.cause))
        shown = groups[(filters.page - 1) * PAGE :][:PAGE]
        firsts = session.execute(_tables().where(SourceTable.id.in_([group.id for group in shown])))
        page = Page(shown, filters.page, len(groups) > filters.page * PAGE)
        return cls(page, {table.id: table for table in firsts}, causes)


def tables(session: Session, state: str, filters: Filters) -> Page:
    query = _tables().where(_STATES[state], *filters.on_tables())
    return Page.of(session, query.order_by(SourceTable.id if state == "held" else SourceTable.id.desc()), filters)


def tables_of(session: Session, feed: Feed, filters: Filters) -> Page:
    query = select(SourceTable).join(File).where(SourceTable.feed_id == feed.id, *filters.search(File.path))
    return Page.of(session, query.order_by(SourceTable.id.desc()), filters)


def refused(session: Session, filters: Filters) -> Page:
    query = stopped().with_only_columns(File.path, File.cause, File.message, File.arrived_at)
    return Page.of(session, query.where(*filters.search(File.path, File.message)), filters)


def feeds(session: Session, filters: Filters) -> Page:
    held, last = func.count().filter(HELD).label("held"), func.max(File.arrived_at).label("last")
    query = select(Feed, held, last, func.count(File.id.distinct()).label("files"))
    query = query.select_from(SourceTable).join(SourceTable.feed).join(SourceTable.file)
    return Page.of(session, query.where(*filters.search(Feed.name)).group_by(Feed.id).order_by(Feed.name), filters)


def decisions(session: Session, filters: Filters) -> Page:
    path = select(func.min(File.path)).where(File.key == Decision.file_key).scalar_subquery()
    on_file = select(func.min(SourceTable.id)).join(File).where(File.key == Decision.file_key)
    table = func.coalesce(
        on_file.where(SourceTable.decision_id == Decision.id).scalar_subquery(), on_file.scalar_subquery()
    )
    query = select(Decision, path.label("path"), table.label("table_id"))
    query = query.where(*filters.search(Decision.who, Decision.summary, path))
    return Page.of(session, query.order_by(Decision.id.desc()), filters)


def unloaded(session: Session) -> int:
    """How many feeds the next run has changes for."""
    return session.execute(
        select(func.count()).where(Feed.revision.is_distinct_from(Feed.loaded_revision))
    ).scalar_one()


def next_held(session: Session, start: int) -> int | None:
    """The first held table from an id on, or else before it. Those that a decision may yet settle come last."""
    ready = (
        queue()
        .with_only_columns(SourceTable.id)
        .where(File.state == "gated")
        .order_by(None)
        .order_by(SourceTable.id)
        .limit(1)
    )
    return session.scalar(ready.where(SourceTable.id >= start)) or session.scalar(ready)


def _tables() -> Select[Any]:
    own = (
        SourceTable.id,
        SourceTable.number,
        SourceTable.cause,
        SourceTable.reason,
        SourceTable.confidence,
        SourceTable.row_count,
        SourceTable.loaded_at,
    )
    more = (SourceTable.feed_id, Feed.name.label("feed"), File.path, File.arrived_at, Decision.who)
    return select(*own, *more).join(SourceTable.file).join(SourceTable.feed).outerjoin(SourceTable.decision)
