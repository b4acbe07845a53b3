from decimal import Decimal

import pytest

from pytheas_core.pipeline.operations import restore
from tests.site import ITEMS, sales

PATH = "shop/sales.csv"
FIRST = sales(range(8))
CORRECTED = FIRST.replace("7.25", "9.75")


@pytest.fixture
def site(site):
    site.ingest({PATH: FIRST})
    return site


def largest(site, table="shop.sales"):
    return site.query(f"SELECT count(*), max(amount) FROM {table}")[0]


def test_a_correction_replaces_the_rows_and_any_version_can_come_back(site):
    site.ingest({PATH: CORRECTED})
    assert largest(site) == (8, Decimal("9.75"))
    for version, amount in ((1, "7.25"), (2, "9.75")):
        restore(site.workspace, PATH, version, "tester")
        site.ingest()
        assert largest(site) == (8, Decimal(amount))
    site.ingest({PATH: FIRST})
    assert largest(site) == (8, Decimal("7.25"))


def test_a_file_that_grows_or_gains_a_column_is_a_correction(site):
    site.ingest({PATH: sales(range(30))})
    site.ingest({PATH: sales(range(30), "Order,Date,Item,Amount,Till", lambda row: [*row, "3"])})
    assert site.query("SELECT count(*), count(till) FROM shop.sales") == [(30, 30)]


@pytest.mark.parametrize(("answer", "expected"), [("new period", range(24)), ("whole table", range(16, 24))])
def test_other_rows_under_the_old_name_are_asked_about_once(site, answer, expected):
    assert site.ingest({PATH: sales(range(8, 16))}) == {PATH: "held"}
    assert site.orders() == list(range(8))
    site.answer(answer)
    site.ingest({PATH: sales(range(16, 24))})
    assert site.orders() == list(expected)


def test_an_answer_that_it_is_a_correction_covers_only_that_version(site):
    site.ingest({PATH: sales(range(8, 16))})
    site.answer("correction")
    assert site.ingest({PATH: sales(range(16, 24))}) == {PATH: "held"}
    assert site.orders() == list(range(8, 16))


@pytest.mark.parametrize(("answer", "expected"), [("", range(8)), ("Take out", [0, 1, 2, 4, 5, 6, 7])])
def test_a_correction_takes_out_a_row_only_when_a_person_says_so(site, answer, expected):
    assert site.ingest({PATH: sales([0, 1, 2, 4, 5, 6, 7]).replace("7.25", "9.75")}) == {PATH: "held"}
    site.answer(answer)
    assert (site.orders(), largest(site)[1]) == (list(expected), Decimal("9.75"))


@pytest.mark.parametrize("content", ["", "<html><body>Try later</body></html>", "Order,Date,Item,Amount\n"])
def test_a_broken_or_emptied_delivery_takes_no_rows_away(site, content):
    site.ingest({PATH: content})
    assert site.orders() == list(range(8))
    site.ingest({PATH: CORRECTED})
    assert largest(site) == (8, Decimal("9.75"))


def test_old_rows_stay_until_every_table_of_the_new_version_is_decided(site):
    def both(north, south):
        return f"North\n{north}\n\nSouth\n{south}"

    site.ingest({"shop/areas.csv": both(FIRST, sales(range(10, 18)))})
    site.ingest({"shop/areas.csv": both(CORRECTED, sales(range(10, 18)).replace("17.25", "17,25"))})
    assert largest(site, "shop.areas_north") == (8, Decimal("7.25"))
    site.answer()
    assert largest(site, "shop.areas_north") == (8, Decimal("9.75"))
    assert largest(site, "shop.areas_south")[0] == 8


def test_rejecting_the_new_version_keeps_the_old(site):
    site.ingest({PATH: FIRST.replace("7.25", "7,25")})
    site.rule(table=site.held()[0].id, reject=True)
    assert largest(site) == (8, Decimal("7.25"))


def test_a_fixed_file_takes_its_held_version_out_of_the_queue(site):
    site.ingest({"shop/fees.csv": FIRST.replace("7.25", "7,25")})
    assert site.ingest({"shop/fees.csv": FIRST}) == {"shop/fees.csv": "loaded"}
    assert site.held() == []


@pytest.mark.parametrize(("then", "rows"), [("Take out", 14), ("", 20), ("reject", 20), ("send again", 22)])
def test_a_file_that_is_only_the_start_of_what_it_was_takes_no_rows_away_unasked(site, then, rows):
    site.ingest({"shop/cut.csv": sales(range(20))})
    assert site.ingest({"shop/cut.csv": sales(range(14))}) == {"shop/cut.csv": "held"}
    assert site.orders("shop.cut") == list(range(20))
    if then == "send again":
        site.ingest({"shop/cut.csv": sales(range(22))})
    else:
        site.answer(then) if then != "reject" else site.rule(table=site.held()[0].id, reject=True)
    assert (site.orders("shop.cut"), site.held()) == (list(range(rows)), [])


def payroll(column, moment, *, hired=False):
    rows = (f"E-{n:03},{moment},{f'201{n}-04-1{n},' * hired}{1500 + 70 * n}.50\n" for n in range(8))
    return f"Employee id,{column},{'Hired,' * hired}Pay\n" + "".join(rows)


@pytest.mark.parametrize("hired", [False, True])
@pytest.mark.parametrize(("column", "time"), [("Run date", ""), ("Paid at", " 09:00:00")])
def test_a_pay_day_that_looks_like_an_export_stamp_does_not_replace_the_last_month(site, column, time, hired):
    for day in ("2026-01-30", "2026-02-27"):
        site.ingest({"hr/payroll.csv": payroll(column, day + time, hired=hired)})
    assert [table.cause for table in site.held()] == ["overwritten"]
    site.answer("snapshots")
    assert site.query("SELECT count(*) FROM hr.payroll") == [(16,)]


def test_an_answer_about_second_downloads_does_not_skip_the_next_pay_day(site):
    january, february = (payroll("Run date", day) for day in ("2026-01-30", "2026-02-27"))
    site.ingest({"hr/payroll.csv": january, "hr/payroll (1).csv": january})
    site.answer("second download")
    assert site.ingest({"hr/payroll (2).csv": february}) == {"hr/payroll (2).csv": "held"}


def test_an_undated_list_that_is_exported_again_that_day_is_a_correction(site):
    for time in ("09:00:00", "09:20:00"):
        site.ingest({"hr/payroll.csv": payroll("Exported at", f"2026-01-30 {time}")})
    assert (site.held(), site.query("SELECT count(*) FROM hr.payroll")) == ([], [(8,)])


def test_a_date_that_varies_by_row_belongs_to_the_record_whatever_its_name(site):
    site.configure(routes=[{"mode": "rolling"}])
    for number, month in enumerate(("01", "02")):
        rows = (f"2026-{month}-{13 + n},{item},{20 + n}\n" for n, item in enumerate(ITEMS))
        site.ingest({f"port/shipments_{number}.csv": "Export date,Goods,Crates\n" + "".join(rows)})
    assert (site.held(), site.query("SELECT count(*) FROM port.shipments")) == ([], [(14,)])


def stock(counts):
    return "Code,Item,Stock\n" + "".join(f"K-{n},{ITEMS[n % 7]},{each}\n" for n, each in enumerate(counts))


@pytest.mark.parametrize(
    ("corrected", "asked"), [([1, 2, 3, 4, 15, 16, 17, 18, 19, 20], []), (range(50, 60), ["overwritten"])]
)
def test_a_held_snapshot_does_not_join_its_own_correction(site, corrected, asked):
    site.ingest({"shop/stock_2026-01-08.csv": stock([11, 12, 13, 14, 15, 16, 17, 31, 32, 33])})
    site.ingest({"shop/stock_2026-01-15.csv": stock([11, 12, 13, 14, 15, 16, 17, 41, 42, 43])})
    site.ingest({"shop/stock_2026-01-22.csv": stock(range(11, 21))})
    # The correction has too little in common with the loaded file to be held.
    assert site.ingest({"shop/stock_2026-01-22.csv": stock(corrected)})["shop/stock_2026-01-22.csv"] == "loaded"
    site.answer("snapshots")
    found = site.query("SELECT stock FROM shop.stock WHERE _file LIKE '%-22.csv' ORDER BY _row")
    assert (found, [table.cause for table in site.held()]) == ([(each,) for each in corrected], asked)
