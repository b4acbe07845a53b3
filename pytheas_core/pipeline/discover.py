"""Step two: interpret each registered file. It needs nothing of any other file, so it runs anywhere, in parallel."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from sqlalchemy import delete, select

from pytheas_core.catalog import File, JobResult, lifecycle
from pytheas_core.feeds import FileRoute
from pytheas_core.parallel import MIN_ITEMS_FOR_POOL
from pytheas_core.pipeline.gating.jobs import NO_COPY, Failure, JobOutput, ReadFile
from pytheas_core.pipeline.gating.work import outputs_of, save_outputs, stored
from pytheas_core.pipeline.locations import own_files
from pytheas_core.pipeline.workspace import Workspace

# Workers run at most this many files ahead of the catalog.
_AHEAD = 10_000


class _Task(NamedTuple):
    job: ReadFile
    round: int
    route: FileRoute


def undiscovered(workspace: Workspace) -> list[int]:
    """The ids of the files that wait for discovery, in order of arrival."""
    with workspace.catalog.read() as session:
        query = select(File.id).where(File.state == "registered", own_files(workspace, session))
        return list(session.scalars(query.order_by(File.id)))


def discover(workspace: Workspace, files: Sequence[int] | None = None) -> list[int]:
    """Discover all the registered files, or those given. Returns the files whose outcome it recorded."""
    files = undiscovered(workspace) if files is None else files
    return list(chain.from_iterable(discovered_batches(workspace, files)))


def discovered_batches(
    workspace: Workspace, files: Sequence[int], advance: Callable[[], object] = lambda: None
) -> Iterator[list[int]]:
    """The files of each batch, once it is recorded. The workers go on while the caller deals with those."""
    size = workspace.settings.batch_size
    for start in range(0, len(files), _AHEAD):
        tasks = _tasks(workspace, files[start : start + _AHEAD])
        batch, left = [], len(tasks)
        for task, output in zip(tasks, outputs_of(workspace, [task.job for task in tasks]), strict=True):
            batch.append((task, output))
            advance()
            left -= 1
            # Batches shrink towards the end, so that little remains to do once the workers stop.
            if len(batch) == size or not left or MIN_ITEMS_FOR_POOL <= left <= len(batch):
                yield _record(workspace, batch)
                batch = []


def _tasks(workspace: Workspace, ids: Sequence[int]) -> list[_Task]:
    query = select(File).where(File.id.in_(ids), File.state == "registered").order_by(File.id)
    with workspace.catalog.read() as session:
        routes = {file: FileRoute.of(workspace.settings, file.path) for file in session.scalars(query)}
        return [_Task(ReadFile(stored(file), route.hints), file.round, route) for file, route in routes.items()]


def _record(workspace: Workspace, batch: Sequence[tuple[_Task, JobOutput]]) -> list[int]:
    with workspace.catalog.write() as session:
        query = select(File).where(File.id.in_([task.job.file.id for task, _ in batch]), File.state == "registered")
        files = {(file.id, file.round): file for file in session.scalars(query)}
        recorded = []
        for task, output in batch:
            if (file := files.get((task.job.file.id, task.round))) and (result := output.result):
                recorded.append(file.id)
                if isinstance(result, Failure):
                    lifecycle.mark_stopped(file, result.state, result.cause, result.message)
                    lifecycle.copy_again(session, [file] if result == NO_COPY else [])
                else:
                    lifecycle.mark_discovered(file)
                    file.route, file.reading_key = task.route, task.job.key
                    file.reading, file.staged_ids = result.reading, result.staged_ids
        # Whatever was read before was read with another model or other settings.
        session.execute(delete(JobResult).where(JobResult.file_id.in_(recorded)))
        save_outputs(session, [output for _, output in batch])
        return recorded
