"""Where each feed's rows came from, as plain data for an orchestrator's graph."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import compress
from typing import Any

from sqlalchemy import func, select, true
from sqlalchemy.orm import joinedload, undefer

from pytheas_core.catalog import Drop, Feed, SourceTable, held_by_feed
from pytheas_core.model import Column, Declaration, SourceColumn, TableReading
from pytheas_core.pipeline.loading.feed_loads import csvw_of, rows_of
from pytheas_core.pipeline.locations import has_table, is_under, location_name, own_feeds
from pytheas_core.pipeline.reports.status import TableStatus
from pytheas_core.pipeline.workspace import Workspace

_PREVIEW_ROWS = 10


@dataclass(frozen=True)
class FeedMark:
    """The little that it takes to draw a feed, and to see that it has changed."""

    name: str
    # The names of the drop locations that its files came from.
    drops: tuple[str, ...]
    # Changes whenever its warehouse table does. None before its first load, and after one that failed.
    version: str | None
    row_count: int
    # It is declared, or has a warehouse table or a held one, and not only rejected ones.
    is_active: bool
    declaration: Declaration | None


@dataclass(frozen=True)
class LoadedTable:
    """A table that is in the warehouse, with its file's path and the decision that let it in, if any."""

    path: str
    status: TableStatus
    loaded_at: datetime
    decision: str | None


@dataclass(frozen=True)
class Lineage:
    """How many tables a feed has loaded, and what the latest of them hold."""

    tables: int
    lowest_confidence: float | None
    # The tables loaded last, the very last first. The CSVW and the preview are that one's.
    latest: list[LoadedTable]
    csvw: dict[str, Any]
    preview: list[dict[str, Any]]


def feed_marks(workspace: Workspace, drops: Mapping[str, str] | None = None) -> list[FeedMark]:
    """The workspace's feeds, oldest first, and then the declared tables that have had no file.

    `drops` has the URL of each location that they should name, by its name.
    """
    declared = {name: table.declared(name) for name, table in workspace.settings.tables.items()}
    awaited = [FeedMark(name, tuple(drops or ()), None, 0, True, table) for name, table in declared.items()]
    if not workspace.has_catalog:
        return awaited
    fed = [has_table(is_under(Drop.url, [location_name(url)])) for url in (drops or {}).values()]
    with workspace.catalog.read() as session:
        held = held_by_feed(session)
        feeds = session.execute(select(Feed, *fed).where(own_feeds(workspace, session)).order_by(Feed.id)).all()
        begun = set(session.scalars(select(Feed.name).where(Feed.name.in_(declared), has_table(true()))))
    marks = [
        FeedMark(
            name=feed.name,
            drops=tuple(compress(drops or {}, sources)),
            version=_version(feed),
            row_count=feed.row_count,
            is_active=bool(feed.revision or feed.id in held or feed.name in declared),
            declaration=declared.get(feed.name),
        )
        for feed, *sources in feeds
    ]
    begun |= {mark.name for mark in marks}
    return [*marks, *(mark for mark in awaited if mark.name not in begun)]


def feed_lineage(workspace: Workspace, feed: str, most: int) -> Lineage:
    """The lineage of a feed, with the `most` tables that were loaded last."""
    loaded = select(SourceTable).join(Feed).where(Feed.name == feed, SourceTable.loaded_at.is_not(None))
    newest = loaded.options(undefer(SourceTable.reading), joinedload(SourceTable.file)).order_by(
        SourceTable.loaded_at.desc(), SourceTable.file_id.desc(), SourceTable.number
    )
    with workspace.catalog.read() as session:
        count, lowest = session.execute(loaded.with_only_columns(func.count(), func.min(SourceTable.confidence))).one()
        tables = session.scalars(newest.limit(most)).all()
        batches = (
            rows_of(workspace.store, tables[0])
            if tables and workspace.store.has_staged(str(tables[0].staged_id))
            else ()
        )
        preview: list[dict[str, Any]] = next((batch[:_PREVIEW_ROWS].to_pylist() for batch in batches if len(batch)), [])
        latest = [
            LoadedTable(
                table.file.path,
                TableStatus.of(table),
                table.loaded_at,
                table.decision.label if table.decision else None,
            )
            for table in tables
            if table.loaded_at
        ]
        return Lineage(count, lowest, latest, csvw_of(tables[0]) if tables else {}, preview)


def column_sources(reading: TableReading) -> dict[str, list[str]]:
    """By the name of each loaded column that takes its values from the file's columns, what those are called there."""
    if not reading.conformance:
        return {column.name: [source_name(column)] for column in reading.columns if column.position is not None}
    sources: dict[str, list[str]] = {}
    for source in reading.conformance.sources:
        sources.setdefault(source.match or "_extra", []).append(source_name(source))
    return {column.name: sources[column.name] for column in reading.columns if column.name in sources}


def source_name(column: Column | SourceColumn) -> str:
    """What a column is called in its file."""
    return column.title or f"column {column.position}"


def _version(feed: Feed) -> str | None:
    """A table that is filled in again keeps its revision, so the time of the load is a part of the version."""
    if feed.loaded_revision and feed.loaded_at:
        return f"{feed.loaded_revision}-{feed.loaded_at:%Y%m%d%H%M%S%f}"
    return feed.loaded_revision
