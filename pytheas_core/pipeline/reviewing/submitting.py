"""Record or undo a reviewer's decision, and act on it without keeping the reviewer waiting."""

import logging
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from threading import Lock

from sqlalchemy.orm import Session

from pytheas_core.catalog import SourceTable, queue, table_by_id
from pytheas_core.pipeline.decisions import decide, requests_alike, settle, undo
from pytheas_core.pipeline.reviewing.cache import PreviewCache
from pytheas_core.pipeline.reviewing.listings import TableVersion, next_held
from pytheas_core.pipeline.reviewing.previews import UnsavedChanges, review_request
from pytheas_core.pipeline.workspace import Workspace

log = logging.getLogger(__name__)

# How long a reviewer waits for a decision to take effect. One that settles thousands of files takes longer.
_WAIT_SECONDS = 2


class BackgroundSettler:
    """Runs `decisions.settle` on a thread of its own, one run at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = Lock()
        self._thread = ThreadPoolExecutor(1)
        self._latest: Future[None] | None = None

    def settle(self, timeout: float = _WAIT_SECONDS) -> None:
        """Act on the decisions so far. After `timeout` seconds this returns, and the work goes on."""
        with self._lock:
            # A run that has not started yet will see these decisions too.
            if self._latest is None or self._latest.running() or self._latest.done():
                self._latest = self._thread.submit(settle, self._workspace)
                self._latest.add_done_callback(_log_failure)
            run = self._latest
        wait([run], timeout)

    def close(self) -> None:
        """Wait for the run that is under way, and cancel any other."""
        self._thread.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class ReviewResult:
    """What came of a reviewer's decision."""

    decision_ids: tuple[int, ...]
    # How many other tables had left the queue by the time that the reviewer was answered.
    others_settled: int
    next_table_id: int | None


def submit_review(
    cache: PreviewCache,
    settler: BackgroundSettler,
    seen: TableVersion,
    changes: UnsavedChanges,
    *,
    who: str,
    reject: bool,
    remember: bool,
    last_alike: int | None,
) -> ReviewResult:
    """Accept a table with the changes, or reject it, and return what came of that.

    With `last_alike`, do the same to the held tables of its layout and cause, up to that id.
    """
    workspace = cache.workspace
    with workspace.catalog.read() as session:
        table = table_by_id(session, seen.id)
        request = replace(review_request(table, changes), version=seen.version, reject=reject, remember=remember)
        alike = requests_alike(workspace, session, table, request, last_alike) if last_alike else ()
        requests, held_before = [request, *alike], _held_ids(session)
    decision_ids = decide(workspace, requests, who, cache.read)
    settler.settle()
    with workspace.catalog.read() as session:
        settled = held_before - _held_ids(session) - {seen.id}
    following = next_held(workspace, seen.id)
    return ReviewResult(tuple(decision_ids), len(settled), following.id if following else None)


def undo_reviews(workspace: Workspace, settler: BackgroundSettler, decision_ids: Sequence[int], who: str) -> None:
    """Undo some decisions, the last one first."""
    undone: set[int] = set()
    for decision_id in reversed(decision_ids):
        # Undoing one decision also undoes the others that were made with it.
        if decision_id not in undone:
            undone.update(undo(workspace, decision_id, who))
    settler.settle()


def _held_ids(session: Session) -> set[int]:
    return set(session.scalars(queue().with_only_columns(SourceTable.id)))


def _log_failure(run: Future[None]) -> None:
    if not run.cancelled() and (error := run.exception()):
        log.error("Acting on the decisions failed. They are recorded, and the next run acts on them.", exc_info=error)
