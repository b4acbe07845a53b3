"""The cells of a column with each text once, and the way back from what they show to the rows."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pytheas_core.reading.arrays import Integers, Mask, to_arrow
from pytheas_core.reading.coding import values_and_ids, with_ids
from pytheas_core.tables.cells import Cells, Known


class Distinct(NamedTuple):
    cells: Cells
    # Each row's cell, and each cell's number of rows. A column that is not coded has a cell for each row.
    ids: Integers | None = None
    counts: Integers | None = None

    @classmethod
    def of(cls, coded: pa.DictionaryArray, known: Known) -> "Distinct":
        texts, ids = values_and_ids(coded)
        assert ids is not None
        if known.counts is None:
            known.counts = np.bincount(ids, minlength=len(texts))
        # The text of a header or a footnote must have no say in its column.
        if not (used := known.counts > 0).all():
            texts, ids = texts.filter(to_arrow(used)), (np.cumsum(used) - 1).take(ids)
        return cls(Cells(texts, known), ids, known.counts[used])

    @property
    def row_count(self) -> int:
        return len(self.cells.filled if self.ids is None else self.ids)

    def count(self, cells: Mask) -> int:
        """How many rows have one of these cells."""
        return int(np.count_nonzero(cells) if self.counts is None else self.counts[cells].sum())

    def count_by(self, groups: Integers, size: int, among: Mask | None) -> list[int]:
        """How many rows there are in each group of cells."""
        if size == 1:
            return [self.row_count if among is None else self.count(among)]
        weights = self.counts
        if among is not None:
            groups, weights = groups[among], None if weights is None else weights[among]
        counts: list[int] = np.bincount(groups, weights, size).astype(int, copy=False).tolist()
        return counts

    def by_row(self, by_cell: NDArray[Any]) -> NDArray[Any]:
        return by_cell if self.ids is None else by_cell.take(self.ids)

    def coded(self, by_cell: pa.Array) -> pa.Array:
        return by_cell if self.ids is None else with_ids(by_cell, self.ids)
