"""Draft declarations from a drop location, and apply changed ones to the files that were read before."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from pytheas_core.catalog import ACTIVE, HELD, File, SourceTable, lifecycle
from pytheas_core.errors import PytheasError
from pytheas_core.feeds import FileRoute
from pytheas_core.feeds.schema import CHANGED_DECLARATION, TableKind, table_kinds
from pytheas_core.model import NO_HINTS
from pytheas_core.pipeline.decisions import settle
from pytheas_core.pipeline.discover import discover
from pytheas_core.pipeline.register import register
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.settings import Settings


class Survey(NamedTuple):
    """The kinds of table among some drops, and the paths of the files that gave no table."""

    kinds: list[TableKind]
    unread: list[str]


def survey(settings: Settings, drops: str) -> Survey:
    """Read every file of a drop location as if nothing were declared. It leaves no trace."""
    with TemporaryDirectory() as folder:
        places = {"home": Path(folder), "catalog": None, "store": None, "warehouse": None}
        routes = tuple(route.undeclared() for route in settings.routes)
        with Workspace(settings.model_copy(update=places | {"routes": routes})) as workspace:
            register(workspace, drops)
            discover(workspace)
            with workspace.catalog.read() as session:
                found = session.execute(select(File.path, File.reading).order_by(File.path)).all()
    tables = ((path, table) for path, reading in found if reading for table in reading.tables)
    return Survey(table_kinds(tables), [path for path, reading in found if not (reading and reading.tables)])


def apply_declarations(workspace: Workspace) -> list[str]:
    """Read each file again whose declaration has changed, up to the gate. Returns their paths.

    Loaded rows stay until their new reading is accepted. Those files go first, so that the feed has its new columns
    by the time that the held ones are tried.
    """
    paths = []
    for are_loaded in (True, False):
        with workspace.catalog.write() as session:
            files = [file for file in _outdated(workspace, session) if lifecycle.has_rows(file) or not are_loaded]
            if pruned := next((file for file in files if file.pruned), None):
                raise PytheasError(
                    f"{pruned.path} was pruned from the store, so it cannot be read again. "
                    "Drop it again and run `pytheas ingest`, or retract it."
                )
            for file in files:
                lifecycle.read_again(session, file)
            if not are_loaded:
                lifecycle.refit(session, HELD, SourceTable.cause == CHANGED_DECLARATION)
            paths += [file.path for file in files]
        settle(workspace)
    return paths


def _outdated(workspace: Workspace, session: Session) -> Sequence[File]:
    """The latest reading of each active version, if the settings now declare its table otherwise."""
    active = select(File).where(ACTIVE, File.id.in_(select(SourceTable.file_id))).order_by(File.id)
    latest = {(file.drop_id, file.key, file.place): file for file in session.scalars(active)}

    def is_outdated(file: File) -> bool:
        then, now = file.route.hints if file.route else NO_HINTS, FileRoute.of(workspace.settings, file.path).hints
        return (then.declaration, then.labels) != (now.declaration, now.labels)

    return list(filter(is_outdated, latest.values()))
