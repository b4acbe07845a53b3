"""One column of one batch of rows, and its shapes.

A shape is a cell with each digit as 9, so that "£1,250.00" is "£9,999.99". A zero that opens a number stays, since it
tells a code from an amount. A million amounts have a dozen shapes, so Python reasons about the shapes, and array
operations carry the result to every row.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pytheas_core.arrays import (
    Bytes,
    Integers,
    Mask,
    offsets_and_bytes,
    string_array,
    strings_from_bytes,
    to_arrow,
    to_mask,
    to_numpy,
)

ZERO, NINE, MINUS, SPACE = map(np.uint8, b"09- ")
# With more shapes than this, a cell's shape no longer fits in one byte, and the column is likely prose.
MAX_CACHED_SHAPES = 255
# Full-width digits and invisible marks, in UTF-8. Two patterns with fixed first bytes are much quicker than one.
_FULL_WIDTH, _INVISIBLE = re.compile(rb"\xef\xbc[\x90-\x99]"), re.compile(rb"\xe2\x80[\x8b\x8e\x8f\xaa-\xae]")
# Subtracted from a cell's offset, these give its first byte and the last byte of the cell before.
_EDGES = np.array([[0], [1]], np.intp)


@dataclass(slots=True)
class CellCache:
    """Small results about one column of one batch, which are kept from one pass to the next."""

    is_padded: bool | None = None
    shaped: tuple[list[str], Integers] | None = None
    # For a dictionary-encoded column: how many rows have each of its values.
    counts: Integers | None = None


class ColumnCells:
    """The trimmed text of one column of one batch. `filled` marks the cells that are not empty."""

    def __init__(self, source: pa.Array, cache: CellCache | None = None) -> None:
        self._cache = cache = cache or CellCache()
        self.offsets, self.data = offsets_and_bytes(source)
        if cache.is_padded is None:
            cache.is_padded = bool(len(self.data) and (source.null_count or self._may_be_padded()))
        if cache.is_padded:
            if not self.data.all():
                # Fixed-width exports pad with NULs as others do with spaces.
                source = pc.utf8_trim(source, "\0 \t\r\n")
            self.offsets, self.data = offsets_and_bytes(pc.utf8_trim_whitespace(source))
        self.filled: Mask = self.offsets[1:] > self.offsets[:-1]

    def split(self, caches: Sequence[CellCache]) -> Iterator["ColumnCells"]:
        """Yield the columns of equal length that these cells were joined from, filling each one's cache."""
        shapes, height = self.shapes, len(self) // len(caches)
        keys = self.shape_ids.reshape(-1, height) + np.arange(len(caches))[:, None] * len(shapes)
        # Keys are numbered as they first occur, so those of one column are consecutive.
        encoded = to_arrow(keys.ravel()).dictionary_encode()
        used = list(map(shapes.__getitem__, (to_numpy(encoded.dictionary, np.int64) % len(shapes)).tolist()))
        ids = to_numpy(encoded.indices, np.int32).reshape(-1, height)
        firsts, bounds = [*ids[:, 0].tolist(), len(used)], self.offsets[::height]
        ids = ids - ids[:, :1]
        ids = ids.astype(np.min_scalar_type(ids.max()))
        offsets = np.concatenate([self.offsets[:-1].reshape(-1, height), bounds[1:, None]], axis=1) - bounds[:-1, None]
        starts, filled = bounds.tolist(), self.filled.reshape(-1, height)
        for at, cache in enumerate(caches):
            column = ColumnCells.__new__(ColumnCells)
            column.offsets, column.data, column.filled = offsets[at], self.data[starts[at] : starts[at + 1]], filled[at]
            column._cache, cache.is_padded = cache, self._cache.is_padded
            column._remember(used[firsts[at] : firsts[at + 1]], ids[at])
            yield column

    def _may_be_padded(self) -> bool:
        # Spaces, and every byte of a character beyond ASCII, are at most 32 when read with a sign.
        signed = self.data.view(np.int8)
        if signed.min() > SPACE:
            return False
        return bool(signed.take(self.offsets - _EDGES, mode="clip").min() <= SPACE)

    def normalized(self) -> "ColumnCells":
        """Return the cells with full-width digits and signs as ASCII, and without invisible marks."""
        # A cell that begins or ends beyond ASCII counts as padded.
        if not (self._cache.is_padded and (_FULL_WIDTH.search(self.data.data) or _INVISIBLE.search(self.data.data))):
            return self
        text = pc.replace_substring_regex(self.text(), "[\u200b\u200e\u200f\u202a-\u202e]", "")
        for plain in "0123456789.,-+%/:()":
            text = pc.replace_substring(text, chr(ord(plain) + 0xFEE0), plain)
        return ColumnCells(text)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def text(self, valid: Mask | None = None) -> pa.Array:
        """Return the cells as an Arrow string array, with nulls where `valid` is false."""
        return strings_from_bytes(self.offsets, self.data, valid)

    def at(self, rows: Integers) -> list[str]:
        """Return the text of the cells at these indexes."""
        return list(self.text().take(to_arrow(rows)).to_pylist())

    def among(self, texts: Collection[str]) -> Mask:
        """Return a mask of the filled cells whose text is one of `texts`."""
        return to_mask(pc.is_in(self.text(), string_array(list(texts)))) & self.filled

    @property
    def shapes(self) -> list[str]:
        """The distinct shapes."""
        return (self._cache.shaped or self._shape())[0]

    @property
    def shape_ids(self) -> Integers:
        """Each cell's place in `shapes`."""
        return (self._cache.shaped or self._shape())[1]

    def _shape(self) -> tuple[list[str], Integers]:
        shaped = NINE - self.data
        shaped *= shaped < 10
        shaped += self.data
        if len(shaped):
            shaped[self._leading_zeros()] = ZERO
        width = int(self.offsets[1]) if len(self) else 0
        if _repeats(shaped, width, len(self)) and (self.offsets[1:] - self.offsets[:-1] == width).all():
            shapes, ids = [shaped[:width].tobytes().decode()], np.zeros(len(self), np.uint8)
        else:
            encoded = strings_from_bytes(self.offsets, shaped).dictionary_encode()
            shapes, ids = encoded.dictionary.to_pylist(), to_numpy(encoded.indices, np.int32)
        return self._remember(shapes, ids.astype(np.min_scalar_type(len(shapes))))

    def _remember(self, shapes: list[str], ids: Integers) -> tuple[list[str], Integers]:
        if len(shapes) > MAX_CACHED_SHAPES:
            # Prose has as many shapes as cells. Keep those out of the shared cache, so that they are freed.
            self._cache = CellCache(self._cache.is_padded)
        self._cache.shaped = shapes, ids
        return self._cache.shaped

    def _leading_zeros(self) -> Integers:
        """Return the byte offsets of the zeros that start a cell or follow its minus sign."""
        firsts = self.data.take(self.offsets[:-1], mode="clip")
        (rows,) = ((firsts == ZERO) | (firsts == MINUS)).nonzero()
        if not len(rows):
            return np.empty(0, np.intp)
        places = self.offsets[rows] + (firsts[rows] == MINUS)
        zeros: Integers = places[(self.data.take(places, mode="clip") == ZERO) & (places < self.offsets[rows + 1])]
        return zeros

    def spread(self, by_shape: Sequence[Any], dtype: type[np.generic] = np.bool_) -> NDArray[Any]:
        """Return an array with a value for each cell, given a value for each shape."""
        if len(set(by_shape)) == 1:
            return np.full(len(self), by_shape[0], dtype)
        return np.array(by_shape, dtype).take(self.shape_ids)


def _repeats(data: Bytes, width: int, times: int) -> bool:
    """Return whether `data` is one run of `width` bytes repeated. That is quicker to test than to hash."""
    return 0 < len(data) == width * times and bool((data[width:] == data[:-width]).all())
