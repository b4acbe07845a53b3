"""The store keeps each file's bytes and each table's typed rows, named by their content, on any fsspec URL."""

import hashlib
import shutil
import uuid
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import gettempdir
from typing import IO, Literal

from pytheas_core.parallel import on_threads
from pytheas_core.storage.locations import Location, NoSuchLocation

# The store's folders: the copies of drops, and the staged rows.
Shelf = Literal["files", "spools"]


class Store:
    """A folder or bucket that holds the copies of drops and the staged rows."""

    def __init__(self, url: str, fallback: "Store | None" = None) -> None:
        """What this store lacks is read from `fallback`, which is never written."""
        self._place = Location(url, "store")
        self._fs = self._place.fs
        self._fallback = fallback
        self.is_local, self.requests_at_once = self._place.is_local, self._place.requests_at_once

    def put_file(self, blocks: Iterable[bytes]) -> tuple[str, int]:
        """Keep a copy of a file, and return its SHA-256 and its size."""
        digest = hashlib.sha256()

        def hashed(block: bytes) -> bytes:
            digest.update(block)
            return block

        with self.draft() as draft:
            with draft.open("wb") as target:
                # This thread reads, while one hashes and another writes.
                deque(on_threads(target.write, on_threads(hashed, blocks, threads=1), threads=1), maxlen=0)
                size = target.tell()
            self._keep(draft, "files", digest.hexdigest())
        return digest.hexdigest(), size

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A local path to write to. Only keeping it makes it part of the store, so nobody sees half of it."""
        folder = Path(self._place.root, "drafts") if self.is_local else Path(gettempdir())
        path = folder / f"pytheas-{uuid.uuid4().hex}"
        with self._place.reachable():
            _make(folder)
            try:
                yield path
            finally:
                path.unlink(missing_ok=True)

    def keep_staged(self, draft: Path, staged_id: str) -> None:
        """Keep a finished draft as a table's staged rows."""
        self._keep(draft, "spools", staged_id)

    def _keep(self, draft: Path, shelf: Shelf, name: str) -> None:
        target = self._path(shelf, name)
        if self.is_local:
            _make(Path(target).parent)
            draft.replace(target)
        else:
            self._fs.put_file(str(draft), target)

    @contextmanager
    def file(self, sha256: str) -> Iterator[Path]:
        """A file's bytes at a local path."""
        holder = self._holder("files", sha256)
        path = holder._path("files", sha256)
        if holder.is_local:
            with self._place.reachable():
                Path(path).stat()
            yield Path(path)
        else:
            with self.draft() as copy:
                with holder._fs.open(path, "rb") as source, copy.open("wb") as target:
                    shutil.copyfileobj(source, target, 8 << 20)
                yield copy

    def has_file(self, sha256: str) -> bool:
        """Whether a file's copy is still there. Raises `Unavailable` if the store cannot say."""
        return self._has("files", sha256)

    def has_staged(self, staged_id: str) -> bool:
        """Whether a table's staged rows are still there. Raises `Unavailable` if the store cannot say."""
        return self._has("spools", staged_id)

    def lacks_staged(self, staged_ids: Collection[str]) -> set[str]:
        """Those of many tables' staged rows that are not there."""
        found = on_threads(self.has_staged, staged_ids, self.requests_at_once)
        return {staged_id for staged_id, is_there in zip(staged_ids, found, strict=True) if not is_there}

    def _has(self, shelf: Shelf, name: str) -> bool:
        with self._place.reachable():
            holder = self._holder(shelf, name)
            try:
                holder._fs.info(holder._path(shelf, name))
            except FileNotFoundError:
                return False
        return True

    def size(self, sha256: str) -> int:
        """The size of a file's copy, in bytes."""
        holder = self._holder("files", sha256)
        with self._place.reachable():
            return int(holder._fs.size(holder._path("files", sha256)))

    @contextmanager
    def open_staged(self, staged_id: str) -> Iterator[IO[bytes]]:
        """A table's staged rows, open for reading."""
        holder = self._holder("spools", staged_id)
        with self._place.reachable(), holder._fs.open(holder._path("spools", staged_id), "rb") as source:
            yield source

    def prune(self, is_spare: Callable[[str, float], bool]) -> int:
        """Delete what is spare, judged by its name and when it was written. Returns the bytes freed."""
        try:
            entries = self._place.entries()
        except NoSuchLocation:
            return 0
        doomed = {
            entry.raw: entry.size
            for entry in entries
            if entry.path.split("/")[0] in ("files", "spools", "drafts")
            and is_spare(entry.path.rpartition("/")[2], entry.modified)
        }
        with self._place.reachable():
            for path in doomed:
                self._fs.rm_file(path)
        return sum(doomed.values())

    def _holder(self, shelf: Shelf, name: str) -> "Store":
        return self._fallback if self._fallback and not self._fs.exists(self._path(shelf, name)) else self

    def _path(self, shelf: Shelf, name: str) -> str:
        return f"{self._place.root}/{shelf}/{name[:2]}/{name}"


def _make(folder: Path) -> None:
    # Even a `mkdir` that does nothing locks the parent, which all the workers share.
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
