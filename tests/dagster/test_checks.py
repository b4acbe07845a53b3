import subprocess
import sys
from contextlib import contextmanager
from datetime import timedelta

import dagster as dg
import pytest
from click.testing import CliRunner
from sqlalchemy import select

from pytheas_core.catalog import File
from pytheas_core.cli.main import pytheas
from pytheas_core.pipeline.decisions import ReviewRequest, decide, settle
from pytheas_core.pipeline.reports import FEED_CHECKS
from tests.dagster.samples import VISITS, accept_day_first
from tests.receiver import receiving
from tests.site import sales


def failing(site, files=None, **options):
    """The failed checks after a run."""
    site.run(files, **options)
    return site.failing()


def after_a_tick(site):
    site.tick("pytheas_status")
    return site.failing()


def wide(numbers, last="Shop"):
    return sales(numbers, f"Order,Date,Item,Amount,{last}", lambda row: [*row, "Quay"])


def age(site, **span):
    with site.workspace.catalog.write() as session:
        for file in session.scalars(select(File)):
            file.arrived_at -= timedelta(**span)


def test_a_held_table_fails_confidence_then_the_backlog_until_it_is_reviewed(site):
    assert failing(site, {"county/visits.csv": VISITS}) == {"visits confidence"}
    check = site.check("pytheas/county/visits", "confidence")
    assert check.severity == dg.AssetCheckSeverity.WARN
    assert f"/tables/{site.held()[0].id}" in check.metadata["held_tables"].value
    age(site, hours=25)
    assert failing(site, job="pytheas_checks") == {"visits confidence", "review_queue backlog_age"}

    accept_day_first(site.workspace)
    site.run()
    assert site.failing() == set()
    assert site.shown_checks("pytheas/county/visits") == dict.fromkeys(FEED_CHECKS, True)


def test_a_feed_is_checked_again_when_it_holds_more_though_nothing_was_loaded(site):
    site.run({"shop/sales_01.csv": sales(range(8))})
    site.ingest({"shop/sales_02.csv": sales(range(8, 16), "Order,Date,Item,Value")})
    site.tick("pytheas_status")
    assert site.shown_checks("pytheas/shop/sales")["confidence"] is False
    assert site.tick().skip_message == "Nothing new."


def test_rows_changed_by_hand_fail_row_accounting(site):
    assert failing(site, {"shop/sales.csv": sales(range(8))}) == set()
    for statement, left in (("DELETE FROM shop.sales WHERE _row = 3", 7), ("DROP TABLE shop.sales", 0)):
        site.query(statement)
        assert failing(site, job="pytheas_checks") == {"sales row_accounting"}
        check = site.check("pytheas/shop/sales", "row_accounting")
        assert (check.severity, check.metadata["rows_in_table"].value) == (dg.AssetCheckSeverity.ERROR, left)


def test_merged_and_repeated_rows_are_accounted_for_and_are_no_drift(site):
    site.configure(routes=[{"glob": "shop/*", "table": "shop.sales", "mode": "merge", "key": ["order"]}])
    site.ingest({"depot/sales_01.csv": sales(range(8)), "depot/sales_02.csv": sales(range(10))})
    site.answer("rolling window")
    site.run({"shop/sales_01.csv": sales(range(8)), "shop/sales_02.csv": sales(range(6, 20))})
    assert (site.orders(), site.orders("depot.sales")) == (list(range(20)), list(range(10)))
    assert site.failing() == set()


def test_drift_fails_whether_it_was_loaded_or_held(site):
    site.run({"shop/sales_01.csv": sales(range(8))})
    site.run({"shop/sales_02.csv": wide(range(8, 16)), "shop/sales_03.csv": wide(range(16, 24))})
    assert site.failing() == {"sales drift"}
    assert "New columns: shop" in site.check("pytheas/shop/sales", "drift").metadata["faults"].value
    assert failing(site, {"shop/sales_04.csv": wide(range(24, 32))}) == set()
    assert failing(site, {"shop/sales_05.csv": wide(range(32, 40), "Store")}) == {"sales drift", "sales confidence"}


def test_a_feed_is_quiet_after_twice_its_usual_gap_or_the_hours_given(site):
    for day in range(3):
        age(site, days=1)
        site.ingest({f"shop/sales_{day:02}.csv": sales(range(day * 8, day * 8 + 8))})
    age(site, hours=30)
    assert failing(site, job="pytheas_checks") == set()
    age(site, hours=30)
    assert failing(site, job="pytheas_checks") == {"sales quiet"}
    site.options["quiet_hours"] = 72
    assert failing(site, job="pytheas_checks") == set()


def test_a_refused_file_fails_until_it_comes_again(site):
    assert failing(site, {"shop/sales.csv": "<!DOCTYPE html><html></html>"}) == {"discovered_tables files_read"}
    assert failing(site, {"shop/sales.csv": sales(range(8))}) == set()


def test_drift_passes_once_a_rename_is_accepted_or_a_new_column_acknowledged(site):
    def command(*words):
        return CliRunner().invoke(pytheas, [*words, "--home", str(site.home)], env={"COLUMNS": "300"}).output

    site.run({"shop/sales_01.csv": sales(range(8))})
    assert failing(site, {"shop/sales_02.csv": wide(range(8, 16))}) == {"sales drift"}
    assert "New columns: shop" in command("status")
    assert "There is no feed shop.sails" in command("acknowledge", "shop.sails")
    assert command("acknowledge", "shop.*") == "Acknowledged the changes to shop.sales.\n"
    assert after_a_tick(site) == set()

    assert failing(site, {"shop/sales_03.csv": wide(range(16, 24), "Store")}) == {"sales drift", "sales confidence"}
    site.answer()
    assert (site.orders(), after_a_tick(site)) == (list(range(24)), set())
    assert failing(site, {"shop/sales_04.csv": sales(range(24, 32))}) == {"sales drift"}


@contextmanager
def another_reader(site):
    script = "import duckdb, sys; held = duckdb.connect(sys.argv[1], read_only=True); print(flush=True); input()"
    command = [sys.executable, "-c", script, site.home / "warehouse.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        try:
            yield
        finally:
            reader.kill()


def test_a_reader_of_the_warehouse_fails_no_check_until_it_keeps_a_load_out(site):
    site.configure(wait_seconds=0)
    site.run({"shop/sales_01.csv": sales(range(8)), "depot/sales_01.csv": sales(range(8))})
    with another_reader(site):
        assert failing(site, job="pytheas_checks") == set()
        files = {"shop/sales_02.csv": sales(range(8, 16)), "county/visits.csv": VISITS}
        assert failing(site, files, raise_on_error=False) == {"sales row_accounting", "visits confidence"}
        assert "warehouse.duckdb" in site.check("pytheas/shop/sales", "row_accounting").metadata["faults"].value
        assert site.check("pytheas/depot/sales", "row_accounting").passed
    assert site.tick().run_requests
    assert failing(site) == {"visits confidence"}


def test_confidence_links_the_table_that_waits_when_one_is_rejected_as_another_comes(site):
    site.run({"county/visits_1.csv": VISITS})
    [rejected] = site.held()
    decide(site.workspace, [ReviewRequest(table=rejected.id, reject=True)], "reviewer")
    settle(site.workspace)
    site.run({"county/visits_2.csv": VISITS.replace("2024", "2025")})
    [waiting] = site.held()
    links = site.check("pytheas/county/visits", "confidence").metadata["held_tables"].value
    assert f"/tables/{waiting.id}>" in links and f"/tables/{rejected.id}>" not in links


def test_lost_rows_start_a_refill_which_is_a_materialization_and_passes_the_check(site):
    site.run({"shop/sales_01.csv": sales(range(8))})
    site.run({"shop/sales_02.csv": wide(range(8, 16))})
    site.run({"shop/sales_03.csv": wide(range(16, 24))})
    site.query("DROP TABLE shop.sales")
    assert failing(site, job="pytheas_checks") == {"sales row_accounting"}
    assert site.tick().run_requests
    refill = site.run()
    assert dg.AssetKey(["pytheas", "shop", "sales"]) in {e.asset_key for e in refill.get_asset_materialization_events()}
    assert (site.orders(), site.shown_checks("pytheas/shop/sales")) == (
        list(range(24)),
        dict.fromkeys(FEED_CHECKS, True),
    )
    assert site.tick().skip_message == "Nothing new."


def test_an_unreadable_drop_or_location_fails_files_read_until_it_is_gone_or_back(site):
    (link := site.drops / "link.csv").symlink_to(__file__)
    assert failing(site) == {"discovered_tables files_read"}
    assert "link.csv" in site.check("pytheas/discovered_tables", "files_read").metadata["faults"].value
    link.unlink()
    assert site.tick().run_requests
    assert failing(site) == set()

    site.drops.rmdir()
    with pytest.raises(dg.Failure):
        site.tick()
    assert after_a_tick(site) == {"discovered_tables files_read"}
    site.drops.mkdir()
    assert site.tick().run_requests
    assert failing(site) == set()


def test_a_run_and_the_hourly_job_notify(site):
    with receiving() as chat:
        site.configure(notify=f"json://{chat.address}")
        site.options = {"quiet_hours": 24, "review_url": "https://review.example.org"}
        site.run({"county/visits.csv": VISITS, "shop/empty.csv": ""})
        [digest] = chat.take()
        assert f"https://review.example.org/tables/{site.held()[0].id}" in digest["message"]
        age(site, hours=25)
        site.run(job="pytheas_checks")
        assert [digest["title"] for digest in chat.take()] == ["Pytheas: 1 quiet feed"]
