"""Arrow arrays to NumPy and back, through their buffers. Arrow's own converters import pandas, which takes 0.3 s."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Integers = NDArray[np.integer[Any]]
Bytes = NDArray[np.uint8]


def to_arrow(values: NDArray[Any], valid: Mask | None = None, type: pa.DataType | None = None) -> pa.Array:
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(type or pa.from_numpy_dtype(values.dtype), len(values), [_validity(valid), data])


def to_numpy(array: pa.Array, dtype: type[np.generic]) -> NDArray[Any]:
    """The values of a fixed-width array. Those under its nulls mean nothing."""
    return np.frombuffer(array.buffers()[1] or b"", dtype, array.offset + len(array))[array.offset :]


def to_mask(flags: pa.Array) -> Mask:
    return to_numpy(flags.cast(pa.uint8()), np.bool_)


def strings(offsets: Integers, data: Bytes | bytes, valid: Mask | None = None) -> pa.Array:
    buffers = [_validity(valid), pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def strings_of(texts: Sequence[str | bytes]) -> pa.Array:
    encoded = [text.encode() if isinstance(text, str) else text for text in texts]
    return strings(offsets_of(np.array([len(text) for text in encoded], np.int32)), b"".join(encoded))


def offsets_of(lengths: Integers) -> Integers:
    offsets = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def string_buffers(array: pa.Array) -> tuple[Integers, Bytes]:
    """The offsets, counted from zero, and the bytes of a string array or a slice of one."""
    _, offsets_buffer, data = array.buffers()
    offsets = np.frombuffer(offsets_buffer, np.int32, len(array) + 1, 4 * array.offset)
    start, stop = int(offsets[0]), int(offsets[-1])
    return offsets - start if start else offsets, np.frombuffer(data or b"", np.uint8)[start:stop]


def _validity(valid: Mask | None) -> pa.Buffer | None:
    return None if valid is None or valid.all() else _bits(valid)


def _bits(flags: NDArray[Any]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
