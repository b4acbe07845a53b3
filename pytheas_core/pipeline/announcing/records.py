"""Remember what each receiver has been told. A channel names the receiver, and a key the thing told."""

from collections.abc import Iterable
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from pytheas_core.catalog import Announcement, now
from pytheas_core.databases import in_groups
from pytheas_core.pipeline.workspace import Workspace


def unannounced(workspace: Workspace, channel: str, keys: Iterable[str]) -> set[str]:
    """Those of the keys that the channel has not been told."""
    with workspace.catalog.read() as session:
        return _unknown(session, channel, keys)


def reserve(workspace: Workspace, channel: str, keys: Iterable[str], again_after: timedelta | None = None) -> set[str]:
    """Note that the channel is told some keys, and return those that are new. Of two callers, only one gets a key.

    With `again_after`, the channel first forgets what it was told longer ago than that.
    """
    with workspace.catalog.write() as session:
        if again_after is not None:
            is_old = Announcement.sent_at <= now() - again_after
            session.execute(delete(Announcement).where(Announcement.channel == channel, is_old))
        new = _unknown(session, channel, keys)
        session.add_all(Announcement(channel=channel, key=key) for key in new)
        return new


def release(workspace: Workspace, channel: str, keys: Iterable[str]) -> None:
    """Undo `reserve` for keys that could not be sent."""
    with workspace.catalog.write() as session:
        for some in in_groups(keys):
            session.execute(delete(Announcement).where(Announcement.channel == channel, Announcement.key.in_(some)))


def _unknown(session: Session, channel: str, keys: Iterable[str]) -> set[str]:
    wanted, told = set(keys), select(Announcement.key).where(Announcement.channel == channel)
    return wanted - {
        key for some in in_groups(wanted) for key in session.scalars(told.where(Announcement.key.in_(some)))
    }
