"""A header amid rows that are all text. Its cells are of the same kinds as theirs, so only its words give it away."""

from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pytheas_core.discovery.decoder.vocabulary import ENDS_IN_COLUMN_NAME, VOCABULARY, roles
from pytheas_core.reading.arrays import offsets_and_bytes, runs, strings, to_arrow

# A cell is known by a hash of its last bytes.
ENDING, BITS = 4, 16
# Fewer rows do not show which values a column repeats.
FEWEST_ROWS = 24
# So many columns, from the left, are enough to tell.
MOST_COLUMNS = 12


def worded_headers(cells: pa.RecordBatch) -> NDArray[np.bool_]:
    """The rows that are mostly common column names, or values that come once in columns that repeat the rest."""
    if len(cells) < FEWEST_ROWS:
        return np.zeros(len(cells), np.bool_)
    columns = cells.columns[:MOST_COLUMNS]
    endings = _endings(pa.concat_arrays(columns)).reshape(len(columns), -1)
    uses = np.array([np.bincount(column)[column] for column in endings >> 4])
    repeating = uses[(uses > 2).mean(axis=1) > 0.9]
    found: NDArray[np.bool_] = (repeating == 1).sum(axis=0) > max(1, len(repeating) // 2)

    enough = max(len(columns) / 2, 2)
    likely = np.flatnonzero(_name_endings()[endings].sum(axis=0) >= enough)
    if len(likely):
        rows = zip(*(column.take(to_arrow(likely)).to_pylist() for column in columns), strict=True)
        found[likely] |= [
            sum(roles((text or "")[-60:]) >= ENDS_IN_COLUMN_NAME for text in row) >= enough for row in rows
        ]
    return found


def _endings(cells: pa.Array) -> NDArray[np.int64]:
    """Letter case makes no difference."""
    offsets, text = offsets_and_bytes(cells)
    padded = np.concatenate([np.zeros(ENDING, np.uint8), text | 0x20])
    last_four = runs(padded, offsets[1:], ENDING).view("<u4").ravel()
    # The bytes before a short cell are another's.
    own = last_four >> (8 * np.maximum(ENDING - (offsets[1:] - offsets[:-1]), 0)).astype(np.uint32)
    hashes: NDArray[np.int64] = (own * np.uint32(2654435761) >> (32 - BITS)).astype(np.int64)
    return hashes


@cache
def _name_endings() -> NDArray[np.bool_]:
    names = VOCABULARY["column_name"]
    table = np.zeros(1 << BITS, np.bool_)
    table[_endings(strings([joint + name for name in names for joint in ("", " ", "_")]))] = True
    return table
