"""Act on decisions and added files without keeping the reviewer waiting."""

import logging
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Lock

from pytheas_core.pipeline.decisions import settle
from pytheas_core.pipeline.workspace import Workspace

log = logging.getLogger(__name__)

# How long a reviewer waits for a decision to take effect. One that settles thousands of files takes longer.
_WAIT_SECONDS = 5


class BackgroundSettler:
    """Runs `decisions.settle` on a thread of its own, one run at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = Lock()
        self._thread = ThreadPoolExecutor(1)
        self._latest: Future[None] | None = None

    def settle(self, timeout: float = _WAIT_SECONDS) -> bool:
        """Act on the decisions so far, and return whether that is done. After `timeout` seconds it goes on alone."""
        with self._lock:
            # A run that has not started yet will see these decisions too.
            if self._latest is None or self._latest.running() or self._latest.done():
                self._latest = self._thread.submit(settle, self._workspace)
                self._latest.add_done_callback(_log_failure)
            run = self._latest
        return bool(wait([run], timeout).done) and not run.cancelled() and not run.exception()

    def close(self) -> None:
        """Wait for the run that is under way, and cancel any other."""
        self._thread.shutdown(cancel_futures=True)


def _log_failure(run: Future[None]) -> None:
    if not run.cancelled() and (error := run.exception()):
        log.error("Acting on the decisions failed. They are recorded, and the next run acts on them.", exc_info=error)
