"""Hold a file's parsed rows in memory up to a limit, and spill the rest to a temporary file."""

import mmap
import tempfile
import weakref
from dataclasses import dataclass
from functools import cached_property
from typing import IO

import pyarrow as pa

from pytheas_core.reading.grid import Chunk, Grid, RowBatch, rows_to_batch
from pytheas_core.reading.limits import MIB

IN_MEMORY_BYTES = 128 * MIB
# Rows that come one at a time are stored in batches of about this many cells.
_BATCH_CELLS = 200_000


class SpillBuffer:
    """Stores the row batches of one file. Its temporary file is deleted when the last grid that uses it is gone."""

    def __init__(self) -> None:
        self._memory_left = IN_MEMORY_BYTES

    @cached_property
    def file(self) -> IO[bytes]:
        """The temporary file, which is created on first use."""
        file = tempfile.TemporaryFile(prefix="pytheas-")  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def store(self, rows: RowBatch) -> Chunk:
        """Store the rows, and return a chunk from which they can be read back."""
        self._memory_left -= rows.encoded.get_total_buffer_size()
        if self._memory_left >= 0:
            return rows
        offset = self.file.seek(-self.file.tell() % mmap.ALLOCATIONGRANULARITY, 1)
        with pa.ipc.new_stream(self.file, rows.encoded.schema) as stream:
            stream.write_batch(rows.encoded)
        self.file.flush()
        return _SpilledChunk(rows.first, rows.last, self, offset, self.file.tell() - offset)


class GridBuilder:
    """Collects rows that come one at a time into a grid."""

    def __init__(self, spill: SpillBuffer) -> None:
        self.row_count = self.width = 0
        self._spill = spill
        self._chunks: list[Chunk] = []
        self._rows: list[list[str]] = []

    def add(self, cells: list[str]) -> None:
        """Add the next row."""
        self._rows.append(cells)
        self.row_count += 1
        self.width = max(self.width, len(cells))
        if len(self._rows) * self.width >= _BATCH_CELLS:
            self._store()

    def grid(self) -> Grid:
        """Return the grid of the rows so far."""
        self._store()
        return Grid(chunks=self._chunks, row_count=self.row_count, width=self.width)

    def _store(self) -> None:
        if self._rows:
            first = self.row_count - len(self._rows) + 1
            self._chunks.append(self._spill.store(RowBatch(first, rows_to_batch(self._rows))))
            self._rows = []


@dataclass(frozen=True)
class _SpilledChunk:
    first: int
    last: int
    spill: SpillBuffer
    offset: int
    size: int

    @property
    def encoded(self) -> pa.RecordBatch:
        # Each read maps the file afresh, so it touches only the columns that it needs and frees them with the batch.
        pages = mmap.mmap(self.spill.file.fileno(), self.size, offset=self.offset, access=mmap.ACCESS_READ)
        return pa.ipc.open_stream(pa.py_buffer(pages)).read_next_batch()
