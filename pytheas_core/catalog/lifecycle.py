"""Every state of a file, and every change from one to another.

    registered ──► discovered ──► gated            `gated` files have tables, and the plan says what becomes of each.
       │  ▲           │  ▲          │
       │  │           │  └──────────┤ `refit`: a decision may change what the gate says of it
       │  └───────────┼─────────────┘ `rediscover`: it must be read again from its bytes
       ▼              ▼
    refused, failed ──► `rediscover`

Apart from its state, a file may be retracted or pruned by a person, and replaced or obsolete according to the plan.
Each change notes what must be planned again, so the next gate brings the feeds in line whatever came before.
"""

import uuid
from collections.abc import Iterable
from datetime import datetime
from typing import Literal, get_args

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from pytheas_core.catalog.models import Drop, Feed, File, PlanningNeed, Revision, SourceTable
from pytheas_core.databases import in_groups
from pytheas_core.errors import PytheasError

_NEEDS = (None, *get_args(PlanningNeed))
# The stamp of no size and no time, which no file in a listing has.
_UNSEEN = ":"


def register(drop: Drop, key: str, sha256: str, size: int) -> File:
    """A new version of a drop."""
    drop.sha256 = sha256
    return File(drop=drop, key=key, path=drop.path, sha256=sha256, size=size)


def register_again(file: File) -> File:
    """A new version with the same bytes, to be read with today's settings while the rows of `file` stay."""
    same = {name: getattr(file, name) for name in ("drop", "key", "path", "sha256", "size", "arrived_at")}
    return File(**same, rereads=file.place, round=1)


def mark_discovered(file: File) -> None:
    """The file has been read, and waits for the gate."""
    file.state, file.cause, file.message = "discovered", None, None


def mark_stopped(file: File, state: Literal["refused", "failed"], cause: str, message: str) -> None:
    """The file could not be read. Any tables that it had stay as they were."""
    file.state, file.cause, file.message = state, cause, message
    for table in file.tables if file.round else ():
        table.stale = False


def mark_gated(file: File) -> None:
    """Each of the file's tables has been fitted to a feed, or held."""
    file.state, file.cause, file.message = "gated", None, None


def rediscover(file: File) -> None:
    """Send a file back to discovery, to be read with today's model and settings."""
    check_stored(file)
    file.state, file.round = "registered", file.round + 1
    for table in file.tables:
        table.stale |= table.verdict != "accepted"


def has_rows(file: File) -> bool:
    """Whether the plan has given the file rows, which later files may since have taken over."""
    return any(table.outcome in ("kept", "superseded") for table in file.tables)


def read_again(session: Session, file: File) -> File:
    """Have a file read with today's model and settings, and return the version that will be read.

    A file with rows gets a new version, so that those stay until the new reading is accepted.
    """
    if has_rows(file):
        session.add(file := register_again(file))
    else:
        rediscover(file)
    return file


def refit(session: Session, *conditions: ColumnElement[bool]) -> None:
    """Send the tables that meet some conditions through the gate again. A pruned file stays as it was read."""
    session.flush()
    readable = ~File.pruned & ~File.obsolete & ~File.retracted & (File.state != "refused")
    found = session.execute(select(SourceTable.id, File.id).join(File).where(readable, *conditions)).all()
    for group in in_groups(found):
        tables, files = zip(*group, strict=True)
        session.execute(update(SourceTable).where(SourceTable.id.in_(tables)).values(stale=True))
        # Release 0.3.1 read a file with its decisions, so what discovery found without them is not known.
        for state, test in (("discovered", File.route.is_not(None)), ("registered", File.route.is_(None))):
            waiting = update(File).where(File.id.in_(files), File.state != "registered", test)
            session.execute(waiting.values(state=state, round=File.round + 1))


def retract(file: File) -> None:
    """Take a version out of its feeds."""
    file.retracted = True
    for table in file.tables:
        table.turn = table.outcome = None
        need_planning(table.feed, "replay")


def restore(session: Session, file: File) -> None:
    """Bring a version back. It takes a new turn, since other files may have brought its rows in the meantime."""
    if file.retracted:
        file.retracted = False
        for table in file.tables:
            table.turn = table.outcome = table.assumed = None
            need_planning(table.feed, "replay")
        refit(session, File.id == file.id)


def revive(file: File) -> None:
    """Let `restore` bring back a version that a new reading had taken over from."""
    if file.obsolete:
        file.obsolete, file.retracted = False, True


def prune(session: Session, before: datetime, *conditions: ColumnElement[bool]) -> int:
    """Note that the stored copies of some old files may be deleted. Returns how many there are."""
    old = update(File).where(~File.pruned, File.arrived_at < before, *conditions)
    return len(session.scalars(old.values(pruned=True).returning(File.id)).all())


def copy_again(session: Session, files: Iterable[File]) -> None:
    """Have the next pass copy some files into the store again, where their drops still have the same bytes."""
    for file in files:
        session.execute(update(Drop).where(Drop.id == file.drop_id, Drop.sha256 == file.sha256).values(stamp=_UNSEEN))


def unprune(session: Session, sha256s: Iterable[str]) -> None:
    """Note that some files' bytes are in the store again."""
    session.execute(update(File).where(File.pruned, File.sha256.in_(sha256s)).values(pruned=False))


def record_plan(session: Session, changes: list[dict[str, object]]) -> None:
    """Note where the plan puts some files. Each change has the file's `id`, `corrects`, `replaced` and `obsolete`."""
    if changes:
        session.execute(update(File), changes)


def need_planning(feed: Feed, need: PlanningNeed) -> None:
    """Note that a feed's facts have changed. It is not loaded until it has been planned."""
    feed.planning_need = max(feed.planning_need, need, key=_NEEDS.index)


def revise(session: Session, feeds: Iterable[Feed]) -> None:
    """Note that what some feeds' tables should hold has changed."""
    for feed in feeds:
        feed.revision = uuid.uuid4().hex[:16]
        session.add(Revision(token=feed.revision))


def rename(session: Session, feed: Feed, name: str) -> None:
    """Give a feed another name. Its tables count as not loaded until they are there, so that none is pruned."""
    feed.former_names = tuple({*feed.former_names, feed.name} - {name})
    feed.name = name
    session.execute(update(SourceTable).where(SourceTable.feed_id == feed.id).values(loaded_at=None))
    revise(session, [feed])


def check_stored(file: File) -> None:
    """Raise `PytheasError` if the file can no longer be read."""
    if file.pruned:
        raise PytheasError(f"{file.path} was pruned from the store, so it cannot be read again.")
