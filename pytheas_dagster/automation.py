"""When to run. What was seen is in the catalog, so a tick only lists the drops, and a lost run loses no file."""

import hashlib
import time
from dataclasses import dataclass
from typing import Any

import dagster as dg
from pydantic import BaseModel

from pytheas_core.errors import Unavailable
from pytheas_core.pipeline.batches import decisions_made, unfinished
from pytheas_core.pipeline.register import arrivals
from pytheas_dagster.checks import unchecked
from pytheas_dagster.feeds import unreported
from pytheas_dagster.project import Project
from pytheas_dagster.resource import resolve

# A run that has said nothing for this long may be dead, and no longer keeps the next one waiting.
_SILENCE_SECONDS = 15 * 60
_LONGEST_WAIT_SECONDS = 15 * 60
_UNDER_WAY = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]
_BUSY = "A run is under way. The next one takes what arrives meanwhile."


class _Cursor(BaseModel):
    decisions: int = 0
    # A digest of the work that the last run was started for, how often it was tried, and when last.
    work: str = ""
    tries: int = 0
    tried_at: float = 0


@dataclass(frozen=True)
class _Survey:
    work: list[str]
    decisions: int
    # Why some drop locations could not be listed.
    away: list[str]
    request: dg.RunRequest

    def nothing_to_do(self) -> dg.SkipReason:
        if self.away:
            raise dg.Failure("\n".join(self.away))
        return dg.SkipReason("Nothing new.")


def ingest_sensor(project: Project, job: str, seconds: int, *, running: bool) -> dg.SensorDefinition:
    @dg.sensor(
        name=f"{project.name}_sensor",
        job_name=job,
        minimum_interval_seconds=seconds,
        required_resource_keys={project.name},
        default_status=dg.DefaultSensorStatus.RUNNING if running else dg.DefaultSensorStatus.STOPPED,
        description="Starts a run for new files, new decisions and work that was left undone.",
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult | dg.SkipReason:
        if _is_running(context.instance, job):
            return dg.SkipReason(_BUSY)
        last, now = _Cursor.model_validate_json(context.cursor or "{}"), _survey(project, context)
        if not now.work and now.decisions == last.decisions:
            context.update_cursor(_Cursor(decisions=now.decisions).model_dump_json())
            return now.nothing_to_do()

        digest = hashlib.sha256(repr((now.work, now.decisions)).encode()).hexdigest()
        tries = last.tries if digest == last.work else 0
        wait = last.tried_at + min(seconds * 2**tries, _LONGEST_WAIT_SECONDS) - time.time()
        if tries and wait > 0:
            return dg.SkipReason(f"The last run left this work undone: see its log. Trying again in {wait:.0f} s.")
        cursor = _Cursor(decisions=now.decisions, work=digest, tries=tries + 1, tried_at=time.time())
        return dg.SensorResult([now.request], cursor=cursor.model_dump_json())

    return sensor


def ingest_schedule(project: Project, job: str, cron: str | None) -> dg.ScheduleDefinition:
    @dg.schedule(
        cron or "0 * * * *",
        name=f"{project.name}_schedule",
        job_name=job,
        required_resource_keys={project.name},
        default_status=dg.DefaultScheduleStatus.RUNNING if cron else dg.DefaultScheduleStatus.STOPPED,
        description="Starts a run for all that has come since the last one.",
    )
    def schedule(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        if _is_running(context.instance, job):
            return dg.SkipReason(_BUSY)
        now = _survey(project, context)
        return now.request if now.work else now.nothing_to_do()

    return schedule


def _survey(project: Project, context: Any) -> _Survey:
    away = {}
    with project.workspace(context) as workspace:
        work, decisions, feeds = unfinished(workspace), decisions_made(workspace), project.feeds(workspace)
        work += map(repr, unreported(context.instance, feeds) | unchecked(project, context.instance, feeds))
        for name, drops in project.drops.items():
            try:
                work += (f"{entry.raw!r} {entry.stamp}" for entry in arrivals(workspace, resolve(drops)))
            except Unavailable as error:
                context.log.warning(str(error))
                away[name] = str(error)
    # One location that is away must not keep the others waiting.
    assets = [spec.key for name, spec in project.specs.items() if name not in away] if away else None
    return _Survey(work, decisions, list(away.values()), dg.RunRequest(asset_selection=assets))


def _is_running(instance: dg.DagsterInstance, job: str) -> bool:
    for record in instance.get_run_records(dg.RunsFilter(job_name=job, statuses=_UNDER_WAY)):
        run = record.dagster_run
        last = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
        if run.status == dg.DagsterRunStatus.QUEUED or (last and time.time() - last[0].timestamp < _SILENCE_SECONDS):
            return True
    return False
