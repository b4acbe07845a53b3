"""Step two: interpret each registered file. It needs nothing of any other file, so it runs anywhere, in parallel."""

import logging
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from functools import partial, reduce
from operator import or_

from sqlalchemy import select
from sqlalchemy.orm import Session

from pytheas_core.catalog.models import Decision, File, FileState, Spool
from pytheas_core.discovery.model import load_model
from pytheas_core.errors import BadHint, Refused, Unavailable
from pytheas_core.hints import NO_HINTS, Hints
from pytheas_core.parallel import apart, each
from pytheas_core.pipeline.spool import Spooled, read_and_spool
from pytheas_core.pipeline.store import Store
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.settings import Settings
from pytheas_core.tables.reading import Reading

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    file: int
    round: int
    sha256: str
    path: str
    hints: Hints


@dataclass(frozen=True)
class Outcome:
    state: FileState
    reading: Reading | None = None
    spools: Sequence[Spooled] = ()
    cause: str | None = None
    message: str | None = None


def undiscovered(workspace: Workspace) -> list[int]:
    with workspace.catalog.read() as session:
        return list(session.scalars(select(File.id).where(File.state == "registered").order_by(File.id)))


def discover(
    workspace: Workspace, files: Sequence[int] | None = None, advance: Callable[[], object] = lambda: None
) -> list[int]:
    """Discover all the registered files, or those given. Returns the files whose outcome it recorded."""
    files = undiscovered(workspace) if files is None else files
    settings, done = workspace.settings.model_copy(update={"model": workspace.model_path()}), []
    for start in range(0, len(files), settings.batch_size):
        jobs = _jobs(workspace, files[start : start + settings.batch_size])
        if jobs:
            load_model(settings.model, settings.method)  # A bad model is the batch's fault, not each file's.
        outcomes = []
        work = partial(_discover, workspace.store, settings)
        try:
            for outcome in each(work, jobs, settings.workers):
                outcomes.append(outcome)
                advance()
        except BrokenExecutor:
            outcomes += [_alone(work, job) for job in jobs[len(outcomes) :]]
        done += _record(workspace, jobs, outcomes)
    return done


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
        route = workspace.settings.route
        return [
            Job(
                file.id, file.round, file.sha256, file.path, route(file.path).hints | decided_hints(decisions[file.key])
            )
            for file in files
        ]


def _discover(store: Store, settings: Settings, job: Job) -> Outcome:
    try:
        model = load_model(settings.model, settings.method)
        return Outcome("discovered", *read_and_spool(store, job.sha256, job.path, job.hints, model))
    except Refused as refusal:
        return Outcome("refused", cause=refusal.cause, message=refusal.message)
    except BadHint as error:
        return Outcome("refused", cause="settings", message=f"{error} Then run `pytheas retry`.")
    except Unavailable:
        raise
    except Exception as error:
        # One file must never stop its batch. It is recorded as failed, and never as having no tables.
        log.exception("Reading %s failed", job.path)
        return _failure(f"{type(error).__name__}: {error}")


def _alone(work: Callable[[Job], Outcome], job: Job) -> Outcome:
    """After a worker died, find out whether this is the file that killed it."""
    try:
        return apart(work, job)
    except BrokenExecutor:
        return _failure("its process was killed, perhaps for lack of memory")


def _failure(what: str) -> Outcome:
    return Outcome("failed", cause="fault", message=f"Reading it failed ({what}). `pytheas retry` tries again.")


def _record(workspace: Workspace, jobs: Sequence[Job], outcomes: Sequence[Outcome]) -> list[int]:
    with workspace.catalog.write() as session:
        query = select(File).where(File.id.in_([job.file for job in jobs]), File.state == "registered")
        files = {(file.id, file.round): file for file in session.scalars(query)}
        recorded = []
        for job, outcome in zip(jobs, outcomes, strict=True):
            if file := files.get((job.file, job.round)):
                file.state, file.cause, file.message = outcome.state, outcome.cause, outcome.message
                file.reading, file.spools = outcome.reading, tuple(spool.id for spool in outcome.spools)
                recorded.append(file.id)
        save_spools(session, (spool for outcome in outcomes for spool in outcome.spools))
        return recorded
