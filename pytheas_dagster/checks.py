"""Asset checks. They all follow from the catalog, and whichever differs from what Dagster shows is reported again.

A sensor does that on every tick, and a run after its load. An hourly job also counts the rows in the warehouse.
"""

import hashlib
from collections.abc import Iterator
from typing import Any

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import AssetCheckEvaluationTargetMaterializationData

from pytheas_core.phrases import counted
from pytheas_core.pipeline.announcing import announce
from pytheas_core.pipeline.load import count_rows
from pytheas_core.pipeline.reports import (
    DECLARED_CHECKS,
    FEED_CHECKS,
    CheckResult,
    check_backlog,
    check_feeds,
    check_files,
    feed_statuses,
)
from pytheas_core.pipeline.workspace import Workspace
from pytheas_dagster import markdown
from pytheas_dagster.project import Feeds, Project

Outcomes = dict[dg.AssetCheckKey, CheckResult]

# The entry of a result's metadata by which it is known again.
_DIGEST = "status_id"


def step_checks(project: Project) -> list[dg.AssetChecksDefinition]:
    """Return the checks for files that were not read and for the age of the review queue."""
    files, backlog = _step_keys(project)
    specs = [
        dg.AssetCheckSpec(files.name, asset=files.asset_key, description="No drop is unreadable, refused or failed."),
        dg.AssetCheckSpec(backlog.name, asset=backlog.asset_key, description="No table has waited too long."),
    ]

    @dg.multi_asset_check(
        name=f"{project.name}_check_queue", specs=specs, can_subset=True, required_resource_keys={project.name}
    )
    def check_queue(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
        with project.workspace(context) as workspace:
            for key, result in _step_results(project, workspace).items():
                if key in context.selected_asset_check_keys:
                    yield dg.AssetCheckResult(**_check_arguments(workspace, key, result))
            # A feed goes quiet with no run to say so. A run that loads sends its own digest at its end.
            for warning in announce(workspace) if context.run.job_name == project.checks_job else ():
                context.log.warning(warning)

    return [check_queue]


def feed_checks(project: Project, feeds: Feeds) -> list[dg.AssetChecksDefinition]:
    """Return the checks of all the feeds, as one op.

    It is built by hand because Dagster's decorators name the outputs after the asset keys, which may not be ASCII.
    """
    if not feeds:
        return []
    names = {feed: f"feed_{hashlib.sha256(feed.name.encode()).hexdigest()[:16]}" for feed in feeds}
    inputs = {name: feeds[feed].key for feed, name in names.items()}
    outputs = {
        f"{name}_{check}": dg.AssetCheckSpec(check, asset=inputs[name], description=description)
        for feed, name in names.items()
        for check, description in (FEED_CHECKS | (DECLARED_CHECKS if feed.declaration else {})).items()
    }

    @dg.op(
        name=f"{project.name}_check_feeds",
        ins={name: dg.In(dg.Nothing) for name in inputs},
        out={name: dg.Out(dg.Nothing, is_required=False) for name in outputs},
        required_resource_keys={project.name},
    )
    def check(context: dg.OpExecutionContext):  # type: ignore[no-untyped-def]  # Dagster would read it as the outputs.
        selected = context.selected_asset_check_keys
        keys = {key.asset_key for key in selected}
        chosen = {feed: spec for feed, spec in feeds.items() if spec.key in keys}
        with project.workspace(context) as workspace:
            recount(context, workspace, chosen)
            for key, result in _feed_results(workspace, chosen).items():
                if key in selected:
                    yield dg.AssetCheckResult(**_check_arguments(workspace, key, result))

    return [
        dg.AssetChecksDefinition.create(
            keys_by_input_name=inputs, node_def=check, check_specs_by_output_name=outputs, can_subset=True
        )
    ]


def status_sensor(project: Project, seconds: int) -> dg.SensorDefinition:
    """Return the sensor that keeps the checks current. It starts no run, and does not open the warehouse."""

    @dg.sensor(
        name=f"{project.name}_status",
        minimum_interval_seconds=seconds,
        required_resource_keys={project.name},
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Reports each check whose result has changed, whatever changed it.",
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult | dg.SkipReason:
        with project.workspace(context) as workspace:
            if not workspace.has_catalog:
                return dg.SkipReason("Nothing has been ingested yet.")
            results = _step_results(project, workspace) | _feed_results(workspace, project.all_feeds(workspace))
            events = list(_changed(context.instance, workspace, results))
        said = f"Reported {counted(len(events), 'check')}." if events else "Every check is current."
        return dg.SensorResult(skip_reason=said, asset_events=[*events])

    return sensor


def recount(context: Any, workspace: Workspace, feeds: Feeds) -> None:
    """Count some feeds' rows. If that is not possible, the run's log says why."""
    for warning in count_rows(workspace, {feed.name for feed in feeds}):
        context.log.warning(warning)


def changed_feed_checks(
    project: Project, instance: dg.DagsterInstance, workspace: Workspace
) -> Iterator[dg.AssetCheckEvaluation]:
    """Yield the feeds' results that are news, as events. A feed may be new, so a run's plan may not have its checks."""
    return _changed(instance, workspace, _feed_results(workspace, project.all_feeds(workspace)))


def _changed(
    instance: dg.DagsterInstance, workspace: Workspace, results: Outcomes
) -> Iterator[dg.AssetCheckEvaluation]:
    """Dagster hides a result that is about an earlier materialization, so that counts as a change too."""
    shown = instance.event_log_storage.get_latest_asset_check_execution_by_key(list(results))
    assets = instance.get_asset_records(list({key.asset_key for key in results}))
    targets = {
        asset.asset_entry.asset_key: AssetCheckEvaluationTargetMaterializationData(
            storage_id=last.storage_id, run_id=last.run_id, timestamp=last.timestamp
        )
        for asset in assets
        if (last := asset.asset_entry.last_materialization_record)
    }
    for key, result in results.items():
        last_result, target = shown[key].evaluation if key in shown else None, targets.get(key.asset_key)
        is_current = (
            # A check that was planned and never ran has an event of another kind.
            isinstance(last_result, dg.AssetCheckEvaluation)
            and last_result.metadata.get(_DIGEST) == dg.MetadataValue.text(result.digest)
            and last_result.target_materialization_data == target
        )
        if not is_current:
            yield dg.AssetCheckEvaluation(
                target_materialization_data=target, **_check_arguments(workspace, key, result)
            )


def _step_keys(project: Project) -> tuple[dg.AssetCheckKey, dg.AssetCheckKey]:
    return (
        dg.AssetCheckKey(project.specs["discovered_tables"].key, "files_read"),
        dg.AssetCheckKey(project.specs["review_queue"].key, "backlog_age"),
    )


def _step_results(project: Project, workspace: Workspace) -> Outcomes:
    files, backlog = _step_keys(project)
    return {files: check_files(workspace), backlog: check_backlog(workspace, project.review_within)}


def _feed_results(workspace: Workspace, feeds: Feeds) -> Outcomes:
    keys = {feed.name: spec.key for feed, spec in feeds.items()}
    return {
        dg.AssetCheckKey(keys[name], check): result
        for name, results in check_feeds(workspace, feed_statuses(workspace, keys))
        for check, result in results.items()
    }


def _check_arguments(workspace: Workspace, key: dg.AssetCheckKey, result: CheckResult) -> markdown.Metadata:
    metadata: markdown.Metadata = dict(result.figures)
    if result.faults:
        metadata["faults"] = markdown.table(("Where", "What"), result.faults)
    if result.held:
        metadata["held_tables"] = markdown.held_table(result.held, workspace.settings.review_url)
    return {
        "asset_key": key.asset_key,
        "check_name": key.name,
        "passed": result.passed,
        # Only this check means that the table is wrong. The others mean that something needs a person.
        "severity": dg.AssetCheckSeverity.ERROR if key.name == "row_accounting" else dg.AssetCheckSeverity.WARN,
        "description": result.summary,
        "metadata": metadata | {_DIGEST: result.digest},
    }
