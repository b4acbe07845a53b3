from decimal import Decimal

import pytest

from pytheas_core.model import Total
from pytheas_core.tables.aggregates import candidates, search
from tests.tables.helpers import kinds, table_of, values

SPEND = """date,supplier,area,amount
2024-03-01,Acme,North,10.50
2024-03-02,Bolt,South,20.25
2024-03-03,Cork,North,5.00
"""


@pytest.mark.parametrize(
    ("row", "label"),
    [
        ("Total,,,35.75", "Total"),
        (",,,£35.75", ""),
        (",,GRAND TOTAL:,35.75", "GRAND TOTAL:"),
        (",Total for March,,35.75", "Total for March"),
        ("\nSumme,,,35.75", "Summe"),
    ],
)
def test_a_closing_total_is_a_check_and_not_a_record(row, label):
    table = table_of(SPEND + row)
    assert table.reading.totals == (Total(5 + row.count("\n"), label, {"amount": "35.75"}),)
    assert sum(values(table, "amount")) == Decimal("35.75")
    assert table.schema.names == ["date", "supplier", "area", "amount", "_row"]
    assert table.reading.columns[0].type == "date"
    assert table.reading.row_count == 3
    assert not table.doubts


@pytest.mark.parametrize("row", ["Total,,,99.00", ",,,99.00", ",,,£99.00"])
def test_a_closing_total_that_does_not_add_up_is_a_doubt(row):
    (doubt,) = table_of(SPEND + row).doubts
    assert "99.00" in doubt.message
    assert "35.75" in doubt.message
    kept, left_out = (table_of(SPEND + row, option.hints) for option in doubt.options)
    assert (kept.reading.row_count, left_out.reading.row_count) == (4, 3)
    assert not kept.doubts + left_out.doubts


def test_one_column_that_adds_up_does_not_excuse_another():
    assert kinds(table_of("item,units,cost\na,1,10.00\nb,2,20.00\nTotal,3,45.00")) == ["total"]


def test_rounding_rates_and_suppressed_cells_are_allowed_for():
    table = table_of("area,share,rate,farms\na,33.3,2.5,10\nb,33.3,3.5,x\nc,33.3,3.1,12\nTotal,100.0,3.0,40")
    assert [total.row for total in table.reading.totals] == [5]
    assert not table.doubts


@pytest.mark.parametrize("row", ["2024-03-04,Total Gas Ltd,North,7.00", "2024-03-04,Dent,North,35.75"])
def test_a_record_is_no_total_by_its_name_or_by_chance(row):
    table = table_of(SPEND + row)
    assert table.reading.row_count == 4
    assert "_total" not in table.schema.names


def test_a_named_last_row_is_a_total_only_if_chance_is_ruled_out():
    assert table_of("area,n\na,1204\nb,377\nc,2950\nWessex,4531").reading.totals[0].label == "Wessex"
    assert not table_of("area,n\na,100\nb,200\nc,300\nd,600").reading.totals


def test_subtotals_are_flagged_and_left_out_of_the_closing_check():
    rows = "item,n\nTools\nsaw,3\naxe,4\nTools total,7\nPaint\nred,10\nblue,20\n,30\nTotal,37"
    table = table_of(rows, subheaders=(2, 6))
    assert values(table, "_total") == [False, False, True] * 2
    assert [total.row for total in table.reading.totals] == [10]


def test_records_without_a_name_are_not_subtotals():
    lines = [f"{'' if row % 4 else 'abc'},{row % 7 + 20}" for row in range(1000)]
    table = table_of("\n".join(["name,n", *lines]))
    assert (table.reading.row_count, table.schema.names) == (1000, ["name", "n", "_row"])


def test_total_as_a_category_is_flagged_and_kept():
    lines = [f"{year},{sex},{n}" for year in range(2000, 2005) for sex, n in (("F", 2), ("M", 3), ("Total", 5))]
    table = table_of("\n".join(["year,sex,n", *lines]))
    assert values(table, "_total") == [False, False, True] * 5
    assert not table.doubts


@pytest.mark.parametrize("stretch", range(1, 9))
def test_a_label_is_found_wherever_the_search_is_cut(monkeypatch, stretch):
    monkeypatch.setattr(search, "_SHORT_TABLE_ROWS", 0)
    monkeypatch.setattr(candidates, "_SEARCH_BYTES", stretch)
    table = table_of([["item", "amount"], ["saw", "3"], ["axe", "4"], ["Overall", "7"], ["nail", "1"], ["pin", "5"]])
    assert values(table, "_total") == [False, False, True, False, False]


@pytest.mark.parametrize(("size", "shelf"), [(99, "top"), (5, "")])
def test_the_subtotals_of_a_long_table_may_all_have_one_label(size, shelf):
    rows = [["item", "shelf", "amount"]]
    for group in range(300):
        amounts = [group + 7 * n for n in range(size)]
        rows += [*(["saw", "top", str(amount)] for amount in amounts), ["Branch total", shelf, str(sum(amounts))]]
    rows.append(["axe", "top", "5"])
    assert values(table_of(rows), "_total") == [row[0] == "Branch total" for row in rows[1:]]


def test_a_frequent_name_with_the_word_total_is_no_subtotal():
    rows = [[["Total Gas", "Acme", "Northern", "Moor"][n % 4], str(100 + n * n % 977)] for n in range(2000)]
    assert table_of([["supplier", "amount"], *rows]).schema.names == ["supplier", "amount", "_row"]


def test_an_account_total_that_does_not_add_up_is_a_doubt():
    rows = "symbol,name,units,value\nALD,Alder,120,7627.20\nBRI,Brisk,194,1721.48\nAccount Total,--,--,12972.84"
    assert kinds(table_of(rows)) == ["total"]


def test_a_label_in_a_column_of_dates_is_no_date():
    assert kinds(table_of(SPEND + "合计金额,,,99.00")) == ["total"]
