"""Asset checks. A run evaluates those of the feeds that it changed, and an hourly schedule evaluates them all."""

import hashlib
from collections.abc import Iterator
from typing import Any

import dagster as dg

from pytheas_core.pipeline.reports import FEED_CHECKS, CheckResult, check_backlog, check_feeds, check_files
from pytheas_core.pipeline.workspace import Workspace
from pytheas_dagster import markdown
from pytheas_dagster.project import Feeds, Project

_HELD = "held_by_feed"


def step_checks(project: Project) -> list[dg.AssetChecksDefinition]:
    """Return the checks for refused files and for the age of the review queue."""
    specs = [
        dg.AssetCheckSpec(
            "files_read", asset=project.specs["discovered_tables"].key, description="No file is refused or failed."
        ),
        dg.AssetCheckSpec(
            "backlog_age", asset=project.specs["review_queue"].key, description="No table has waited too long."
        ),
    ]

    @dg.multi_asset_check(
        name=f"{project.name}_check_queue", specs=specs, can_subset=True, required_resource_keys={project.name}
    )
    def check_queue(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
        with project.workspace(context) as workspace:
            results = (check_files(workspace), check_backlog(workspace, project.review_within))
        for spec, result in zip(specs, results, strict=True):
            if spec.key in context.selected_asset_check_keys:
                yield dg.AssetCheckResult(**_check_arguments(project, spec.key, result))

    return [check_queue]


def feed_checks(project: Project, feeds: Feeds) -> list[dg.AssetChecksDefinition]:
    """Return the checks of all the feeds, as one op.

    It is built by hand because Dagster's decorators name the outputs after the asset keys, which may not be ASCII.
    """
    if not feeds:
        return []
    inputs = {f"feed_{hashlib.sha256(feed.name.encode()).hexdigest()[:16]}": spec.key for feed, spec in feeds.items()}
    outputs = {
        f"{name}_{check}": dg.AssetCheckSpec(check, asset=key, description=description)
        for name, key in inputs.items()
        for check, description in FEED_CHECKS.items()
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
        with project.workspace(context) as workspace:
            for key, result in _feed_results(project, workspace, {f: s for f, s in feeds.items() if s.key in keys}):
                if key in selected:
                    yield dg.AssetCheckResult(**_check_arguments(project, key, result))

    return [
        dg.AssetChecksDefinition.create(
            keys_by_input_name=inputs, node_def=check, check_specs_by_output_name=outputs, can_subset=True
        )
    ]


def held_counts(feeds: Feeds) -> markdown.Metadata:
    """Return metadata with each feed's number of held tables, which `unchecked_feeds` reads back."""
    return {_HELD: dg.MetadataValue.json({feed.name: feed.held for feed in feeds if feed.held})}


def unchecked_feeds(project: Project, instance: dg.DagsterInstance, feeds: Feeds) -> Feeds:
    """Return the feeds whose number of held tables has changed since the last load."""
    event = instance.get_latest_materialization_event(project.specs["warehouse"].key)
    recorded = event.asset_materialization.metadata.get(_HELD) if event and event.asset_materialization else None
    held: Any = recorded.value if recorded else {}
    return {feed: spec for feed, spec in feeds.items() if held.get(feed.name, 0) != feed.held}


def evaluations(project: Project, workspace: Workspace, feeds: Feeds) -> Iterator[dg.AssetCheckEvaluation]:
    """Yield the feeds' check results as events. A feed may be new, so the run's plan may not have its checks."""
    for key, result in _feed_results(project, workspace, feeds):
        yield dg.AssetCheckEvaluation(**_check_arguments(project, key, result))


def _feed_results(
    project: Project, workspace: Workspace, feeds: Feeds
) -> Iterator[tuple[dg.AssetCheckKey, CheckResult]]:
    keys = {feed.name: spec.key for feed, spec in feeds.items()}
    for name, results in check_feeds(workspace, keys, project.quiet_after):
        for check, result in results.items():
            yield dg.AssetCheckKey(keys[name], check), result


def _check_arguments(project: Project, key: dg.AssetCheckKey, result: CheckResult) -> markdown.Metadata:
    metadata: markdown.Metadata = dict(result.figures)
    if result.faults:
        metadata["faults"] = markdown.table(("Where", "What"), result.faults)
    if result.held:
        metadata["held_tables"] = markdown.held_table(result.held, project.review_url)
    return {
        "asset_key": key.asset_key,
        "check_name": key.name,
        "passed": result.passed,
        # Only this check means that the table is wrong. The others mean that something needs a person.
        "severity": dg.AssetCheckSeverity.ERROR if key.name == "row_accounting" else dg.AssetCheckSeverity.WARN,
        "description": result.summary,
        "metadata": metadata,
    }
