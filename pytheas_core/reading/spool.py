"""Where a file's parsed rows wait: in memory at first, then in a temporary file that goes when its grids do."""

import tempfile
import threading
import weakref
from dataclasses import dataclass
from functools import cached_property
from typing import IO

import pyarrow as pa

from pytheas_core.reading.grid import Chunk, Rows, column_names
from pytheas_core.reading.limits import MIB

IN_MEMORY_BYTES = 128 * MIB


class Spool:
    def __init__(self) -> None:
        self._room = IN_MEMORY_BYTES
        self._lock = threading.Lock()
        self._latest: tuple[int, pa.RecordBatch] | None = None

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile(prefix="pytheas-")  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def keep(self, rows: Rows) -> Chunk:
        self._room -= rows.cells.get_total_buffer_size()
        if self._room >= 0:
            return rows
        message = rows.cells.serialize()
        with self._lock:
            offset = self._file.seek(0, 2)
            self._file.write(message)
        return _Spilled(rows.first, rows.last, rows.cells.num_columns, self, offset, message.size)

    def fetch(self, offset: int, size: int, width: int) -> pa.RecordBatch:
        # Read and not mapped: mapped pages would count as this process's memory.
        with self._lock:
            if self._latest is None or self._latest[0] != offset:
                message = pa.allocate_buffer(size)
                self._file.seek(offset)
                self._file.readinto(message)  # type: ignore[attr-defined]
                schema = pa.schema(dict.fromkeys(column_names(width), pa.string()))
                self._latest = offset, pa.ipc.read_record_batch(message, schema)
            return self._latest[1]


@dataclass(frozen=True)
class _Spilled:
    first: int
    last: int
    width: int
    spool: Spool
    offset: int
    size: int

    @property
    def cells(self) -> pa.RecordBatch:
        return self.spool.fetch(self.offset, self.size, self.width)
