"""Put other cells in place of a row's own."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from pytheas_core.errors import BadHint
from pytheas_core.reading.arrays import to_arrow
from pytheas_core.reading.coding import decoded
from pytheas_core.reading.grid import Chunk, Grid, Repairs, batch_of, interleave


def repaired(grid: Grid, repairs: Repairs) -> Grid:
    if not repairs:
        return grid
    if absent := [row for row in repairs if not 1 <= row <= grid.row_count]:
        raise BadHint(f"A repair names row {absent[0]}, but the rows are 1 to {grid.row_count}. Remove that repair.")
    given = {row: cells for row, cells in repairs.items() if cells is not None}
    rows = sorted(given)
    chunks: list[Chunk] = []
    for chunk in grid.chunks:
        here = rows[bisect_left(rows, chunk.first) : bisect_right(rows, chunk.last)]
        chunks.append(
            _Patched(chunk.first, chunk.last, chunk, here, batch_of([given[r] for r in here])) if here else chunk
        )
    width = max([grid.width, *map(len, given.values())])
    return replace(
        grid,
        chunks=chunks,
        width=width,
        rectangular=grid.rectangular and not given,
        repairs={**grid.repairs, **repairs},
    )


@dataclass(frozen=True)
class _Patched:
    """Patched each time it is read, so that a chunk on disk stays there."""

    first: int
    last: int
    chunk: Chunk
    rows: list[int]
    patch: pa.RecordBatch

    @property
    def coded(self) -> pa.RecordBatch:
        own = decoded(self.chunk.coded)
        order = np.arange(len(own))
        order[np.array(self.rows) - self.first] = len(own) + np.arange(len(self.rows))
        cells = interleave([own, self.patch], to_arrow(order), max(own.num_columns, self.patch.num_columns))
        # A column that only a broken row reached goes with it.
        width = max((i for i, column in enumerate(cells.columns, 1) if column.null_count < len(cells)), default=1)
        return cells.select(range(width))
