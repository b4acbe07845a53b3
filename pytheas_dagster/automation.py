"""The sensor and the schedule that start runs.

The catalog records which files were seen, so a tick only lists the drops, and a lost run loses no file.
"""

import hashlib
import time
from dataclasses import dataclass
from typing import Any

import dagster as dg
from pydantic import BaseModel

from pytheas_core.pipeline.batches import decisions_made, pending_work
from pytheas_dagster.feeds import unreported_feeds
from pytheas_dagster.project import Project
from pytheas_dagster.resource import resolve

# A run that has logged nothing for this long may be dead, so it no longer blocks the next one.
_SILENCE_SECONDS = 15 * 60
_MAX_BACKOFF_SECONDS = 15 * 60
_ACTIVE_STATUSES = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]
_BUSY = "A run is under way. The next one takes what arrives meanwhile."


class _Cursor(BaseModel):
    decisions: int = 0
    # A digest of the work that the last run was started for, how often it was tried, and when last.
    work: str = ""
    tries: int = 0
    tried_at: float = 0


@dataclass(frozen=True)
class _NextRun:
    """The run that could be started now. `work` has a line for each item, and only its digest is kept."""

    work: list[str]
    decisions: int
    # Why some drop locations could not be listed.
    unavailable: list[str]
    request: dg.RunRequest

    def nothing_to_do(self) -> dg.SkipReason:
        if self.unavailable:
            raise dg.Failure("\n".join(self.unavailable))
        return dg.SkipReason("Nothing new.")


def ingest_sensor(project: Project, job: str, seconds: int, *, running: bool) -> dg.SensorDefinition:
    """Return the sensor that starts the job when there is work, and backs off while runs leave the same work undone."""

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
        last, pending = _Cursor.model_validate_json(context.cursor or "{}"), _next_run(project, context)
        if not pending.work and pending.decisions == last.decisions:
            context.update_cursor(_Cursor(decisions=pending.decisions).model_dump_json())
            return pending.nothing_to_do()

        digest = hashlib.sha256(repr((pending.work, pending.decisions)).encode()).hexdigest()
        tries = last.tries if digest == last.work else 0
        wait = last.tried_at + min(seconds * 2**tries, _MAX_BACKOFF_SECONDS) - time.time()
        if tries and wait > 0:
            return dg.SkipReason(f"The last run left this work undone: see its log. Trying again in {wait:.0f} s.")
        cursor = _Cursor(decisions=pending.decisions, work=digest, tries=tries + 1, tried_at=time.time())
        return dg.SensorResult([pending.request], cursor=cursor.model_dump_json())

    return sensor


def ingest_schedule(project: Project, job: str, cron: str | None) -> dg.ScheduleDefinition:
    """Return the schedule that starts the job if there is work. Without `cron` it is hourly, and stopped."""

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
        pending = _next_run(project, context)
        return pending.request if pending.work else pending.nothing_to_do()

    return schedule


def _next_run(project: Project, context: Any) -> _NextRun:
    with project.workspace(context) as workspace:
        pending, decisions = pending_work(workspace), decisions_made(workspace)
        work = [*pending.work, *map(repr, unreported_feeds(context.instance, project.feeds(workspace)))]
    unavailable = {name: why for name, url in project.drops.items() if (why := pending.unavailable.get(resolve(url)))}
    for why in unavailable.values():
        context.log.warning(why)
    # An unavailable location is left out of the run, so that it does not block the others.
    assets = [spec.key for name, spec in project.specs.items() if name not in unavailable] if unavailable else None
    return _NextRun(work, decisions, list(unavailable.values()), dg.RunRequest(asset_selection=assets))


def _is_running(instance: dg.DagsterInstance, job: str) -> bool:
    for record in instance.get_run_records(dg.RunsFilter(job_name=job, statuses=_ACTIVE_STATUSES)):
        run = record.dagster_run
        last = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
        if run.status == dg.DagsterRunStatus.QUEUED or (last and time.time() - last[0].timestamp < _SILENCE_SECONDS):
            return True
    return False
