"""A grid is the text of a file, sheet or archive member, parsed once and read as a stream of Arrow batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import pyarrow as pa

from pytheas_core.doubts import Doubt


@dataclass(frozen=True, kw_only=True)
class Dialect:
    encoding: str
    delimiter: str
    quote: str = '"'
    escape: str = ""


@dataclass(frozen=True)
class Rows:
    """Consecutive rows, blank ones included, as untrimmed string columns. A field that a row lacks is null."""

    first: int
    cells: pa.RecordBatch

    @property
    def last(self) -> int:
        return self.first + len(self.cells) - 1


@dataclass(frozen=True, kw_only=True)
class Grid:
    """Batches may differ in width. Those of a large file lie on disk, so memory stays bounded."""

    chunks: Sequence[Rows]
    row_count: int
    width: int
    # The sheet or archive member. A plain file has "".
    part: str = ""
    # None where there were no bytes to parse, as in a workbook.
    dialect: Dialect | None = None
    # Doubts about the text itself. One with no rows concerns every table of the grid.
    doubts: tuple[Doubt, ...] = ()

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]], part: str = "") -> "Grid":
        columns = list(zip_longest(*rows)) or [(None,) * len(rows)]
        cells = pa.record_batch({str(i): pa.array(column, pa.string()) for i, column in enumerate(columns, 1)})
        return cls(chunks=[Rows(1, cells)], row_count=len(rows), width=len(columns), part=part)

    def batches(self, first: int = 1, last: int | None = None) -> Iterator[Rows]:
        last = self.row_count if last is None else last
        for chunk in self.chunks:
            start, stop = max(first, chunk.first), min(last, chunk.last)
            if start <= stop:
                yield Rows(start, chunk.cells.slice(start - chunk.first, stop - start + 1))

    def rows(self, first: int = 1, last: int | None = None) -> list[list[str]]:
        """A range of rows as lists, each as long as it is in the file."""
        return [
            [cell for cell in row if cell is not None]
            for batch in self.batches(first, last)
            for row in zip(*(column.to_pylist() for column in batch.cells.columns), strict=True)
        ]
