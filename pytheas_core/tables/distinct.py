"""A column's distinct cells, so that a value which repeats is parsed only once."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pytheas_core.arrays import Integers, Mask, dictionary_array, to_arrow, values_and_indices
from pytheas_core.tables.cells import CellCache, ColumnCells


class DistinctCells(NamedTuple):
    """The cells to parse for a column, and the mapping from them back to its rows."""

    cells: ColumnCells
    # Each row's index in `cells`, and each cell's number of rows. Both are None if there is one cell for each row.
    ids: Integers | None = None
    counts: Integers | None = None

    @classmethod
    def of(cls, coded: pa.DictionaryArray, cache: CellCache) -> "DistinctCells":
        """Return the values of a dictionary-encoded column that some row uses."""
        texts, ids = values_and_indices(coded)
        assert ids is not None
        if cache.counts is None:
            cache.counts = np.bincount(ids, minlength=len(texts))
        # The dictionary may also hold a header or a footnote, which must not affect the column's type.
        if not (used := cache.counts > 0).all():
            texts, ids = texts.filter(to_arrow(used)), (np.cumsum(used) - 1).take(ids)
        return cls(ColumnCells(texts, cache), ids, cache.counts[used])

    @property
    def row_count(self) -> int:
        """The number of rows."""
        return len(self.cells.filled if self.ids is None else self.ids)

    def count(self, cells: Mask) -> int:
        """Return the number of rows whose cell the mask marks."""
        return int(np.count_nonzero(cells) if self.counts is None else self.counts[cells].sum())

    def count_by(self, groups: Integers, size: int, among: Mask | None) -> list[int]:
        """Return the number of rows in each of `size` groups, counting only cells that `among` marks."""
        if size == 1:
            return [self.row_count if among is None else self.count(among)]
        weights = self.counts
        if among is not None:
            groups, weights = groups[among], None if weights is None else weights[among]
        counts: list[int] = np.bincount(groups, weights, size).astype(int, copy=False).tolist()
        return counts

    def by_row(self, by_cell: NDArray[Any]) -> NDArray[Any]:
        """Return a NumPy array with a value for each row, given a value for each cell."""
        return by_cell if self.ids is None else by_cell.take(self.ids)

    def to_rows(self, by_cell: pa.Array) -> pa.Array:
        """Return an Arrow array with a value for each row. It is dictionary-encoded if the column was."""
        return by_cell if self.ids is None else dictionary_array(by_cell, self.ids)
