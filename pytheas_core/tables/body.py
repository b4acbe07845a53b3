"""The data rows of one table, as a stream of batches."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

import numpy as np
import pyarrow as pa

from pytheas_core.layout import Layout
from pytheas_core.parallel import on_threads
from pytheas_core.reading.arrays import Integers, Mask, to_arrow
from pytheas_core.reading.coding import plain
from pytheas_core.reading.grid import Grid, Rows
from pytheas_core.tables.cells import Cells, Known
from pytheas_core.tables.distinct import Distinct

Result = TypeVar("Result")

# What the first pass finds out about a large table is kept for the next, up to this many cells at a byte each.
REMEMBERED_CELLS = 1 << 27
_JOINED_CELLS, _FEW_CELLS = 1 << 15, 1 << 11


class Batch:
    """Rows by their numbers in the file, and their cells by position in the grid."""

    def __init__(self, rows: Integers, source: pa.RecordBatch) -> None:
        self.rows = rows
        self._source = source
        self._columns = dict(enumerate(source.columns, 1))
        self._coded = {at for at, column in self._columns.items() if isinstance(column, pa.DictionaryArray)}
        self._cells: dict[int, Cells] = {}
        self._distinct: dict[int, Distinct] = {}
        self._together = 1 if self._coded else max(_JOINED_CELLS // max(len(rows), 1), 1)
        self._joined: tuple[Sequence[int], Distinct] | None = None
        self.known: dict[int, Known] = {}

    @classmethod
    def of(cls, chunk: Rows) -> "Batch":
        return cls(np.arange(chunk.first, chunk.last + 1), chunk.coded)

    def __getitem__(self, position: int) -> Cells:
        if position not in self._cells:
            known = None if position in self._coded else self.known.setdefault(position, Known())
            self._cells[position] = Cells(self.untrimmed(position), known)
        return self._cells[position]

    def distinct(self, position: int) -> Distinct:
        """The column's cells without their repeats, where those are known."""
        if position not in self._coded:
            return Distinct(self[position])
        if position not in self._distinct:
            self._distinct[position] = Distinct.of(self._columns[position], self.known.setdefault(position, Known()))
        return self._distinct[position]

    def untrimmed(self, position: int) -> pa.Array:
        return plain(self._columns[position]) if position in self._columns else pa.nulls(len(self.rows), pa.string())

    def joined(self, positions: Sequence[int]) -> Iterator[tuple[Sequence[int], Distinct]]:
        """Short columns end to end, a group at a time, since each call on an array costs as much as 500 cells do."""
        for start in range(0, len(positions), self._together):
            some = positions[start : start + self._together]
            if not some[1:]:
                yield some, self.distinct(some[0])
                continue
            # The search for empty rows and the survey join the same columns, one after the other.
            if not self._joined or self._joined[0] != some:
                self._joined = some, Distinct(Cells(pa.concat_arrays(list(map(self.untrimmed, some)))))
            yield self._joined

    def shape(self, positions: Iterable[int]) -> None:
        """Find the shapes of these columns together, ahead of a look at each."""
        knowns = {position: self.known.setdefault(position, Known()) for position in positions}
        for some, (cells, _, _) in self.joined([position for position, known in knowns.items() if not known.shaped]):
            if some[1:]:
                self._cells.update(zip(some, cells.split([knowns[position] for position in some]), strict=True))

    def empty_in(self, positions: Iterable[int]) -> Mask:
        filled = np.zeros(len(self.rows), bool)
        present = [position for position in positions if position in self._columns]
        for position in self._cells.keys() & present:
            filled |= self._cells[position].filled
        present = [position for position in present if position not in self._cells]
        # Most often the first column alone shows that no row is empty. Short ones are as quick to try together.
        first = len(present) if len(present) * len(filled) <= _FEW_CELLS else 1
        groups = chain(self.joined(present[:first]), self.joined(present[first:]))
        while np.count_nonzero(filled) < len(filled) and (group := next(groups, None)):
            some, texts = group
            filled |= np.logical_or.reduce(texts.by_row(texts.cells.filled).reshape(len(some), len(filled)))
        return ~filled

    def only(self, keep: Mask) -> "Batch":
        if np.count_nonzero(keep) == len(keep):
            return self
        return Batch(self.rows[keep], self._source.filter(to_arrow(keep)))

    def holds(self, rows: Integers) -> Mask:
        """Which of this batch's rows are among `rows`, which are in order."""
        held = np.zeros(len(self.rows), bool)
        if len(held):
            near = rows[rows.searchsorted(self.rows[0]) : rows.searchsorted(self.rows[-1], "right")]
            places = self.rows.searchsorted(near)
            held[places[self.rows[places] == near]] = True
        return held


class Body:
    def __init__(self, grid: Grid, layout: Layout, left_out: Collection[int] = ()) -> None:
        self.grid = grid
        self.layout = layout
        self.left_out = frozenset(left_out)
        self.positions = positions_of(grid, layout)
        self._not_data = np.array(sorted({*layout.subheaders, *layout.skipped, *left_out}), np.int64)
        self._known: dict[tuple[int, int], dict[int, Known]] = {}
        # A small file's cells and shapes are worked out once, for every pass.
        self._kept = list(map(self._batch, self._chunks())) if len(grid.chunks) == 1 else None

    def without(self, rows: Collection[int]) -> "Body":
        body = Body(self.grid, self.layout, self.left_out | set(rows))
        body._known = self._known
        return body

    def map(self, work: Callable[[Batch], Result]) -> Iterator[Result]:
        """The result of `work` on each batch that has rows, in order."""
        if self._kept is not None:
            yield from (work(batch) for batch in self._kept if len(batch.rows))
            return

        def attempt(chunk: Rows) -> list[Result]:
            batch = self._batch(chunk)
            return [work(batch)] if len(batch.rows) else []

        yield from chain.from_iterable(on_threads(attempt, self._chunks()))

    def last_batch(self) -> Batch | None:
        spans = [(max(each.first, self.layout.first), min(each.last, self.layout.last)) for each in self.grid.chunks]
        batches = self._kept or (self._batch(chunk) for span in reversed(spans) for chunk in self.grid.batches(*span))
        return next((batch for batch in batches if len(batch.rows)), None)

    def _chunks(self) -> Iterator[Rows]:
        return self.grid.batches(self.layout.first, self.layout.last)

    def _batch(self, chunk: Rows) -> Batch:
        batch = Batch.of(chunk)
        dropped = batch.empty_in(self.positions)
        if len(self._not_data):
            dropped |= batch.holds(self._not_data)
        batch = batch.only(~dropped)
        if (chunk.last - self.layout.first) * len(self.positions) < REMEMBERED_CELLS:
            batch.known = self._known.setdefault((chunk.first, len(batch.rows)), {})
        return batch


def positions_of(grid: Grid, layout: Layout) -> range:
    first, last = layout.columns or (1, grid.width)
    return range(first, min(last, grid.width) + 1)


def read_rows(grid: Grid, rows: Collection[int], positions: range) -> dict[int, list[str]]:
    """The untrimmed cells of some scattered rows, by row number."""
    wanted = sorted(row for row in set(rows) if 1 <= row <= grid.row_count)
    found = (cells[positions.start - 1 : positions.stop - 1] for cells in grid.rows_at(np.array(wanted)))
    return {row: cells + [""] * (len(positions) - len(cells)) for row, cells in zip(wanted, found, strict=True)}
