"""Which records can be cut into cells as they are, judged from the places of their quotes and line ends."""

import numpy as np

from pytheas_core.reading.arrays import Bytes, Integers, Mask
from pytheas_core.reading.origin import Dialect
from pytheas_core.reading.text.bits import Bits, after, before, between_pairs, bits_of, last_of, places_of
from pytheas_core.reading.text.signs import CR, LF, Signs

_SPACE = ord(" ")


class Soundness:
    """`delimiter` and `quote` are those of the signs. Every text ends with a line end."""

    def __init__(self, dialect: Dialect, delimiter: str, quote: str, width: int) -> None:
        self._is_foreign = dialect.delimiter not in (delimiter, "")
        # The signs that the parser would take in another way than the file means them.
        self._misread = (dialect.escape + quote * (not dialect.quote) + delimiter * (not dialect.delimiter)).encode()
        self._few = min(max(width - 2, 0), 20)

    def prefix(self, signs: Signs) -> int:
        """How many bytes of whole, sound records the text opens with."""
        if self._is_foreign:
            return 0
        faults = [place for sign in self._misread if (place := signs.lines.find(sign)) >= 0]
        if not faults and not signs.has_quotes:
            return len(signs.lines)
        quotes, quoted, delimiters, ends = signs.quotes, signs.quoted, signs.delimiters, signs.ends
        faults += _misplaced(quotes, quoted, delimiters | ends)[:1].tolist()
        if (breaks := ends & quoted).any():
            faults += self._swallowing(signs.text, quotes, quoted, delimiters & quoted, breaks)[:1].tolist()
        return last_of(ends ^ breaks, min(faults, default=len(signs.lines))) + 1

    def of_lines(self, signs: Signs, starts: Integers) -> Mask:
        """Whether each line is a sound record by itself. `starts` ends with the length of the text."""
        text, quotes = signs.text, signs.quotes
        if self._is_foreign:
            return np.isin(text[starts[:-1]], (LF, CR))
        sound: Mask = np.diff(places_of(quotes).searchsorted(starts)) & 1 == 0
        # A quote that its line leaves open closes with the line.
        left_open = np.zeros_like(text)
        left_open[starts[1:][~sound] - 1] = 1
        quoted = between_pairs(quotes | bits_of(left_open, 1)[0])
        faults = [_misplaced(quotes, quoted, signs.delimiters | signs.ends)]
        faults += [np.flatnonzero(text == sign) for sign in self._misread]
        sound[starts.searchsorted(np.concatenate(faults), "right") - 1] = False
        return sound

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
