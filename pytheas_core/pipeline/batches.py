"""What an orchestrator asks of the catalog to start a run and to share it out. Only ids pass between its tasks."""

from dataclasses import dataclass

from sqlalchemy import func, select

from pytheas_core.catalog import Decision, Feed, File
from pytheas_core.errors import Unavailable
from pytheas_core.pipeline.discover import discover, undiscovered
from pytheas_core.pipeline.locations import (
    claim_locations,
    list_location,
    location_name,
    own_feeds,
    own_files,
    unread_drops,
)
from pytheas_core.pipeline.workspace import Workspace


@dataclass(frozen=True)
class PendingWork:
    """What a run would have to do now."""

    # A name for each piece of work. The same list after a run means that the run was no help.
    work: list[str]
    # Why some drop locations could not be listed, by their URLs as given.
    unavailable: dict[str, str]


def pending_work(workspace: Workspace) -> PendingWork:
    """List the workspace's drop locations, and look for unfinished work in the catalog. It reads no file."""
    claim_locations(workspace)
    work, unavailable = unfinished(workspace), {}
    for drops in workspace.drops:
        try:
            work += (f"{entry.raw!r} {entry.stamp}" for entry in list_location(workspace, drops))
        except Unavailable as error:
            unavailable[drops] = str(error)
    # Only a run finds that these can be read now, or are gone.
    away = set(map(location_name, unavailable))
    return PendingWork([*work, *(each.url for each in unread_drops(workspace) if each.url not in away)], unavailable)


def batches(workspace: Workspace, most: int = 1000) -> list[tuple[int, int]]:
    """The first and last id of each batch that awaits discovery. Batches grow where there would be over `most`."""
    files = undiscovered(workspace)
    size = max(workspace.settings.batch_size, -(-len(files) // most))
    return [(files[start], files[min(start + size, len(files)) - 1]) for start in range(0, len(files), size)]


def discover_batch(workspace: Workspace, first: int, last: int) -> list[int]:
    """Discover one batch, and return its files. A repeat takes only those that no other attempt has finished."""
    query = select(File.id).where(File.state == "registered", File.id.between(first, last)).order_by(File.id)
    with workspace.catalog.read() as session:
        files = session.scalars(query.where(own_files(workspace, session))).all()
    return discover(workspace, files)


def at_the_gate(workspace: Workspace) -> tuple[int, int]:
    """How many files are discovered and not yet gated, and how many tables they have."""
    with workspace.catalog.read() as session:
        query = select(File.staged_ids).where(File.state == "discovered", own_files(workspace, session))
        staged = session.scalars(query).all()
    return len(staged), sum(map(len, staged))


def decisions_made(workspace: Workspace) -> int:
    """A number that rises with each decision, and with each undoing."""
    with workspace.catalog.read() as session:
        return session.execute(select(func.count(Decision.id) + func.count(Decision.undone_at))).scalar_one()


def unfinished(workspace: Workspace) -> list[str]:
    """A name for each file that is under way, and for each feed whose table is not as it should be."""
    files = select(File.id, File.round, File.state).where(File.state.in_(("registered", "discovered")))
    is_behind = Feed.revision.is_distinct_from(Feed.loaded_revision) | Feed.planning_need.is_not(None)
    feeds = select(Feed.name, Feed.revision, Feed.planning_need)
    feeds = feeds.where(is_behind | (Feed.counted_rows != Feed.row_count))
    with workspace.catalog.read() as session:
        queries = files.where(own_files(workspace, session)), feeds.where(own_feeds(workspace, session))
        return sorted(str(row) for query in queries for row in session.execute(query))
