"""Send OpenLineage a run for each load, if its client's own variables or file name a transport."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sqlalchemy import Select, exists, select
from sqlalchemy.orm import Session, joinedload, undefer

from pytheas_core.catalog import Announcement, Feed, File, SourceTable
from pytheas_core.pipeline.announcing.records import reserve
from pytheas_core.pipeline.locations import own_feeds
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.urls import explain

_CHANNEL = "openlineage"
_VARIABLES = ("OPENLINEAGE_URL", "OPENLINEAGE_CONFIG", "OPENLINEAGE__TRANSPORT")
_FILES = ("openlineage.yml", "~/.openlineage/openlineage.yml")
# So many loads are sent before they are noted. A load that is sent again has the same run id, so that does no harm.
_LOADS_AT_A_TIME = 100


def send_lineage(workspace: Workspace) -> Iterator[str]:
    """Send the loads that have not been sent, and yield a warning if that fails."""
    if not _has_transport():
        return
    from openlineage.client import OpenLineageClient

    from pytheas_core.pipeline.announcing.lineage_facets import events_of

    try:
        with closing(OpenLineageClient()) as client:
            while True:
                with workspace.catalog.read() as session:
                    tables = session.scalars(_unsent(workspace, session)).all()
                    events = [event for table in tables for event in events_of(table, workspace.settings)]
                if not tables:
                    return
                for event in events:
                    client.emit(event)
                reserve(workspace, _CHANNEL, (str(table.load) for table in tables))
    except Exception as error:  # noqa: BLE001 - Each transport has errors of its own, and none may stop a run.
        cause = explain(error, os.environ.get("OPENLINEAGE_URL", ""))
        yield f"The OpenLineage events were not sent: {cause}. The next run tries again."


def _has_transport() -> bool:
    """With no transport the client would print the events, and importing it takes as long as a small load."""
    if os.environ.get("OPENLINEAGE_DISABLED", "").strip().lower() == "true":
        return False
    is_in_variable = any(value and name.startswith(_VARIABLES) for name, value in os.environ.items())
    # Unlike those of `Path`, these functions raise nothing for a user who has no home folder.
    return is_in_variable or any(os.access(Path(os.path.expanduser(file)), os.R_OK) for file in _FILES)  # noqa: PTH111


def _unsent(workspace: Workspace, session: Session) -> Select[tuple[SourceTable]]:
    is_sent = exists().where(Announcement.channel == _CHANNEL, Announcement.key == SourceTable.load)
    is_loaded = SourceTable.loaded_at.is_not(None) & SourceTable.load.is_not(None)
    query = select(SourceTable).join(Feed).where(is_loaded, ~is_sent, own_feeds(workspace, session))
    query = query.options(undefer(SourceTable.reading), joinedload(SourceTable.file).joinedload(File.drop))
    return query.order_by(SourceTable.loaded_at, SourceTable.id).limit(_LOADS_AT_A_TIME)
