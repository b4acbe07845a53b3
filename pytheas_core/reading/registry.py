"""The registry of file formats. To add a format, add a module to `formats/` that defines `FORMAT`."""

import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import IO, TYPE_CHECKING

from pytheas_core.reading import formats
from pytheas_core.reading.grid import Grid

if TYPE_CHECKING:
    from pytheas_core.reading.context import ReadContext

# Enough for every signature. A tar archive has the latest one, at byte 257.
_HEAD_BYTES = 512
# Enough for the comments and declarations that may come before the first tag of HTML or XML.
_OPENING_BYTES = 8192


@dataclass(frozen=True, kw_only=True)
class FileFormat:
    """How to recognise one kind of file, and how to read it."""

    # Whether the file has this format. It goes by content, since a file's name is often wrong.
    matches: Callable[[IO[bytes]], bool]
    # Returns the file's grids, or raises `Refused` with a message that has no subject, such as "is empty".
    read: Callable[[IO[bytes], "ReadContext"], list[Grid]]
    # Where several formats match, the highest priority wins. A workbook is also a zip archive, for example.
    priority: int = 0


def signature(pattern: bytes) -> Callable[[IO[bytes]], bool]:
    """Return a function that tests whether a file starts with the regular expression `pattern`, and rewinds it."""

    def matches(file: IO[bytes]) -> bool:
        head = file.read(_HEAD_BYTES)
        file.seek(0)
        return bool(re.match(pattern, head))

    return matches


def opening_text(file: IO[bytes]) -> bytes:
    """Return the start of a file as ASCII would have it, without a byte order mark, white space or UTF-16's zeros."""
    return file.read(_OPENING_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def find_format(file: IO[bytes]) -> FileFormat:
    """Return the format of a file, and leave the file at its start. Text matches any file that no other format does."""

    def matches(candidate: FileFormat) -> bool:
        file.seek(0)
        return candidate.matches(file)

    found = next(filter(matches, _all_formats()))
    file.seek(0)
    return found


@cache
def _all_formats() -> list[FileFormat]:
    modules = (import_module(f"{formats.__name__}.{module.name}") for module in pkgutil.iter_modules(formats.__path__))
    return sorted((module.FORMAT for module in modules), key=lambda each: -each.priority)
