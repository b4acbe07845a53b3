"""A single file compressed with gzip, bzip2 or xz. Its grids are those of the file inside."""

import bz2
import gzip
import lzma
from collections.abc import Callable
from functools import partial
from typing import IO, Any

from pytheas_core.reading.archive import ArchiveMember
from pytheas_core.reading.context import ReadContext
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.registry import FileFormat, signature

# The function that opens each kind of stream, by the stream's signature.
_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](?:1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}


def _read(file: IO[bytes], context: ReadContext) -> list[Grid]:
    opener = next(opener for pattern, opener in _OPENERS.items() if signature(pattern)(file))
    return context.read_member(ArchiveMember("", partial(opener, file)), context.part)


FORMAT = FileFormat(matches=signature(b"|".join(_OPENERS)), read=_read)
