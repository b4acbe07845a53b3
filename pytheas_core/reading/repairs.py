"""Apply a reviewer's repairs to a grid, by replacing the cells of some rows."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from pytheas_core.arrays import decode_batch, to_arrow
from pytheas_core.errors import BadHint
from pytheas_core.reading.grid import Chunk, Grid, Repairs, column_names, rows_to_batch


def apply_repairs(grid: Grid, repairs: Repairs) -> Grid:
    """Return the grid with the repairs applied. Raises `BadHint` if one names a row that the grid does not have."""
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
            _PatchedChunk(chunk.first, chunk.last, chunk, here, rows_to_batch([given[r] for r in here]))
            if here
            else chunk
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
class _PatchedChunk:
    """A chunk with some rows replaced. The patch is applied on each read, so that a chunk on disk stays there."""

    first: int
    last: int
    chunk: Chunk
    rows: list[int]
    patch: pa.RecordBatch

    @property
    def encoded(self) -> pa.RecordBatch:
        own = decode_batch(self.chunk.encoded)
        order = np.arange(len(own))
        order[np.array(self.rows) - self.first] = len(own) + np.arange(len(self.rows))
        cells = _stacked(own, self.patch).take(to_arrow(order))
        # Drop the last columns if only the broken rows reached them.
        width = max((i for i, column in enumerate(cells.columns, 1) if column.null_count < len(cells)), default=1)
        return cells.select(range(width))


def _stacked(*batches: pa.RecordBatch) -> pa.RecordBatch:
    """Return the batches one below another, padded with nulls to the widest."""
    width = max(batch.num_columns for batch in batches)
    columns = [
        pa.concat_arrays(
            [batch.column(i) if i < batch.num_columns else pa.nulls(len(batch), pa.string()) for batch in batches]
        )
        for i in range(width)
    ]
    return pa.RecordBatch.from_arrays(columns, column_names(width))
