"""Choose the bytes from which a file's encoding is detected. A large file's only accent may be on its last line."""

import codecs
from typing import IO

import numpy as np

from pytheas_core.reading.text.decoding import WORD_BREAK, is_utf8, read_blocks

_HEAD_BYTES = 8192
_CONTROL_BYTES = bytes([0, *range(2, 9), *range(14, 27)])
# Text has hardly any control bytes, while UTF-16 and binary files have many.
_MAX_CONTROL_SHARE = 0.01
_SAMPLE_LINES = 200
# Each block of the file adds some lines, even once the sample is full.
_MIN_LINES_PER_BLOCK = 8
_CONTEXT_BYTES = 120
_LONG_LINE_BYTES = 10_000


def wide_or_binary_head(file: IO[bytes]) -> bytes:
    """Return the start of a file that looks like UTF-16, UTF-32 or binary data, and no bytes for any other file."""
    file.seek(0)
    head = file.read(_HEAD_BYTES)
    # Old programs end a text file with Ctrl-Z or NULs.
    text = head.rstrip(b"\x1a\0") or head
    controls = len(text) - len(text.translate(None, _CONTROL_BYTES))
    has_mark = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return head if has_mark or controls > _MAX_CONTROL_SHARE * len(text) else b""


def non_ascii_lines(file: IO[bytes], start: int) -> bytes:
    """Return a sample of the lines that are not ASCII, spread from `start` to the end of the file. It may be empty."""
    lines: list[bytes] = []
    not_utf8: list[bytes] = []
    for block in read_blocks(file, start):
        if block.isascii():
            continue
        positions = np.flatnonzero(np.frombuffer(block, np.uint8) > 127)
        wanted = max(_SAMPLE_LINES - len(lines), _MIN_LINES_PER_BLOCK)
        excerpts = _excerpts(block, positions[:: len(positions) // wanted + 1].tolist())
        lines += [line for line in excerpts if len(line) < _LONG_LINE_BYTES] or ([] if lines else excerpts[:1])
        # The sample must include a byte that is not UTF-8, even if the file has only one.
        if not not_utf8 and not is_utf8(block):
            try:
                block.decode()
            except UnicodeDecodeError as error:
                not_utf8 = _excerpts(error.object, [error.start])
    chosen = not_utf8 + lines[:: len(lines) // _SAMPLE_LINES + 1]
    return b"\n".join([b"", *dict.fromkeys(chosen), b""]) if chosen else b""


def _excerpts(block: bytes, positions: list[int]) -> list[bytes]:
    """Return the line around each position, cut between words if it is long."""
    found, done = [], 0
    for position in positions:
        if position >= done:
            low, high = max(done, position - _CONTEXT_BYTES), position + _CONTEXT_BYTES
            start = block.rfind(b"\n", low, position) + 1 or max(
                done, *(block.rfind(c, done, low) for c in b"\n\r\t ,")
            )
            stop = block.find(b"\n", position, high)
            done = stop if stop >= 0 else match.start() if (match := WORD_BREAK.search(block, high)) else len(block)
            found.append(block[start:done])
    return found
