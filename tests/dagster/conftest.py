import asyncio

import dagster as dg
import pytest
from dagster._core.loader import LoadingContextForTest

from pytheas_core.pipeline.reports import FEED_CHECKS
from pytheas_dagster import PytheasResource, pytheas_definitions
from tests.site import Site


class DagsterSite(Site):
    """A site that Dagster runs, in this process. Its definitions load anew each time, as after a reload."""

    def __init__(self, folder, instance):
        super().__init__(folder)
        self.instance, self.cursors, self.options = instance, {}, {}

    def defs(self):
        return pytheas_definitions(**{"drops": self.drops, "resource": PytheasResource(**self.settings)} | self.options)

    def run(self, files=None, job="pytheas_ingest", **options):
        for path, content in (files or {}).items():
            self.drop(path, content)
        return self.defs().resolve_job_def(job).execute_in_process(instance=self.instance, **options)

    def tick(self, sensor="pytheas_sensor", defs=None):
        defs, cursor = defs or self.defs(), self.cursors.get(sensor)
        with dg.build_sensor_context(self.instance, cursor, definitions=defs, resources=defs.resources) as context:
            tick = defs.resolve_sensor_def(sensor).evaluate_tick(context)
        self.cursors[sensor] = tick.cursor
        # As the daemon does.
        for event in tick.asset_events:
            self.instance.report_runless_asset_event(event)
        return tick

    def metadata(self, key):
        event = self.instance.get_latest_materialization_event(dg.AssetKey.from_user_string(key))
        return {name: entry.value for name, entry in event.asset_materialization.metadata.items()}

    def check(self, key, name):
        return self._record(key, name).evaluation

    def shown_checks(self, key):
        """Whether each passed, of the results that Dagster's UI counts as being about the feed as it is now."""
        records = {name: self._record(key, name) for name in FEED_CHECKS}
        return {
            name: record.evaluation.passed
            for name, record in records.items()
            if asyncio.run(record.targets_latest_materialization(LoadingContextForTest(self.instance)))
        }

    def failing(self):
        """The checks that Dagster shows as failed."""
        keys = self.defs().resolve_asset_graph().asset_check_keys
        results = [self.instance.get_latest_asset_check_evaluation_record(key).evaluation for key in keys]
        return {f"{each.asset_key.path[-1]} {each.check_name}" for each in results if not each.passed}

    def _record(self, key, name):
        key = dg.AssetCheckKey(dg.AssetKey.from_user_string(key), name)
        return self.instance.get_latest_asset_check_evaluation_record(key)


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    instance = dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}})
    with instance, DagsterSite(tmp_path, instance) as site:
        yield site
