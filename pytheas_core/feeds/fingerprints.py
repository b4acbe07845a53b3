"""A 64-bit fingerprint of each row, to tell which rows two deliveries share.

It depends on the columns' names and values, but not on their order, on empty cells or on how a number is typed.
Fingerprints are stored in the catalog, so the arithmetic here is a stored format.
"""

import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pytheas_core.reading.arrays import flags, offsets_and_bytes, to_arrow, to_numpy

Hashes = NDArray[np.uint64]

# Up to this many rows, every fingerprint is kept. A larger table keeps those in a fixed share of the range.
EXACT_ROWS = 1 << 19

_ODD = np.uint64(0x9E3779B97F4A7C15)
_WORD_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_NOT_VALUES = {"_row", "_marks", "_total"}
_MICROSECONDS_A_DAY = 86_400_000_000


@dataclass(frozen=True)
class Fingerprints:
    """In row order. Each stands for `2 ** thinning` rows."""

    hashes: Hashes
    thinning: int = 0

    @classmethod
    def of(cls, pieces: Iterable[Hashes], row_count: int) -> "Fingerprints":
        thinning = (max(row_count - 1, 0) // EXACT_ROWS).bit_length()
        return cls(_number_repeats(thinned(pieces, thinning)), thinning)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Fingerprints":
        return cls(np.frombuffer(data, "<u8", offset=1), data[0])

    def to_bytes(self) -> bytes:
        return bytes([self.thinning]) + self.hashes.astype("<u8").tobytes()


def thinned(pieces: Iterable[Hashes], thinning: int) -> Hashes:
    limit = np.uint64((1 << 64 - thinning) - 1)
    return np.concatenate([np.empty(0, np.uint64), *(piece[piece <= limit] for piece in pieces)])


def row_hashes(batch: pa.RecordBatch, only: Collection[str] | None = None) -> Hashes:
    total = np.zeros(len(batch), np.uint64)
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        if name in _NOT_VALUES or column.null_count == len(column) or (only is not None and name not in only):
            continue
        cells = _mix(_bits(column) + np.uint64(zlib.crc32(name.encode())))
        total += cells * flags(column.is_valid()) if column.null_count else cells
    return _mix(total)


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
    """The sum over a cell's eight-byte words, each mixed with its place in the cell."""
    offsets, data = offsets_and_bytes(column)
    lengths, starts = np.diff(offsets), offsets[:-1]
    padded = np.concatenate([data, np.zeros(8, np.uint8)])
    word_at: Hashes = np.ndarray(len(padded) - 7, np.uint64, padded, strides=(1,))

    bits: Hashes = word_at[starts] & _WORD_MASKS[np.minimum(lengths, 8)]
    if (long := np.flatnonzero(lengths > 8)).size:
        counts = (lengths[long] - 1) >> 3
        firsts = np.cumsum(counts) - counts
        into = 8 * (np.arange(1, counts.sum() + 1) - np.repeat(firsts, counts))
        left = np.repeat(lengths[long], counts) - into
        words = word_at[np.repeat(starts[long], counts) + into] & _WORD_MASKS[np.minimum(left, 8)]
        bits[long] += np.add.reduceat(_mix(words + into.view(np.uint64) * _ODD), firsts)

    # A column of numbers turns into text when one code joins it, and its old rows must still be known.
    if (numeric := np.flatnonzero(flags(pc.ascii_is_decimal(column)) & (lengths > 0) & (lengths < 16))).size:
        bits[numeric] = _bits(column.take(to_arrow(numeric)).cast(pa.int64()))
    return bits


def _mix(bits: Hashes) -> Hashes:
    bits = (bits ^ (bits >> np.uint64(32))) * _ODD
    bits = (bits ^ (bits >> np.uint64(29))) * _ODD
    return bits ^ (bits >> np.uint64(32))


def _number_repeats(hashes: Hashes) -> Hashes:
    """Tell the second copy of a row from the first, so that two equal payments do not count as one."""
    ordered = np.sort(hashes)
    if (ordered[1:] == ordered[:-1]).any():
        earlier_copies = np.arange(len(ordered)) - np.searchsorted(ordered, ordered)
        hashes[np.argsort(hashes, kind="stable")] += earlier_copies.astype(np.uint64)
    return hashes
