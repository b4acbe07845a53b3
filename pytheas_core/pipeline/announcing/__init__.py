"""Tell people and other systems what has happened.

`needs` lists what waits for a person, and `notifications` sends that through Apprise. `lineage_events` sends each load
to OpenLineage. `records` keeps what was sent, so that nothing is sent twice and what could not be sent goes next time.
"""

from pytheas_core.pipeline.announcing.lineage_events import send_lineage
from pytheas_core.pipeline.announcing.notifications import notify
from pytheas_core.pipeline.announcing.records import reserve, unannounced
from pytheas_core.pipeline.workspace import Workspace

__all__ = ["announce", "reserve", "unannounced"]


def announce(workspace: Workspace) -> list[str]:
    """Send all that is due at the end of a run. Returns a warning for each receiver that could not be reached."""
    return [*notify(workspace), *send_lineage(workspace)]
