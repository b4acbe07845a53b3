"""One pass of all four steps."""

from contextlib import nullcontext
from importlib import import_module
from typing import TYPE_CHECKING

from pytheas_core.catalog.types import adapter
from pytheas_core.parallel import meanwhile, starting_workers
from pytheas_core.pipeline.progress import Progress, unseen
from pytheas_core.pipeline.register import arrivals, register
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.tables.reading import Reading, TableReading

if TYPE_CHECKING:
    from pytheas_core.pipeline.carry_on import Report


def ingest(workspace: Workspace, drops: str, *, dry_run: bool = False, progress: Progress = unseen) -> "Report":
    """A dry run stops before loading, and changes nothing."""
    progress("Registering", 0, None)
    with workspace.rehearsal() if dry_run else nullcontext(workspace) as place:
        entries = arrivals(place, drops)
        with (
            starting_workers(f"{__package__}.job", len(entries), place.settings.workers),
            meanwhile(lambda: _get_ready(place, dry_run)) if entries else nullcontext(),
        ):
            registered = register(place, drops, entries)
        from pytheas_core.pipeline.carry_on import carry_on

        return carry_on(place, registered, dry_run=dry_run, progress=progress)


def _get_ready(workspace: Workspace, dry_run: bool) -> None:
    """Registering needs none of this, which takes as long as 500 MB take to copy."""
    import_module(f"{__package__}.carry_on")
    if not dry_run:
        workspace.warehouse()
    for kind in (Reading, TableReading):
        adapter(kind)
