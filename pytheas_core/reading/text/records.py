"""Cut a stream of text into blocks of whole, well-formed records.

The parser takes quotes in pairs, so a stray one would swallow the rows below. Each block is checked first, and the few
records that fail are split with care and written again in good form.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from pytheas_core.errors import Refused
from pytheas_core.reading.limits import MAX_ROW_BYTES, MIB
from pytheas_core.reading.origin import Dialect
from pytheas_core.reading.text.quotes import Splitter
from pytheas_core.reading.text.signs import Signs
from pytheas_core.reading.text.soundness import Soundness

# One character for each byte, so that a place in the text is the same place in the block.
_BYTEWISE = "latin-1"


@dataclass
class Block:
    # The block is so many of the first bytes of their text.
    signs: Signs
    size: int
    # The rows in which an opening quote was kept as text, counted back from the block's last row, which is 0.
    unclosed: list[int]


class Records:
    def __init__(self, dialect: Dialect, width: int, trust_quotes: bool = False) -> None:
        # Those of the blocks that come out, which have no escapes.
        self._delimiter = dialect.delimiter if len(dialect.delimiter.encode()) == 1 else "\x1f"
        self._quote = dialect.quote or '"'
        # Known once the last block is out: whether the text lacks a last line end, and whether a later quote would
        # have closed an unclosed one, making one cell of several rows.
        self.open_ended = False
        self.closable = False
        self._dialect = dialect
        self._width = width
        self._trust_quotes = trust_quotes
        self._soundness = Soundness(dialect, self._delimiter, self._quote, width)

    def blocks(self, text: Iterable[bytes]) -> Iterator[Block]:
        # Each column of each block has a cost of its own, so a wide file gets larger blocks.
        pieces, together = filter(None, text), min(self._width // 100 + 1, 4)
        stream = iter(lambda: b"".join(islice(pieces, together)), b"")
        rest, piece = b"", next(stream, None)
        while piece is not None:
            data, piece = rest + piece, next(stream, None)
            if piece is None:
                # Old programs end a file with Ctrl-Z, or fill its last block with NULs.
                data = data.rstrip(b"\x1a\0")
                self.open_ended = bool(data) and not data.endswith((b"\n", b"\r"))
                data += b"\n" * self.open_ended
                end = len(data)
            else:
                end = data.rfind(b"\n") + 1
                end = max(end, data.rfind(b"\r", end, -1) + 1)  # A last CR may be half of a line end.
            if len(data) - end > MAX_ROW_BYTES:
                message = f"has a row of over {MAX_ROW_BYTES // MIB} MiB, which is the limit. Check its line ends."
                raise Refused("row_too_long", message)
            block, used = self._whole_records(data[:end], more=piece is not None)
            rest = data[used:]
            if block.size:
                yield block

    def _whole_records(self, lines: bytes, more: bool) -> tuple[Block, int]:
        """The block, and how many bytes it took. A record that goes on in the text to come is left for later."""
        signs = self._signs(lines)
        sound = self._soundness.prefix(signs)
        mended, unclosed, used = self._mend(lines[sound:], more) if sound < len(lines) else (b"", [], 0)
        signs = self._signs(lines[:sound] + mended) if mended else signs
        return Block(signs, sound + len(mended), unclosed), sound + used

    def _signs(self, lines: bytes) -> Signs:
        return Signs(lines, ord(self._delimiter), ord(self._quote))

    def _mend(self, lines: bytes, more: bool) -> tuple[bytes, list[int], int]:
        """The records in good form, those with an unclosed quote, and how many bytes they took."""
        places = np.cumsum([0, *map(len, lines.splitlines(keepends=True))])
        starts, sound = places.tolist(), self._soundness.of_lines(self._signs(lines), places).tolist()
        text = lines.decode(_BYTEWISE)
        splitter = Splitter(
            self._dialect.delimiter.encode().decode(_BYTEWISE), self._dialect.quote, self._dialect.escape
        )
        records, unclosed, line = [], [], 0
        while line < len(sound):
            start, end = starts[line], starts[line + 1]
            if sound[line]:
                records.append(lines[start:end])
                line += 1
                continue
            try:
                strict = splitter.strictly(text, start)
            except EOFError:
                if more and len(text) - start <= MAX_ROW_BYTES:
                    break
                strict = None
            if strict and strict[1] > end and self._swallows_rows(splitter, text[start : strict[1]], strict[0].cells):
                self.closable, strict = True, None
            if strict and (strict[1] > end or len(strict[0].cells) <= self._width):
                split, end = strict
            else:
                split = splitter.leniently(text[start:end], self._width)
                split = strict[0] if strict and len(split.cells) != self._width else split
            if split.unclosed:
                unclosed.append(len(records))
            records.append(self._written(split.cells))
            line = bisect_left(starts, end, line)
        return b"".join(records), [len(records) - 1 - row for row in unclosed], starts[line]

    def _swallows_rows(self, splitter: Splitter, record: str, cells: list[str]) -> bool:
        """Whether each line of a record would be a full row by itself, were its quotes plain text."""
        divides = re.compile(re.escape(self._delimiter) + "(?! )")
        if self._trust_quotes or not any(divides.search(cell) for cell in cells if "\n" in cell or "\r" in cell):
            return False
        lines = re.findall(r"[^\r\n]+", record)
        return any(
            all(line.count(self._delimiter) >= width - 1 for line in lines)
            and all(len(splitter.leniently(line, width).cells) == width for line in lines)
            for width in {len(cells), self._width} - {1}
        )

    def _written(self, cells: list[str]) -> bytes:
        q = self._quote
        return (q + (q + self._delimiter + q).join(cell.replace(q, q + q) for cell in cells) + q + "\n").encode(
            _BYTEWISE
        )
