"""Everything that Pytheas adds to a Dagster project, from one call."""

import logging
import os
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path

import dagster as dg

from pytheas_core.errors import Unavailable
from pytheas_dagster.assets import step_assets
from pytheas_dagster.automation import ingest_schedule, ingest_sensor
from pytheas_dagster.checks import feed_checks, status_sensor, step_checks
from pytheas_dagster.graph import graph_sensor
from pytheas_dagster.project import Feeds, Project
from pytheas_dagster.resource import PytheasResource
from pytheas_dagster.translator import PytheasTranslator

log = logging.getLogger(__name__)


def pytheas_definitions(
    drops: str | Path | Mapping[str, str | Path],
    resource: PytheasResource | None = None,
    *,
    name: str = "pytheas",
    translator: PytheasTranslator | None = None,
    executor: dg.ExecutorDefinition | None = None,
    cron: str | None = None,
    sensor_seconds: int = 15,
    review_url: str | None = None,
    review_hours: float = 24,
    quiet_hours: float | None = None,
    webserver_url: str | None = None,
) -> dg.Definitions:
    """Return the assets, checks, jobs, sensors and schedules for a folder or bucket, or for several by name.

        defs = dg.Definitions.merge(defs, pytheas_definitions("s3://acme/drops"))

    Args:
        name: The prefix of every key and name, so that a project can have several of these.
        executor: Runs the batches of discovery. Without one, a run is one process that uses every core.
        cron: Takes files on this schedule, and not as they arrive.
        review_url: Where people reach the review app. The default is the setting of this name.
        review_hours: How long a table may be held before a check fails.
        quiet_hours: How long a feed may get no file before a check fails. The default is the setting of this name.
        webserver_url: The webserver to ask for a reload when a feed is new, where no code server can do it.
    """
    named = {f"{key}_drops": url for key, url in drops.items()} if isinstance(drops, Mapping) else {"drops": drops}
    project = Project(
        name=name,
        drops={key: os.fspath(url) for key, url in named.items()},
        resource=resource or PytheasResource(),
        translator=translator or PytheasTranslator(),
        settings={key: value for key, value in (("review_url", review_url), ("quiet_hours", quiet_hours)) if value},
        review_within=timedelta(hours=review_hours),
        executor=executor,
    )
    steps, feeds = step_assets(project), _known_feeds(project)
    checks = [*step_checks(project), *feed_checks(project, feeds)]
    ingest = dg.define_asset_job(
        f"{name}_ingest",
        steps,
        description="Registers, discovers, gates and loads.",
        executor_def=executor or dg.in_process_executor,
    )
    check = dg.define_asset_job(
        project.checks_job,
        dg.AssetSelection.checks(*checks),
        description="Counts each feed's rows in the warehouse, evaluates every check, and notifies of quiet feeds.",
        executor_def=dg.in_process_executor,
    )
    hourly = dg.ScheduleDefinition(
        job=check, cron_schedule="0 * * * *", default_status=dg.DefaultScheduleStatus.RUNNING
    )
    return dg.Definitions(
        assets=[*steps, *feeds.values()],
        asset_checks=checks,
        jobs=[ingest, check, _retrain_job(project)],
        sensors=[
            ingest_sensor(project, ingest.name, sensor_seconds, running=cron is None),
            status_sensor(project, sensor_seconds),
            graph_sensor(project, feeds, sensor_seconds, webserver_url),
        ],
        schedules=[ingest_schedule(project, ingest.name, cron), hourly],
        resources={name: project.resource},
    )


def _retrain_job(project: Project) -> dg.JobDefinition:
    """Return the job that fine-tunes the model on the reviews."""

    @dg.op(name=f"{project.name}_learn", out=dg.Out(dg.Nothing), required_resource_keys={project.name})
    def learn(context: dg.OpExecutionContext) -> dg.Output[None]:
        # Every step of every run loads the definitions, and only this one needs the training code.
        from pytheas_core.pipeline.decisions import retrain

        with project.workspace(context) as workspace:
            result = retrain(workspace, progress=context.log.info)
        context.log.info(result.reason)
        return dg.Output(
            None, metadata={name: getattr(result, name) for name in ("takes_over", "reason", "learned_from")}
        )

    @dg.job(name=f"{project.name}_retrain", executor_def=dg.in_process_executor)
    def job() -> None:
        """Trains on the reviews. The new model takes over only if it is no worse on decisions kept aside."""
        learn()

    return job


def _known_feeds(project: Project) -> Feeds:
    """Return the catalog's feeds, or none if it is unavailable, so that the code location still loads."""
    try:
        with project.open(project.resource) as workspace:
            return project.feeds(workspace)
    except Unavailable as error:
        log.warning("The feeds of %s are not drawn yet. %s", project.name, error)
        return {}
