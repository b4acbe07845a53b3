"""A folder or bucket, through fsspec."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from pytheas_core.errors import PytheasError, Unavailable
from pytheas_core.urls import explain, public

# The objects that consoles and Hadoop make to stand for a folder.
_FOLDER_MARKS = ("/", "_$folder$")


class Entry(NamedTuple):
    """A file as a listing shows it."""

    # Under the location, with any bytes that are not UTF-8 escaped, and as the file system has it.
    path: str
    raw: str
    size: int
    modified: float
    # Changes whenever the content may have.
    stamp: str
    is_link: bool


class Location:
    """A folder or bucket. Its `role`, such as "drop location", names it in messages."""

    def __init__(self, url: str, role: str) -> None:
        self._url, self._role = url, role
        try:
            # fsspec would read "::" in a folder's name as a chain of URLs.
            self.fs, root = (
                url_to_fs(url, **_options(url)) if "://" in url else (LocalFileSystem(), Path(url).expanduser())
            )
        except (ImportError, ValueError) as error:
            raise PytheasError(
                f"Cannot use {public(url)} as the {role}: {explain(error, url)}. For S3, install pytheas-dagster[s3]."
            ) from None
        self.is_local = isinstance(self.fs, LocalFileSystem)
        self.root: str = Path(root).resolve().as_posix() if self.is_local else str(root).rstrip("/")
        # The same for every spelling of the place, and fit to be stored and shown.
        self.name = self.root if self.is_local else public(url).rstrip("/")

    def entries(self, missing_ok: bool = False) -> list[Entry]:
        """Every file, from the listing alone. So is each folder that cannot be entered, with a slash after its path."""
        with self.reachable():
            found = self.fs.find(self.root, detail=True, withdirs=self.is_local)
            if not found and not missing_ok and self.is_local:
                raise Unavailable(f"The {self._role} {self.name} does not exist. Check the path, or create it.")
            found |= {
                raw: self.fs.info(raw) for raw, info in found.items() if info.get("islink") and Path(raw).exists()
            }
            closed = {raw: info for raw, info in found.items() if info["type"] == "directory" and self._is_closed(raw)}
            if self.root in closed:
                raise PermissionError("Permission denied")
        files = {raw: info for raw, info in found.items() if info["type"] == "file" and not raw.endswith(_FOLDER_MARKS)}
        return [self._entry(*each) for each in files.items()] + [
            self._entry(f"{raw}/", info) for raw, info in closed.items()
        ]

    def _is_closed(self, folder: str) -> bool:
        """fsspec passes over a folder that it may not list, and a link to one, without a word."""
        if not self.is_local or folder.endswith("/lost+found"):
            return False
        return not (os.access(folder, os.R_OK | os.X_OK) and Path(folder).resolve().is_relative_to(self.root))

    def look_again(self, entry: Entry) -> Entry | None:
        """The entry as it is now, or None if the file has gone."""
        try:
            return self._entry(entry.raw, self.fs.info(entry.raw))
        except FileNotFoundError:
            return None

    def url(self, entry: Entry) -> str:
        """The entry's full address, which holds no password."""
        return self.name if entry.raw == self.root else f"{self.name}/{entry.path}"

    @contextmanager
    def reachable(self) -> Iterator[None]:
        """Turn any error of the file system into `Unavailable`."""
        try:
            yield
        except Exception as error:
            # Besides OSError, each remote file system raises errors of its own client library.
            if not (isinstance(error, OSError) or (not self.is_local and _is_from_a_client(error))):
                raise
            raise Unavailable(
                f"The {self._role} {self.name} cannot be used: {explain(error, self._url)}. "
                "Check its address, credentials and free space. The next run tries again."
            ) from None

    def _entry(self, raw: str, info: dict[str, Any]) -> Entry:
        path = raw[len(self.root) + 1 :] or raw.rpartition("/")[2]
        modified = next((info[key] for key in ("mtime", "LastModified", "last_modified", "created") if key in info), 0)
        modified = modified.timestamp() if isinstance(modified, datetime) else float(modified or 0)
        # `cp -p` keeps the time of modification, but not that of the inode's change, which is "created" on Linux.
        version = info.get("ETag") or info.get("etag") or f"{modified}:{info.get('created', '')}"
        stamp = f"{info['size']}:{version}"
        return Entry(
            path.encode(errors="backslashreplace").decode(),
            raw,
            info["size"],
            modified,
            stamp,
            bool(info.get("islink")),
        )


def _options(url: str) -> dict[str, Any]:
    """s3fs reads 50 MiB ahead in each open file, and many are open at once."""
    return {"use_listings_cache": False} | ({"default_block_size": 8 << 20} if url.startswith("s3") else {})


def _is_from_a_client(error: Exception) -> bool:
    return type(error).__module__.partition(".")[0] not in ("builtins", "pytheas_core", "pyarrow", "numpy")
