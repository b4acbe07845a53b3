import time
from datetime import timedelta

import dagster as dg
from sqlalchemy import select

from pytheas_core.catalog import File
from pytheas_core.pipeline.reports import FEED_CHECKS
from tests.dagster.samples import VISITS, accept_day_first
from tests.site import sales


def failing(run):
    checks = run.get_asset_check_evaluations()
    assert checks
    return {f"{each.asset_key.path[-1]} {each.check_name}" for each in checks if not each.passed}


def age(site, **span):
    with site.workspace.catalog.write() as session:
        for file in session.scalars(select(File)):
            file.arrived_at -= timedelta(**span)


def test_a_held_table_fails_confidence_then_the_backlog_until_it_is_reviewed(site):
    assert failing(site.run({"county/visits.csv": VISITS})) == {"visits confidence"}
    check = site.check("pytheas/county/visits", "confidence")
    assert check.severity == dg.AssetCheckSeverity.WARN
    assert f"/tables/{site.held()[0].id}" in check.metadata["held_tables"].value
    age(site, hours=25)
    assert failing(site.run(job="pytheas_checks")) == {"visits confidence", "review_queue backlog_age"}

    accept_day_first(site.workspace)
    run = site.run()
    assert failing(run) == set()
    assert site.shown_checks("pytheas/county/visits") == dict.fromkeys(FEED_CHECKS, True)


def test_a_feed_is_checked_again_when_it_holds_more_though_nothing_was_loaded(site):
    site.run({"shop/sales_01.csv": sales(range(8))})
    site.ingest({"shop/sales_02.csv": sales(range(8, 16), "Order,Date,Item,Value")})
    assert site.tick().run_requests
    # Dagster shows a later run's result if it is newer than the materialization, and SQLite times it in whole seconds.
    time.sleep(1)
    site.run()
    assert site.shown_checks("pytheas/shop/sales")["confidence"] is False
    assert site.tick().skip_message == "Nothing new."


def test_rows_changed_by_hand_fail_row_accounting(site):
    assert failing(site.run({"shop/sales.csv": sales(range(8))})) == set()
    for statement, left in (("DELETE FROM shop.sales WHERE _row = 3", 7), ("DROP TABLE shop.sales", 0)):
        site.query(statement)
        assert failing(site.run(job="pytheas_checks")) == {"sales row_accounting"}
        check = site.check("pytheas/shop/sales", "row_accounting")
        assert (check.severity, check.metadata["rows_in_table"].value) == (dg.AssetCheckSeverity.ERROR, left)


def test_merged_and_repeated_rows_are_accounted_for_and_are_no_drift(site):
    site.configure(routes=[{"glob": "shop/*", "table": "shop.sales", "mode": "merge", "key": ["order"]}])
    site.ingest({"depot/sales_01.csv": sales(range(8)), "depot/sales_02.csv": sales(range(10))})
    site.answer("rolling window")
    run = site.run({"shop/sales_01.csv": sales(range(8)), "shop/sales_02.csv": sales(range(6, 20))})
    assert (site.orders(), site.orders("depot.sales")) == (list(range(20)), list(range(10)))
    assert failing(run) == set()


def test_drift_fails_whether_it_was_loaded_or_held(site):
    def wide(numbers, last="Shop"):
        return sales(numbers, f"Order,Date,Item,Amount,{last}", lambda row: [*row, "Quay"])

    site.run({"shop/sales_01.csv": sales(range(8))})
    run = site.run({"shop/sales_02.csv": wide(range(8, 16)), "shop/sales_03.csv": wide(range(16, 24))})
    assert failing(run) == {"sales drift"}
    assert "New columns: shop" in site.check("pytheas/shop/sales", "drift").metadata["faults"].value
    assert failing(site.run({"shop/sales_04.csv": wide(range(24, 32))})) == set()
    assert failing(site.run({"shop/sales_05.csv": wide(range(32, 40), "Store")})) == {"sales drift", "sales confidence"}


def test_a_feed_is_quiet_after_twice_its_usual_gap_or_the_hours_given(site):
    for day in range(3):
        age(site, days=1)
        site.ingest({f"shop/sales_{day:02}.csv": sales(range(day * 8, day * 8 + 8))})
    age(site, hours=30)
    assert failing(site.run(job="pytheas_checks")) == set()
    age(site, hours=30)
    assert failing(site.run(job="pytheas_checks")) == {"sales quiet"}
    site.options["quiet_hours"] = 72
    assert failing(site.run(job="pytheas_checks")) == set()


def test_a_refused_file_fails_until_it_comes_again(site):
    assert failing(site.run({"shop/sales.csv": "<!DOCTYPE html><html></html>"})) == {"discovered_tables files_read"}
    assert failing(site.run({"shop/sales.csv": sales(range(8))})) == set()
