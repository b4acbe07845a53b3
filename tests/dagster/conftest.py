import os

import dagster as dg
import pytest

from pytheas_dagster import PytheasResource, pytheas_definitions


class Site:
    """A drop folder, a home and a Dagster instance."""

    def __init__(self, folder, instance):
        self.drops, self.home, self.instance = folder / "drops", folder / "home", instance
        self.drops.mkdir()
        self.resource = PytheasResource(home=self.home, settle_seconds=0)
        self.cursor = None

    def drop(self, name, text):
        path = self.drops / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def defs(self, **options):
        return pytheas_definitions(**{"drops": self.drops, "resource": self.resource, **options})

    def run(self, job="pytheas_ingest", raise_on_error=True, **options):
        job = self.defs(**options).resolve_job_def(job)
        return job.execute_in_process(instance=self.instance, raise_on_error=raise_on_error)

    def tick(self, **options):
        defs = self.defs(**options)
        with dg.build_sensor_context(self.instance, self.cursor, definitions=defs, resources=defs.resources) as context:
            tick = defs.resolve_sensor_def("pytheas_sensor").evaluate_tick(context)
        self.cursor = tick.cursor
        return tick

    def metadata(self, key):
        event = self.instance.get_latest_materialization_event(dg.AssetKey.from_user_string(key))
        return {name: entry.value for name, entry in event.asset_materialization.metadata.items()}


@pytest.fixture(autouse=True)
def no_outside_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("PYTHEAS_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def site(tmp_path):
    with dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}) as instance:
        yield Site(tmp_path, instance)
