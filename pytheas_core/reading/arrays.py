"""Arrow arrays made from, and seen as, plain buffers. `pa.array` would import pandas, which outlasts most readings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def strings(values: Sequence[str | None]) -> pa.Array:
    encoded = [value.encode() if value else b"" for value in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    present = np.packbits(np.array([value is not None for value in values], bool), bitorder="little")
    buffers = [pa.py_buffer(buffer) for buffer in (present, offsets, b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(values), buffers)


def pieces(data: bytes, offsets: Sequence[int] | NDArray[Any]) -> pa.Array:
    """The bytes between each offset and the next, without a copy."""
    buffers = [None, pa.py_buffer(np.asarray(offsets, np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)


def from_numpy(numbers: NDArray[Any]) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(numbers))
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), [None, buffer])


def flags(booleans: pa.Array) -> NDArray[np.bool_]:
    """A boolean array that has no nulls."""
    bits = np.unpackbits(np.frombuffer(booleans.buffers()[1], np.uint8), bitorder="little")
    return bits[booleans.offset : booleans.offset + len(booleans)].view(bool)


def offsets_and_bytes(column: pa.Array) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    _, offsets, data = column.buffers()
    return np.frombuffer(offsets, np.int32, len(column) + 1, 4 * column.offset), np.frombuffer(data or b"", np.uint8)
