"""What the app keeps between requests: the files that it has read, and the thread that acts on decisions."""

import logging
from collections import OrderedDict
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Lock, RLock

from pytheas_core.catalog import File, SourceTable
from pytheas_core.model import Hints
from pytheas_core.pipeline.decisions import settle
from pytheas_core.pipeline.rereading import grids_of, part_of, text_hints
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.reading import Grid
from pytheas_core.tables import Interpretation, interpret_grids

log = logging.getLogger(__name__)

# A file's grids keep at most 128 MiB of it in memory. Its readings add little to that.
_MOST_FILES, _MOST_BYTES, _MOST_READINGS = 16, 400 << 20, 8
_PATIENCE_SECONDS = 2


class _Parsed:
    """A file's grids, and its latest readings. Whoever asks while one is being made waits for it."""

    def __init__(self, workspace: Workspace, file: File, hints: Hints) -> None:
        self.size = min(2 * file.size, 128 << 20)
        self._workspace, self._hints = workspace, hints
        self._grids: list[Grid] = []
        self._readings: dict[str, Interpretation] = {}
        self._lock = RLock()

    def grids(self, file: File) -> list[Grid]:
        with self._lock:
            self._grids = self._grids or grids_of(self._workspace, file, self._hints)
            return self._grids

    def reading(self, file: File, hints: Hints) -> Interpretation:
        key = repr((hints, self._workspace.model_path()))
        with self._lock:
            found = self._readings.pop(key, None) or interpret_grids(
                self.grids(file), hints, file.path, self._workspace.model
            )
            self._readings = dict([*self._readings.items(), (key, found)][-_MOST_READINGS:])
            return found


class PreviewCache:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._kept: OrderedDict[tuple[str, ...], _Parsed] = OrderedDict()
        self._lock = Lock()
        self._settler = ThreadPoolExecutor(1)
        self._settling: Future[None] | None = None

    def read(self, table: SourceTable, hints: Hints) -> Interpretation:
        """As `reread`, but a change of layout or of a column does not parse the file again."""
        hints = table.hints | hints
        return self._parsed(table.file, text_hints(hints)).reading(table.file, hints)

    def source(self, table: SourceTable, hints: Hints, part: str) -> Grid:
        """The grid with no row repaired, which is what a reviewer has to judge."""
        as_it_came = text_hints(table.hints | hints, repairs=False)
        return part_of(self._parsed(table.file, as_it_came).grids(table.file), part)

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

    def _parsed(self, file: File, hints: Hints) -> _Parsed:
        key = (file.sha256, file.path, repr(hints))
        with self._lock:
            parsed = self._kept.setdefault(key, _Parsed(self.workspace, file, hints))
            self._kept.move_to_end(key)
            while len(self._kept) > _MOST_FILES or sum(each.size for each in self._kept.values()) > _MOST_BYTES:
                self._kept.popitem(last=False)
        return parsed


def _report(settling: Future[None]) -> None:
    if not settling.cancelled() and (error := settling.exception()):
        log.error("Acting on the decisions failed. They are recorded, and the next run acts on them.", exc_info=error)
