"""The one pass over every cell of a grid. It finds the rows that break with those above them.

A cell is judged by its length and the bytes at its ends alone, a block of cells at a time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pytheas_core.discovery.worded import worded_headers
from pytheas_core.parallel import on_threads
from pytheas_core.reading.arrays import flags, offsets_and_bytes, to_arrow
from pytheas_core.reading.coding import FEWEST_ROWS, by_value, end_to_end, plain, sliced
from pytheas_core.reading.grid import Grid, Rows

# A kind of cell is new in its column if none of this many rows above has it. A power of two.
WINDOW = 8
# Large enough that the threads seldom wait for the interpreter's lock.
BLOCK_CELLS = 1 << 22
# The shapes of a blank row and of an exact copy of the likely header. Other shapes are positive.
BLANK, HEADER_COPY = 0, -1

_EMPTY, _NUMBER, _YEAR, _MEASURE, _CAPITAL, _WORD, _CODE, _PADDED = (1 << bit for bit in range(8))
_FIGURES = _NUMBER | _YEAR
_TRAIT_PLACES = 32 ** np.arange(5, -1, -1, dtype=np.int32)


@dataclass(frozen=True)
class OddRows:
    """Row numbers in order, each with a number that it shares with the rows that are odd in the same way."""

    numbers: NDArray[np.int64]
    shapes: NDArray[np.int32]


def scan(grid: Grid) -> OddRows:
    numbers, shapes = [np.empty(0, np.int64)], [np.empty(0, np.int32)]
    above = np.full((grid.width, WINDOW), _EMPTY, np.uint8)
    header: _LikelyHeader | None = None
    for block, own in on_threads(lambda block: (block, _kinds_by_column(block.coded)), _blocks(grid)):
        kinds = np.full((grid.width, WINDOW + len(block.coded)), _EMPTY, np.uint8)
        kinds[:, :WINDOW] = above
        kinds[: len(own), WINDOW:] = own
        above = kinds[:, -WINDOW:]
        header = header if header and header.columns else _LikelyHeader.of(block, kinds[:, WINDOW:])
        like_header, header_copy = header.repeats(block)
        # Among rows with no figures, a header does not stand out by its kinds.
        in_row = np.bitwise_or.reduce(kinds[:, WINDOW:])
        if np.count_nonzero((in_row & _FIGURES == 0) & (in_row != _EMPTY)) > 2 * WINDOW:
            like_header = like_header | worded_headers(block.cells)
        odd, shape = _odd_rows(kinds, like_header, header_copy)
        numbers.append(odd + block.first)
        shapes.append(shape)
    return OddRows(np.concatenate(numbers), np.concatenate(shapes))


def _blocks(grid: Grid) -> Iterator[Rows]:
    height = max(BLOCK_CELLS // max(grid.width, 1), 8 * WINDOW)
    for batch in grid.batches():
        for start in range(0, len(batch.coded), height):
            yield Rows(batch.first + start, sliced(batch.coded, start, height))


def _kind_table() -> NDArray[np.uint8]:
    """Kinds by first byte and last."""
    # By whether the last is a digit, another end of a number, a letter or a space.
    table = np.empty((256, 4), np.uint8)
    table[:] = (_CODE, _WORD, _WORD, _PADDED)
    table[ord("A") : ord("Z") + 1, 1:3] = _CAPITAL
    table[list(b"0123456789")] = (_NUMBER, _NUMBER, _MEASURE, _PADDED)
    # The last two open the pound and euro signs.
    table[list(b"+-.($<\xc2\xe2"), :2] = _NUMBER
    table[: ord(" ") + 1] = _PADDED
    ends = np.full(256, 2)
    ends[list(b"0123456789")], ends[list(b"%)")] = 0, 1
    # A no-break space and an ideographic one end in the last two.
    ends[[*range(ord(" ") + 1), 0xA0, 0x80]] = 3
    return table[:, ends].ravel()


_KINDS = _kind_table()


def _kinds_by_column(batch: pa.RecordBatch) -> NDArray[np.uint8]:
    if len(batch) < FEWEST_ROWS:
        # Each call on an array costs as much as 500 cells do.
        return _kinds(end_to_end(batch.columns)).reshape(batch.num_columns, -1)
    return np.array([by_value(_kinds, column) for column in batch.columns])


def _kinds(cells: pa.Array, trimmed: bool = False) -> NDArray[np.uint8]:
    offsets, text = offsets_and_bytes(cells)
    if not len(text):
        return np.full(len(cells), _EMPTY, np.uint8)
    lengths = offsets[1:] - offsets[:-1]
    offsets = offsets.astype(np.intp)
    starts = offsets[:-1]
    first = text.take(starts, mode="clip")
    ends = first * np.uint16(256)
    ends += text.take(offsets[1:] - 1, mode="clip")
    kinds: NDArray[np.uint8] = _KINDS.take(ends, mode="clip")
    (short,) = ((lengths == 4) & (kinds == _NUMBER)).nonzero()
    century = first[short].astype(np.int16) * 10 + text[starts[short] + 1] - 11 * ord("0")
    kinds[short[(century == 19) | (century == 20)]] = _YEAR
    kinds[lengths == 0] = _EMPTY
    (padded,) = (kinds == _PADDED).nonzero()
    if len(padded):
        kinds[padded] = _WORD if trimmed else _kinds(pc.utf8_trim_whitespace(cells.take(to_arrow(padded))), True)
    return kinds


@dataclass(frozen=True)
class _LikelyHeader:
    """The first nearly full row. Among rows of text, only its text gives a repeat of it away."""

    number: int
    # The columns that it fills, and the row itself.
    columns: list[int]
    cells: pa.RecordBatch

    @classmethod
    def of(cls, block: Rows, kinds: NDArray[np.uint8]) -> "_LikelyHeader":
        filled = kinds[:, :100] != _EMPTY
        counts = filled.sum(0)
        row = int((counts * 5 >= counts.max() * 4).argmax())
        return cls(block.first + row, filled[:, row].nonzero()[0].tolist(), block.coded.slice(row, 1))

    def repeats(self, block: Rows) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """The later rows whose first two values are the header's, and those that have all its values."""
        alike = same = np.arange(block.first, block.last + 1) > (self.number if self.columns else block.last)
        for position, column in enumerate(self.columns):
            if column < block.coded.num_columns:
                same = same & by_value(partial(_are, plain(self.cells.column(column))[0]), block.coded.column(column))
            else:
                same = np.zeros_like(same)
            alike = same if position < 2 else alike
            if not np.count_nonzero(same):
                break
        return alike, same


def _are(text: pa.Scalar, cells: pa.Array) -> NDArray[np.bool_]:
    equal = pc.equal(cells, text)
    return flags(pc.and_kleene(equal, cells.is_valid()) if cells.null_count else equal)


def _odd_rows(
    kinds: NDArray[np.uint8], like_header: NDArray[np.bool_], header_copy: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """`kinds` is columns by rows, and opens with the WINDOW rows above the block."""
    seen, span = kinds[:, :-1], 1
    while span < WINDOW:
        seen, span = seen[:, span:] | seen[:, :-span], span * 2
    own, with_previous = kinds[:, WINDOW:], kinds[:, WINDOW - 1 :]
    new, in_use = _count(own & seen == 0), _count(own | seen != _EMPTY)
    filled, numeric = _count(with_previous != _EMPTY), _count(with_previous & _FIGURES != 0)
    sparse = filled[1:] <= min(1, len(kinds) - 1)
    odd = np.flatnonzero((new * 4 > in_use) | sparse | _jumps(filled, 3) | _jumps(numeric, 2) | like_header)

    years = _count(own.take(odd, axis=1) == _YEAR) > 1
    own_filled = filled[odd + 1]
    traits = own_filled, filled[odd], numeric[odd + 1], new[odd] * 2 > in_use[odd], like_header[odd], years
    # The number of binary digits of each: 0, 1, 2 to 3, 4 to 7 and so on.
    shapes: NDArray[np.int32] = _TRAIT_PLACES.dot(np.frexp(np.array(traits, np.float32))[1])
    shapes[header_copy[odd]] = HEADER_COPY
    shapes[own_filled == 0] = BLANK
    return odd, shapes


def _count(cells: NDArray[np.bool_]) -> NDArray[np.int32]:
    counts: NDArray[np.int32] = cells.view(np.uint8).sum(0, dtype=np.uint8 if len(cells) < 256 else np.int32)
    return counts.astype(np.int32)


def _jumps(counts: NDArray[np.int32], part: int) -> NDArray[np.bool_]:
    """Where a count differs from the one before by more than one `part` of the larger."""
    jumps: NDArray[np.bool_] = np.abs(counts[1:] - counts[:-1]) * part > np.maximum(counts[1:], counts[:-1])
    return jumps
