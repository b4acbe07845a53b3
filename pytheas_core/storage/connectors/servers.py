"""What SFTP and FTP share: a URL with a login, one connection at a time, and folders that are listed one by one."""

import posixpath
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import ClassVar, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from pytheas_core.errors import PytheasError
from pytheas_core.storage.connectors.interface import Connector, Entry, UnreadableFile


class FolderItem(NamedTuple):
    """A file or a folder, as the listing of its parent shows it."""

    name: str
    is_folder: bool
    size: int = 0
    modified: float = 0


class FileServer(Connector):
    """A folder on a server. Its methods raise `FileNotFoundError` or `PermissionError` for a fault of one path."""

    kind = "server"
    _parameters: ClassVar[tuple[str, ...]] = ()
    # What stands for the password in the location's name, by which the catalog knows its files.
    _hidden_password: ClassVar[str] = ""

    def __init__(self, url: str) -> None:
        scheme = url.partition("://")[0].lower()
        try:
            parts = urlsplit(url)
            self._host, self._port = parts.hostname or "", parts.port
            is_valid = self._host and not parts.fragment and (parts.username or "@" not in parts.path)
        except ValueError:
            is_valid = False
        if not is_valid:
            raise PytheasError(
                f"Write the location as {scheme}://user:password@host:port/folder. "
                "In a password or a path, write / as %2F, # as %23, ? as %3F and % as %25."
            )
        self._scheme, self._options = scheme, dict(parse_qsl(parts.query))
        if self._options.keys() - {*self._parameters}:
            known = " and ".join(self._parameters) or "none"
            raise PytheasError(f"An {scheme} URL has a parameter that is not known. It takes {known}.")
        self._user, self._password = unquote(parts.username or ""), unquote(parts.password or "")
        # As in curl, /~/ is the folder in which the login starts.
        path = unquote(parts.path).rstrip("/")
        self._root = f".{path[2:]}" if f"{path}/".startswith("/~/") else path
        login = f"{parts.username}{self._hidden_password * bool(self._password)}@" if parts.username else ""
        self.name = f"{scheme}://{login}{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"

    @property
    def root(self) -> str:
        return self._root

    def entries(self) -> list[Entry]:
        try:
            real = self._real_path(self.root or "/")
            return list(self._walk(self.root, real, real))
        except FileNotFoundError:
            if file := self.look_up([self.root]).get(self.root):
                return [file]
            raise

    def look_up(self, paths: Sequence[str]) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        for folder in {path.rpartition("/")[0] for path in paths}:
            with suppress(FileNotFoundError):
                files = (self._described(folder, item) for item in self._list(folder or "/") if not item.is_folder)
                found |= {entry.raw: entry for entry in files}
        return {path: found[path] for path in paths if path in found}

    def blocks(self, entry: Entry) -> Iterator[bytes]:
        if entry.raw.endswith("/"):
            raise UnreadableFile("The folder is closed to this login, or is a link out of the location.")
        return self._read(entry.raw)

    def _walk(self, folder: str, real: str, real_root: str) -> Iterator[Entry]:
        for item in self._list(folder or "/"):
            entry = self._described(folder, item)
            if not item.is_folder:
                yield entry
                continue
            try:
                # A link to a folder inside the location would only show the same files again.
                if (target := self._real_path(entry.raw)) == posixpath.join(real, item.name):
                    yield from self._walk(entry.raw, target, real_root)
                elif posixpath.commonpath([target, real_root]) != real_root:
                    raise PermissionError(target)
            except (FileNotFoundError, PermissionError):
                if item.name != "lost+found":
                    yield self._entry(f"{entry.raw}/", 0, 0, "closed")

    def _described(self, folder: str, item: FolderItem) -> Entry:
        return self._entry(f"{folder}/{item.name}", item.size, item.modified, item.modified)

    @abstractmethod
    def _real_path(self, folder: str) -> str:
        """A folder's absolute path, with no link in it."""

    @abstractmethod
    def _list(self, folder: str) -> list[FolderItem]:
        """What is directly in a folder."""

    @abstractmethod
    def _read(self, path: str) -> Iterator[bytes]:
        """A file's bytes."""
