"""Celery workers that share only PostgreSQL, S3 and Redis."""

import os
from contextlib import ExitStack
from pathlib import Path

import dagster as dg
import fsspec
import pytest

from pytheas_core.pipeline.ingest import ingest
from pytheas_core.pipeline.reports import held_tables, stopped_files
from tests.dagster.processes import DEPLOYMENT, ROOT, dagster_home, eventually, kill, running
from tests.deadly import DEADLY, arm
from tests.site import Site, sales

pytestmark = pytest.mark.system

# Any folder of files will do.
DROPS = Path(os.environ.get("WORKER_TEST_DROPS") or ROOT / "examples" / "drops")


def contents(site):
    feeds = [feed for (feed,) in site.query("SELECT feed FROM _pytheas.feeds")]
    quoted = {feed: '"{}"."{}"'.format(*feed.split(".")) for feed in feeds}
    rows = {feed: site.query(f"SELECT * FROM {name} ORDER BY _file, _load, _row") for feed, name in quoted.items()}
    return rows, [(path, table.number, table.reason) for path, table in held_tables(site.workspace)]


def test_two_workers_load_what_one_process_does_though_one_is_killed(
    tmp_path, postgres, s3_url, redis_url, monkeypatch
):
    fsspec.filesystem("s3", skip_instance_cache=True).put(f"{DROPS}/", f"{s3_url}/drops/", recursive=True)
    database, files = postgres.new_database(), sum(path.is_file() for path in DROPS.rglob("*"))
    settings = {"catalog": database, "warehouse": database, "store": f"{s3_url}/store", "threshold": 0.95}
    with Site(tmp_path / "alone", warehouse=postgres.new_database(), threshold=0.95) as alone:
        ingest(alone.workspace, f"{s3_url}/drops")
        expected = contents(alone)
    assert all(expected)

    others = {"drops": f"{s3_url}/drops", "redis_url": redis_url, "batch_size": files // 4, "redeliver_seconds": 20}
    for name, value in (settings | others).items():
        monkeypatch.setenv(f"PYTHEAS_{name.upper()}", str(value))
    monkeypatch.setenv("DAGSTER_POSTGRES_URL", postgres.new_database())
    home = dagster_home(tmp_path / "dagster")
    with ExitStack() as stack:
        site = stack.enter_context(Site(tmp_path / "shared", **settings))
        instance = stack.enter_context(dg.DagsterInstance.from_config(str(home)))
        worker = ("celery", "-A", "pytheas_dagster.workers", "worker", "--concurrency", 1, "--hostname")
        workers = {name: stack.enter_context(running(tmp_path / name, *worker, f"{name}@test")) for name in "ab"}
        job = ("dagster", "job", "execute", "-f", DEPLOYMENT / "definitions.py", "-j", "pytheas_ingest")
        launcher = stack.enter_context(running(tmp_path / "launcher", *job, DAGSTER_HOME=home))

        def batches():
            """Each attempt at a batch, and its worker."""
            assert launcher.poll() in (None, 0)
            events = [log.dagster_event for run in instance.get_runs() for log in instance.all_logs(run.run_id)]
            return [
                (event.step_key, event.engine_event_data.metadata["Celery worker"].value[0])
                for event in events
                if event and "in celery worker" in (event.message or "") and "[" in event.step_key
            ]

        eventually(lambda: batches() or instance.get_latest_materialization_event(dg.AssetKey(["pytheas", "drops"])))
        # No batch can finish while the test has the catalog, so the worker dies in the middle of one.
        with site.workspace.catalog.write():
            eventually(lambda: {worker for _, worker in batches()} == {"a", "b"})
            kill(workers["a"])
        assert launcher.wait(600) == 0

        [lost] = {batch for batch, worker in batches() if worker == "a"}
        assert (lost, "b") in batches()
        assert contents(site) == expected
    # Nothing went through a disk: no Pytheas home, and no output of a step.
    assert [path.name for name in ("a", "b", "launcher") for path in (tmp_path / name).iterdir()] == ["log"] * 3
    assert not [path for path in home.rglob("*") if path.is_file() and "storage" in path.parts]


@pytest.mark.parametrize(
    "definitions", [DEPLOYMENT / "definitions.py", ROOT / "definitions.py"], ids=["celery", "alone"]
)
def test_a_file_that_kills_its_reader_fails_and_its_batch_loads(site, tmp_path, redis_url, monkeypatch, definitions):
    deaths = arm(tmp_path / "hook", monkeypatch)
    for number, text in enumerate((sales(range(8)), DEADLY, sales(range(8, 16)))):
        site.drop(f"shop/sales_{number}.csv", text)
    (tmp_path / "dagster.yaml").write_text("telemetry: {enabled: false}")
    for name, value in {"drops": site.drops, "home": site.home, "redis_url": redis_url}.items():
        monkeypatch.setenv(f"PYTHEAS_{name.upper()}", str(value))
    monkeypatch.setenv("DAGSTER_HOME", str(tmp_path))
    with ExitStack() as stack:
        if definitions.parent == DEPLOYMENT:
            worker = ("celery", "-A", "pytheas_dagster.workers", "worker", "--concurrency", 1)
            stack.enter_context(running(tmp_path / "worker", *worker))
        job = ("dagster", "job", "execute", "-f", definitions, "-j", "pytheas_ingest")
        assert stack.enter_context(running(tmp_path / "launcher", *job)).wait(600) == 0
    assert [(file.path, file.state) for file in stopped_files(site.workspace)] == [("shop/sales_1.csv", "failed")]
    assert (site.orders(), deaths()) == (list(range(16)), 2)
