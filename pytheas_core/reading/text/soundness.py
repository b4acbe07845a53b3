"""Which records Arrow's parser reads right, judged from the places of their quotes and line ends."""

import numpy as np

from pytheas_core.reading.arrays import Bytes, Integers, Mask
from pytheas_core.reading.origin import Dialect
from pytheas_core.reading.text.bits import Bits, after, before, between_pairs, bits_of, last_of, places_of

_LF, _CR, _SPACE = b"\n\r "


class Soundness:
    """`delimiter` and `quote` are those that the parser will be given. Every text ends with a line end."""

    def __init__(self, dialect: Dialect, delimiter: str, quote: str, width: int) -> None:
        self._delimiter, self._quote = ord(delimiter), ord(quote)
        self._is_foreign = dialect.delimiter not in (delimiter, "")
        # The signs that the parser would take in another way than the file means them.
        self._misread = (dialect.escape + quote * (not dialect.quote) + delimiter * (not dialect.delimiter)).encode()
        self._few = min(max(width - 2, 0), 20)

    def prefix(self, lines: bytes) -> int:
        """How many bytes of whole, sound records the text opens with."""
        if self._is_foreign:
            return 0
        faults = [place for sign in self._misread if (place := lines.find(sign)) >= 0]
        if not faults and self._quote not in lines:
            return len(lines)
        text = np.frombuffer(lines, np.uint8)
        quotes, delimiters, ends = self._signs(lines)
        quoted = between_pairs(quotes)
        faults += _misplaced(quotes, quoted, delimiters | ends)[:1].tolist()
        if (breaks := ends & quoted).any():
            faults += self._swallowing(text, quotes, quoted, delimiters & quoted, breaks)[:1].tolist()
        return last_of(ends ^ breaks, min(faults, default=len(text))) + 1

    def of_lines(self, lines: bytes, starts: Integers) -> Mask:
        """Whether each line is a sound record by itself. `starts` ends with the length of the text."""
        text = np.frombuffer(lines, np.uint8)
        if self._is_foreign:
            return np.isin(text[starts[:-1]], (_LF, _CR))
        quotes, delimiters, ends = self._signs(lines)
        sound: Mask = np.diff(places_of(quotes).searchsorted(starts)) & 1 == 0
        # A quote that its line leaves open closes with the line.
        left_open = np.zeros_like(text)
        left_open[starts[1:][~sound] - 1] = 1
        faults = [_misplaced(quotes, between_pairs(quotes | bits_of(left_open, 1)[0]), delimiters | ends)]
        faults += [np.flatnonzero(text == sign) for sign in self._misread]
        sound[starts.searchsorted(np.concatenate(faults), "right") - 1] = False
        return sound

    def _signs(self, lines: bytes) -> tuple[Bits, Bits, Bits]:
        """The quotes, the delimiters and the line ends."""
        text = np.frombuffer(lines, np.uint8)
        quotes, delimiters, *ends = bits_of(text, self._quote, self._delimiter, _LF, *[_CR] * (_CR in lines))
        return quotes, delimiters, ends[0] | ends[-1]

    def _swallowing(self, text: Bytes, quotes: Bits, quoted: Bits, delimiters: Bits, breaks: Bits) -> Integers:
        """A cell of several lines may be swallowed rows, unless its delimiters are punctuation or too few for a row."""
        dividing = places_of(delimiters & ~before(bits_of(text, _SPACE)[0]))
        if not len(dividing):
            return dividing
        starts = places_of(quotes & quoted & ~after(quotes))
        stops = np.append(places_of(quotes & ~quoted & ~before(quotes)), len(text))
        broken = starts.searchsorted(places_of(breaks)) - 1
        edges = np.array([starts.take(broken, mode="clip"), stops.take(broken, mode="clip")])
        (count,), (divides,) = (np.diff(each.searchsorted(edges), axis=0) for each in (places_of(delimiters), dividing))
        found: Integers = edges[0, (count > self._few) & (divides > 0)]
        return found


def _misplaced(quotes: Bits, quoted: Bits, others: Bits) -> Integers:
    """The quotes that are neither at the edge of a cell nor doubled, in order. `others` are where cells end."""
    inner = ~(quotes | others)
    return places_of(quotes & (quoted & after(inner) | ~quoted & before(inner)))
