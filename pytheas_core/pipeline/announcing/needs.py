"""What waits for a person, in words that may leave the building.

Reasons and error messages quote cells, so a need has only the names of files and feeds, and a fixed word for its cause.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from pytheas_core.phrases import moment
from pytheas_core.pipeline.locations import unread_drops
from pytheas_core.pipeline.reports import feed_marks, feed_statuses, held_tables, stopped_files
from pytheas_core.pipeline.workspace import Workspace


@dataclass(frozen=True)
class Need:
    """One thing that a person should look at."""

    # What it is, as a noun that can be counted.
    kind: str
    # The same for as long as this need lasts, and different if it comes back.
    key: str
    # The file or feed, and what is the matter with it.
    subject: str
    matter: str
    # Its page in the review app, if it has one.
    page: str | None


def current_needs(workspace: Workspace) -> Iterator[Need]:
    """Yield every need of the workspace's files and feeds, the most urgent kind first."""
    feeds = feed_statuses(workspace, {mark.name for mark in feed_marks(workspace)})
    for feed in feeds:
        if feed.error:
            key = f"load {feed.name} after {feed.loaded_at}"
            yield Need("failed load", key, feed.name, "`pytheas status` says why", f"/feeds/{feed.id}")
    for drop in unread_drops(workspace):
        yield Need("unreadable drop", f"unread {drop.url} since {drop.since}", drop.url, "cannot be opened", None)
    for file in stopped_files(workspace):
        yield Need(f"{file.state} file", f"file {file.id}", file.path, _words(file.cause), "/refused")
    for path, table in held_tables(workspace):
        yield Need("held table", f"table {table.id}", path, _words(table.cause), f"/tables/{table.id}")
    for feed in feeds:
        if feed.is_quiet():
            key, matter = f"quiet {feed.name} since {feed.last_arrival}", f"no file since {moment(feed.last_arrival)}"
            yield Need("quiet feed", key, feed.name, matter, f"/feeds/{feed.id}")


def _words(cause: str | None) -> str:
    return (cause or "unknown").replace("_", " ")
