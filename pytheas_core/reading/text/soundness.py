"""Which records Arrow's parser reads right, judged from the places of their quotes and line ends."""

import numpy as np

from pytheas_core.reading.arrays import Bytes, Integers, Mask
from pytheas_core.reading.grid import Dialect

_LF, _CR, _SPACE = b"\n\r "
# Small enough to stay in the processor's cache.
_STRETCH = 1 << 18


class Soundness:
    """`delimiter` and `quote` are those that the parser will be given. Every text ends with a line end."""

    def __init__(self, dialect: Dialect, delimiter: str, quote: str, width: int) -> None:
        self._delimiter, self._quote = ord(delimiter), ord(quote)
        self._is_foreign = dialect.delimiter not in (delimiter, "")
        # The signs that the parser would take in another way than the file means them.
        self._misread = (dialect.escape + quote * (not dialect.quote) + delimiter * (not dialect.delimiter)).encode()
        self._borders = np.zeros(256, bool)
        self._borders[[self._delimiter, self._quote, _LF, _CR]] = True
        self._few = min(max(width - 2, 0), 20)

    def prefix(self, lines: bytes) -> int:
        """How many bytes of whole, sound records the text opens with."""
        if self._is_foreign:
            return 0
        faults = [place for sign in self._misread if (place := lines.find(sign)) >= 0]
        if not faults and self._quote not in lines:
            return len(lines)
        text = np.frombuffer(lines, np.uint8)
        places, is_quote = self._signs(text)
        quotes, ends = places[is_quote], places[~is_quote]
        opening, closing = quotes[::2], quotes[1::2]
        faults += self._misplaced(text, opening, closing)[:1].tolist()
        # Each sign before a line end is a line end or a quote, so its place among them says how many are quotes.
        quoted = (np.flatnonzero(~is_quote) - np.arange(len(ends))) & 1 == 1
        if quoted.any():
            faults += self._swallowing(text, opening, closing, ends[quoted])[:1].tolist()
            ends = ends[~quoted]
        whole = ends.searchsorted(min(faults, default=len(text)))
        return int(ends[whole - 1]) + 1 if whole else 0

    def of_lines(self, lines: bytes, starts: Integers) -> Mask:
        """Whether each line is a sound record by itself. `starts` ends with the length of the text."""
        text = np.frombuffer(lines, np.uint8)
        if self._is_foreign:
            return np.isin(text[starts[:-1]], (_LF, _CR))
        quotes = np.flatnonzero(text == self._quote)
        above = quotes.searchsorted(starts)
        counts = np.diff(above)
        closes = (np.arange(len(quotes)) - np.repeat(above[:-1], counts)) & 1 == 1
        faults = [self._misplaced(text, quotes[~closes], quotes[closes])]
        faults += [np.flatnonzero(text == sign) for sign in self._misread]
        sound: Mask = counts & 1 == 0
        sound[starts.searchsorted(np.concatenate(faults), "right") - 1] = False
        return sound

    def _signs(self, text: Bytes) -> tuple[Integers, Mask]:
        """The places of the quotes and line ends, and which of them are quotes."""
        found = []
        for start in range(0, len(text), _STRETCH):
            part = text[start : start + _STRETCH]
            found.append(np.flatnonzero((part == self._quote) | (part == _LF) | (part == _CR)) + start)
        places = np.concatenate(found)
        return places, text.take(places) == self._quote

    def _misplaced(self, text: Bytes, opening: Integers, closing: Integers) -> Integers:
        """The quotes that are neither at the edge of a cell nor doubled, in order."""
        early = opening[~self._borders.take(text.take(opening - 1))]
        late = closing[~self._borders.take(text.take(closing + 1))]
        return np.sort(np.concatenate([early, late]))

    def _swallowing(self, text: Bytes, opening: Integers, closing: Integers, breaks: Integers) -> Integers:
        """A cell of several lines may be swallowed rows, unless its delimiters are punctuation or too few for a row."""
        starts = opening[text.take(opening - 1) != self._quote]
        stops = np.append(closing[text.take(closing + 1) != self._quote], len(text))
        broken = starts.searchsorted(breaks) - 1
        edges = np.array([starts.take(broken, mode="clip"), stops.take(broken, mode="clip")])
        delimiters = np.flatnonzero(text == self._delimiter)
        dividing = delimiters[text.take(delimiters + 1) != _SPACE]
        (count,), (divides,) = (np.diff(each.searchsorted(edges), axis=0) for each in (delimiters, dividing))
        found: Integers = edges[0, (count > self._few) & (divides > 0)]
        return found
