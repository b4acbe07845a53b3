"""Where each feed's rows came from, as plain data for an orchestrator's graph."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import joinedload, undefer

from pytheas_core.catalog import Drop, Feed, File, SourceTable, held_by_feed
from pytheas_core.pipeline.loading.feed_loads import csvw_of, rows_of
from pytheas_core.pipeline.reports.status import TableStatus
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.storage import Location

_PREVIEW_ROWS = 10


@dataclass(frozen=True)
class FeedMark:
    """The little that it takes to draw a feed, and to see that it has changed."""

    name: str
    # The names of the drop locations that its files came from.
    drops: tuple[str, ...]
    loaded_revision: str | None
    held: int


@dataclass(frozen=True)
class Lineage:
    """How many tables a feed has loaded, and what the latest of them hold."""

    tables: int
    lowest_confidence: float | None
    # The tables loaded last, newest first, each with its file's path. The CSVW and the preview are the newest's.
    latest: list[tuple[str, TableStatus]]
    csvw: dict[str, Any]
    preview: list[dict[str, Any]]


def feed_marks(workspace: Workspace, drops: Mapping[str, str]) -> list[FeedMark]:
    """The feeds of some drop locations, given by name, that have a warehouse table or a held one, oldest first."""
    if not workspace.has_catalog:
        return []
    names = [Location(url, "drop location").name for url in drops.values()]
    files = select(SourceTable.id).join(File).join(Drop).where(SourceTable.feed_id == Feed.id)
    fed = [files.where((Drop.url + "/").startswith(f"{name}/", autoescape=True)).exists() for name in names]
    with workspace.catalog.read() as session:
        held = held_by_feed(session)
        feeds = session.execute(select(Feed, *fed).order_by(Feed.id)).all()
    return [
        FeedMark(feed.name, tuple(compress(drops, sources)), feed.loaded_revision, held.get(feed.id, 0))
        for feed, *sources in feeds
        if any(sources) and (feed.revision or feed.id in held)
    ]


def feed_lineage(workspace: Workspace, feed: str, most: int) -> Lineage:
    """The lineage of a feed, with its `most` latest tables."""
    loaded = select(SourceTable).join(Feed).where(Feed.name == feed, SourceTable.loaded_at.is_not(None))
    newest = loaded.options(undefer(SourceTable.reading), joinedload(SourceTable.file)).order_by(
        SourceTable.file_id.desc(), SourceTable.number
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
        latest = [(table.file.path, TableStatus.of(table)) for table in tables]
        return Lineage(count, lowest, latest, csvw_of(tables[0]) if tables else {}, preview)
