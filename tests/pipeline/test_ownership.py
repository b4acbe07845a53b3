"""A lost, restored or second catalog, and a lost store, neither double nor delete rows."""

import shutil
from datetime import timedelta

import pytest

from pytheas_core.errors import PytheasError
from pytheas_core.pipeline.operations import prune, retract
from tests.site import Site, sales

MONTHS = {"shop/sales_1.csv": sales(range(8)), "shop/sales_2.csv": sales(range(8, 16))}
YEAR_TO_DATE = {"shop/sales_1.csv": sales(range(8)), "shop/sales_2.csv": sales(range(16))}


@pytest.fixture
def other(site, warehouse_url, tmp_path):
    """Another home and drop folder, on the same warehouse."""
    site.configure(warehouse=warehouse_url)
    with Site(tmp_path / "other", warehouse=warehouse_url) as other:
        yield other


def test_a_new_catalog_adopts_the_same_files_from_another_place(site, other):
    site.ingest(MONTHS)
    assert set(other.ingest({**MONTHS, "shop/sales_3.csv": sales(range(16, 24))}).values()) == {"loaded"}
    assert (other.orders(), other.report.errors) == (list(range(24)), [])


def test_a_second_catalog_leaves_reviewed_rows_until_it_has_the_same_decision(site, other):
    site.ingest(YEAR_TO_DATE)
    site.answer("year-to-date")
    other.ingest(YEAR_TO_DATE)
    (error,) = other.report.errors
    assert str(site.home) in error and "shop/sales_2.csv" in error
    assert other.orders() == list(range(16))

    other.answer("year-to-date")
    assert (other.orders(), other.report.errors) == (list(range(16)), [])
    site.ingest({"shop/sales_3.csv": sales(range(24))})
    assert (site.orders(), site.report.errors) == (list(range(24)), [])


def test_a_second_catalog_without_the_route_adds_no_replaced_file(site, other):
    site.configure(routes=[{"mode": "replace"}])
    site.ingest(MONTHS)
    other.ingest(MONTHS)
    assert 'mode = "replace"' in other.report.errors[0]
    assert other.orders() == list(range(8, 16))


def test_a_restored_catalog_takes_out_nothing_that_came_after_its_backup(site, tmp_path):
    site.ingest(YEAR_TO_DATE)
    site.configure()
    shutil.copy(site.home / "catalog.sqlite", tmp_path / "backup.sqlite")
    site.answer("year-to-date")
    site.configure(catalog=str(tmp_path / "backup.sqlite"))
    site.ingest()
    assert (site.orders(), len(site.report.errors)) == (list(range(16)), 1)


def test_an_older_copy_of_the_warehouse_is_brought_up_to_date(site, tmp_path):
    site.ingest(MONTHS)
    shutil.copy(site.home / "warehouse.duckdb", tmp_path / "backup.duckdb")
    retract(site.workspace, ["sales_1.csv"], "tester")
    site.ingest({"shop/sales_3.csv": sales(range(16, 24))})
    site.configure(warehouse=str(tmp_path / "backup.duckdb"))
    site.ingest()
    assert site.orders() == list(range(8, 24))


@pytest.mark.parametrize("loss", ["prune", "store"])
def test_a_file_that_is_gone_from_the_store_costs_only_its_own_rows(site, loss):
    site.ingest({"shop/sales_1.csv": sales(range(8))})
    prune(site.workspace, timedelta(0)) if loss == "prune" else shutil.rmtree(site.home / "store")
    site.query("DELETE FROM shop.sales")
    (site.drops / "shop/sales_1.csv").unlink()
    site.ingest({"shop/sales_2.csv": sales(range(8, 16))})
    assert site.orders() == list(range(8, 16))
    assert "loaded in part. It lacks rows of shop/sales_1.csv" in site.report.errors[0]
    assert (site.ingest(), len(site.report.errors)) == ({"shop/sales_1.csv": "accepted"}, 1)

    site.ingest({"shop/sales_1.csv": sales(range(8))})
    assert (site.orders(), site.report.errors) == (list(range(16)), [])


def test_a_held_file_whose_copy_is_lost_can_be_accepted_once_it_is_dropped_again(site):
    either_order = {
        "shop/sales_1.csv": sales(
            range(8), change=lambda row: [row[0], f"0{row[0][-1]}/03/2026".replace("00/", "09/"), *row[2:]]
        )
    }
    site.ingest(either_order)
    shutil.rmtree(site.home / "store")
    with pytest.raises(PytheasError, match=r"lost its copy of shop/sales_1\.csv\. Drop the file again"):
        site.answer("Month first")
    site.ingest(either_order)
    site.answer("Month first")
    assert site.orders() == list(range(8))


def test_a_late_file_in_the_feeds_earlier_shape_is_compared_with_a_pruned_one(site):
    site.configure(routes=[{"mode": "rolling"}])
    wider = sales(range(20, 30), "Order,Date,Item,Amount,Till", lambda row: [*row, f"T{row[0][-1]}"])
    site.ingest({"shop/sales_1.csv": sales(range(8)), "shop/sales_3.csv": wider})
    prune(site.workspace, timedelta(0))
    site.ingest({"shop/sales_2.csv": sales(range(8, 24))})
    assert (site.held(), site.orders()) == ([], list(range(30)))


def test_a_pruned_file_that_is_wanted_again_is_taken_from_its_drop(site):
    site.configure(routes=[{"mode": "cumulative"}])
    site.ingest(YEAR_TO_DATE)
    prune(site.workspace, timedelta(0))
    retract(site.workspace, ["sales_2.csv"], "tester")
    site.ingest()
    site.ingest()
    assert (site.orders(), site.report.errors) == (list(range(8)), [])


def test_a_window_rolls_on_over_files_that_were_pruned(site):
    site.configure(routes=[{"mode": "rolling"}])
    for week in range(4):
        site.ingest({"shop/sales.csv": sales(range(3 * week, 3 * week + 10))})
        prune(site.workspace, timedelta(0))
    assert (site.orders(), site.held()) == (list(range(19)), [])


def test_a_file_that_cannot_be_compared_with_a_lost_one_is_asked_about_once(site):
    def shorter(numbers):
        return sales(numbers, "Order,Date,Amount", lambda row: [row[0], "2026-01-03", row[3]])

    site.ingest({"shop/sales_1.csv": sales(range(8))})
    shutil.rmtree(site.home / "store")
    site.ingest({"shop/sales_2.csv": shorter(range(8, 16))})
    assert [table.cause for table in site.held()] == ["unverified"]
    site.answer()
    assert site.ingest({"shop/sales_3.csv": shorter(range(16, 24))}) == {"shop/sales_3.csv": "loaded"}
