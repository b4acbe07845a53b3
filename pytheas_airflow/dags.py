"""A task for each step. All state is in the catalog, so only ids pass between tasks, and each is safe to repeat.

Airflow parses a DAG file every few seconds, so the pipeline is imported only by the tasks.
"""

import logging
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote

from airflow.sdk import DAG, Asset, AssetAlias, TaskGroup, get_current_context, task

from pytheas_airflow.hooks import Drops, PytheasHook
from pytheas_airflow.installation import mark_reported, unreported_feeds
from pytheas_airflow.sensors import DropSensor
from pytheas_core.errors import PytheasError

log = logging.getLogger(__name__)

_AS_FILES_ARRIVE = "@continuous"
# With no work for this long, a run starts all the same, to count the rows and to notify of quiet feeds.
_IDLE_SECONDS = 3600
_DAG_OPTIONS = {
    "description": "Registers, discovers, gates and loads dropped files.",
    # A continuous DAG does not run without a start date.
    "start_date": datetime(2025, 1, 1, tzinfo=UTC),
    "catchup": False,
    "max_active_runs": 1,
    "default_args": {"retries": 2, "retry_delay": timedelta(minutes=1)},
}


def feed_asset(feed: str, name: str = "pytheas") -> Asset:
    """Return the asset of the feed "schema.table". A DAG may be scheduled on it before its first file has come."""
    return Asset(quote("/".join([name, *feed.split(".")])))


def pytheas_dag(
    drops: Drops | PytheasHook,
    *,
    name: str = "pytheas",
    schedule: Any = _AS_FILES_ARRIVE,
    sensor_seconds: float = 15,
    **dag_options: Any,
) -> DAG:
    """Return the DAG that loads the files of some drop locations.

        dag = pytheas_dag(PytheasHook("s3://acme/drops", warehouse_conn_id="warehouse"))

    Args:
        drops: A folder or URL, several of them, or a `PytheasHook` that has them and the connections.
        name: The DAG's id, and the start of each asset's name.
        schedule: Any of Airflow's. By default each run waits in a `DropSensor` until there is work.
        sensor_seconds: The time between that sensor's polls.
        dag_options: Any other arguments of `DAG`.
    """
    with DAG(name, schedule=schedule, **{**_DAG_OPTIONS, **dag_options}) as dag:
        steps = pytheas_task_group(drops, name=name)
        if schedule == _AS_FILES_ARRIVE:
            times: dict[str, Any] = {"poke_interval": sensor_seconds, "idle_seconds": _IDLE_SECONDS}
            DropSensor(task_id="wait", drops=drops, name=name, **times) >> steps
    return dag


def pytheas_task_group(drops: Drops | PytheasHook, *, name: str = "pytheas") -> TaskGroup:
    """Add the steps to the current DAG, as a task group called `name`. The arguments are those of `pytheas_dag`."""
    hook = drops if isinstance(drops, PytheasHook) else PytheasHook(drops)
    feeds = AssetAlias(name)

    @task
    def register() -> list[dict[str, int]]:
        return _register(hook)

    @task
    def discover(first: int, last: int) -> int:
        from pytheas_core.pipeline.batches import discover_batch

        # Airflow runs the batches in parallel, so each takes only one core.
        with hook.installation().workspace(workers=1) as workspace:
            return len(discover_batch(workspace, first, last))

    # With no new file, discovery is skipped, but a reviewer's decision may still wait to be loaded.
    @task(trigger_rule="none_failed")
    def gate() -> int:
        from pytheas_core.pipeline.gate import gate

        with hook.get_conn() as workspace:
            return len(gate(workspace))

    @task(outlets=[feeds], multiple_outputs=False)
    def load() -> dict[str, list[str]]:
        return _load(hook, name, get_current_context()["outlet_events"][feeds])

    # A task that fails sends no asset event, so a feed that could not be loaded fails this task and not `load`.
    @task(retries=0)
    def finish(outcome: dict[str, list[str]]) -> None:
        with hook.get_conn() as workspace:
            mark_reported(workspace, name, outcome["reported"])
        if outcome["errors"]:
            raise PytheasError("\n".join(outcome["errors"]))

    with TaskGroup(name) as group:
        finish(discover.expand_kwargs(register()) >> gate() >> load())
    return group


def _register(hook: PytheasHook) -> list[dict[str, int]]:
    """Register the files of each location that can be listed, and return the batches."""
    from pytheas_core.pipeline.batches import batches, pending_work
    from pytheas_core.pipeline.locations import left_out, register_location

    with hook.get_conn() as workspace:
        unavailable = pending_work(workspace).unavailable
        for drops in (each for each in workspace.drops if each not in unavailable):
            for sentence in left_out(register_location(workspace, drops)):
                log.warning(sentence)
        return [{"first": first, "last": last} for first, last in batches(workspace)]


def _load(hook: PytheasHook, name: str, events: Any) -> dict[str, list[str]]:
    """Load, add an event for each feed that has changed, and send what is due. Returns the changes and the errors."""
    from pytheas_core.pipeline.announcing import announce
    from pytheas_core.pipeline.load import count_rows, load
    from pytheas_core.pipeline.locations import location_name, unread_drops
    from pytheas_core.pipeline.reports import feed_marks

    with hook.get_conn() as workspace:
        locations = set(map(location_name, workspace.drops))
        errors = [drop.message for drop in unread_drops(workspace) if drop.url in locations]
        try:
            errors += load(workspace).messages
        except PytheasError as error:
            errors.append(str(error))
        else:
            for warning in count_rows(workspace, {feed.name for feed in feed_marks(workspace)}):
                log.warning(warning)
        changed = unreported_feeds(workspace, name)
        for feed in changed.values():
            about = {"table": feed.name, "row_count": feed.row_count, "version": feed.version}
            events.add(feed_asset(feed.name, name), extra=about)
        for warning in announce(workspace):
            log.warning(warning)
        return {"reported": list(changed), "errors": errors}
