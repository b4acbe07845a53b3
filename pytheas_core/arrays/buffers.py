"""Convert between Arrow arrays, NumPy arrays and Python strings.

These use Arrow's buffers directly because `pa.array` and `Array.to_numpy` import pandas, which takes longer than
reading a small file.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Integers = NDArray[np.integer[Any]]
Bytes = NDArray[np.uint8]


def string_array(values: Sequence[str | None]) -> pa.Array:
    """Return an Arrow string array of the values, with a null for each None."""
    encoded = [value.encode() if value else b"" for value in values]
    offsets = np.fromiter(accumulate(map(len, encoded), initial=0), np.int32, len(encoded) + 1)
    valid = np.array([value is not None for value in values], bool) if None in values else None
    return strings_from_bytes(offsets, b"".join(encoded), valid)


def constant_array(text: str, count: int) -> pa.Array:
    """Return a dictionary-encoded array that holds `text` `count` times."""
    return pa.DictionaryArray.from_arrays(to_arrow(np.zeros(count, np.int32)), string_array([text]), safe=False)


def to_arrow(values: NDArray[Any], valid: Mask | None = None, type: pa.DataType | None = None) -> pa.Array:
    """Return a NumPy array as an Arrow array, which is null where `valid` is false."""
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(type or pa.from_numpy_dtype(values.dtype), len(values), [_validity(valid), data])


def strings_from_bytes(offsets: Integers, data: Bytes | bytes, valid: Mask | None = None) -> pa.Array:
    """Return a string array of the bytes between each 32-bit offset and the next, without a copy."""
    buffers = [_validity(valid), pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def to_numpy(array: pa.Array, dtype: type[np.generic]) -> NDArray[Any]:
    """Return a view of the values of a fixed-width array. The values at its nulls are arbitrary."""
    return np.frombuffer(array.buffers()[1] or b"", dtype, array.offset + len(array))[array.offset :]


def to_mask(booleans: pa.Array) -> Mask:
    """Return a boolean array as a NumPy mask. The values at its nulls are arbitrary."""
    bits = np.unpackbits(np.frombuffer(booleans.buffers()[1], np.uint8), bitorder="little")
    return bits[booleans.offset : booleans.offset + len(booleans)].view(bool)


def offsets_and_bytes(column: pa.Array) -> tuple[Integers, Bytes]:
    """Return the offsets, counted from zero, and the bytes of a string array or a slice of one."""
    _, offsets, data = column.buffers()
    offsets = np.frombuffer(offsets, np.int32, len(column) + 1, 4 * column.offset)
    start, stop = int(offsets[0]), int(offsets[-1])
    return offsets - start if start else offsets, np.frombuffer(data or b"", np.uint8, stop - start, start)


def byte_windows(data: Bytes, starts: Integers, width: int) -> Bytes:
    """Return a matrix with one row for each of `starts`, which holds the `width` bytes from there."""
    everywhere = np.ndarray(len(data) - width + 1, f"V{width}", data, strides=(1,))
    found: Bytes = everywhere[starts].view(np.uint8).reshape(-1, width)
    return found


def offsets_from_lengths(lengths: Integers) -> Integers:
    """Return the offsets of a string array whose values have these lengths in bytes."""
    offsets = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def _validity(valid: Mask | None) -> pa.Buffer | None:
    return None if valid is None or np.count_nonzero(valid) == len(valid) else _bits(valid)


def _bits(flags: NDArray[Any]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
