"""What an orchestrator asks of the catalog to start a run and to share it out. Only ids pass between its tasks."""

from sqlalchemy import func, select

from pytheas_core.catalog import Decision, Feed, File
from pytheas_core.pipeline.discover import discover, undiscovered
from pytheas_core.pipeline.workspace import Workspace


def batches(workspace: Workspace, most: int = 1000) -> list[tuple[int, int]]:
    """The first and last id of each batch that awaits discovery. Batches grow where there would be over `most`."""
    files = undiscovered(workspace)
    size = max(workspace.settings.batch_size, -(-len(files) // most))
    return [(files[start], files[min(start + size, len(files)) - 1]) for start in range(0, len(files), size)]


def discover_batch(workspace: Workspace, first: int, last: int) -> list[int]:
    """Discover one batch, and return its files. A repeat takes only those that no other attempt has finished."""
    query = select(File.id).where(File.state == "registered", File.id.between(first, last)).order_by(File.id)
    with workspace.catalog.read() as session:
        files = session.scalars(query).all()
    return discover(workspace, files)


def at_the_gate(workspace: Workspace) -> tuple[int, int]:
    """How many files are discovered and not yet gated, and how many tables they have."""
    with workspace.catalog.read() as session:
        staged = session.scalars(select(File.staged_ids).where(File.state == "discovered")).all()
    return len(staged), sum(map(len, staged))


def decisions_made(workspace: Workspace) -> int:
    """A number that rises with each decision, and with each undoing."""
    with workspace.catalog.read() as session:
        return session.execute(select(func.count(Decision.id) + func.count(Decision.undone_at))).scalar_one()


def unfinished(workspace: Workspace) -> list[str]:
    """A name for each piece of work that is under way. The same list after a run means that the run was no help."""
    files = select(File.id, File.round, File.state).where(File.state.in_(("registered", "discovered")))
    is_behind = Feed.revision.is_distinct_from(Feed.loaded_revision) | Feed.planning_need.is_not(None)
    feeds = select(Feed.name, Feed.revision, Feed.planning_need).where(is_behind)
    with workspace.catalog.read() as session:
        return sorted(str(row) for query in (files, feeds) for row in session.execute(query))
