"""Step one: copy new and changed drops into the store, and note them in the catalog. Drops are only ever read."""

import hashlib
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from pytheas_core.catalog.models import Drop, File
from pytheas_core.errors import Unavailable
from pytheas_core.pipeline.locations import Entry, Location
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.settings import SETTINGS_FILE, matches

# Hidden files and folders, and the names that uploads and editors use until they are done.
_NOT_A_DROP = re.compile(
    rf"(^|/)(\.|~\$|__MACOSX/|(_SUCCESS|Thumbs\.db|desktop\.ini|{SETTINGS_FILE})$)"
    r"|\.(part|partial|filepart|tmp|crdownload|download)$",
    re.IGNORECASE,
)
_BLOCK = 4 << 20


@dataclass
class Registered:
    files: list[int] = field(default_factory=list)
    moved: dict[str, str] = field(default_factory=dict)
    growing: list[str] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)


def arrivals(workspace: Workspace, drops: str) -> list[Entry]:
    """The files that are new or changed since they were registered, oldest first. It reads no content."""
    location = Location(drops, "drop location")
    settings = workspace.settings
    # Pytheas's own files may lie among the drops.
    databases = (
        Path(settings.url(name).partition(":///")[2] or settings.url(name)) for name in ("catalog", "warehouse")
    )
    folders = (settings.home.resolve() / "models", Location(settings.url("store"), "store").root)
    own = (*(str(path.resolve()) for path in databases), *(f"{folder}/" for folder in folders))
    with workspace.catalog.read() as session:
        # By URL, so that a file is known also when a folder above or below is given as the location.
        query = select(Drop.url, Drop.stamp).where(Drop.url.startswith(location.name, autoescape=True))
        stamps = dict(session.execute(query).tuples().all())
    fresh = [
        entry
        for entry in location.entries()
        if stamps.get(location.url(entry)) != entry.stamp
        and not _NOT_A_DROP.search(entry.path)
        and not entry.raw.startswith(own)
        and not any(matches(entry.path, glob) for glob in settings.ignore)
    ]
    return sorted(fresh, key=lambda entry: (entry.modified, entry.path))


def register(workspace: Workspace, drops: str) -> Registered:
    location = Location(drops, "drop location")
    result = Registered()
    copies = _copies(workspace, location, arrivals(workspace, drops), result)
    while batch := list(islice(copies, workspace.settings.batch_size)):
        with workspace.catalog.write() as session:
            urls = [location.url(entry) for entry, _ in batch]
            known = {drop.url: drop for drop in session.scalars(select(Drop).where(Drop.url.in_(urls)))}
            twins: dict[str, list[Drop]] = {}
            for drop in session.scalars(select(Drop).where(Drop.sha256.in_({sha256 for _, sha256 in batch}))):
                twins.setdefault(drop.sha256, []).append(drop)
            files = [_note(session, location, entry, sha256, known, twins, result) for entry, sha256 in batch]
            session.flush()
            result.files += [file.id for file in files if file]
    return result


def _copies(
    workspace: Workspace, location: Location, entries: Sequence[Entry], result: Registered
) -> Iterator[tuple[Entry, str]]:
    """Copy each file, and vouch for those that have then been still for `settle_seconds`."""
    listed = time.time()
    copied = []
    for entry in entries:
        try:
            copied.append((entry, workspace.store.put_file(_blocks(location, entry))))
        except _Unreadable as error:
            result.unreadable[location.url(entry)] = str(error)
    if copied and location.is_local:
        # A bucket shows an object only when it is whole.
        last_change = min(listed, max(entry.modified for entry, _ in copied))
        time.sleep(max(0, last_change + workspace.settings.settle_seconds - time.time()))
    for entry, sha256 in copied:
        if not location.is_local or location.look_again(entry) == entry:
            yield entry, sha256
        else:
            result.growing.append(location.url(entry))


class _Unreadable(Exception):
    """Keeps one drop's fault apart from a fault of the store, which stops the batch."""


def _blocks(location: Location, entry: Entry) -> Iterator[bytes]:
    if entry.is_link and entry.raw != location.root and not Path(entry.raw).resolve().is_relative_to(location.root):
        raise _Unreadable("It is a link to a file outside the drop folder. Copy the file in instead.")
    try:
        with location.reachable(), location.fs.open(entry.raw, "rb") as source:
            while block := source.read(_BLOCK):
                yield block
    except Unavailable as error:
        raise _Unreadable(str(error)) from None


def _note(
    session: Session,
    location: Location,
    entry: Entry,
    sha256: str,
    known: dict[str, Drop],
    twins: dict[str, list[Drop]],
    result: Registered,
) -> File | None:
    url = location.url(entry)
    drop = known.get(url)
    if drop is None and entry.size and (drop := _vanished(twins.get(sha256, []), location)):
        result.moved[url] = drop.url
    unchanged = drop is not None and drop.sha256 == sha256
    drop = drop or Drop()
    drop.url, drop.source, drop.path, drop.stamp, drop.sha256 = url, location.name, entry.path, entry.stamp, sha256
    if unchanged:
        return None
    key = hashlib.sha256(f"{url}\n{sha256}".encode()).hexdigest()[:32]
    file = File(drop=drop, key=key, path=entry.path, sha256=sha256, size=entry.size)
    session.add(file)
    return file


def _vanished(twins: Sequence[Drop], location: Location) -> Drop | None:
    """A drop with the same bytes whose path is gone. Only this file system can be asked."""
    for drop in twins:
        if location.is_local and "://" not in drop.url:
            path = drop.url
        elif drop.url.startswith(f"{location.name}/"):
            path = location.root + drop.url.removeprefix(location.name)
        else:
            continue
        with location.reachable():
            if not location.fs.exists(path):
                return drop
    return None
