"""When to run. What was seen is in the catalog, so a tick only lists the drops, and a lost run loses no file."""

import hashlib
import time

import dagster as dg
from pydantic import BaseModel

from pytheas_core.errors import Unavailable
from pytheas_core.pipeline.batches import decisions_made, unfinished
from pytheas_core.pipeline.register import arrivals
from pytheas_dagster.project import Project
from pytheas_dagster.resource import resolve

# A run that has said nothing for this long may be dead, and no longer keeps the next one waiting.
_SILENCE_SECONDS = 15 * 60
_LONGEST_WAIT_SECONDS = 15 * 60
_WAITING = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.STARTING]


class _Cursor(BaseModel):
    decisions: int = 0
    # A digest of the work that the last run was started for, how often it was tried, and when last.
    work: str = ""
    tries: int = 0
    tried_at: float = 0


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
            return dg.SkipReason("A run is under way. The next one takes what arrives meanwhile.")
        last = _Cursor.model_validate_json(context.cursor or "{}")
        away: dict[str, Unavailable] = {}
        with project.workspace(context) as workspace:
            work, decisions = unfinished(workspace), decisions_made(workspace)
            for name, drops in project.drops.items():
                try:
                    work += [f"{entry.raw!r} {entry.stamp}" for entry in arrivals(workspace, resolve(drops))]
                except Unavailable as error:
                    context.log.warning(str(error))
                    away[name] = error
        if not work and decisions == last.decisions:
            if away:
                raise next(iter(away.values()))
            return dg.SkipReason("Nothing new.")

        digest = hashlib.sha256(repr((work, decisions)).encode()).hexdigest()
        tries = last.tries if digest == last.work else 0
        wait = last.tried_at + min(seconds * 2**tries, _LONGEST_WAIT_SECONDS) - time.time()
        if tries and wait > 0:
            return dg.SkipReason(f"The last run left this work undone: see its log. Trying again in {wait:.0f} s.")
        cursor = _Cursor(decisions=decisions, work=digest, tries=tries + 1, tried_at=time.time())
        # One location that is away must not keep the others waiting.
        assets = [spec.key for name, spec in project.specs.items() if name not in away] if away else None
        return dg.SensorResult([dg.RunRequest(asset_selection=assets)], cursor=cursor.model_dump_json())

    return sensor


def _is_running(instance: dg.DagsterInstance, job: str) -> bool:
    for run in instance.get_run_records(dg.RunsFilter(job_name=job, statuses=[*_WAITING, dg.DagsterRunStatus.STARTED])):
        events = instance.get_records_for_run(run.dagster_run.run_id, limit=1, ascending=False).records
        heard = events[0].timestamp if events else run.create_timestamp.timestamp()
        if run.dagster_run.status == dg.DagsterRunStatus.QUEUED or time.time() - heard < _SILENCE_SECONDS:
            return True
    return False
