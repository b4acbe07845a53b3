"""Where a file's parsed rows wait: in memory at first, then in a temporary file that goes when its grids do."""

import mmap
import tempfile
import weakref
from dataclasses import dataclass
from functools import cached_property
from typing import IO

import pyarrow as pa

from pytheas_core.reading.grid import Chunk, RowBatch
from pytheas_core.reading.limits import MIB

IN_MEMORY_BYTES = 128 * MIB


class SpillBuffer:
    def __init__(self) -> None:
        self._room = IN_MEMORY_BYTES

    @cached_property
    def file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile(prefix="pytheas-")  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def keep(self, rows: RowBatch) -> Chunk:
        self._room -= rows.encoded.get_total_buffer_size()
        if self._room >= 0:
            return rows
        offset = self.file.seek(-self.file.tell() % mmap.ALLOCATIONGRANULARITY, 1)
        with pa.ipc.new_stream(self.file, rows.encoded.schema) as stream:
            stream.write_batch(rows.encoded)
        self.file.flush()
        return _Spilled(rows.first, rows.last, self, offset, self.file.tell() - offset)


@dataclass(frozen=True)
class _Spilled:
    first: int
    last: int
    spill: SpillBuffer
    offset: int
    size: int

    @property
    def encoded(self) -> pa.RecordBatch:
        # A map of its own, so that a pass touches only the columns it needs and the pages leave with the batch.
        pages = mmap.mmap(self.spill.file.fileno(), self.size, offset=self.offset, access=mmap.ACCESS_READ)
        return pa.ipc.open_stream(pa.py_buffer(pages)).read_next_batch()
