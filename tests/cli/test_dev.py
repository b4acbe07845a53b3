import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import dagster as dg
import pytest
import requests
from click.testing import CliRunner

from pytheas_core.cli.main import pytheas
from tests.dagster.processes import eventually
from tests.dagster.samples import VISITS
from tests.servers import free_port
from tests.site import sales


def test_a_missing_folder_or_a_taken_port_is_named(site):
    def dev(*arguments):
        return CliRunner().invoke(pytheas, ["dev", *map(str, arguments), "--home", str(site.home)]).output

    assert "There is no folder" in dev(site.drops / "missing")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--dagster-port" in dev(site.drops, "--dagster-port", taken.getsockname()[1])


def processes_of(site):
    """The command line of each process that has the site's home folder in its environment."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"PYTHEAS_HOME={site.home}\0".encode() in (process / "environ").read_bytes():
                found.append((process / "cmdline").read_bytes())
    return found


@pytest.mark.system
def test_dev_in_the_background_takes_a_drop_links_to_the_app_and_ends_on_kill(site, monkeypatch):
    monkeypatch.delenv("DAGSTER_HOME", raising=False)
    site.drop("shop/sales.csv", sales(range(9)))
    site.drop("county/visits.csv", VISITS)
    options = ["--home", site.home, "--port", "0", "--dagster-port", str(free_port())]
    # A shell starts a background job with SIGINT ignored.
    command = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", Path(sys.executable).with_name("pytheas"), "dev", site.drops]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*command, *options], **pipes) as dev, requests.Session() as browser:
        browser.trust_env = False
        try:
            dagster, _ = (re.search(r"http\S+", dev.stdout.readline())[0] for _ in range(2))
            eventually(lambda: (site.home / "warehouse.duckdb").exists(), 900)
            with dg.DagsterInstance.from_config(str(site.home / "dagster")) as instance:
                eventually(lambda: instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.SUCCESS])))
                queue = instance.get_latest_materialization_event(dg.AssetKey(["pytheas", "review_queue"]))
            assert processes_of(site) and not any(b"parallel" in line for line in processes_of(site))
            assert browser.get(f"{dagster}/server_info").ok
            page = browser.get(re.search(r"<(http.*?)>", queue.asset_materialization.metadata["tables"].value)[1])
            assert page.ok and "visits.csv" in page.text
        finally:
            dev.send_signal(signal.SIGTERM)
        assert dev.wait(120) == 0
        assert len(dev.stdout.read().splitlines()) == 1
    eventually(lambda: not processes_of(site), 10)
