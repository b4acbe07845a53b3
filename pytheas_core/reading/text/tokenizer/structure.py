"""Index a text's quotes, delimiters and line ends once, both to validate it and to cut it into cells."""

import numpy as np

from pytheas_core.arrays import Integers
from pytheas_core.model import SPACES, Dialect
from pytheas_core.reading.text.tokenizer.bitsets import (
    Bits,
    after,
    before,
    between_pairs,
    bits_at,
    bits_of,
    positions_of,
)

LF, CR, SPACE = b"\n\r "
# No UTF-8 has these bytes. So each can stand in for a delimiter or quote that is not one byte, or that a file lacks.
_DELIMITER, _QUOTE = b"\xf7", b"\xff"


class DialectBytes:
    """A dialect's delimiter and quote as one byte each."""

    def __init__(self, dialect: Dialect) -> None:
        self.is_aligned = dialect.delimiter == SPACES
        own = b" " if self.is_aligned else dialect.delimiter.encode()
        self.delimiter = own if len(own) == 1 else _DELIMITER
        self.quote = dialect.quote.encode() or _QUOTE
        # The file's own delimiter, if the stand-in takes its place.
        self.replaced = own if len(own) > 1 else b""

    def substitute(self, text: bytes) -> bytes:
        """Return the text with a delimiter of several bytes replaced by its one-byte stand-in."""
        return text.replace(self.replaced, self.delimiter) if self.replaced else text


class StructuralIndex:
    """Bitsets of where a text has its delimiters, line ends and quotes, and of which bytes are quoted."""

    def __init__(self, lines: bytes, dialect_bytes: DialectBytes) -> None:
        self.lines, self.dialect_bytes = lines, dialect_bytes
        self.text = np.frombuffer(lines, np.uint8)
        delimiter, quote = ord(dialect_bytes.delimiter), ord(dialect_bytes.quote)
        self.has_quotes, self.has_returns = quote in lines, CR in lines
        present = [delimiter, LF, *[quote] * self.has_quotes, *[CR] * self.has_returns]
        found = dict(zip(present, bits_of(self.text, *present), strict=True))
        nowhere = np.zeros_like(found[LF])
        self.delimiters = found[delimiter]
        # Every byte of the line ends, and the last of each.
        self.ends = self.line_ends = found[LF]
        if self.has_returns:
            self.ends, self.line_ends = found[LF] | found[CR], found[LF] | found[CR] & ~before(found[LF])
        self.borders = self.delimiters | self.ends
        # The quotes that enclose cells or are doubled in them, and those that are only text, as in `12" nail`.
        self.quotes, self.literal_quotes = found.get(quote, nowhere), nowhere
        # From each opening quote up to its closing one, and the quotes that can be neither.
        self.quoted, self.misplaced = nowhere, nowhere
        if self.has_quotes:
            self._pair()
        if self.misplaced.any():
            self.literal_quotes = bits_at(self._literal_positions(), len(self.text))
            self.quotes = self.quotes ^ self.literal_quotes
            self._pair()

    def _pair(self) -> None:
        self.quoted = between_pairs(self.quotes)
        self.misplaced = self.misplaced_by(self.quoted)

    def misplaced_by(self, quoted: Bits) -> Bits:
        """Return the quotes that are neither at the edge of a cell nor doubled, given which bytes are `quoted`."""
        inner = ~(self.quotes | self.borders)
        misplaced: Bits = self.quotes & (quoted & after(inner) | ~quoted & before(inner)) | self.literal_quotes & quoted
        return misplaced

    def _literal_positions(self) -> Integers:
        """Return the positions of the quotes that are only text.

        No quoted cell is open after a quote that follows text. So such a quote is literal if none was open before it
        either.
        """
        late = positions_of(self.quotes & after(~(self.quotes | self.borders)))
        counts = np.diff(positions_of(self.quotes).searchsorted(late), prepend=-1)
        return late.compress(counts & 1 == 1)
