"""A 64-bit fingerprint of each row, to tell which rows two deliveries share.

It depends on the columns' names and values, but not on their order, on empty cells or on how a number is typed.
Fingerprints are stored in the catalog, so the arithmetic here is a stored format.
"""

import math
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pytheas_core.reading.arrays import Bytes, Integers, flags, offsets_and_bytes, runs, to_arrow, to_numpy
from pytheas_core.reading.coding import FEWEST_ROWS, by_value, end_to_end

Hashes = NDArray[np.uint64]

# Up to this many rows, every fingerprint is kept. A larger table keeps those in a fixed share of the range.
EXACT_ROWS = 1 << 19

_ODD = np.uint64(0x9E3779B97F4A7C15)
_WORD_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_NOT_VALUES = {"_row", "_marks", "_total"}
_MICROSECONDS_A_DAY = 86_400_000_000
# Few enough to stay in the processor's cache.
_BYTES_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class Fingerprints:
    """In row order. Each stands for `2 ** thinning` rows."""

    hashes: Hashes
    thinning: int = 0

    @classmethod
    def of(cls, pieces: Iterable[Hashes], row_count: int, most: int | None = None) -> "Fingerprints":
        thinning = (max(row_count - 1, 0) // (most or EXACT_ROWS)).bit_length()
        return cls(_number_repeats(thinned(pieces, thinning)), thinning)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Fingerprints":
        return cls(np.frombuffer(data, "<u8", offset=1), data[0])

    def to_bytes(self) -> bytes:
        return bytes([self.thinning]) + self.hashes.astype("<u8").tobytes()


def could_miss(row_count: int, thinning: int) -> bool:
    """Whether so few rows leave too few in a sample to tell if another table has them."""
    return 0 < row_count < 64 << thinning


def thinned(pieces: Iterable[Hashes], thinning: int) -> Hashes:
    limit = np.uint64((1 << 64 - thinning) - 1)
    return np.concatenate([np.empty(0, np.uint64), *(piece[piece <= limit] for piece in pieces)])


def row_hashes(batch: pa.RecordBatch, only: Collection[str] | None = None) -> Hashes:
    alike: dict[object, dict[str, pa.Array]] = defaultdict(dict)
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        if name not in _NOT_VALUES and (only is None or name in only):
            # Short columns of one type go together, since each call on an array costs as much as 500 cells do.
            alike[column.type if len(batch) < FEWEST_ROWS else name][name] = column
    total = np.zeros(len(batch), np.uint64)
    for columns in alike.values():
        first, *others = columns.values()
        cells = end_to_end(columns.values()) if others else first
        total += by_value(partial(_summed, list(columns)), cells)
    return _mix(total)


def _summed(names: Sequence[str], cells: pa.Array) -> Hashes:
    """For each row, the sum of its cells' hashes. The columns lie end to end."""
    if cells.null_count == len(cells):
        return np.zeros(len(cells) // len(names), np.uint64)
    salts = np.array([[zlib.crc32(name.encode())] for name in names], np.uint64)
    hashes = _mix(_bits(cells).reshape(len(names), -1) + salts)
    if cells.null_count:
        hashes *= flags(cells.is_valid()).reshape(hashes.shape)
    total: Hashes = reduce(np.add, hashes)
    return total


def _bits(column: pa.Array) -> Hashes:
    kind = column.type
    if pa.types.is_string(kind):
        return _text_bits(column)
    if pa.types.is_boolean(kind):
        return flags(column).astype(np.uint64)
    if pa.types.is_date(kind):
        return (to_numpy(column, np.int32).astype(np.int64) * _MICROSECONDS_A_DAY).view(np.uint64)
    if pa.types.is_decimal(kind):
        unscaled = np.frombuffer(column.buffers()[1], np.int64, 2 * len(column), 16 * column.offset)[::2]
        return (unscaled.astype(np.float64) / 10.0 ** int(kind.scale)).view(np.uint64)
    if pa.types.is_integer(kind):
        return to_numpy(column, np.int64).astype(np.float64).view(np.uint64)
    return to_numpy(column, np.int64).view(np.uint64)


def _text_bits(column: pa.Array) -> Hashes:
    """A cell's first eight bytes, plus each further eight mixed with their place in the cell."""
    offsets, data = offsets_and_bytes(column)
    if len(data) > _BYTES_AT_ONCE and (half := len(column) // 2):
        return np.concatenate([_text_bits(column[:half]), _text_bits(column[half:])])
    lengths = np.subtract(offsets[1:], offsets[:-1], dtype=np.intp)
    data = np.concatenate([data, np.zeros(lengths.max() + 8, np.uint8)])
    words = _words(data, offsets[:-1], lengths)
    bits: Hashes = words[0] + _mixed_sum(words[1:], 8, lengths) if len(words) > 1 else words[0]
    done = 8 * len(words)
    rows = np.flatnonzero(lengths > done)
    while len(rows):
        words = _words(data, offsets[rows] + done, lengths[rows] - done)
        bits[rows] += _mixed_sum(words, done, lengths[rows])
        done += 8 * len(words)
        rows = rows[lengths[rows] > done]

    # A column of numbers turns into text when one code joins it, and its old rows must still be known.
    if (numeric := flags(pc.ascii_is_decimal(column))).any():
        rows = np.flatnonzero(numeric & (lengths > 0) & (lengths < 16))
        bits[rows] = _bits(column.take(to_arrow(rows)).cast(pa.int64()))
    return bits


def _words(data: Bytes, starts: Integers, lengths: Integers) -> Hashes:
    """Eight-byte words by place and then by cell: enough for all but the longest cells, and zero past a cell's end."""
    longest = min(int(lengths.max()), 2 * int(lengths.sum()) // len(lengths))
    width = 8 * max(1, math.ceil(longest / 8))
    words: Hashes = _WORD_MASKS.take(lengths - np.arange(0, width, 8)[:, None], mode="clip")
    words &= runs(data, starts, width).view(np.uint64).T
    return words


def _mixed_sum(words: Hashes, first: int, lengths: Integers) -> Hashes:
    places = np.arange(first, first + 8 * len(words), 8)[:, None]
    mixed = _mix(words + places.view(np.uint64) * _ODD)
    mixed *= places < lengths
    total: Hashes = mixed.sum(axis=0)
    return total


def _mix(bits: Hashes) -> Hashes:
    """In place."""
    shifted = bits >> np.uint64(32)
    for shift in (np.uint64(29), np.uint64(32)):
        bits ^= shifted
        bits *= _ODD
        np.right_shift(bits, shift, out=shifted)
    bits ^= shifted
    return bits


def _number_repeats(hashes: Hashes) -> Hashes:
    """Tell the second copy of a row from the first, so that two equal payments do not count as one."""
    ordered = np.sort(hashes)
    if (ordered[1:] == ordered[:-1]).any():
        earlier_copies = np.arange(len(ordered)) - np.searchsorted(ordered, ordered)
        hashes[np.argsort(hashes, kind="stable")] += earlier_copies.astype(np.uint64)
    return hashes
