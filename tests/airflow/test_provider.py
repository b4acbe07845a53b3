"""The provider under Airflow's own scheduler and triggerer, in an environment that has no Dagster."""

import json
import os
import sqlite3
import subprocess
from contextlib import ExitStack, closing

import fsspec
import pytest

from tests.dagster.processes import ROOT, eventually, running
from tests.dagster.samples import VISITS, accept_day_first
from tests.deadly import DEADLY, arm
from tests.receiver import receiving
from tests.servers import free_port
from tests.side_environments import side_python
from tests.site import Site, query, sales

pytestmark = pytest.mark.system

EXAMPLE = ROOT / "examples" / "airflow" / "pytheas_dag.py"
DAGS = """
from airflow.sdk import DAG, task
from pytheas_airflow import PytheasHook, feed_asset, pytheas_dag

hook = PytheasHook({drops!r}, pytheas_conn_id="settings", warehouse_conn_id="warehouse", drops_conn_id="bucket")
ingest = pytheas_dag(hook, sensor_seconds=2)

with DAG("report", schedule=[feed_asset("shop.sales")]) as report:
    task(task_id="report")(lambda: None)()
"""


@pytest.fixture(scope="module")
def python():
    return side_python("airflow")


@pytest.fixture
def airflow(python, tmp_path, monkeypatch):
    """Sets up an Airflow home, and returns a function that runs one of Airflow's commands."""
    port = free_port()
    for name, value in {
        "CORE__LOAD_EXAMPLES": False,
        "CORE__DAGS_ARE_PAUSED_AT_CREATION": False,
        "CORE__PARALLELISM": 2,
        "CORE__DAGBAG_IMPORT_TIMEOUT": 300,
        "CORE__EXECUTION_API_SERVER_URL": f"http://127.0.0.1:{port}/execution/",
        "API__HOST": "127.0.0.1",
        "API__PORT": port,
        "DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT": 300,
        "DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": 3600,
        "WORKERS__EXECUTION_API_TIMEOUT": 60,
    }.items():
        monkeypatch.setenv(f"AIRFLOW__{name}", str(value))
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path / "airflow"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    (tmp_path / "airflow" / "dags").mkdir(parents=True)

    def command(*words):
        return subprocess.check_output([python, "-m", "airflow", *words], cwd=tmp_path, text=True)

    return command


def test_it_installs_beside_airflow_and_is_found_by_its_entry_point(python, airflow):
    subprocess.run([ROOT / "scripts" / "run", "uv", "pip", "check", "--python", python], check=True)
    assert subprocess.run([python, "-c", "import dagster"], capture_output=True).returncode
    assert "version" in subprocess.check_output([python.with_name("pytheas"), "--version"], text=True)
    assert "pytheas_airflow.hooks.PytheasHook" in airflow("providers", "hooks", "--output", "json")


def test_a_feed_that_cannot_load_fails_the_example_after_the_others_have_their_events(
    python, airflow, site, tmp_path, monkeypatch
):
    site.home.mkdir()
    site.query("CREATE SCHEMA depot; CREATE TABLE depot.sales (mine int)")
    for schema in ("depot", "shop"):
        site.drop(f"{schema}/sales.csv", sales(range(8)))
    monkeypatch.setenv("AIRFLOW__CORE__DAGS_FOLDER", str(EXAMPLE.parent))
    monkeypatch.setenv("PYTHEAS_DROPS", str(site.drops))
    monkeypatch.setenv("PYTHEAS_HOME", str(site.home))
    airflow("db", "migrate")
    assert subprocess.run([python, EXAMPLE], cwd=tmp_path).returncode == 1

    database = f"sqlite:///{tmp_path}/airflow/airflow.db"
    assert query(database, "SELECT task_id FROM task_instance WHERE state = 'failed'") == [("pytheas.finish",)]
    assert query(database, "SELECT name FROM asset WHERE id IN (SELECT asset_id FROM asset_event)") == [
        ("pytheas/shop/sales",)
    ]
    assert site.orders() == list(range(8))


def test_the_hook_makes_urls_of_connections(python, airflow, tmp_path, monkeypatch):
    login = {"host": "db", "login": "a@b", "password": "p/w:d#"}
    for name, connection in {
        "catalog": {
            "conn_type": "postgres",
            **login,
            "port": 6,
            "schema": "c",
            "extra": {"sslmode": "require", "x": 1},
        },
        "warehouse": {"conn_type": "duckdb", "host": "/data/shop.duckdb"},
        "server": {"conn_type": "sftp", **login, "extra": {"key_file": "/keys/id"}},
        "other": {"conn_type": "http", **login},
    }.items():
        monkeypatch.setenv(f"AIRFLOW_CONN_{name.upper()}", json.dumps(connection))
    monkeypatch.setenv("AIRFLOW__CORE__EXECUTOR", "CeleryExecutor")
    script = """
import json
from pytheas_airflow import PytheasHook
from pytheas_core.errors import PytheasError

hook = PytheasHook("/in", catalog_conn_id="catalog", warehouse_conn_id="warehouse", drops_conn_id="server")
found = [hook.installation().drops, hook.installation().settings]
for attempt in (hook, PytheasHook(warehouse_conn_id="other")):
    try:
        attempt.get_conn()
    except PytheasError as error:
        found.append(str(error))
print(json.dumps(found))
"""
    printed = subprocess.check_output([python, "-c", script], cwd=tmp_path)
    drops, settings, unshared, unknown = json.loads(printed.splitlines()[-1])
    assert drops == ["sftp://a%40b:p%2Fw%3Ad%23@db/in?key_file=%2Fkeys%2Fid"]
    catalog = "postgresql://a%40b:p%2Fw%3Ad%23@db:6/c?sslmode=require"
    assert settings == {"warehouse": "/data/shop.duckdb", "catalog": catalog}
    assert "Give the setting `store`" in unshared and "has the type http" in unknown


def test_a_drop_wakes_the_dag_and_its_feed_starts_another(
    python, airflow, tmp_path, postgres, postgres_url, s3_url, monkeypatch
):
    bucket, home = fsspec.filesystem("s3", skip_instance_cache=True), tmp_path / "airflow"
    files = {f"shop/sales_{n}.csv": sales(range(n * 8, n * 8 + 8)) for n in range(3)}
    files |= {"county/visits.csv": VISITS, "shop/sales_9.csv": DEADLY}
    bucket.pipe({f"{s3_url}/drops/{path}": text.encode() for path, text in files.items()})
    (home / "dags" / "shop.py").write_text(DAGS.format(drops=f"{s3_url}/drops"))
    deaths = arm(tmp_path / "hook", monkeypatch)

    def rows(sql):
        with closing(sqlite3.connect(home / "airflow.db", timeout=60)) as database:
            return database.execute(sql).fetchall()

    def is_waiting():
        assert not rows("SELECT * FROM import_error")
        assert not rows("SELECT task_id FROM task_instance WHERE state IN ('failed', 'up_for_retry')")
        return rows("SELECT 1 FROM task_instance WHERE state = 'deferred'")

    def reports():
        return len(rows("SELECT 1 FROM dag_run WHERE dag_id = 'report' AND state = 'success'"))

    def events():
        found = rows("SELECT name, asset_event.extra FROM asset_event JOIN asset ON asset.id = asset_id")
        return sorted((name, json.loads(extra)["row_count"]) for name, extra in found)

    with ExitStack() as stack:
        stack.callback(print_logs, home / "logs")
        chat = stack.enter_context(receiving())
        site = stack.enter_context(Site(tmp_path, home=home / "pytheas", warehouse=postgres_url))
        # Only the connections say how to reach the bucket and the warehouse.
        aws = {name: os.environ[f"AWS_{name}"] for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "ENDPOINT_URL")}
        connections = {
            "SETTINGS": {"conn_type": "pytheas", "extra": {"batch_size": 3, "notify": f"json://{chat.address}"}},
            "BUCKET": {
                "conn_type": "aws",
                "login": aws["ACCESS_KEY_ID"],
                "password": aws["SECRET_ACCESS_KEY"],
                "extra": {"endpoint_url": aws["ENDPOINT_URL"]},
            },
        }
        environment = {f"AIRFLOW_CONN_{name}": json.dumps(each) for name, each in connections.items()}
        environment |= {"AIRFLOW_CONN_WAREHOUSE": postgres_url, "AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}
        # If the connection were ignored, this would keep the client on this machine.
        environment["AWS_ENDPOINT_URL"] = f"http://{chat.address}"
        airflow("db", "migrate")
        quietly = "--skip-serve-logs"
        for words in (["api-server"], ["dag-processor"], ["scheduler", quietly], ["triggerer", quietly]):
            stack.enter_context(running(tmp_path / words[0], "airflow", *words, python=python, **environment))

        eventually(lambda: is_waiting() and reports() == 1, 900)
        assert (site.orders(), events(), deaths()) == (list(range(24)), [("pytheas/shop/sales", 24)], 2)
        assert rows("SELECT count(*) FROM task_instance WHERE task_id LIKE '%discover' AND state = 'success'") == [(2,)]

        accept_day_first(site.workspace)
        bucket.pipe(f"{s3_url}/drops/shop/sales_3.csv", sales(range(24, 32)).encode())
        eventually(lambda: is_waiting() and reports() == 2, 900)
        assert events() == [("pytheas/county/visits", 6), ("pytheas/shop/sales", 24), ("pytheas/shop/sales", 32)]
        assert (site.orders(), site.query("SELECT count(*) FROM county.visits")) == (list(range(32)), [(6,)])
        assert [digest["title"] for digest in chat.take()] == ["Pytheas: 1 failed file, 1 held table"]
    stored = b"".join(path.read_bytes() for path in (home / "airflow.db", *home.glob("logs/**/*.log")))
    assert postgres.password.encode() not in stored and aws["SECRET_ACCESS_KEY"].encode() not in stored


def print_logs(folder):
    """For when the test fails."""
    for log in sorted(folder.glob("dag_id=*/**/*.log")):
        print(log, log.read_text()[-3000:], sep="\n")
