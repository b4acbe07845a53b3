"""One pass of all four steps."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import count

from pytheas_core.errors import Unavailable
from pytheas_core.pipeline.announcing import announce
from pytheas_core.pipeline.discover import discovered_batches, undiscovered
from pytheas_core.pipeline.gate import fit_files, gate
from pytheas_core.pipeline.gating.work import Setbacks
from pytheas_core.pipeline.load import LoadResult, load
from pytheas_core.pipeline.locations import register_location
from pytheas_core.pipeline.register import Registered
from pytheas_core.pipeline.reports import FileStatus, file_statuses
from pytheas_core.pipeline.workspace import Workspace

# It is told the step's name, and how many of how many files that step has done.
Progress = Callable[[str, int, int | None], object]


@dataclass(frozen=True)
class Report:
    """What one pass did."""

    registered: Registered
    # Every file that this pass did something about.
    files: list[FileStatus]
    loaded: LoadResult
    # What the pass left for the next one, and why.
    errors: list[str]
    # The notifications and events that could not be sent.
    warnings: list[str]


def _no_progress(step: str, done: int, total: int | None) -> None:
    pass


def ingest(workspace: Workspace, drops: str, *, dry_run: bool = False, progress: Progress = _no_progress) -> Report:
    """Take the new files of a drop location through all the steps. A dry run loads and changes nothing."""
    progress("Registering", 0, None)
    with workspace.scratch_copy() if dry_run else nullcontext(workspace) as place:
        return process_pending(place, register_location(place, drops), dry_run=dry_run, progress=progress)


def process_pending(
    workspace: Workspace, registered: Registered, *, dry_run: bool = False, progress: Progress = _no_progress
) -> Report:
    """Take every file that is under way through the steps that remain."""
    pending, done = undiscovered(workspace), count(1)
    progress("Discovering", 0, len(pending))
    files: list[int] = []
    for batch in discovered_batches(workspace, pending, lambda: progress("Discovering", next(done), len(pending))):
        # The workers go on meanwhile. The last batch is left to the gate.
        files += batch + (fit_files(workspace, Setbacks()) if batch[-1:] != pending[-1:] else [])
    files += gate(workspace)
    progress("Loading", len(pending), len(pending))
    try:
        loaded = LoadResult() if dry_run else load(workspace)
        errors = loaded.messages
    except Unavailable as error:
        loaded, errors = LoadResult(), [str(error)]
    touched = file_statuses(workspace, {*registered.files, *files, *loaded.files})
    return Report(registered, touched, loaded, errors, [] if dry_run else announce(workspace))
