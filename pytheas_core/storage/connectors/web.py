"""Files on the web: one URL, or a list of them in a local file."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from pytheas_core.errors import Unavailable
from pytheas_core.parallel import on_threads
from pytheas_core.storage.connectors.interface import BLOCK_BYTES, TIMEOUT_SECONDS, Connector, Entry, UnreadableFile
from pytheas_core.urls import explain, public

LIST_SUFFIX = ".urls"
_LINE = re.compile(r"(https?://[^\s/]\S*)(?:\s+(.+))?", re.IGNORECASE)


class WebFiles(Connector):
    """Each line of the list has a URL, and after it the path that the file goes by, if that is not the URL's end."""

    kind = "bucket"
    # As many as a browser makes to one host.
    requests_at_once = 6

    def __init__(self, url: str) -> None:
        self._single = url if "://" in url else None
        self.name = public(url) if self._single else Path(url).expanduser().resolve().as_posix()

    @property
    def root(self) -> str:
        return self.name

    def entries(self) -> list[Entry]:
        return list(on_threads(self._described, self._urls, self.requests_at_once))

    def look_up(self, paths: Sequence[str]) -> dict[str, Entry]:
        return {raw: self._described(raw) for raw in paths if raw in self._urls}

    def blocks(self, entry: Entry) -> Iterator[bytes]:
        with _request("GET", self._urls[entry.raw]) as response:
            yield from response.iter_content(BLOCK_BYTES)

    @cached_property
    def _urls(self) -> dict[str, str]:
        """The URL of each `raw` path."""
        if self._single:
            return {self.root: self._single}
        urls: dict[str, str] = {}
        data = Path(self.name).read_bytes()
        text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
        for number, line in enumerate(map(str.strip, text.splitlines()), 1):
            if not line or line.startswith("#"):
                continue
            if not (match := _LINE.fullmatch(line)):
                raise Unavailable(f"Line {number} of {self.name} must start with http://, https:// or #.")
            url, path = match[1], (match[2] or _file_name(match[1])).strip("/")
            if urls.setdefault(f"{self.root}/{path}", url) != url:
                raise Unavailable(
                    f"Line {number} of {self.name} is a second file called {path}. "
                    "Give it another name after its URL, such as city/permits.csv."
                )
        return urls

    def _described(self, raw: str) -> Entry:
        url = self._urls[raw]
        try:
            headers = _headers(url)
            version = headers.get("ETag", "") + headers.get("Last-Modified", "") or _digest(url)
        except UnreadableFile:
            # No drop has this stamp, so the file is tried, and its fault is reported then.
            headers, version = {}, "unreachable"
        modified = 0.0
        with suppress(ValueError):
            modified = parsedate_to_datetime(headers.get("Last-Modified", "")).timestamp()
        size = headers.get("Content-Length", "")
        version = hashlib.sha256(f"{urlsplit(url).path} {version}".encode()).hexdigest()[:32]
        entry = self._entry(raw, int(size) if size.isdecimal() else 0, modified, version)
        return entry._replace(path=_file_name(url)) if self._single else entry


def _file_name(url: str) -> str:
    parts = urlsplit(url)
    return unquote(parts.path.rstrip("/").rpartition("/")[2]) or str(parts.hostname)


def _headers(url: str) -> Any:
    """Some servers, and all signed links, refuse HEAD."""
    with suppress(UnreadableFile), _request("HEAD", url) as response:
        return response.headers
    with _request("GET", url) as response:
        return response.headers


def _digest(url: str) -> str:
    """Where a server gives neither a tag nor a time, only the content shows a change."""
    digest = hashlib.sha256()
    with _request("GET", url) as response:
        for block in response.iter_content(BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()


@contextmanager
def _request(method: str, url: str) -> Iterator[Any]:
    import requests

    try:
        with requests.request(method, url, stream=True, timeout=TIMEOUT_SECONDS) as response:
            if response.status_code != 200:
                raise UnreadableFile(f"{public(url)} answers {response.status_code} {response.reason}. Check the URL.")
            yield response
    except requests.RequestException as error:
        raise UnreadableFile(f"{public(url)} cannot be fetched: {explain(error, url)}.") from None
