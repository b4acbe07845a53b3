"""What a release stored must open whole, and go on working. `record.py` wrote each folder here."""

import base64
import gzip
import json
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, select, text
from sqlalchemy.orm import undefer

from pytheas_core.catalog import Decision, Feed, lifecycle
from pytheas_core.catalog.catalog import MIGRATIONS
from pytheas_core.catalog.models import Base
from pytheas_core.databases import engine_for
from pytheas_core.feeds.templates import LayoutTemplate
from pytheas_core.pipeline.decisions import undo
from pytheas_core.pipeline.load import count_rows
from pytheas_core.pipeline.operations import reprocess, restore
from pytheas_core.pipeline.reports import check_feeds, drop_statuses, feed_statuses, trace_row, unasked_questions
from pytheas_core.review.access import Access
from pytheas_core.settings import Settings
from tests.site import Site

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/catalog.sql"))
ROWS = {"larkfield.deliveries": 8, "larkfield.sales": 24, "muehlental.meters": 8}
LIFE = {"again": 8, "doubled": 20, "lost": 7, "old": 8, "stock": 12, "window": 16, "ytd": 24}
# The ids of its decisions.
YEAR_TO_DATE, WINDOW, DELIVERIES = 1, 2, 3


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
    listed = "SELECT schema_name || '.' || table_name FROM duckdb_tables() WHERE schema_name <> '_pytheas'"
    tables = [name for (name,) in site.query(listed)]
    before = contents(site, tables)
    with site.workspace.catalog.read() as session:
        for model in Base.__subclasses__():
            session.scalars(select(model).options(undefer("*"))).all()
        assert LayoutTemplate.parse(session.get(Decision, DELIVERIES).template).tables == (0,)
    states = {Path(drop.versions[-1].path).stem: drop.versions[-1].state for drop in drop_statuses(site.workspace, "*")}
    assert {name: state for name, state in states.items() if state != "loaded"} == {
        "sales_2026-04": "held",
        # The next run asks its question again, with today's answers.
        "again_2": "pending",
        "ytd_1": "replaced",
        "ytd_2": "replaced",
        "stock_levels": "refused",
        "waste": "retracted",
    }
    assert {feed.name: feed.row_count for feed in feed_statuses(site.workspace) if feed.row_count} == ROWS | {
        f"life.{name}": rows for name, rows in LIFE.items()
    }
    count_rows(site.workspace, ROWS)
    counted = feed_statuses(site.workspace, ROWS)
    assert all(checks["row_accounting"].passed for _, checks in check_feeds(site.workspace, counted))
    assert Access(home=site.settings["home"], owner="ops").sign_in("ops", "a long password")

    site.ingest()
    assert (site.report.errors, [table.cause for table in site.held()]) == ([], ["duplicate", "rename"])
    assert contents(site, tables) == before
    assert (site.ingest(), site.report.loaded.feeds) == ({}, {})


def test_it_names_what_would_now_have_been_asked(site):
    asked = dict(unasked_questions(site.workspace))
    assert asked.keys() == {"life/doubled_2.csv", "life/lost.csv"}
    assert "2 of its 10 rows" in asked["life/doubled_2.csv"] and "lacks 3 rows" in asked["life/lost.csv"]


def test_planning_it_again_from_the_start_holds_and_changes_no_record(site):
    query = "SELECT id, amount FROM life.{} ORDER BY ALL"
    before = {name: site.query(query.format(name)) for name in LIFE}
    with site.workspace.catalog.write() as session:
        for feed in session.scalars(select(Feed)):
            lifecycle.need_planning(feed, "replay")
    site.ingest()
    assert {name: site.query(query.format(name)) for name in LIFE} == before


def orders(numbers):
    rows = (f"{1000 + n},{date(2026, 1, 1) + timedelta(n)},Part {'ABCDEFG'[n % 7]},{n}.25" for n in numbers)
    return "\n".join(["Id,Day,Item,Amount", *rows, ""])


def test_the_rows_that_it_lost_or_doubled_are_mended_as_the_changelog_says(site):
    site.configure(routes=[*site.settings["routes"], {"glob": "life/lost*", "mode": "rolling"}])
    reprocess(site.workspace, ["doubled_2.csv"])
    site.ingest({"life/lost.csv": orders(range(5, 12))})
    site.answer("rolling", site.held()[-1])
    for name, rows in (("lost", 12), ("doubled", 18)):
        assert site.query(f"SELECT count(*), count(DISTINCT id) FROM life.{name}") == [(rows, rows)]
    assert unasked_questions(site.workspace) == []


def test_its_feeds_keep_their_policies(site):
    files = {"ytd_4": range(32), "window_4": range(9, 19), "stock_3": range(10, 18), "old_2": range(8, 16)}
    site.ingest({f"life/{name}.csv": orders(numbers) for name, numbers in files.items()})
    counts = {name: site.query(f"SELECT count(*), count(DISTINCT id) FROM life.{name}")[0] for name in LIFE}
    assert [counts[name] for name in ("ytd", "window", "stock", "old")] == [(32, 32), (19, 19), (18, 18), (16, 16)]
    assert site.ingest({"life/old_3.csv": orders(range(8))}) == {"life/old_3.csv": "held"}


def test_undoing_its_policies_doubles_no_row(site):
    for decision in (YEAR_TO_DATE, WINDOW):
        undo(site.workspace, decision, "tester")
    site.ingest()
    for name, rows in (("ytd", 8), ("window", 10)):
        assert site.query(f"SELECT count(*), count(DISTINCT id) FROM life.{name}") == [(rows, rows)]


def test_its_files_get_the_same_load_ids_when_they_are_read_again(site):
    query = "SELECT file, load FROM _pytheas.loads WHERE feed IN ('larkfield.sales', 'muehlental.meters') ORDER BY 1"
    before = site.query(query)
    reprocess(site.workspace, ["larkfield/2026/*", "muehlental/*"])
    states = site.ingest()
    assert [states[file] for file, _ in before] == ["loaded"] * 3
    assert site.query(query) == before


def test_its_store_fills_a_new_warehouse_and_shows_a_cell(site):
    before = contents(site)
    site.configure(warehouse=str(site.drops.with_name("new.duckdb")))
    site.ingest()
    assert contents(site) == before
    [(load, row)] = site.query("SELECT _load, _row FROM larkfield.sales WHERE store = 'Mill Road'")
    assert trace_row(site.workspace, load, row).cells[2].text == "Mill Road"


def test_its_feeds_remember_their_rows_and_answers(site):
    february = (site.drops / "larkfield/2026/sales_2026-02.csv").read_text()
    deliveries = (site.drops / "larkfield/deliveries.csv").read_text().replace("DL-7", "DL-8")
    site.answer("Renamed", site.held()[-1])
    states = site.ingest({"larkfield/2026/sales_2026-02 (1).csv": february, "larkfield/deliveries_2.csv": deliveries})
    assert (list(states.values()), site.held()[-1].cause) == (["held", "loaded"], "duplicate")
    assert site.query("SELECT count(quantity) FROM larkfield.sales") == [(36,)]
    assert site.query("SELECT delivered_on::text FROM larkfield.deliveries WHERE delivery = 'DL-8101'") == [
        ("2026-02-03",)
    ]


def test_its_history_can_be_taken_back(site):
    undo(site.workspace, DELIVERIES, "tester")
    restore(site.workspace, "sales_2026-03.csv", 1, "tester")
    restore(site.workspace, "waste.csv", None, "tester")
    site.ingest()
    rows = contents(site, [*ROWS, "wrenmoor.waste_recycling_centres"])
    assert list(map(len, rows.values())) == [0, 24, 8, 5]
    assert "Mill Road" not in str(rows)


def test_its_catalog_upgrades_on_postgresql_too(site, postgres_url):
    with (
        engine_for(postgres_url, 1, pooled=False).begin() as target,
        closing(sqlite3.connect(site.settings["home"] / "catalog.sqlite")) as source,
    ):
        target.execute(text("CREATE SCHEMA pytheas_catalog; SET search_path TO pytheas_catalog"))
        alembic = Config(attributes={"connection": target})
        alembic.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(alembic, "0001")
        (tables := MetaData()).reflect(target)
        source.row_factory = sqlite3.Row
        for table in tables.sorted_tables:
            if table.name != "alembic_version" and (rows := source.execute(f"SELECT * FROM {table.name}").fetchall()):
                target.execute(table.insert(), list(map(dict, rows)))
                if table.name != "spools":
                    target.execute(text(f"SELECT setval(pg_get_serial_sequence('{table.name}', 'id'), 1000)"))
    before = contents(site, [f"life.{name}" for name in LIFE])
    site.configure(catalog=postgres_url)
    site.ingest()
    assert (site.report.errors, contents(site, before), len(unasked_questions(site.workspace))) == ([], before, 2)
