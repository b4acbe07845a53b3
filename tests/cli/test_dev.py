import re
import signal
import socket
import subprocess
import sys
import time

import pytest
import requests
from click.testing import CliRunner

from pytheas_core.cli.main import pytheas
from tests.site import sales


def test_a_missing_folder_or_a_taken_port_is_named(site):
    def dev(*arguments):
        return CliRunner().invoke(pytheas, ["dev", *map(str, arguments), "--home", str(site.home)]).output

    assert "There is no folder" in dev(site.drops / "missing")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--dagster-port" in dev(site.drops, "--dagster-port", taken.getsockname()[1])


@pytest.mark.system
def test_dev_takes_a_drop_into_the_app_and_stops_both(site):
    site.drop("shop/sales.csv", sales(range(9)))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--home", site.home, "--port", "0", "--dagster-port", str(port)]
    command = [
        sys.executable,
        "-c",
        "from pytheas_core.cli.main import pytheas; pytheas()",
        "dev",
        site.drops,
        *options,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as dev, requests.Session() as client:
        client.trust_env = False
        try:
            dagster, app = (re.search(r"http\S+", dev.stdout.readline())[0] for _ in range(2))
            deadline = time.monotonic() + 300
            while "shop.sales" not in client.get(app.replace("/?", "/feeds?")).text:
                assert time.monotonic() < deadline
                time.sleep(1)
            assert client.get(f"{dagster}/server_info").ok
        finally:
            dev.send_signal(signal.SIGINT)
        assert dev.wait(60) == 0
        with pytest.raises(requests.ConnectionError):
            client.get(dagster)
