"""Everything that Pytheas adds to a Dagster project, from one call."""

import os
from collections.abc import Mapping
from pathlib import Path

import dagster as dg

from pytheas_dagster.assets import step_assets
from pytheas_dagster.automation import ingest_sensor
from pytheas_dagster.project import Project
from pytheas_dagster.resource import PytheasResource
from pytheas_dagster.translator import PytheasTranslator


def pytheas_definitions(
    drops: str | Path | Mapping[str, str | Path],
    resource: PytheasResource | None = None,
    *,
    name: str = "pytheas",
    translator: PytheasTranslator | None = None,
    executor: dg.ExecutorDefinition | None = None,
    review_url: str | None = None,
    sensor_seconds: int = 15,
) -> dg.Definitions:
    """The assets, jobs and sensors for a folder or bucket, or for several by name."""
    named = {f"{key}_drops": url for key, url in drops.items()} if isinstance(drops, Mapping) else {"drops": drops}
    project = Project(
        name=name,
        drops={key: os.fspath(url) for key, url in named.items()},
        resource=resource or PytheasResource(),
        translator=translator or PytheasTranslator(),
        review_url=(review_url or os.environ.get("PYTHEAS_REVIEW_URL") or "http://127.0.0.1:8765").rstrip("/"),
        fans_out=executor is not None,
    )
    steps = step_assets(project)
    ingest = dg.define_asset_job(f"{name}_ingest", steps, executor_def=executor or dg.in_process_executor)
    return dg.Definitions(
        assets=steps,
        jobs=[ingest],
        sensors=[ingest_sensor(project, ingest.name, sensor_seconds, running=True)],
        resources={name: project.resource},
    )
