"""One pass of all four steps."""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from pytheas_core.parallel import importing, starting_workers
from pytheas_core.pipeline.progress import Progress, unseen
from pytheas_core.pipeline.register import arrivals, register
from pytheas_core.pipeline.workspace import Workspace

if TYPE_CHECKING:
    from pytheas_core.pipeline.carry_on import Report


def ingest(workspace: Workspace, drops: str, *, dry_run: bool = False, progress: Progress = unseen) -> "Report":
    """A dry run stops before loading, and changes nothing."""
    progress("Registering", 0, None)
    with workspace.rehearsal() if dry_run else nullcontext(workspace) as place:
        entries = arrivals(place, drops)
        # Registering needs neither Arrow nor the model, and those take as long to import as 500 MB take to copy.
        with (
            starting_workers(f"{__package__}.job", len(entries), place.settings.workers),
            importing(f"{__package__}.carry_on"),
        ):
            registered = register(place, drops, entries)
        from pytheas_core.pipeline.carry_on import carry_on

        return carry_on(place, registered, dry_run=dry_run, progress=progress)
