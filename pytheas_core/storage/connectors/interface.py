"""What a drop location must offer."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal, NamedTuple

BLOCK_BYTES = 8 << 20
# A server that says nothing for this long is taken to be down.
TIMEOUT_SECONDS = 60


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


class UnreadableFile(Exception):
    """One file cannot be read, though its location works."""


class Connector(ABC):
    """Lists and reads the files of one location. It connects only when it is first asked for them."""

    # A folder and a server show a file while it is written. A bucket shows an object only once it is whole.
    kind: ClassVar[Literal["folder", "server", "bucket"]]
    requests_at_once: ClassVar[int] = 1
    # The same for every spelling of the place, and fit to be stored and shown.
    name: str

    @property
    @abstractmethod
    def root(self) -> str:
        """What the `raw` path of each entry starts with."""

    @abstractmethod
    def entries(self) -> list[Entry]:
        """Every file, and each folder that cannot be entered, with a slash after its path.

        Raises `FileNotFoundError` if the location itself is not there.
        """

    @abstractmethod
    def look_up(self, paths: Sequence[str]) -> dict[str, Entry]:
        """The entries as they are now, of those of the `raw` paths that exist."""

    @abstractmethod
    def blocks(self, entry: Entry) -> Iterator[bytes]:
        """A file's bytes."""

    def close(self) -> None:  # noqa: B027 - most connectors keep nothing open
        """End the connection, if there is one."""

    def _entry(self, raw: str, size: int, modified: float, version: object, is_link: bool = False) -> Entry:
        path = raw[len(self.root) + 1 :] or raw.rpartition("/")[2]
        return Entry(path.encode(errors="backslashreplace").decode(), raw, size, modified, f"{size}:{version}", is_link)
