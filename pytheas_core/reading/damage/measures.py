"""Vectorised measures of a batch's rows, so that only the few that stand out are checked one by one."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pytheas_core.arrays import map_distinct, offsets_and_bytes, to_mask

_IS_DIGIT = np.array([chr(byte) in "0123456789" for byte in range(256)], np.uint64)


def field_counts(cells: pa.RecordBatch) -> NDArray[Any]:
    """Return how many fields each row has."""
    counts = np.full(len(cells), cells.num_columns)
    for column in cells.columns:
        if column.null_count:
            counts -= to_mask(column.is_null())
    return counts


def last_filled(cells: pa.RecordBatch) -> NDArray[Any]:
    """Return the number of each row's last column that holds more than white space. A blank row has 0."""
    last = np.zeros(len(cells), int)
    for number in range(cells.num_columns, 0, -1):
        if last.all():
            break
        last += (map_distinct(_are_filled, cells.column(number - 1)) & (last == 0)) * number
    return last


def _are_filled(cells: pa.Array) -> NDArray[np.bool_]:
    offsets, _ = offsets_and_bytes(pc.utf8_trim_whitespace(cells))
    return offsets[1:] > offsets[:-1]


def row_patterns(cells: pa.RecordBatch) -> NDArray[np.uint64]:
    """Return a hash of each row that is equal where the same cells are absent, empty, or begin or end in a digit."""
    hashes = field_counts(cells).astype(np.uint64)
    for column in cells.columns:
        offsets, data = offsets_and_bytes(column)
        hashes *= np.uint64(1_000_003)
        if len(data):
            first, last = (_IS_DIGIT[data.take(places, mode="clip")] for places in (offsets[:-1], offsets[1:] - 1))
            hashes += (1 + first + 2 * last) * (np.diff(offsets) > 0)
    return hashes
