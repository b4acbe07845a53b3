"""The data rows of one table, as a stream of batches."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

import numpy as np
import pyarrow as pa

from pytheas_core.arrays import Integers, Mask, decode_column, to_arrow
from pytheas_core.model import Layout
from pytheas_core.parallel import on_threads
from pytheas_core.reading import Grid, RowBatch
from pytheas_core.tables.cells import CellCache, ColumnCells
from pytheas_core.tables.distinct import DistinctCells

Result = TypeVar("Result")

# The shapes found by profiling are cached for conversion, up to this many cells at one byte each.
MAX_CACHED_CELLS = 1 << 27
# Each array call costs as much as 500 cells do, so short columns are joined into arrays of up to this many cells.
_JOINED_CELLS = 1 << 15
# A batch with no more cells than this is searched for empty rows in one step.
_FEW_CELLS = 1 << 11


class BodyBatch:
    """A batch of rows. `rows` has their numbers in the file, and `batch[position]` gives one column's cells."""

    def __init__(self, rows: Integers, source: pa.RecordBatch) -> None:
        self.rows = rows
        self._source = source
        self._columns = dict(enumerate(source.columns, 1))
        self._coded = {at for at, column in self._columns.items() if isinstance(column, pa.DictionaryArray)}
        self._cells: dict[int, ColumnCells] = {}
        self._distinct: dict[int, DistinctCells] = {}
        self._group_size = 1 if self._coded else max(_JOINED_CELLS // max(len(rows), 1), 1)
        self._joined: tuple[Sequence[int], DistinctCells] | None = None
        self.caches: dict[int, CellCache] = {}

    @classmethod
    def of(cls, chunk: RowBatch) -> "BodyBatch":
        """Return a batch with all the rows of a grid's chunk."""
        return cls(np.arange(chunk.first, chunk.last + 1), chunk.encoded)

    def __getitem__(self, position: int) -> ColumnCells:
        if position not in self._cells:
            cache = None if position in self._coded else self.caches.setdefault(position, CellCache())
            self._cells[position] = ColumnCells(self.untrimmed(position), cache)
        return self._cells[position]

    def distinct(self, position: int) -> DistinctCells:
        """Return a column's distinct cells if it is dictionary-encoded, and otherwise all its cells."""
        if position not in self._coded:
            return DistinctCells(self[position])
        if position not in self._distinct:
            self._distinct[position] = DistinctCells.of(
                self._columns[position], self.caches.setdefault(position, CellCache())
            )
        return self._distinct[position]

    def untrimmed(self, position: int) -> pa.Array:
        """Return a column's text as it is in the file. A field that a row lacks is null."""
        return (
            decode_column(self._columns[position])
            if position in self._columns
            else pa.nulls(len(self.rows), pa.string())
        )

    def joined(self, positions: Sequence[int]) -> Iterator[tuple[Sequence[int], DistinctCells]]:
        """Yield groups of positions, each with the cells of those columns joined end to end."""
        for start in range(0, len(positions), self._group_size):
            some = positions[start : start + self._group_size]
            if not some[1:]:
                yield some, self.distinct(some[0])
                continue
            # The search for empty rows and the profile join the same columns, one after the other.
            if not self._joined or self._joined[0] != some:
                self._joined = some, DistinctCells(ColumnCells(pa.concat_arrays(list(map(self.untrimmed, some)))))
            yield self._joined

    def compute_shapes(self, positions: Iterable[int]) -> None:
        """Compute and cache the shapes of these columns together, which is quicker than one by one."""
        caches = {position: self.caches.setdefault(position, CellCache()) for position in positions}
        for some, (cells, _, _) in self.joined([position for position, cache in caches.items() if not cache.shaped]):
            if some[1:]:
                self._cells.update(zip(some, cells.split([caches[position] for position in some]), strict=True))

    def empty_in(self, positions: Iterable[int]) -> Mask:
        """Return a mask of the rows that are empty at all these positions."""
        filled = np.zeros(len(self.rows), bool)
        present = [position for position in positions if position in self._columns]
        for position in self._cells.keys() & present:
            filled |= self._cells[position].filled
        present = [position for position in present if position not in self._cells]
        # Most often the first column alone shows that no row is empty. A small batch is tried all at once.
        first = len(present) if len(present) * len(filled) <= _FEW_CELLS else 1
        groups = chain(self.joined(present[:first]), self.joined(present[first:]))
        while np.count_nonzero(filled) < len(filled) and (group := next(groups, None)):
            some, texts = group
            filled |= np.logical_or.reduce(texts.by_row(texts.cells.filled).reshape(len(some), len(filled)))
        return ~filled

    def only(self, keep: Mask) -> "BodyBatch":
        """Return a batch with only the rows that `keep` marks."""
        if np.count_nonzero(keep) == len(keep):
            return self
        return BodyBatch(self.rows[keep], self._source.filter(to_arrow(keep)))

    def holds(self, rows: Integers) -> Mask:
        """Return a mask of this batch's rows that are among `rows`, which must be in ascending order."""
        held = np.zeros(len(self.rows), bool)
        if len(held):
            near = rows[rows.searchsorted(self.rows[0]) : rows.searchsorted(self.rows[-1], "right")]
            places = self.rows.searchsorted(near)
            held[places[self.rows[places] == near]] = True
        return held


class TableBody:
    """The data rows of a layout: its body without blank rows, subheaders, skipped rows and those `left_out`."""

    def __init__(self, grid: Grid, layout: Layout, left_out: Collection[int] = ()) -> None:
        self.grid = grid
        self.layout = layout
        self.left_out = frozenset(left_out)
        self.positions = positions_of(grid, layout)
        self._not_data = np.array(sorted({*layout.subheaders, *layout.skipped, *left_out}), np.int64)
        self._caches: dict[tuple[int, int], dict[int, CellCache]] = {}
        # A small file's cells and shapes are worked out once, for every pass.
        self._kept = list(map(self._batch, self._chunks())) if len(grid.chunks) == 1 else None

    def without(self, rows: Collection[int]) -> "TableBody":
        """Return the same body with these rows left out too."""
        body = TableBody(self.grid, self.layout, self.left_out | set(rows))
        body._caches = self._caches
        return body

    def map(self, work: Callable[[BodyBatch], Result]) -> Iterator[Result]:
        """Yield the result of `work` on each batch that has rows, in order. A large body uses several threads."""
        if self._kept is not None:
            yield from (work(batch) for batch in self._kept if len(batch.rows))
            return

        def attempt(chunk: RowBatch) -> list[Result]:
            batch = self._batch(chunk)
            return [work(batch)] if len(batch.rows) else []

        yield from chain.from_iterable(on_threads(attempt, self._chunks()))

    def first_rows(self, count: int) -> BodyBatch:
        """Return up to `count` rows from the top, as one batch. The body must have a row."""
        batch = next(batch for batch in self._kept or map(self._batch, self._chunks()) if len(batch.rows))
        return batch.only(np.arange(len(batch.rows)) < count)

    def last_batch(self) -> BodyBatch | None:
        """Return the last batch that has rows, or None if the body is empty."""
        spans = [(max(each.first, self.layout.first), min(each.last, self.layout.last)) for each in self.grid.chunks]
        batches = self._kept or (self._batch(chunk) for span in reversed(spans) for chunk in self.grid.batches(*span))
        return next((batch for batch in batches if len(batch.rows)), None)

    def _chunks(self) -> Iterator[RowBatch]:
        return self.grid.batches(self.layout.first, self.layout.last)

    def _batch(self, chunk: RowBatch) -> BodyBatch:
        batch = BodyBatch.of(chunk)
        dropped = batch.empty_in(self.positions)
        if len(self._not_data):
            dropped |= batch.holds(self._not_data)
        batch = batch.only(~dropped)
        if (chunk.last - self.layout.first) * len(self.positions) < MAX_CACHED_CELLS:
            batch.caches = self._caches.setdefault((chunk.first, len(batch.rows)), {})
        return batch


def positions_of(grid: Grid, layout: Layout) -> range:
    """Return the numbers of the grid's columns that a layout covers, counting from 1."""
    first, last = layout.columns or (1, grid.width)
    return range(first, min(last, grid.width) + 1)


def read_rows(grid: Grid, rows: Collection[int], positions: range) -> dict[int, list[str]]:
    """Return the untrimmed cells of the given rows by row number, padded to one cell for each position."""
    wanted = sorted(row for row in set(rows) if 1 <= row <= grid.row_count)
    found = (cells[positions.start - 1 : positions.stop - 1] for cells in grid.rows_at(np.array(wanted)))
    return {row: cells + [""] * (len(positions) - len(cells)) for row, cells in zip(wanted, found, strict=True)}
