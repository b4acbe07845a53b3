import os
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select

from pytheas_core.catalog import File
from pytheas_core.pipeline.announcing import announce
from pytheas_core.pipeline.reports import feed_statuses
from tests.dagster.samples import VISITS
from tests.receiver import receiving
from tests.site import sales


@pytest.fixture
def receiver():
    with receiving() as server:
        yield server


@pytest.fixture
def chat(site, receiver):
    site.configure(notify=f"json://{receiver.address}/s3cret", review_url="https://review.example.org/?token=t0ken")
    return receiver


@pytest.fixture
def collector(receiver, monkeypatch):
    # The client adds variables of its own.
    monkeypatch.setattr(os, "environ", {**os.environ, "OPENLINEAGE_URL": f"http://{receiver.address}"})
    return receiver


def test_a_run_sends_one_digest_with_links_and_no_cell_and_sends_nothing_twice(site, chat):
    site.home.mkdir()
    site.query("CREATE SCHEMA depot; CREATE TABLE depot.sales (mine int)")
    files = {"county/visits.csv": VISITS, "shop/empty.csv": "", "depot/sales.csv": sales(range(8))}
    site.ingest(files | {"shop/sales.csv": sales(range(8))})
    [digest], [depot] = chat.take(), feed_statuses(site.workspace, ["depot.sales"])
    assert digest["title"] == "Pytheas: 1 failed load, 1 refused file, 1 held table"
    assert [line for line in digest["message"].splitlines() if line.startswith("-")] == [
        f"- depot.sales (`pytheas status` says why) https://review.example.org/feeds/{depot.id}",
        "- shop/empty.csv (empty) https://review.example.org/refused",
        f"- county/visits.csv (date order) https://review.example.org/tables/{site.held()[0].id}",
    ]
    assert "03/02/2024" in site.held()[0].reason

    site.ingest({"depot/sales_2.csv": sales(range(8, 16))})
    assert chat.take() == []
    site.ingest({"shop/blank.csv": ""})
    assert [digest["title"] for digest in chat.take()] == ["Pytheas: 1 refused file"]


def test_a_feed_is_announced_each_time_that_it_goes_quiet(site, chat):
    site.configure(quiet_hours=24)
    for day in range(2):
        site.ingest({f"shop/sales_{day}.csv": sales(range(day * 8, day * 8 + 8))})
        assert chat.take() == []
        with site.workspace.catalog.write() as session:
            for file in session.scalars(select(File)):
                file.arrived_at -= timedelta(hours=25)
        site.ingest()
        site.ingest()
        assert [digest["title"] for digest in chat.take()] == ["Pytheas: 1 quiet feed"]


def test_a_receiver_that_fails_stops_no_load_and_alone_is_told_later(site, chat):
    with receiving() as other:
        site.configure(notify=[f"json://{other.address}/s3cret", "nonsense://s3cret", f"json://{chat.address}"])
        other.status = 400
        site.ingest({"shop/sales.csv": sales(range(8)), "shop/empty.csv": ""})
        assert (site.orders(), site.report.errors, len(chat.take())) == (list(range(8)), [], 1)
        assert [warning[:5] for warning in site.report.warnings] == ["URL 1", "URL 2"]
        assert "s3cret" not in str(site.report.warnings)
        other.status = 200
        site.ingest()
        assert (len(other.take()), chat.take()) == (1, [])


def test_a_long_digest_is_cut_and_a_name_is_no_markup(site, chat):
    site.ingest({**{f"shop/{number}.csv": "" for number in range(14)}, "shop/<!channel>\n[a](b).csv": ""})
    [digest] = chat.take()
    lines = digest["message"].splitlines()
    assert lines[1].startswith("- shop/%3C!channel%3E%0A%5Ba%5D(b).csv (empty)")
    assert (len(lines), lines[-1]) == (12, "- and 5 more: https://review.example.org")


def test_runs_that_end_together_send_once_and_a_dry_run_sends_nothing(site, receiver):
    site.ingest({"shop/empty.csv": ""})
    site.configure(notify=f"json://{receiver.address}")
    site.ingest({"county/visits.csv": VISITS}, dry_run=True)
    assert receiver.take() == []
    with ThreadPoolExecutor() as threads:
        assert list(threads.map(announce, [site.workspace] * 4)) == [[]] * 4
    assert len(receiver.take()) == 1


def test_each_load_is_an_openlineage_run_with_its_file_table_and_columns(site, collector):
    site.ingest({"shop/sales_1.csv": sales(range(8)), "county/visits.csv": VISITS})
    start, end = collector.take()
    assert (start["eventType"], end["eventType"], start["run"]["runId"]) == ("START", "COMPLETE", end["run"]["runId"])
    [file], [table] = end["inputs"], end["outputs"]
    assert (file["namespace"], file["name"]) == ("file", str(site.drops / "shop/sales_1.csv"))
    assert (table["namespace"], table["name"]) == (f"duckdb://{site.home}/warehouse.duckdb", "warehouse.shop.sales")
    columns = [row[0] for row in site.query("DESCRIBE shop.sales")]
    assert [field["name"] for field in table["facets"]["schema"]["fields"]] == columns
    mapping = table["facets"]["columnLineage"]["fields"]
    sources = {
        name: [(each["name"], each["field"]) for each in field["inputFields"]] for name, field in mapping.items()
    }
    assert sources == {header.lower(): [(file["name"], header)] for header in ("Order", "Date", "Item", "Amount")}
    assert table["outputFacets"]["outputStatistics"]["rowCount"] == 8

    site.answer("Day first")
    assert [event["job"]["name"] for event in collector.take()] == ["load.county.visits"] * 2


def test_lineage_that_could_not_be_sent_goes_with_the_next_run(site, collector, postgres, postgres_url):
    site.configure(warehouse=postgres_url, catalog=postgres_url)
    collector.status = 400
    site.ingest({"shop/sales.csv": sales(range(8))})
    assert (site.orders(), site.report.errors) == (list(range(8)), [])
    assert "OpenLineage" in site.report.warnings[0]
    collector.status = 200
    site.ingest()
    events = collector.take()
    assert (len(events), site.report.warnings) == (2, [])
    [table] = events[1]["outputs"]
    assert table["namespace"] == f"postgres://127.0.0.1:{postgres.port}"
    assert table["name"] == f"{postgres_url.rpartition('/')[2]}.shop.sales"
    assert postgres.password not in str(events)
