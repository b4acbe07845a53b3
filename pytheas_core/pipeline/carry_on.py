"""The three steps after registering, in turn."""

from dataclasses import dataclass
from itertools import count

from pytheas_core.errors import Unavailable
from pytheas_core.pipeline.discover import discovered_batches, undiscovered
from pytheas_core.pipeline.gate import gate
from pytheas_core.pipeline.load import Loaded, load
from pytheas_core.pipeline.progress import Progress, unseen
from pytheas_core.pipeline.register import Registered
from pytheas_core.pipeline.status import FileStatus, file_statuses
from pytheas_core.pipeline.workspace import Workspace


@dataclass(frozen=True)
class Report:
    registered: Registered
    # Every file that this pass did something about.
    files: list[FileStatus]
    loaded: Loaded
    # What the pass left for the next one, and why.
    errors: list[str]


def carry_on(
    workspace: Workspace, registered: Registered, *, dry_run: bool = False, progress: Progress = unseen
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
