"""Find a header among rows that are all text. Its cells are of the same kinds as theirs, so only its words differ."""

from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pytheas_core.arrays import byte_windows, offsets_and_bytes, string_array, to_arrow
from pytheas_core.discovery.words import ENDS_IN_COLUMN_NAME, VOCABULARY, roles

# For speed, cells are compared by a hash of their last few bytes.
ENDING_BYTES, HASH_BITS = 4, 16
# Fewer rows than this do not show which values a column repeats.
MIN_ROWS = 24
# This many columns from the left are enough to recognise a header.
MAX_COLUMNS = 12
# A column repeats its values if more than this share of its cells have a value that comes at least three times.
REPEATING_SHARE = 0.9
# Only the last word of a cell matters, so only its end is split into words.
TAIL_CHARACTERS = 60


def find_text_headers(cells: pa.RecordBatch) -> NDArray[np.bool_]:
    """Return which rows look like headers.

    Such a row is mostly common column names, or has values that come only once in columns that repeat their others.
    """
    if len(cells) < MIN_ROWS:
        return np.zeros(len(cells), np.bool_)
    columns = cells.columns[:MAX_COLUMNS]
    endings = _endings(pa.concat_arrays(columns)).reshape(len(columns), -1)
    uses = np.array([np.bincount(column)[column] for column in endings >> 4])
    repeating = uses[(uses > 2).mean(axis=1) > REPEATING_SHARE]
    found: NDArray[np.bool_] = (repeating == 1).sum(axis=0) > max(1, len(repeating) // 2)

    enough = max(len(columns) / 2, 2)
    likely = np.flatnonzero(_name_endings()[endings].sum(axis=0) >= enough)
    if len(likely):
        rows = zip(*(column.take(to_arrow(likely)).to_pylist() for column in columns), strict=True)
        found[likely] |= [
            sum(roles((text or "")[-TAIL_CHARACTERS:]) >= ENDS_IN_COLUMN_NAME for text in row) >= enough for row in rows
        ]
    return found


def _endings(cells: pa.Array) -> NDArray[np.int64]:
    """Return a hash of the last bytes of each cell, ignoring letter case."""
    offsets, text = offsets_and_bytes(cells)
    padded = np.concatenate([np.zeros(ENDING_BYTES, np.uint8), text | 0x20])
    last_four = byte_windows(padded, offsets[1:], ENDING_BYTES).view("<u4").ravel()
    # Drop the bytes before a short cell, which belong to the cell before it.
    own = last_four >> (8 * np.maximum(ENDING_BYTES - (offsets[1:] - offsets[:-1]), 0)).astype(np.uint32)
    hashes: NDArray[np.int64] = (own * np.uint32(2654435761) >> (32 - HASH_BITS)).astype(np.int64)
    return hashes


@cache
def _name_endings() -> NDArray[np.bool_]:
    """Return, for each hash, whether a common column name ends that way."""
    names = VOCABULARY["column_name"]
    table = np.zeros(1 << HASH_BITS, np.bool_)
    table[_endings(string_array([joint + name for name in names for joint in ("", " ", "_")]))] = True
    return table
