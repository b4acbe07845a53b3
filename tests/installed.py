"""Use an installed Pytheas, from an empty folder: `python -P installed.py [EXTRA]`. It needs no test package."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from http.cookiejar import CookieJar
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

ROOT = Path(__file__).parents[1]
PYTHEAS = Path(sys.executable).with_name("pytheas")


def pytheas(*arguments):
    printed = subprocess.run([PYTHEAS, *arguments], stdout=subprocess.PIPE, text=True).stdout
    return list(map(json.loads, printed.splitlines())) if "--json" in arguments else printed


def rows_by_feed():
    return {feed["feed"]: feed["row_count"] for feed in pytheas("status", "--json")}


def bare():
    """Run the main job, and everything that reads a packaged model, word list, template or migration."""
    import pytheas_core
    from pytheas_core.catalog.catalog import HEAD, MIGRATIONS
    from pytheas_dagster import pytheas_definitions

    assert Path(pytheas_core.__file__).is_relative_to(sys.prefix)
    assert not find_spec("research")
    assert list(MIGRATIONS.glob(f"versions/{HEAD}_*.py"))
    quiet = {"loggers": {"console": {"config": {"log_level": "ERROR"}}}}
    pytheas_definitions("drops").resolve_job_def("pytheas_ingest").execute_in_process(quiet)
    assert rows_by_feed()["larkfield.sales"] == 36
    assert pytheas_core.read_tables("report.csv")[0].to_pandas().shape == (12, 5)
    assert pytheas("discover", "report.csv", "--method", "paper", "--json")[0]["tables"]
    assert pytheas("facts", "results.csv", "--json")[0]["facts"][0]["scale"] == "million"
    assert "[pdf]" in pytheas("discover", "report.pdf", "--json")[0]["error"]

    with subprocess.Popen([PYTHEAS, "review", "--port", "0"], stdout=subprocess.PIPE, text=True) as app:
        try:
            entrance = re.search(r"http\S+", app.stdout.readline())[0]
            browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
            assert b"deliveries.csv" in browser.open(entrance).read()
            assert browser.open(entrance.replace("/?", "/static/table.js?")).read()
        finally:
            app.terminate()


def pdf():
    import pypdfium2

    pypdfium2.PdfDocument("report.pdf")[0].render(200 / 72).to_pil().save("scan.pdf", resolution=200)
    for file in pytheas("discover", "report.pdf", "scan.pdf", "--cells", "--json"):
        assert file["tables"][0]["cells"][1][:2] == ["101", "Gull Point"]


def s3():
    import s3fs

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    access = {"ENDPOINT_URL": f"http://127.0.0.1:{port}", "ACCESS_KEY_ID": "tests", "SECRET_ACCESS_KEY": "tests"}
    os.environ |= {f"AWS_{name}": value for name, value in (access | {"EC2_METADATA_DISABLED": "true"}).items()}
    moto = [ROOT / ".venv/bin/python", "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(moto, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not _listens(port):
                time.sleep(0.2)
            s3fs.S3FileSystem().mkdir("bucket")
            s3fs.S3FileSystem().put("drops", "bucket/drops", recursive=True)
            pytheas("ingest", "s3://bucket/drops")
        finally:
            server.terminate()
    assert rows_by_feed()["larkfield.sales"] == 36


def celery():
    """Only load the executor and the worker's app. The system tests run real workers."""
    import dagster as dg

    from pytheas_dagster import pytheas_definitions, workers

    os.environ["PYTHEAS_REDIS_URL"] = "redis://127.0.0.1:1"
    dg.Definitions.validate_loadable(pytheas_definitions("drops", executor=workers.executor))
    assert "execute_plan" in workers.app.tasks
    assert workers.app.connection().transport.driver_name == "redis"


def facts():
    Path("tanks.csv").write_text("Tank,Pressure (kilopascal)\nNorth,310\nSouth,295\nEast,302\n")
    assert pytheas("facts", "tanks.csv", "--json")[0]["facts"][0]["physical_unit"] == "kilopascal"


def train():
    """The extra installs nothing, so this shows that `evaluate` needs none of the research packages."""
    import pytheas_core.discovery

    Path("corpus").mkdir()
    for file in Path("drops").rglob("sales*.csv"):
        shutil.copy(file, "corpus")
        Path("corpus", file.name).with_suffix(".json").write_text(json.dumps(pytheas("discover", file, "--json")[0]))
    pytheas(
        "evaluate", "corpus", "--model", Path(pytheas_core.discovery.__file__).with_name("model.npz"), "--out", "scores"
    )
    assert Path("scores/model.jsonl").read_text()


def delta():
    pytheas("ingest", "drops", "--warehouse", "delta+lake")
    assert rows_by_feed()["larkfield.sales"] == 36 and Path("lake/larkfield/sales/_delta_log").is_dir()


def iceberg():
    pytheas("ingest", "drops", "--warehouse", "iceberg+lake")
    assert rows_by_feed()["larkfield.sales"] == 36 and Path("lake/larkfield/sales/metadata").is_dir()


# These need a server, which the tests start. Here only their modules are loaded.
MODULES = {"sftp": "paramiko", "azure": "adlfs", "gcs": "gcsfs"} | {
    name: f"pytheas_core.warehouse.backends.{name}" for name in ("mysql", "snowflake", "bigquery")
}


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


if __name__ == "__main__":
    shutil.copytree(ROOT / "examples/files", ".", dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples/drops", "drops")
    name = sys.argv[1] if sys.argv[1:] else "bare"
    if name in MODULES:
        import_module(MODULES[name])
    else:
        {each.__name__: each for each in (bare, pdf, s3, celery, facts, train, delta, iceberg)}[name]()
    print(f"It works on Python {sys.version.split()[0]}: {name}")
