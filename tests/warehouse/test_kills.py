"""Ingests that are killed, into the warehouses whose tables can commit apart from the ledger."""

import os
import random
from decimal import Decimal
from itertools import count

import pytest

from pytheas_core.warehouse import Name, warehouse_at
from tests.pipeline.test_exactly_once import ROUTES, WAVES, processes
from tests.site import Site
from tests.warehouse.clients import KINDS, ingest_with, query

FEEDS = ("shop.sales", "stock.levels")


def start(site):
    """The fork server keeps the environment that it began with, which lacks this test's endpoints and credentials."""
    ready, started = processes.Pipe(duplex=False)
    child = processes.Process(target=ingest_with, args=(dict(os.environ), site.drops, site.settings, started))
    child.start()
    started.close()
    ready.recv()
    return child


def rows_of(url, feed):
    found = query(url, f'SELECT amount, "order", _file, _row FROM {feed}')
    return sorted((Decimal(amount), *more) for amount, *more in found)


def contents(url):
    ledger = query(url, "SELECT file, sha256, row_count FROM _pytheas.loads JOIN _pytheas.csvw USING (load)")
    return [*(rows_of(url, feed) for feed in FEEDS), sorted(ledger)]


def visible(url):
    """What a reader finds in each feed's table, or nothing where there is none yet."""
    with warehouse_at(url, 60) as warehouse, warehouse.transaction() as sql:
        there = sql.existing([*map(Name.parse, FEEDS)])
    return [rows_of(url, feed) if Name.parse(feed) in there else [] for feed in FEEDS]


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in ("duckdb", "postgresql")])
def test_killed_ingests_end_in_the_same_tables(kind, new_warehouse, tmp_path, request):
    with Site(tmp_path / "calm", routes=ROUTES) as calm:
        expected = [contents(calm.workspace.settings.url("warehouse")) for wave in WAVES if calm.ingest(wave)]
    chance, kills, seconds = random.Random(7), 0, 1.0
    for life in count():
        url, before = new_warehouse(kind), [[], []]
        with Site(tmp_path / str(life), warehouse=url, routes=ROUTES) as site:
            for wave, wanted in zip(WAVES, expected, strict=True):
                # All but the load is done first, so that every kill lands in it.
                site.configure(warehouse=f"sqlite:///{tmp_path}")
                site.ingest(wave)
                site.configure(warehouse=url)
                for _ in range(3):
                    child = start(site)
                    child.join(chance.uniform(0.3, 1) * seconds)
                    child.kill()
                    child.join()
                    assert child.exitcode in (0, -9)
                    # The moments settle on about the length of a run, however fast the machine is.
                    seconds *= 1.3 if child.exitcode else 0.5
                    if not child.exitcode:
                        break
                    kills += 1
                    assert all(now in states for now, *states in zip(visible(url), before, wanted, strict=False))
                site.ingest()
                assert (site.report.errors, contents(url)) == ([], wanted)
                before = wanted
        if kills >= request.config.getoption("--kills"):
            break
