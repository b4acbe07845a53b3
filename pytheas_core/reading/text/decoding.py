"""Convert a file of a known encoding to UTF-8, a block at a time."""

import codecs
import re
from collections.abc import Iterator
from typing import IO

import numpy as np
import pyarrow as pa

from pytheas_core.arrays import strings_from_bytes
from pytheas_core.errors import BadHint, Refused
from pytheas_core.reading.limits import MIB

BLOCK_BYTES = 8 * MIB
# Small enough to be recoded within the processor's cache.
_PIECE_BYTES = 1 << 16
# UTF-8 in which each byte that is not UTF-8 is Windows-1252, as when two exports are joined.
MIXED = "utf-8+cp1252"
WESTERN = "cp1252"
# No encoding that is detected has these bytes within a character.
WORD_BREAK = re.compile(rb"[\0-,]")
_NO_CONTINUATION = re.compile(rb"[^\x80-\xbf]")


def _as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode(WESTERN, "replace"), error.end


codecs.register_error("pytheas-western", _as_western)


def as_utf8(file: IO[bytes], encoding: str, start: int = 0) -> Iterator[bytes]:
    """Yield the text from byte `start` in blocks of UTF-8, without a byte order mark.

    Raises `Refused` at a byte that the encoding cannot have.
    """
    decoder = decoder_for(encoding)
    is_source_utf8 = encoding != MIXED and codecs.lookup(encoding).name == "utf-8"
    read = start

    def recoded(block: bytes) -> Iterator[bytes]:
        nonlocal read
        for at in range(0, len(block), _PIECE_BYTES):
            read += len(piece := block[at : at + _PIECE_BYTES])
            yield decoder.decode(piece).encode()

    try:
        for block in read_blocks(file, start):
            ready = is_source_utf8 and not decoder.getstate()[0] and is_utf8(block)
            text = block if ready else b"".join(recoded(block))
            yield text if start else text.removeprefix(codecs.BOM_UTF8)
            start = read = start + len(block)
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        where = ""
        if isinstance(error, UnicodeDecodeError):
            where = f" at byte {read - len(error.object) + error.start + 1:,}"
        message = f"cannot be read as {encoding}{where}. Set its true encoding, or save it again as UTF-8."
        raise Refused("encoding", message) from error


def decoder_for(encoding: str) -> codecs.IncrementalDecoder:
    """Return an incremental decoder. Raises `BadHint` if there is no such text encoding."""
    if encoding == MIXED:
        return codecs.getincrementaldecoder("utf-8")("pytheas-western")
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise BadHint(f"There is no text encoding {encoding!r}. Give one such as 'utf-8' or 'cp1252'.") from error
    return codecs.getincrementaldecoder(encoding)()


def read_blocks(file: IO[bytes], start: int = 0) -> Iterator[bytes]:
    """Yield the file in blocks that end between lines or words, so that each can be checked as UTF-8 by itself."""
    while True:
        file.seek(start + BLOCK_BYTES)
        ahead = file.read(4096)
        file.seek(start)
        if not (block := file.read(BLOCK_BYTES + (ahead.find(b"\n") + 1 or _first_break(ahead)))):
            return
        start += len(block)
        yield block


def _first_break(data: bytes) -> int:
    """Return where the first word ends or, in a very long word, where a UTF-8 character begins."""
    match = WORD_BREAK.search(data) or _NO_CONTINUATION.search(data)
    return match.start() if match else len(data)


def is_utf8(data: bytes) -> bool:
    """Return whether the bytes are valid UTF-8. Arrow checks this without building a Python string."""
    try:
        strings_from_bytes(np.array([0, len(data)], np.int32), data).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
