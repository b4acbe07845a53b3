"""The one pass over every cell of a grid. It finds the odd rows: those that differ from the rows above them.

Each cell gets a kind, such as number, year or word, from its length and the bytes at its ends alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pytheas_core.arrays import (
    MIN_ENCODED_ROWS,
    concat_columns,
    decode_column,
    map_distinct,
    offsets_and_bytes,
    slice_batch,
    to_arrow,
    to_mask,
)
from pytheas_core.discovery.outline.text_headers import find_text_headers
from pytheas_core.parallel import on_threads
from pytheas_core.reading import Grid, RowBatch

# A kind of cell is new in its column if none of this many rows above has it. It must be a power of two.
WINDOW = 8
# Blocks are large, so that the threads seldom wait for the interpreter's lock.
BLOCK_CELLS = 1 << 22
# The shapes of a blank row and of an exact copy of the likely header. Other shapes are positive.
BLANK, HEADER_COPY = 0, -1
# A row is odd if more than one in this many of its cells are of a new kind. Fewer are only gaps or markers in a record.
NEW_KINDS_ONE_IN = 4
# It is also odd if its count of values, or of numbers, differs from the row above's by more than one part in this many.
VALUES_JUMP_ONE_IN, NUMBERS_JUMP_ONE_IN = 3, 2
# The likely header is the first of the top rows that is nearly as full as the fullest of them.
HEADER_SEARCH_ROWS, HEADER_MIN_PERCENT_FULL = 100, 80

_EMPTY, _NUMBER, _YEAR, _MEASURE, _CAPITAL, _WORD, _CODE, _PADDED = (1 << bit for bit in range(8))
_FIGURES = _NUMBER | _YEAR
_TRAIT_PLACES = 32 ** np.arange(5, -1, -1, dtype=np.int32)


@dataclass(frozen=True)
class OddRows:
    """The numbers of a grid's odd rows in order, and the shape of each.

    A shape is a number that is the same for rows that are odd in the same way.
    """

    numbers: NDArray[np.int64]
    shapes: NDArray[np.int32]


def find_odd_rows(grid: Grid) -> OddRows:
    """Return the rows of a grid that are blank, or that differ from the rows above them."""
    numbers, shapes = [np.empty(0, np.int64)], [np.empty(0, np.int32)]
    above = np.full((grid.width, WINDOW), _EMPTY, np.uint8)
    header: _LikelyHeader | None = None
    for block, own in on_threads(lambda block: (block, _kinds_by_column(block.encoded)), _blocks(grid)):
        kinds = np.full((grid.width, WINDOW + len(block.encoded)), _EMPTY, np.uint8)
        kinds[:, :WINDOW] = above
        kinds[: len(own), WINDOW:] = own
        above = kinds[:, -WINDOW:]
        header = header if header and header.columns else _LikelyHeader.of(block, kinds[:, WINDOW:])
        like_header, header_copy = header.repeats(block)
        # Among rows with no figures, a header does not stand out by its kinds.
        in_row = np.bitwise_or.reduce(kinds[:, WINDOW:])
        if np.count_nonzero((in_row & _FIGURES == 0) & (in_row != _EMPTY)) > 2 * WINDOW:
            like_header = like_header | find_text_headers(block.cells)
        odd, shape = _odd_rows(kinds, like_header, header_copy)
        numbers.append(odd + block.first)
        shapes.append(shape)
    return OddRows(np.concatenate(numbers), np.concatenate(shapes))


def _blocks(grid: Grid) -> Iterator[RowBatch]:
    height = max(BLOCK_CELLS // max(grid.width, 1), 8 * WINDOW)
    for batch in grid.batches():
        for start in range(0, len(batch.encoded), height):
            yield RowBatch(batch.first + start, slice_batch(batch.encoded, start, height))


def _kind_table() -> NDArray[np.uint8]:
    """Return the kind of a cell, indexed by 256 times its first byte plus its last byte."""
    # The four columns are for a last byte that is a digit, % or ), a letter, and a space.
    table = np.empty((256, 4), np.uint8)
    table[:] = (_CODE, _WORD, _WORD, _PADDED)
    table[ord("A") : ord("Z") + 1, 1:3] = _CAPITAL
    table[list(b"0123456789")] = (_NUMBER, _NUMBER, _MEASURE, _PADDED)
    # The last two bytes start the pound and euro signs in UTF-8.
    table[list(b"+-.($<\xc2\xe2"), :2] = _NUMBER
    table[: ord(" ") + 1] = _PADDED
    ends = np.full(256, 2)
    ends[list(b"0123456789")], ends[list(b"%)")] = 0, 1
    # The last two bytes end a no-break space and an ideographic space in UTF-8.
    ends[[*range(ord(" ") + 1), 0xA0, 0x80]] = 3
    return table[:, ends].ravel()


_KINDS = _kind_table()


def _kinds_by_column(batch: pa.RecordBatch) -> NDArray[np.uint8]:
    if len(batch) < MIN_ENCODED_ROWS:
        # A NumPy call costs as much as about 500 cells, so short columns are joined and classified in one call.
        return _kinds(concat_columns(batch.columns)).reshape(batch.num_columns, -1)
    return np.array([map_distinct(_kinds, column) for column in batch.columns])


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
    """The first nearly full row. In a table of text, a repeat of it can only be found by comparing the text."""

    number: int
    # The columns in which the row has a value, and its cells.
    columns: list[int]
    cells: pa.RecordBatch

    @classmethod
    def of(cls, block: RowBatch, kinds: NDArray[np.uint8]) -> "_LikelyHeader":
        """Return the likely header of a block, given the kinds of its cells by column and row."""
        filled = kinds[:, :HEADER_SEARCH_ROWS] != _EMPTY
        counts = filled.sum(0)
        row = int((counts * 100 >= counts.max() * HEADER_MIN_PERCENT_FULL).argmax())
        return cls(block.first + row, filled[:, row].nonzero()[0].tolist(), block.encoded.slice(row, 1))

    def repeats(self, block: RowBatch) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Return which later rows start with the header's first two values, and which have all its values."""
        alike = same = np.arange(block.first, block.last + 1) > (self.number if self.columns else block.last)
        for position, column in enumerate(self.columns):
            if column < block.encoded.num_columns:
                same = same & map_distinct(
                    partial(_equal_to, decode_column(self.cells.column(column))[0]), block.encoded.column(column)
                )
            else:
                same = np.zeros_like(same)
            alike = same if position < 2 else alike
            if not np.count_nonzero(same):
                break
        return alike, same


def _equal_to(text: pa.Scalar, cells: pa.Array) -> NDArray[np.bool_]:
    equal = pc.equal(cells, text)
    return to_mask(pc.and_kleene(equal, cells.is_valid()) if cells.null_count else equal)


def _odd_rows(
    kinds: NDArray[np.uint8], like_header: NDArray[np.bool_], header_copy: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """Return the indices and the shapes of a block's odd rows.

    `kinds` is indexed by column and row, and starts with the WINDOW rows above the block.
    """
    seen, span = kinds[:, :-1], 1
    while span < WINDOW:
        seen, span = seen[:, span:] | seen[:, :-span], span * 2
    own, with_previous = kinds[:, WINDOW:], kinds[:, WINDOW - 1 :]
    new, in_use = _count(own & seen == 0), _count(own | seen != _EMPTY)
    filled, numeric = _count(with_previous != _EMPTY), _count(with_previous & _FIGURES != 0)
    sparse = filled[1:] <= min(1, len(kinds) - 1)
    jumps = _jumps(filled, VALUES_JUMP_ONE_IN) | _jumps(numeric, NUMBERS_JUMP_ONE_IN)
    odd = np.flatnonzero((new * NEW_KINDS_ONE_IN > in_use) | sparse | jumps | like_header)

    years = _count(own.take(odd, axis=1) == _YEAR) > 1
    own_filled = filled[odd + 1]
    traits = own_filled, filled[odd], numeric[odd + 1], new[odd] * 2 > in_use[odd], like_header[odd], years
    # A shape packs the rough size of each trait, which is its number of binary digits: 0, 1, 2 to 3, 4 to 7 and so on.
    shapes: NDArray[np.int32] = _TRAIT_PLACES.dot(np.frexp(np.array(traits, np.float32))[1])
    shapes[header_copy[odd]] = HEADER_COPY
    shapes[own_filled == 0] = BLANK
    return odd, shapes


def _count(cells: NDArray[np.bool_]) -> NDArray[np.int32]:
    counts: NDArray[np.int32] = cells.view(np.uint8).sum(0, dtype=np.uint8 if len(cells) < 256 else np.int32)
    return counts.astype(np.int32)


def _jumps(counts: NDArray[np.int32], part: int) -> NDArray[np.bool_]:
    """Return where a count differs from the one before it by more than the larger of them divided by `part`."""
    jumps: NDArray[np.bool_] = np.abs(counts[1:] - counts[:-1]) * part > np.maximum(counts[1:], counts[:-1])
    return jumps
