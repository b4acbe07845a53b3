"""One pass of all four steps."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import count

from pytheas_core.errors import Unavailable
from pytheas_core.parallel import starting_workers
from pytheas_core.pipeline import job
from pytheas_core.pipeline.discover import discovered_batches, undiscovered
from pytheas_core.pipeline.gate import gate
from pytheas_core.pipeline.load import Loaded, load
from pytheas_core.pipeline.register import Registered, arrivals, register
from pytheas_core.pipeline.status import FileStatus, file_statuses
from pytheas_core.pipeline.workspace import Workspace

# Told the step's name, and how many of how many files it has done.
Progress = Callable[[str, int, int | None], object]


@dataclass(frozen=True)
class Report:
    registered: Registered
    # Every file that this pass did something about.
    files: list[FileStatus]
    loaded: Loaded
    # What the pass left for the next one, and why.
    errors: list[str]


def _unseen(step: str, done: int, total: int | None) -> None:
    pass


def ingest(workspace: Workspace, drops: str, *, dry_run: bool = False, progress: Progress = _unseen) -> Report:
    """A dry run stops before loading, and changes nothing."""
    progress("Registering", 0, None)
    with workspace.rehearsal() if dry_run else nullcontext(workspace) as place:
        entries = arrivals(place, drops)
        with starting_workers(job.__name__, len(entries), place.settings.workers):
            registered = register(place, drops, entries)
        return carry_on(place, registered, dry_run=dry_run, progress=progress)


def carry_on(
    workspace: Workspace, registered: Registered, *, dry_run: bool = False, progress: Progress = _unseen
) -> Report:
    """Take every file that is under way through the steps that remain."""
    pending, done = undiscovered(workspace), count(1)
    progress("Discovering", 0, len(pending))
    files: list[int] = []
    for batch in discovered_batches(workspace, pending, lambda: progress("Discovering", next(done), len(pending))):
        files += batch + gate(workspace)
    # Decisions and interrupted runs leave files that need only the gate.
    files += gate(workspace)
    progress("Loading", len(pending), len(pending))
    try:
        loaded = Loaded() if dry_run else load(workspace)
        errors = [f"{feed} was not loaded. {error}" for feed, error in loaded.errors.items()]
    except Unavailable as error:
        loaded, errors = Loaded(), [str(error)]
    return Report(registered, file_statuses(workspace, {*registered.files, *files, *loaded.files}), loaded, errors)
