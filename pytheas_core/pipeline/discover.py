"""Step two: interpret each registered file. It needs nothing of any other file, so it runs anywhere, in parallel."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from functools import partial, reduce
from itertools import chain
from operator import or_

from sqlalchemy import select
from sqlalchemy.orm import Session

from pytheas_core.catalog.models import Decision, File, Spool
from pytheas_core.discovery.model import load_model
from pytheas_core.hints import NO_HINTS, Hints
from pytheas_core.parallel import WORTH_A_POOL, apart, each
from pytheas_core.pipeline.job import Job, Outcome, carry_out, failure
from pytheas_core.pipeline.spool import Spooled
from pytheas_core.pipeline.workspace import Workspace

# Workers run at most this many files ahead of the catalog.
_AHEAD = 10_000


def undiscovered(workspace: Workspace) -> list[int]:
    with workspace.catalog.read() as session:
        return list(session.scalars(select(File.id).where(File.state == "registered").order_by(File.id)))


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
        jobs = _jobs(workspace, files[start : start + _AHEAD])
        batch, left = [], len(jobs)
        for job, outcome in zip(jobs, _outcomes(workspace, jobs), strict=True):
            batch.append((job, outcome))
            advance()
            left -= 1
            # Batches shrink towards the end, so that little remains to do once the workers stop.
            if len(batch) == size or not left or WORTH_A_POOL <= left <= len(batch):
                yield _record(workspace, batch)
                batch = []


def standing_decisions(session: Session, keys: Iterable[str]) -> dict[str, list[Decision]]:
    """The decisions on each file that were not undone, oldest first."""
    found: dict[str, list[Decision]] = {key: [] for key in keys}
    query = select(Decision).where(Decision.file_key.in_(found), Decision.undone_at.is_(None))
    for decision in session.scalars(query.order_by(Decision.id)):
        found[decision.file_key].append(decision)
    return found


def decided_hints(decisions: Iterable[Decision]) -> Hints:
    return reduce(or_, (decision.file_hints for decision in decisions), NO_HINTS)


def save_spools(session: Session, spools: Iterable[Spooled]) -> None:
    new = {spool.id: spool for spool in spools}
    for known in session.scalars(select(Spool.id).where(Spool.id.in_(new))).all():
        del new[known]
    session.add_all(Spool(id=id, fingerprints=spool.fingerprints.to_bytes()) for id, spool in new.items())
    session.flush()


def _jobs(workspace: Workspace, ids: Sequence[int]) -> list[Job]:
    with workspace.catalog.read() as session:
        files = session.scalars(
            select(File).where(File.id.in_(ids), File.state == "registered").order_by(File.id)
        ).all()
        decisions = standing_decisions(session, (file.key for file in files))
        decided, route = {key: decided_hints(made) for key, made in decisions.items()}, workspace.settings.route
        return [
            Job(file.id, file.round, file.sha256, file.size, file.path, route(file.path).hints | decided[file.key])
            for file in files
        ]


def _outcomes(workspace: Workspace, jobs: Sequence[Job]) -> Iterator[Outcome]:
    model, method = workspace.model_path(), workspace.settings.method
    load_model(model, method)  # A bad model is the batch's fault, not each file's.
    work, done = partial(carry_out, workspace.store, model, method), 0
    try:
        for outcome in each(work, jobs, workspace.settings.workers):
            yield outcome
            done += 1
    except BrokenExecutor:
        yield from (_alone(work, job) for job in jobs[done:])


def _alone(work: Callable[[Job], Outcome], job: Job) -> Outcome:
    """After a worker died, find out whether this is the file that killed it."""
    try:
        return apart(work, job)
    except BrokenExecutor:
        return failure("its process was killed, perhaps for lack of memory")


def _record(workspace: Workspace, batch: Sequence[tuple[Job, Outcome]]) -> list[int]:
    with workspace.catalog.write() as session:
        query = select(File).where(File.id.in_([job.file for job, _ in batch]), File.state == "registered")
        files = {(file.id, file.round): file for file in session.scalars(query)}
        recorded = []
        for job, outcome in batch:
            if file := files.get((job.file, job.round)):
                file.state, file.cause, file.message = outcome.state, outcome.cause, outcome.message
                file.reading, file.spools = outcome.reading, tuple(spool.id for spool in outcome.spools)
                recorded.append(file.id)
        save_spools(session, (spool for _, outcome in batch for spool in outcome.spools))
        return recorded
