from datetime import date, timedelta

import pytest

from pytheas_core.catalog import staging
from pytheas_core.feeds.rows import index
from pytheas_core.pipeline.decisions import accept_all
from pytheas_core.pipeline.operations import retract
from pytheas_core.storage import staged_rows
from tests.reading.files import zipped
from tests.site import ITEMS, sales


@pytest.fixture
def few_rows_are_many(monkeypatch):
    monkeypatch.setattr(index, "_LARGEST_INDEXED_TABLE", 100)
    monkeypatch.setattr(staged_rows, "_ROWS_WITH_VECTORS", 100)
    monkeypatch.setattr(staging, "_ROWS_A_CHUNK", 256)


def first_answer(site):
    (table,) = site.held()
    return table.reading.doubts[0].options[0].label


def test_repeats_within_a_file_are_kept(site):
    site.ingest({"shop/sales_1.csv": sales([1, 1, 1, *range(2, 8)])})
    assert site.orders() == [1, 1, 1, *range(2, 8)]


@pytest.mark.parametrize("shared", [1, 2, 9])
@pytest.mark.parametrize("header", ["Order,Date,Item,Amount", "Order,Item,Amount", "Date,Item,Amount"])
def test_even_a_small_overlap_of_records_is_held(site, shared, header):
    def export(numbers):
        places = [["Order", "Date", "Item", "Amount"].index(name) for name in header.split(",")]
        return sales(numbers, header, lambda row: [row[at] for at in places])

    site.ingest({"shop/sales_1.csv": export(range(20)), "shop/sales_2.csv": export(range(20 - shared, 40))})
    assert "rolling" in first_answer(site)
    site.answer()
    assert site.query("SELECT count(*), count(DISTINCT amount) FROM shop.sales") == [(40, 40)]


@pytest.mark.parametrize(
    "row",
    [
        lambda n, file: f"C-{n},{ITEMS[n % 7]},{n + file * (n % 5)}",
        lambda n, file: f"{date(2026, 1, 1) + timedelta(n)},Rain,{file * (n % 5)}.5",
    ],
    ids=["balances of the same accounts", "readings of two stations"],
)
def test_rows_that_are_equal_by_chance_ask_nothing(site, row):
    files = {
        f"shop/levels_{file}.csv": "Subject,Kind,Level\n" + "".join(f"{row(n, file)}\n" for n in range(20))
        for file in (1, 2, 3)
    }
    assert set(site.ingest(files).values()) == {"loaded"}


@pytest.mark.parametrize("again", [sales(range(20)), sales(range(20)).replace(",", ";"), sales(range(3, 9))])
def test_a_second_download_or_an_excerpt_is_held(site, again):
    site.ingest({"shop/sales.csv": sales(range(20)), "shop/sales (1).csv": again})
    assert "second download" in first_answer(site)
    site.answer()
    assert site.orders() == list(range(20))
    assert "are left out" in site.report.files[0].tables[0].notices[0]

    retract(site.workspace, ["shop/sales.csv"], "tester")
    site.ingest()
    assert len(site.orders()) == again.count("\n") - 1


def test_year_to_date_files_cost_one_decision(site):
    site.ingest({f"shop/sales_{month}.csv": sales(range(8 * month)) for month in (1, 2, 3)})
    assert "year-to-date" in site.held()[0].reading.doubts[0].options[0].label
    site.answer()
    site.ingest({"shop/sales_4.csv": sales(range(32)).replace(",0.25", ",0.75")})
    assert site.orders() == list(range(32))
    assert site.query("SELECT file FROM _pytheas.loads") == [("shop/sales_4.csv",)]

    # A shorter one that comes late must not take the place of the longer.
    assert site.ingest({"shop/sales_0.csv": sales(range(24)).replace(",1.25", ",1.75")}) == {
        "shop/sales_0.csv": "replaced"
    }
    assert site.query("SELECT file FROM _pytheas.loads") == [("shop/sales_4.csv",)]
    retract(site.workspace, ["shop/sales_4.csv", "shop/sales_0.csv"], "tester")
    site.ingest()
    assert site.orders() == list(range(24))


def test_a_year_to_date_file_is_known_although_it_gains_a_column(site):
    site.ingest({"shop/sales_1.csv": sales(range(8))})
    site.ingest({"shop/sales_2.csv": sales(range(16), "Order,Date,Item,Amount,Till", lambda row: [*row, "3"])})
    assert "year-to-date" in first_answer(site)


@pytest.mark.parametrize("names", [("1", "2", "3"), ("latest",) * 3])
def test_a_rolling_window_loses_no_row_and_doubles_none(site, names):
    site.ingest({f"shop/sales/{names[0]}.csv".replace("/latest", ""): sales(range(10))})
    site.ingest({f"shop/sales/{names[1]}.csv".replace("/latest", ""): sales(range(3, 13))})
    assert "rolling" in first_answer(site)
    site.answer()
    site.ingest({f"shop/sales/{names[2]}.csv".replace("/latest", ""): sales(range(6, 16))})
    assert site.orders() == list(range(16))


def test_snapshots_can_all_be_kept(site):
    site.ingest({f"shop/sales_{day}.csv": sales([*range(8), 10 + day]) for day in (1, 2, 3)})
    site.answer("snapshot")
    assert len(site.orders()) == 27


def test_large_tables_are_compared_too(site, few_rows_are_many):
    site.ingest({"shop/sales_1.csv": sales(range(600)), "shop/sales_2.csv": sales(range(1500))})
    assert "year-to-date" in first_answer(site)
    site.answer()
    assert site.ingest({"shop/sales_3.csv": sales(range(2000, 3000))}) == {"shop/sales_3.csv": "loaded"}
    assert site.orders() == [*range(1500), *range(2000, 3000)]


@pytest.mark.parametrize("order", [1, -1], ids=["excerpt last", "excerpt first"])
def test_a_short_excerpt_of_a_large_table_is_noticed(site, few_rows_are_many, order):
    first, second = [sales(range(2000)), sales(range(700, 708))][::order]
    states = site.ingest({"shop/sales_1.csv": first, "shop/sales_2.csv": second})
    assert states == {"shop/sales_1.csv": "loaded", "shop/sales_2.csv": "held"}
    site.answer()
    assert site.orders() == list(range(2000))


@pytest.mark.parametrize("column", ["Exported at", "No", ""])
def test_a_second_download_is_known_whatever_its_stamp_and_row_numbers(site, column):
    def download(numbers, minute):
        stamp, places = f"2026-03-01 10:0{minute}:00", iter(range(99))
        first = (lambda: stamp) if "at" in column else (lambda: str(next(places)))
        return sales(numbers, f"{column},Order,Date,Item,Amount", lambda row: [first(), *row])

    site.ingest({"shop/sales_1.csv": download(range(20), 0), "shop/sales_2.csv": download(range(3, 20), 5)})
    assert "second download" in first_answer(site)
    site.answer()
    assert site.orders() == list(range(20))


@pytest.mark.parametrize(("second", "held"), [(range(20), 1), (range(20, 40), 0)])
def test_the_members_of_an_archive_are_files_that_may_repeat_one_another(site, second, held):
    site.ingest({"shop/sales.zip": zipped(("sales.csv", sales(range(20))), ("sales (1).csv", sales(second)))})
    assert [table.cause for table in site.held()] == ["duplicate"] * held
    for table in site.held():
        site.answer("second download", table)
    assert site.orders() == sorted({*range(20), *second})


def payroll(month):
    rows = (f"{100 + n},2026-0{month}-28,2019-03-{10 + n},{2000 + 13 * n}.50\n" for n in range(15))
    return "Employee id,Pay day,Hired,Gross\n" + "".join(rows)


@pytest.mark.parametrize("name", ["pay_2026-0{}", "pay_{}", "pay"])
def test_equal_rows_on_another_pay_day_are_neither_skipped_nor_taken_for_a_correction(site, name):
    for month in (1, 2, 3):
        site.ingest({f"shop/{name.format(month)}.csv": payroll(month)})
    assert (accept_all(site.workspace, "tester"), len(site.held())) == ([], 2)
    site.answer()
    assert (site.held(), site.query("SELECT count(*), count(DISTINCT pay_day) FROM shop.pay")) == ([], [(45, 3)])


def test_a_stamp_that_runs_over_some_seconds_hides_no_repeat(site):
    for day in (1, 2):
        rows = (f"2026-01-{10 + n // 3},{ITEMS[n % 7]},{n}.50,2026-05-0{day} 06:00:0{n // 10}\n" for n in range(30))
        site.ingest({f"shop/bank_{day}.csv": "Tag,Text,Betrag,Abgerufen\n" + "".join(rows)})
    assert "second download" in first_answer(site)


def test_a_long_table_that_shares_a_few_years_is_held(site):
    for last in (2020, 2024):
        rows = (f"{item},{year},{year + len(item)}\n" for item in ITEMS for year in range(last - 5, last + 1))
        site.ingest({f"shop/made_{last}.csv": "Item,Year,Made\n" + "".join(rows)})
    site.answer("rolling")
    assert site.query("SELECT count(*), count(DISTINCT (item, year)) FROM shop.made") == [(70, 70)]
