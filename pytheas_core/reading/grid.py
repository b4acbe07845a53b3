"""A grid is the text of a file, sheet or archive member, parsed once and read as a stream of Arrow batches."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import Protocol

import pyarrow as pa

from pytheas_core.arrays import Integers, concat_columns, decode_batch, slice_batch, string_array, to_arrow
from pytheas_core.errors import Refused
from pytheas_core.model import Dialect, Doubt, Layout, Region
from pytheas_core.reading.formatting import Formatting

# By row number: the cells to put in the row's place, or None to leave the row out.
Repairs = Mapping[int, tuple[str, ...] | None]

_MAX_CACHED_CELLS = 1 << 15


@dataclass(frozen=True, kw_only=True)
class PdfContext:
    """What the pages of a PDF say about a grid, beyond its cells."""

    # One for each page that the table runs over. The text of a PDF that has no table has none.
    regions: tuple[Region, ...] = ()
    # The layout that rules and position suggest. The table is held unless discovery agrees.
    layout: Layout | None = None
    # The paragraphs before the table and after it, which are not rows of the grid.
    prose: tuple[str, ...] = ()
    prose_after: tuple[str, ...] = ()


class Chunk(Protocol):
    """Consecutive rows of a grid, which may be in memory or on disk."""

    @property
    def first(self) -> int:
        """The number of the first row, counted from 1."""

    @property
    def last(self) -> int:
        """The number of the last row."""

    @property
    def encoded(self) -> pa.RecordBatch:
        """The cells, in columns that may be dictionary-encoded."""


@dataclass(frozen=True)
class RowBatch:
    """Consecutive rows, blank ones included, as untrimmed string columns. A field that a row lacks is null."""

    first: int
    encoded: pa.RecordBatch

    @property
    def last(self) -> int:
        """The number of the last row."""
        return self.first + len(self.encoded) - 1

    @cached_property
    def cells(self) -> pa.RecordBatch:
        """The cells, with no column dictionary-encoded."""
        return decode_batch(self.encoded)


@dataclass(frozen=True, kw_only=True)
class Grid:
    """The cells of one text file, sheet or PDF table, as text. Rows are numbered from 1.

    Its batches may differ in width. Those of a large file are on disk, so memory stays bounded.
    """

    chunks: Sequence[Chunk]
    row_count: int
    width: int
    # The sheet or archive member. A plain file has "".
    part: str = ""
    # None where there were no bytes to parse, as in a workbook.
    dialect: Dialect | None = None
    # Doubts about the text itself. One with no rows concerns every table of the grid.
    doubts: tuple[Doubt, ...] = ()
    # In a workbook: the columns whose numbers are stored as numbers, and so have a decimal point in any locale.
    numeric_columns: frozenset[int] | None = None
    formatting: Formatting = field(default_factory=Formatting)
    # True if every row that is not empty is known to have the same number of fields.
    rectangular: bool = False
    # The last row has no line end, as when a file is cut off.
    open_ended: bool = False
    # The repairs that have been made. A row to be left out keeps its cells.
    repairs: Repairs = field(default_factory=dict)
    # Why this member of an archive could not be read. Its grid has no rows.
    refused: Refused | None = None
    pdf: PdfContext | None = None

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]], part: str = "") -> "Grid":
        """Return a grid of these rows, held in memory."""
        cells = rows_to_batch(rows)
        return cls(chunks=[RowBatch(1, cells)], row_count=len(rows), width=cells.num_columns, part=part)

    def batches(self, first: int = 1, last: int | None = None) -> Iterator[RowBatch]:
        """Yield rows `first` to `last`, inclusive, in batches."""
        last = self.row_count if last is None else last
        for index in range(bisect_left(self.chunks, first, key=lambda chunk: chunk.last), len(self.chunks)):
            chunk = self.chunks[index]
            start, stop = max(first, chunk.first), min(last, chunk.last)
            if start > stop:
                return
            yield RowBatch(start, slice_batch(chunk.encoded, start - chunk.first, stop - start + 1))

    def rows(self, first: int = 1, last: int | None = None) -> list[list[str]]:
        """Return rows `first` to `last` as lists, each as long as it is in the file.

        An empty line may be a row of empty cells.
        """
        return [row for batch in self.batches(first, last) for row in batch_to_rows(batch.cells)]

    def rows_at(self, numbers: Integers) -> list[list[str]]:
        """Return the rows with these ascending numbers as lists. They may be cached, so do not change them."""
        wanted, cached = numbers.tolist(), self._cached_rows
        if all(map(cached.__contains__, wanted)):
            return [cached[number] for number in wanted]
        rows: list[list[str]] = []
        for batch in self.batches(wanted[0], wanted[-1]):
            own = numbers[numbers.searchsorted(batch.first) : numbers.searchsorted(batch.last, "right")]
            if len(own):
                whole = len(own) == len(batch.encoded)
                rows += batch_to_rows(batch.encoded if whole else batch.encoded.take(to_arrow(own - batch.first)))
        if (len(cached) + len(rows)) * self.width <= _MAX_CACHED_CELLS:
            cached.update(zip(wanted, rows, strict=False))
        return rows

    @cached_property
    def _cached_rows(self) -> dict[int, list[str]]:
        """Rows by number. A table's titles, headers and notes are usually rows that discovery has just read."""
        return {}


def column_names(width: int) -> list[str]:
    """Return the names that a batch gives its columns: "1", "2" and so on."""
    return [str(number) for number in range(1, width + 1)]


def rows_to_batch(rows: Sequence[Sequence[str]]) -> pa.RecordBatch:
    """Return the rows as a batch of string columns, with nulls where a row is short."""
    columns = list(zip_longest(*rows)) or [(None,) * len(rows)]
    return pa.RecordBatch.from_arrays([string_array(column) for column in columns], column_names(len(columns)))


def batch_to_rows(cells: pa.RecordBatch) -> list[list[str]]:
    """Return a batch as lists of cells, without the nulls that pad its short rows."""
    joined, height = concat_columns(cells.columns), len(cells)
    by_column = joined.to_pylist()
    rows = [by_column[row::height] for row in range(height)]
    return [[cell for cell in row if cell is not None] for row in rows] if joined.null_count else rows
