"""What a release stored must open whole, and go on working. `record.py` wrote each folder here."""

import base64
import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pytheas_core.feeds.memory import Memo
from sqlalchemy import select
from sqlalchemy.orm import undefer

from pytheas_core.catalog import Base, Decision
from pytheas_core.pipeline.decisions import undo
from pytheas_core.pipeline.operations import restore
from pytheas_core.pipeline.reports import check_feeds, drop_statuses, feed_statuses, trace
from pytheas_core.review.access import Access
from pytheas_core.settings import Settings
from tests.site import Site

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/catalog.sql"))
ROWS = {"larkfield.deliveries": 8, "larkfield.sales": 24, "muehlental.meters": 8}


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def site(request, tmp_path):
    for path, packed in json.loads((request.param / "files.json").read_text()).items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(gzip.decompress(base64.b64decode(packed)))
    home = tmp_path / ".pytheas"
    with closing(sqlite3.connect(home / "catalog.sqlite")) as catalog:
        catalog.executescript((request.param / "catalog.sql").read_text().replace("'/site/", f"'{tmp_path}/"))
    with Site(tmp_path, **Settings.load(home=home).model_dump(exclude_unset=True)) as site:
        site.query((request.param / "warehouse.sql").read_text())
        yield site


def contents(site, feeds=ROWS):
    return {feed: site.query(f"SELECT * FROM {feed} ORDER BY ALL") for feed in feeds}


def test_it_opens_whole_and_a_pass_changes_nothing(site):
    tables = [name for (name,) in site.query("SELECT schema_name || '.' || table_name FROM duckdb_tables()")]
    before = contents(site, tables)
    with site.workspace.catalog.read() as session:
        for model in Base.__subclasses__():
            session.scalars(select(model).options(undefer("*"))).all()
        assert Memo.parse(session.get(Decision, 1).memo).tables == (0,)
    states = {Path(drop.versions[-1].path).stem: drop.versions[-1].state for drop in drop_statuses(site.workspace, "*")}
    assert {name: state for name, state in states.items() if state != "loaded"} == {
        "sales_2026-04": "held",
        "stock_levels": "refused",
        "waste": "retracted",
    }
    assert {feed.name: feed.row_count for feed in feed_statuses(site.workspace) if feed.row_count} == ROWS
    assert all(checks["row_accounting"].passed for _, checks in check_feeds(site.workspace, ROWS, None))
    assert Access(home=site.settings["home"], owner="").sign_in("ops", "a long password", "")

    assert (site.ingest(), site.report.errors) == ({}, [])
    assert contents(site, tables) == before


def test_its_store_fills_a_new_warehouse_and_shows_a_cell(site):
    before = contents(site)
    site.configure(warehouse=str(site.drops.with_name("new.duckdb")))
    site.ingest()
    assert contents(site) == before
    [(load, row)] = site.query("SELECT _load, _row FROM larkfield.sales WHERE store = 'Mill Road'")
    assert trace(site.workspace, load, row).cells[2].text == "Mill Road"


def test_its_feeds_remember_their_rows_and_answers(site):
    february = (site.drops / "larkfield/2026/sales_2026-02.csv").read_text()
    deliveries = (site.drops / "larkfield/deliveries.csv").read_text().replace("DL-7", "DL-8")
    site.answer("Renamed")
    states = site.ingest({"larkfield/2026/sales_2026-02 (1).csv": february, "larkfield/deliveries_2.csv": deliveries})
    assert (list(states.values()), site.held()[0].cause) == (["held", "loaded"], "duplicate")
    assert site.query("SELECT count(quantity) FROM larkfield.sales") == [(36,)]
    assert site.query("SELECT delivered_on::text FROM larkfield.deliveries WHERE delivery = 'DL-8101'") == [
        ("2026-02-03",)
    ]


def test_its_history_can_be_taken_back(site):
    undo(site.workspace, 1, "tester")
    restore(site.workspace, "sales_2026-03.csv", 1, "tester")
    restore(site.workspace, "waste.csv", None, "tester")
    site.ingest()
    rows = contents(site, [*ROWS, "wrenmoor.waste_recycling_centres"])
    assert list(map(len, rows.values())) == [0, 24, 8, 5]
    assert "Mill Road" not in str(rows)
