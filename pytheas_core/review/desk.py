"""What the app keeps between requests: the files that it has read, and the thread that acts on decisions."""

import logging
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

from pytheas_core.catalog.models import Table
from pytheas_core.hints import Hints
from pytheas_core.pipeline.decisions import settle
from pytheas_core.pipeline.rereading import reread, source_grid, unrepaired
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.reading.grid import Grid
from pytheas_core.tables.interpret import Interpretation

Result = TypeVar("Result")

log = logging.getLogger(__name__)

# A reading keeps at most 128 MiB of its file in memory.
_MOST_READINGS, _MOST_BYTES = 32, 400 << 20
_PATIENCE_SECONDS = 2


@dataclass
class _Kept:
    size: int
    result: Any = None
    lock: Lock = field(default_factory=Lock)


class Desk:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._kept: OrderedDict[tuple[str, ...], _Kept] = OrderedDict()
        self._lock = Lock()
        self._settler = ThreadPoolExecutor(1)
        self._settling: Future[None] | None = None

    def read(self, table: Table, hints: Hints) -> Interpretation:
        return self._once(table, "tables", table.hints | hints, lambda: reread(self.workspace, table, hints))

    def source(self, table: Table, found: Interpretation, hints: Hints, part: str) -> Grid:
        """The grid with no row repaired, which is what a reviewer has to judge."""
        if not found.grids[part].repairs:
            return found.grids[part]
        hints = unrepaired(part, table.hints | hints)
        return self._once(table, "source", hints, lambda: source_grid(self.workspace, table.file, part, hints))

    def settle(self, patience: float = _PATIENCE_SECONDS) -> None:
        """Act on the decisions so far. One that settles thousands of files goes on in the background."""
        with self._lock:
            if self._settling is None or self._settling.running() or self._settling.done():
                self._settling = self._settler.submit(settle, self.workspace)
                self._settling.add_done_callback(_report)
            settling = self._settling
        wait([settling], patience)

    def close(self) -> None:
        self._settler.shutdown(cancel_futures=True)

    def _once(self, table: Table, what: str, hints: Hints, work: Callable[[], Result]) -> Result:
        """Whoever asks while the work is under way waits for its result. A failure is not kept."""
        key = (table.file.sha256, table.file.path, what, repr(hints))
        with self._lock:
            kept = self._kept.setdefault(key, _Kept(min(2 * table.file.size, 128 << 20)))
            self._kept.move_to_end(key)
            while len(self._kept) > _MOST_READINGS or sum(each.size for each in self._kept.values()) > _MOST_BYTES:
                self._kept.popitem(last=False)
        with kept.lock:
            result: Result = kept.result or work()
            kept.result = result
        return result


def _report(settling: Future[None]) -> None:
    if not settling.cancelled() and (error := settling.exception()):
        log.error("Acting on the decisions failed. They are recorded, and the next run acts on them.", exc_info=error)
