"""What passes between a reviewer and a file's sender: a file that is added by hand, and a report of its problems."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from sqlalchemy import select

from pytheas_core.catalog import Drop, Feed, File, SourceTable, lifecycle
from pytheas_core.errors import NotFound, PytheasError
from pytheas_core.feeds import UPLOADS, FileRoute
from pytheas_core.model import NO_HINTS
from pytheas_core.pipeline.discover import discover
from pytheas_core.pipeline.register import new_version
from pytheas_core.pipeline.reviewing.cache import PreviewCache
from pytheas_core.pipeline.reviewing.details import stored_by_id
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.settings import Settings

_MAX_NAME_BYTES = 255
# A report stays short. Its sender needs examples, and has the file.
_ROWS_QUOTED = 5
_CHARACTERS_QUOTED = 160


def add_file(workspace: Workspace, feed_id: int, name: str, blocks: Iterable[bytes]) -> int:
    """Keep a file for a feed, read it, and return its id. A second file of one name is a new version of the first.

    It goes straight into the store, since drop locations are only ever read.
    """
    name = re.split(r"[/\\]", name)[-1].strip()
    if not name.strip(".") or not name.isprintable() or len(name.encode()) > _MAX_NAME_BYTES:
        raise PytheasError("The file's name is empty, too long or has control characters. Rename it, and add it again.")
    with workspace.catalog.read() as session:
        feed = stored_by_id(session, Feed, feed_id).name
        first = select(File.path).join(SourceTable).where(SourceTable.feed_id == feed_id).order_by(File.id).limit(1)
        path = _upload_path(workspace.settings, feed, session.scalar(first) or "", name)
    sha256, size = workspace.store.put_file(blocks)
    with workspace.catalog.write() as session:
        drop = session.scalar(select(Drop).where(Drop.url == path)) or Drop(
            url=path, source=UPLOADS, path=path, stamp=""
        )
        if drop.sha256 == sha256:
            raise PytheasError(f"{name} has been added to {feed} already, with the same content.")
        session.add(file := new_version(drop, sha256, size))
        lifecycle.unprune(session, [sha256])
    discover(workspace, [file.id])
    return file.id


def _upload_path(settings: Settings, feed: str, sibling: str, name: str) -> str:
    """Return the path of a file that is added to a feed. Raises `PytheasError` if that would give it a wrong label."""
    folders = PurePosixPath(sibling.removeprefix(f"{UPLOADS}{feed}/")).parent.parts
    # The folders of the feed's other files lead to the routes that those meet. But a route to the feed is found without
    # them, and its folders may be senders'. One with a digit may be a period's.
    is_routed = any(route.table == feed for route in settings.routes)
    path = UPLOADS + "/".join((feed, *(each for each in folders if not (is_routed or re.search(r"\d", each))), name))
    hints = FileRoute.of(settings, path).hints
    for column in hints.declaration.columns if hints.declaration else hints.labels or ():
        if column.source == "path" and column.pattern:
            in_name, in_path = (re.search(column.pattern, text) for text in (name, path))
            if not (in_name and in_path and in_name[0] == in_path[0]):
                raise PytheasError(
                    f"{feed} takes {column.name} from a file's path, and the name {name} does not give it. "
                    "Put the file in its drop folder instead."
                )
    return path


def problem_report(cache: PreviewCache, file_id: int) -> tuple[str, str]:
    """Return a file's name, and a plain text about what keeps it from loading. Raises `NotFound` if nothing does."""
    with cache.workspace.catalog.read() as session:
        file = stored_by_id(session, File, file_id)
        name = PurePosixPath(file.path).name
        problems = [file.message] if file.state in ("refused", "failed") and file.message else []
        problems += [text for table in file.tables if table.state == "held" for text in _problems(cache, table)]
        if not problems:
            raise NotFound(f"{name} has no open problem to report.")
        heading = f"Problems with {name}\nReceived on {file.arrived_at:%Y-%m-%d at %H:%M} UTC, {file.size:,} bytes"
    listed = (f"{number}. {text}" for number, text in enumerate(dict.fromkeys(problems), 1))
    closing = (
        "Rows are counted from the top of the file or sheet. Please send a corrected file, or tell us what is meant."
    )
    return name, "\n\n".join((heading, *listed, closing)) + "\n"


def _problems(cache: PreviewCache, table: SourceTable) -> Iterator[str]:
    if (reading := table.reading) is None:
        yield table.reason or ""
        return
    where = f"In {reading.part}: " if reading.part else ""
    unsure = f"It is not clear which rows are the table's. {table.reason}"
    rival_rows = reading.rivals[0].rows if reading.rivals else ()
    for message, rows in [(doubt.message, doubt.rows) for doubt in reading.doubts] or [(unsure, rival_rows)]:
        lines = [where + message]
        for row in rows[:_ROWS_QUOTED]:
            cells = next(iter(cache.unrepaired_grid(table, NO_HINTS, reading.part).rows(row, row)), [])
            text = " ".join(" | ".join(cells).split()).rstrip(" |")
            lines.append(f"   Row {row}: {text[:_CHARACTERS_QUOTED]}{'…' * (len(text) > _CHARACTERS_QUOTED)}")
        yield "\n".join([*lines, *["   There are more such rows."] * (len(rows) > _ROWS_QUOTED)])
