"""Typed Arrow arrays with nulls, to NumPy and back. They go through buffers, since Arrow's converters import pandas."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pytheas_core.reading.arrays import offsets_and_bytes

Mask = NDArray[np.bool_]
Integers = NDArray[np.integer[Any]]
Bytes = NDArray[np.uint8]


def to_arrow(values: NDArray[Any], valid: Mask | None = None, type: pa.DataType | None = None) -> pa.Array:
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(type or pa.from_numpy_dtype(values.dtype), len(values), [_validity(valid), data])


def to_numpy(array: pa.Array, dtype: type[np.generic]) -> NDArray[Any]:
    """The values of a fixed-width array. Those under its nulls mean nothing."""
    return np.frombuffer(array.buffers()[1] or b"", dtype, array.offset + len(array))[array.offset :]


def to_text(offsets: Integers, data: Bytes, valid: Mask | None = None) -> pa.Array:
    buffers = [_validity(valid), pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def offsets_of(lengths: Integers) -> Integers:
    offsets = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def string_buffers(array: pa.Array) -> tuple[Integers, Bytes]:
    """The offsets, counted from zero, and the bytes of a string array or a slice of one."""
    offsets, data = offsets_and_bytes(array)
    start, stop = int(offsets[0]), int(offsets[-1])
    return offsets - start if start else offsets, data[start:stop]


def _validity(valid: Mask | None) -> pa.Buffer | None:
    return None if valid is None or valid.all() else _bits(valid)


def _bits(flags: NDArray[Any]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
