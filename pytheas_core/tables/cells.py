"""One column of one batch of rows, and its shapes.

A shape is a cell with each digit as 9, so that "£1,250.00" is "£9,999.99". A zero that opens a number stays, since it
tells a code from an amount. A million amounts have a dozen shapes, so Python reasons about the shapes, and array
operations carry the result to every row.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pytheas_core.reading.arrays import Integers, Mask, flags, offsets_and_bytes, strings, to_arrow, to_numpy, to_text

ZERO, NINE, MINUS = (np.uint8(ord(character)) for character in "09-")


class Cells:
    """Trimmed text. A field that a row lacks is empty."""

    def __init__(self, source: pa.Array) -> None:
        self.offsets, self.data = offsets_and_bytes(source)
        # Spaces, and every byte of a character beyond ASCII, are at most 32 when read with a sign.
        if len(self.data) and (source.null_count or self.data.view(np.int8).min() <= ord(" ")):
            if not self.data.all():
                # Fixed-width exports pad with NULs as others do with spaces.
                source = pc.utf8_trim(source, "\0 \t\r\n")
            self.offsets, self.data = offsets_and_bytes(pc.utf8_trim_whitespace(source))
        self.filled: Mask = self.offsets[1:] > self.offsets[:-1]
        # Not a cached_property, whose lock in Python 3.11 would let only one thread work at a time.
        self._shaped: tuple[list[str], Integers] | None = None

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def text(self, valid: Mask | None = None) -> pa.Array:
        return to_text(self.offsets, self.data, valid)

    def at(self, rows: Integers) -> list[str]:
        return list(self.text().take(to_arrow(rows)).to_pylist())

    def among(self, texts: Collection[str]) -> Mask:
        return flags(pc.is_in(self.text(), strings(list(texts)))) & self.filled

    @property
    def shapes(self) -> list[str]:
        """The distinct shapes."""
        return (self._shaped or self._shape())[0]

    @property
    def shape_ids(self) -> Integers:
        """Each cell's place in `shapes`."""
        return (self._shaped or self._shape())[1]

    def _shape(self) -> tuple[list[str], Integers]:
        shaped = NINE - self.data
        shaped *= shaped < 10
        shaped += self.data
        if len(shaped):
            starts = self.offsets[:-1].astype(np.intp)
            starts += self.data.take(starts, mode="clip") == MINUS
            zeros = (self.data.take(starts, mode="clip") == ZERO) & (starts < self.offsets[1:])
            shaped[starts[zeros]] = ZERO
        encoded = to_text(self.offsets, shaped).dictionary_encode()
        self._shaped = encoded.dictionary.to_pylist(), to_numpy(encoded.indices, np.int32).astype(np.intp)
        return self._shaped

    def spread(self, by_shape: Sequence[Any], dtype: type[np.generic] = np.bool_) -> NDArray[Any]:
        """One value for each shape, as one for each cell."""
        if len(set(by_shape)) == 1:
            return np.full(len(self), by_shape[0], dtype)
        return np.array(by_shape, dtype).take(self.shape_ids)
