"""Find the records that can be cut into cells as they are, from the positions of their quotes and line ends."""

import numpy as np

from pytheas_core.arrays import Integers, Mask
from pytheas_core.reading.text.tokenizer.bitsets import (
    Bits,
    after,
    before,
    between_pairs,
    bits_at,
    bits_of,
    last_of,
    positions_of,
)
from pytheas_core.reading.text.tokenizer.structure import SPACE, StructuralIndex

# Any byte beyond ASCII may be part of a letter.
_IS_IN_WORD = np.array([byte > 127 or chr(byte).isalnum() or byte == ord("_") for byte in range(256)])


class RecordValidator:
    """Checks the quoting of records. Every text that it is given must end with a line end."""

    def __init__(self, escape: str, width: int) -> None:
        self._escape, self._width = escape.encode(), width
        self._max_harmless_delimiters = min(max(width - 2, 0), 20)

    def valid_prefix(self, structure: StructuralIndex) -> int:
        """Return how many bytes of whole, valid records the text starts with."""
        escapes = self._escapes(structure)
        if not len(escapes) and not structure.has_quotes:
            return len(structure.lines)
        faults = [
            escapes,
            positions_of(structure.misplaced),
            self._ambiguous_quotes(structure, structure.quoted),
        ]
        if (breaks := structure.ends & structure.quoted).any():
            faults.append(self._swallowed_rows(structure, breaks))
        return last_of(structure.ends ^ breaks, int(np.concatenate(faults).min(initial=len(structure.lines)))) + 1

    def valid_lines(self, structure: StructuralIndex, starts: Integers) -> Mask:
        """Return whether each line is a valid record by itself. `starts` ends with the length of the text."""
        valid: Mask = np.diff(positions_of(structure.quotes).searchsorted(starts)) & 1 == 0
        # A quote that its line leaves open closes with the line.
        quoted = between_pairs(structure.quotes | bits_at(starts[1:][~valid] - 1, len(structure.text)))
        faults = [
            self._escapes(structure),
            positions_of(structure.misplaced_by(quoted)),
            self._ambiguous_quotes(structure, quoted),
        ]
        valid[starts.searchsorted(np.concatenate(faults), "right") - 1] = False
        return valid

    def _escapes(self, structure: StructuralIndex) -> Integers:
        r"""Return the positions of the escapes that have something to escape, which the backslash of `\N` has not."""
        if not self._escape or self._escape not in structure.lines:
            return np.empty(0, np.intp)
        (escapes,) = bits_of(structure.text, ord(self._escape))
        return positions_of(escapes & before(escapes | structure.quotes | structure.literal_quotes | structure.borders))

    def _ambiguous_quotes(self, structure: StructuralIndex, quoted: Bits) -> Integers:
        """Return the positions of the literal quotes that may open or close a cell after all.

        Those are the quotes after a cell's padding, joined to the cell before, or in a record that has too many fields
        or several lines.
        """
        if not len(literal_quotes := positions_of(structure.literal_quotes)):
            return literal_quotes
        (spaces,) = bits_of(structure.text, SPACE)
        padded = positions_of(structure.literal_quotes & after(spaces & ~after(~(spaces | structure.borders))))
        delimiters, ends = positions_of(structure.delimiters & ~quoted), positions_of(structure.ends & ~quoted)
        records = ends.searchsorted(literal_quotes)
        cells = delimiters.searchsorted(literal_quotes) + records
        glued = (np.bincount(cells)[cells] == 1) & _IS_IN_WORD[structure.text[literal_quotes + 1]]
        widths = np.diff(delimiters.searchsorted(ends), prepend=0, append=len(delimiters)) + 1
        is_odd = widths > self._width
        is_odd[ends.searchsorted(positions_of(structure.ends & quoted))] = True
        return np.concatenate([padded, literal_quotes[glued | is_odd[records]]])

    def _swallowed_rows(self, structure: StructuralIndex, breaks: Bits) -> Integers:
        """Return the starts of the multi-line cells that may be rows swallowed by an unclosed quote.

        A cell is not suspect if its delimiters are punctuation, or too few for a row.
        """
        quotes, quoted, delimiters = structure.quotes, structure.quoted, structure.delimiters & structure.quoted
        dividing = positions_of(delimiters & ~before(bits_of(structure.text, SPACE)[0]))
        if not len(dividing):
            return dividing
        starts = positions_of(quotes & quoted & ~after(quotes))
        stops = np.append(positions_of(quotes & ~quoted & ~before(quotes)), len(structure.text))
        broken = starts.searchsorted(positions_of(breaks)) - 1
        edges = np.array([starts.take(broken, mode="clip"), stops.take(broken, mode="clip")])
        (count,), (divides,) = (
            np.diff(each.searchsorted(edges), axis=0) for each in (positions_of(delimiters), dividing)
        )
        found: Integers = edges[0, (count > self._max_harmless_delimiters) & (divides > 0)]
        return found
