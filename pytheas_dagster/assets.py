"""An asset for each step. All state is in the catalog, so no data passes between steps and they share no disk."""

from collections.abc import Callable, Iterator
from typing import Any

import dagster as dg

from pytheas_core.errors import PytheasError
from pytheas_core.pipeline.announcing import announce
from pytheas_core.pipeline.batches import at_the_gate, batches, discover_batch
from pytheas_core.pipeline.gate import gate
from pytheas_core.pipeline.load import load
from pytheas_core.pipeline.locations import left_out, register_location
from pytheas_core.pipeline.reports import file_statuses, held_tables, stopped_files
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.urls import public
from pytheas_dagster import markdown
from pytheas_dagster.checks import changed_feed_checks, recount
from pytheas_dagster.feeds import materializations, unreported_feeds
from pytheas_dagster.project import Project
from pytheas_dagster.resource import resolve

Results = Iterator[dg.MaterializeResult[Any]]


def step_assets(project: Project) -> list[dg.AssetsDefinition]:
    """Return the assets that register each drop location, and that discover, gate and load."""
    return [*(_drops(project, name) for name in project.drops), _discovery(project), _gate(project), _load(project)]


def _step(project: Project, verb: str, *assets: str) -> Callable[[Callable[..., Any]], dg.AssetsDefinition]:
    """Return the decorator that makes a function the op behind these assets."""
    specs = [project.specs[name] for name in assets]
    return dg.multi_asset(
        name=f"{project.name}_{verb}", specs=specs, required_resource_keys={project.name}, can_subset=len(specs) > 1
    )


def _drops(project: Project, name: str) -> dg.AssetsDefinition:
    def register_files(context: dg.AssetExecutionContext) -> Results:
        drops = resolve(project.drops[name])
        with project.workspace(context) as workspace:
            registered = register_location(workspace, drops)
            shown = file_statuses(workspace, registered.files[-markdown.MAX_ROWS :])
        for sentence in left_out(registered):
            context.log.warning(sentence)
        yield dg.MaterializeResult(
            metadata={
                "location": public(drops),
                "new_files": len(registered.files),
                "moved": len(registered.moved),
                "still_growing": len(registered.growing),
                "unreadable": len(registered.unreadable),
                "latest": markdown.table(("File", "SHA-256"), ((file.path, file.sha256[:12]) for file in shown)),
            }
        )

    return _step(project, f"register_{name}", name)(register_files)


def _discovery(project: Project) -> dg.AssetsDefinition:
    """Return the discovery asset, a graph that fans out to one op for each batch of files."""
    spec, resources = project.specs["discovered_tables"], {project.name}
    inputs = {f"drops_{index}": dep.asset_key for index, dep in enumerate(spec.deps)}

    @dg.op(
        name=f"{project.name}_plan",
        ins={name: dg.In(dg.Nothing) for name in inputs},
        out=dg.DynamicOut(dg.Nothing),
        required_resource_keys=resources,
    )
    def plan(context: dg.OpExecutionContext) -> Iterator[dg.DynamicOutput[None]]:
        with project.workspace(context) as workspace:
            for first, last in batches(workspace):
                yield dg.DynamicOutput(None, mapping_key=f"{first}_{last}")

    @dg.op(
        name=f"{project.name}_batch",
        ins={"batch": dg.In(dg.Nothing)},
        out=dg.Out(dg.Nothing),
        required_resource_keys=resources,
    )
    def discover(context: dg.OpExecutionContext) -> None:
        first, last = map(int, str(context.get_mapping_key()).split("_"))
        # An executor runs the batches in parallel, so each batch takes only one core.
        with project.workspace(context, **({"workers": 1} if project.executor else {})) as workspace:
            context.log.info(f"Discovered {len(discover_batch(workspace, first, last)):,} files.")

    @dg.op(
        name=f"{project.name}_count",
        ins={"batches": dg.In(dg.Nothing)},
        out=dg.Out(dg.Nothing),
        required_resource_keys=resources,
    )
    def count(context: dg.OpExecutionContext) -> dg.Output[None]:
        with project.workspace(context) as workspace:
            files, tables = at_the_gate(workspace)
            stopped = [(file.path, file.message) for file in stopped_files(workspace)]
        causes = markdown.table(("File", "Cause"), stopped)
        return dg.Output(None, metadata={"files": files, "tables": tables, "refused": len(stopped), "causes": causes})

    @dg.graph_multi_asset(
        name=f"{project.name}_discover",
        ins={name: dg.AssetIn(key, dagster_type=dg.Nothing) for name, key in inputs.items()},
        outs={"result": dg.AssetOut(key=spec.key, dagster_type=dg.Nothing)},
    )
    def discovery(**drops: Any) -> Any:
        return count(plan(**drops).map(discover).collect())

    return dg.map_asset_specs(lambda _: spec, [discovery])[0]


def _gate(project: Project) -> dg.AssetsDefinition:
    def gate_tables(context: dg.AssetExecutionContext) -> Results:
        with project.workspace(context) as workspace:
            files = file_statuses(workspace, gate(workspace))
            held, app = held_tables(workspace), workspace.settings.review_url
        accepted = [(file.path, table) for file in files for table in file.tables if table.state == "accepted"]
        rows = ((path, table.feed, table.row_count, f"{table.confidence:.2f}") for path, table in accepted)
        metadata: dict[str, markdown.Metadata] = {
            "review_queue": {
                "held": len(held),
                "review": dg.MetadataValue.url(app),
                "tables": markdown.held_table(held, app),
            },
            "accepted_tables": {
                "accepted": len(accepted),
                "rows": sum(table.row_count for _, table in accepted),
                "tables": markdown.table(("File", "Feed", "Rows", "Confidence"), rows),
            },
        }
        for name, about in metadata.items():
            if (key := project.specs[name].key) in context.selected_asset_keys:
                yield dg.MaterializeResult(asset_key=key, metadata=about)

    return _step(project, "gate", "review_queue", "accepted_tables")(gate_tables)


def _load(project: Project) -> dg.AssetsDefinition:
    def load_tables(context: dg.AssetExecutionContext) -> Iterator[Any]:
        with project.workspace(context) as workspace:
            try:
                loaded = load(workspace)
            except PytheasError:
                yield from _conclude(project, context, workspace)
                raise
            changed = unreported_feeds(context.instance, project.feeds(workspace))
            yield from materializations(project, workspace, changed)
            recount(context, workspace, changed)
            yield from _conclude(project, context, workspace)
            location = public(workspace.settings.url("warehouse"))
        if loaded.errors:
            raise dg.Failure("\n".join(loaded.messages))
        rows = ((name, len(feed.added), len(feed.removed), feed.row_count) for name, feed in loaded.feeds.items())
        yield dg.MaterializeResult(
            metadata={
                "location": location,
                "tables_loaded": sum(len(feed.added) for feed in loaded.feeds.values()),
                "tables_removed": sum(len(feed.removed) for feed in loaded.feeds.values()),
                "rows_removed": sum(feed.rows_removed for feed in loaded.feeds.values()),
                "feeds": markdown.table(("Feed", "Tables loaded", "Tables removed", "Rows now"), rows),
            }
        )

    return _step(project, "load", "warehouse")(load_tables)


def _conclude(project: Project, context: dg.AssetExecutionContext, workspace: Workspace) -> Iterator[Any]:
    """End a run, whether or not its load worked: bring the checks up to date, and send what is due."""
    yield from changed_feed_checks(project, context.instance, workspace)
    for warning in announce(workspace):
        context.log.warning(warning)
