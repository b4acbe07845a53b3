"""What an operator can do to files that have arrived. The next load brings the warehouse in line."""

import time
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from pytheas_core.catalog.models import Action, Decision, Feed, File, Table
from pytheas_core.catalog.types import now
from pytheas_core.errors import PytheasError
from pytheas_core.feeds.versions import choose_current
from pytheas_core.pipeline.decisions import reopen
from pytheas_core.pipeline.gate import requeue, revise
from pytheas_core.pipeline.queries import find_drops, stopped
from pytheas_core.pipeline.rereading import check_stored
from pytheas_core.pipeline.workspace import Workspace

# Whatever is newer may belong to a run that has not noted it in the catalog yet.
_IN_FLIGHT_SECONDS = 24 * 3600


def retry(workspace: Workspace, names: Sequence[str] = ()) -> list[int]:
    """Read refused and failed files again: those named, or all."""
    with workspace.catalog.write() as session:
        query = stopped().where(~File.pruned)
        drops = {drop.id for name in names for drop in find_drops(session, name)}
        files = [file for file in session.scalars(query) if not names or file.drop_id in drops]
        for file in files:
            reopen(file)
        return [file.id for file in files]


def reprocess(workspace: Workspace, names: Sequence[str]) -> list[int]:
    """Read files again with today's model and settings. Their rows stay until the new reading is accepted."""
    with workspace.catalog.write() as session:
        drops = {drop: None for name in names for drop in find_drops(session, name)}
        standing = [file for drop in drops for file in drop.versions if not (file.replaced or file.retracted)]
        if standing and all(file.pruned for file in standing):
            check_stored(standing[0])
        files = []
        for file in (file for file in standing if not file.pruned):
            if any(table.verdict == "accepted" for table in file.tables):
                same = {name: getattr(file, name) for name in ("drop", "key", "path", "sha256", "size", "arrived_at")}
                session.add(file := File(**same, corrects=file.place, current=False, round=1))
            else:
                reopen(file)
            files.append(file)
        session.flush()
        return [file.id for file in files]


def retract(workspace: Workspace, names: Sequence[str], who: str) -> list[int]:
    """Take every version of some files out of the warehouse and the queue."""
    with workspace.catalog.write() as session:
        files = [file for name in names for drop in find_drops(session, name) for file in drop.versions]
        _set_retracted(session, dict.fromkeys(files, True), "retract", who)
        return [file.id for file in files]


def restore(workspace: Workspace, name: str, version: int | None, who: str) -> list[int]:
    """Bring back a retracted file, or make an earlier version of it current again. Versions count from 1."""
    with workspace.catalog.write() as session:
        changes: dict[File, bool] = {}
        for drop in find_drops(session, name):
            if version is None:
                changes |= {file: False for file in drop.versions if file.retracted and not file.pruned}
                continue
            if not 1 <= version <= len(drop.versions):
                raise PytheasError(f"{drop.path} has versions 1 to {len(drop.versions)}, and no version {version}.")
            wanted = drop.versions[version - 1]
            if wanted.pruned or not wanted.tables:
                raise PytheasError(f"Version {version} of {drop.path} was pruned or never read, so it has no rows.")
            changes |= {file: file is not wanted for file in drop.versions[version - 1 :] if file.place == wanted.place}
        if not changes:
            raise PytheasError(f"{name} is not retracted, or was pruned. To go back to a version, give --version.")
        _set_retracted(session, changes, "restore", who)
        # Other files may have brought the same rows in the meantime.
        for file, retracted in changes.items():
            if not retracted:
                reopen(file)
        return [file.id for file in changes]


def prune(workspace: Workspace, older_than: timedelta) -> tuple[int, int]:
    """Free the store of settled files. Their loaded rows stay. Returns how many files and bytes."""
    with workspace.catalog.write() as session:
        tables = select(Table.file_id).join(Feed)
        # A merge is replayed from all its files, and a held or waiting table is still to be loaded.
        waiting = (Table.verdict == "accepted") & Table.loaded_at.is_(None) & ~Table.displaced
        in_use = File.id.in_(tables.where((Table.verdict == "held") | waiting | (Feed.mode == "merge")))
        settled = (File.state.in_(("gated", "refused")), File.replaced | File.retracted | ~in_use)
        old = update(File).where(~File.pruned, File.arrived_at < now() - older_than, *settled).values(pruned=True)
        count = len(session.scalars(old.returning(File.id)).all())

        def stored(pruned: bool) -> set[str]:
            files = session.execute(select(File.sha256, File.spools).filter_by(pruned=pruned))
            spools = session.scalars(select(Table.spool_id).join(File).filter_by(pruned=pruned))
            return {name for sha256, found in files for name in (sha256, *found)} | set(filter(None, spools))

        needed, released = stored(pruned=False), stored(pruned=True)

    def is_spare(name: str, written: float) -> bool:
        age = older_than.total_seconds() if name in released else _IN_FLIGHT_SECONDS
        return name not in needed and written < time.time() - age

    return count, workspace.store.prune(is_spare)


def _set_retracted(session: Session, changes: dict[File, bool], action: Action, who: str) -> None:
    for file, retracted in changes.items():
        if file.retracted != retracted or not retracted:
            summary = f"{'Retracted' if retracted else 'Restored'} version {file.drop.versions.index(file) + 1}"
            session.add(Decision(action=action, who=who, summary=summary, file_key=file.key))
        file.retracted = retracted
        for table in file.tables if retracted else ():
            table.loaded_at = None
    for drop, place in {(file.drop, file.place) for file in changes}:
        choose_current([version for version in drop.versions if version.place == place])
    feeds = {table.feed for file in changes for table in file.tables}
    revise(feeds)
    # A table that left rows out, or is held, because of these files must be looked at again.
    requeue(session, Table.feed_id.in_([feed.id for feed in feeds]), (Table.omitted != b"") | (Table.verdict == "held"))
