import json
import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from pytheas_core.errors import Refused, Unavailable
from pytheas_core.parallel import MIN_ITEMS_FOR_POOL, Workers
from tests.dagster.processes import eventually
from tests.deadly import DEADLY, arm
from tests.site import sales


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and ") Z " not in status.read_text()


@pytest.mark.parametrize("count", [5, MIN_ITEMS_FOR_POOL + 3])
def test_only_the_items_that_kill_their_process_are_given_up(count):
    def work(number):
        return os._exit(1) if number in (0, 3, 4) else number

    with closing(Workers(2)) as workers:
        results = list(workers.map(work, range(count), lambda number: None))
    assert results == [None, 1, 2, None, None, *range(5, count)]


def test_an_item_whose_process_is_killed_once_is_done_again(tmp_path):
    def work(path):
        if not path.exists():
            path.touch()
            os._exit(1)
        return "done"

    with closing(Workers()) as workers:
        assert list(workers.map(work, [tmp_path / "tried"])) == ["done"]


def test_a_process_that_cannot_begin_its_work_blames_no_item():
    class Unloadable:
        def __reduce__(self):
            return os._exit, (1,)

    with closing(Workers()) as workers, pytest.raises(Unavailable):
        list(workers.map(Unloadable(), [1], lambda item: "blamed"))


def test_an_error_is_raised_in_its_place_and_printing_does_no_harm():
    def work(number):
        print("noise", flush=True)
        if number:
            raise Refused("empty", "It is empty.")
        return os.getpid()

    with closing(Workers()) as workers:
        results = workers.map(work, [0, 1])
        child = next(results)
        with pytest.raises(Refused, match="It is empty"):
            next(results)
    assert child != os.getpid() and not is_running(child)


def test_closing_stops_work_that_is_under_way():
    workers = Workers()
    results = workers.map(lambda seconds: time.sleep(seconds) or os.getpid(), [0, 3600, 3600])
    child = next(results)
    workers.close()
    assert not is_running(child)


@pytest.mark.parametrize("start", ["workers.start_early()", "pass"], ids=["forked", "spawned"])
def test_a_busy_child_ends_with_a_parent_that_is_killed(start):
    script = f"""
import os, time
from pytheas_core.parallel import Workers
workers = Workers()
{start}
for child in workers.map(lambda seconds: time.sleep(seconds) or os.getpid(), [0, 3600]):
    print(child, flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        child = int(parent.stdout.readline())
        parent.kill()
    eventually(lambda: not is_running(child), 60)


def test_a_file_that_kills_its_reader_fails_alone_on_the_command_line(site, tmp_path, monkeypatch):
    deaths = arm(tmp_path / "hook", monkeypatch)
    site.drop("shop/sales_1.csv", sales(range(8)))
    site.drop("shop/sales_2.csv", DEADLY)
    site.drop("shop/sales_3.csv", sales(range(8, 16)))
    command = [Path(sys.executable).with_name("pytheas"), "ingest", site.drops, "--home", site.home, "--json"]
    run = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    assert [json.loads(line)["state"] for line in run.stdout.splitlines()] == ["loaded", "failed", "loaded"]
    assert (run.returncode, deaths(), site.orders()) == (1, 2, list(range(16)))
    assert (subprocess.run(command).returncode, deaths()) == (0, 2)
