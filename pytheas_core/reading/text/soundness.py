"""Which records can be cut into cells as they are, judged from the places of their quotes and line ends."""

import numpy as np

from pytheas_core.reading.arrays import Integers, Mask
from pytheas_core.reading.text.bits import Bits, after, before, between_pairs, bits_at, bits_of, last_of, places_of
from pytheas_core.reading.text.signs import SPACE, Signs

# Any byte beyond ASCII may be part of a letter.
_IS_LETTER = np.array([byte > 127 or chr(byte).isidentifier() for byte in range(256)])


class Soundness:
    """Every text ends with a line end."""

    def __init__(self, escape: str, width: int) -> None:
        self._escape, self._width = escape.encode(), width
        self._few = min(max(width - 2, 0), 20)

    def prefix(self, signs: Signs) -> int:
        """How many bytes of whole, sound records the text opens with."""
        escapes = self._escapes(signs)
        if not len(escapes) and not signs.has_quotes:
            return len(signs.lines)
        faults = [escapes, places_of(signs.misplaced), self._doubtful_strays(signs, signs.quoted)]
        if (breaks := signs.ends & signs.quoted).any():
            faults.append(self._swallowing(signs, breaks))
        return last_of(signs.ends ^ breaks, int(np.concatenate(faults).min(initial=len(signs.lines)))) + 1

    def of_lines(self, signs: Signs, starts: Integers) -> Mask:
        """Whether each line is a sound record by itself. `starts` ends with the length of the text."""
        sound: Mask = np.diff(places_of(signs.quotes).searchsorted(starts)) & 1 == 0
        # A quote that its line leaves open closes with the line.
        quoted = between_pairs(signs.quotes | bits_at(starts[1:][~sound] - 1, len(signs.text)))
        faults = [self._escapes(signs), places_of(signs.misplaced_by(quoted)), self._doubtful_strays(signs, quoted)]
        sound[starts.searchsorted(np.concatenate(faults), "right") - 1] = False
        return sound

    def _escapes(self, signs: Signs) -> Integers:
        r"""Those that have something to escape, as the backslash of `\N` has not."""
        if not self._escape or self._escape not in signs.lines:
            return np.empty(0, np.intp)
        (escapes,) = bits_of(signs.text, ord(self._escape))
        return places_of(escapes & before(escapes | signs.quotes | signs.strays | signs.borders))

    def _doubtful_strays(self, signs: Signs, quoted: Bits) -> Integers:
        """Those that may open or close a cell after all: after its padding, glued to the cell before, or in a record
        that has too many fields or several lines."""
        if not len(strays := places_of(signs.strays)):
            return strays
        (spaces,) = bits_of(signs.text, SPACE)
        padded = places_of(signs.strays & after(spaces & ~after(~(spaces | signs.borders))))
        delimiters, ends = places_of(signs.delimiters & ~quoted), places_of(signs.ends & ~quoted)
        records = ends.searchsorted(strays)
        cells = delimiters.searchsorted(strays) + records
        glued = (np.bincount(cells)[cells] == 1) & _IS_LETTER[signs.text[strays + 1]]
        widths = np.diff(delimiters.searchsorted(ends), prepend=0, append=len(delimiters)) + 1
        is_odd = widths > self._width
        is_odd[ends.searchsorted(places_of(signs.ends & quoted))] = True
        return np.concatenate([padded, strays[glued | is_odd[records]]])

    def _swallowing(self, signs: Signs, breaks: Bits) -> Integers:
        """A cell of several lines may be swallowed rows, unless its delimiters are punctuation or too few for a row."""
        quotes, quoted, delimiters = signs.quotes, signs.quoted, signs.delimiters & signs.quoted
        dividing = places_of(delimiters & ~before(bits_of(signs.text, SPACE)[0]))
        if not len(dividing):
            return dividing
        starts = places_of(quotes & quoted & ~after(quotes))
        stops = np.append(places_of(quotes & ~quoted & ~before(quotes)), len(signs.text))
        broken = starts.searchsorted(places_of(breaks)) - 1
        edges = np.array([starts.take(broken, mode="clip"), stops.take(broken, mode="clip")])
        (count,), (divides,) = (np.diff(each.searchsorted(edges), axis=0) for each in (places_of(delimiters), dividing))
        found: Integers = edges[0, (count > self._few) & (divides > 0)]
        return found
