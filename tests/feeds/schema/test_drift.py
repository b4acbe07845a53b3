from datetime import date
from decimal import Decimal

import pytest

from pytheas_core.errors import BadHint
from pytheas_core.model import ColumnHint, Hints
from pytheas_core.pipeline.decisions import undo
from tests.site import sales

RENAMED = "Order,Date,Item,Value"


@pytest.fixture
def site(site):
    site.ingest({"shop/sales_1.csv": sales(range(8))})
    return site


def notices(site):
    return [notice for file in site.report.files for table in file.tables for notice in table.notices]


def test_added_missing_and_reordered_columns_go_through_with_a_notice(site):
    site.ingest(
        {
            "shop/sales_2.csv": sales(range(8, 16), "Amount,Item,Date,Order", reversed),
            "shop/sales_3.csv": sales(range(16, 24), "Order,Date,Item,Amount,Till", lambda row: [*row, "3"]),
            "shop/sales_4.csv": sales(range(24, 32), "Order,Date,Amount,Till", lambda row: [*row[:2], row[3], "4"]),
        }
    )
    assert notices(site) == [
        "The columns come in another order.",
        "New columns: till.",
        "Missing columns, loaded as null: item.",
    ]
    assert site.query("SELECT count(*), count(item), sum(till), sum(amount) FROM shop.sales") == [(32, 24, 56, 504)]


def test_numbers_widen_and_an_empty_column_takes_its_type_later(site, warehouse_url):
    site.configure(warehouse=warehouse_url)

    def extra(*cells):
        return {"header": "Order,Date,Item,Amount,Count,Due", "change": lambda row: [*row, *cells]}

    site.ingest({"shop/sales_2.csv": sales(range(8, 16), **extra("2", ""))})
    site.ingest({"shop/sales_3.csv": sales(range(16, 24), **extra("12345678901234567.1251", "2026-05-01"))})
    found = site.query("SELECT DISTINCT count, due FROM shop.sales WHERE count IS NOT NULL")
    assert {(Decimal(count), due and str(due)) for count, due in found} == {
        (2, None),
        (Decimal("12345678901234567.1251"), "2026-05-01"),
    }


def test_one_decision_settles_a_rename_for_held_and_later_files(site):
    site.ingest({"shop/sales_2.csv": sales(range(8, 16), RENAMED), "shop/sales_3.csv": sales(range(16, 24), RENAMED)})
    assert [table.reading.doubts[0].options[0].label for table in site.held()] == ["Renamed: value is amount"] * 2
    decision = site.answer("Renamed")
    site.ingest({"shop/sales_4.csv": sales(range(24, 32), RENAMED), "shop/sales_5.csv": sales(range(32, 40))})
    assert site.query("SELECT count(amount), count(*) FROM shop.sales") == [(40, 40)]
    assert site.query(f"SELECT count(*) FROM _pytheas.loads WHERE decision LIKE 'Decision {decision} %'") == [(3,)]

    undo(site.workspace, decision, "tester")
    site.ingest()
    assert (site.orders(), len(site.held())) == ([*range(8), *range(32, 40)], 3)


def test_a_file_with_both_the_old_and_the_new_name_is_held_and_then_keeps_both(site):
    site.ingest({"shop/sales_2.csv": sales(range(8, 16), RENAMED)})
    site.answer("Renamed")
    site.ingest({"shop/sales_3.csv": sales(range(16, 24), RENAMED + ",Amount", lambda row: [*row, "1.00"])})
    assert [table.cause for table in site.held()] == ["alias"]
    site.answer("two columns")
    assert site.query("SELECT sum(amount), sum(value) FROM shop.sales WHERE _file LIKE '%3.csv'") == [(8, 158)]


def test_a_header_that_is_a_period_is_no_rename(site):
    site.ingest({"shop/stock_1.csv": sales(range(8), "Order,Date,Item,Mar-14")})
    assert site.ingest({"shop/stock_2.csv": sales(range(8, 16), "Order,Date,Item,Apr-14")}) == {
        "shop/stock_2.csv": "loaded"
    }
    assert site.query("SELECT count(mar_14), count(apr_14) FROM shop.stock") == [(8, 8)]


def test_values_that_no_longer_fit_are_held_and_can_make_the_column_text(site, warehouse_url):
    site.configure(warehouse=warehouse_url)
    site.ingest({"shop/sales_2.csv": sales(range(8, 16), change=lambda row: [*row[:3], f"band {row[0][-1]}"])})
    assert [table.cause for table in site.held()] == ["misfit"]
    site.answer("column as text")
    site.ingest({"shop/sales_3.csv": sales(range(16, 24), change=lambda row: [*row[:3], '"1,200.50"'])})
    assert {"0.25", "band 8", "1,200.50"} < {amount for (amount,) in site.query("SELECT amount FROM shop.sales")}


@pytest.mark.parametrize(
    ("first", "second", "state"), [("£{}", "€{}", "held"), ("{}", "{}%", "held"), ("£{}", "{}", "loaded")]
)
def test_a_changed_unit_is_held(site, first, second, state):
    site.ingest({"shop/fees_1.csv": sales(range(8), change=lambda row: [*row[:3], first.format(row[3])])})
    found = site.ingest({"shop/fees_2.csv": sales(range(8, 16), change=lambda row: [*row[:3], second.format(row[3])])})
    assert found == {"shop/fees_2.csv": state}


def test_the_feed_settles_an_order_of_day_and_month_but_never_overrules_a_file(site):
    def paid(*days):
        return "Ref,Paid,Amount\n" + "".join(f"K-{place},{day}/2024,{place}.50\n" for place, day in enumerate(days))

    site.ingest({"shop/paid_a/1.csv": paid("25/03", "02/01", "13/07", "04/05")})
    site.ingest({"shop/paid_a/2.csv": paid("04/07", "11/02", "03/09", "08/01")})
    site.ingest({"shop/paid_a/3.csv": paid("06/08", "03/26", "07/14", "01/02")})
    firsts = site.query("SELECT paid FROM shop.paid_a WHERE _row = 2 ORDER BY _file")
    assert firsts == [(date(2024, 3, 25),), (date(2024, 7, 4),), (date(2024, 6, 8),)]


@pytest.mark.parametrize(
    ("value", "likeliest"),
    [("Hinge", "Renamed: article is item"), ("Screw", "They are new columns"), ("GB 123 4567", "They are new columns")],
)
def test_a_column_in_the_same_place_is_a_likely_rename_only_with_the_same_values(site, value, likeliest):
    site.ingest(
        {"shop/sales_2.csv": sales(range(8, 16), "Order,Date,Article,Amount", lambda row: [*row[:2], value, row[3]])}
    )
    assert site.held()[0].reading.doubts[0].options[0].label == likeliest


def test_taking_first_answers_always_comes_to_an_end(site):
    site.ingest({"shop/sales_2.csv": sales(range(8, 16), change=lambda row: [row[0], "May-26", *row[2:]])})
    site.answer()
    assert site.orders() == list(range(16))


def test_a_reference_that_gains_a_letter_is_held_and_then_text(site):
    for number, reference in ((1, "{}"), (2, "R{}")):
        site.ingest(
            {
                f"shop/fees_{number}.csv": sales(
                    range(8), change=lambda row, form=reference: [form.format(row[0][-1]), *row[1:]]
                )
            }
        )
    assert [table.cause for table in site.held()] == ["type_change"]
    site.answer()
    assert {("3",), ("R3",)} < set(site.query('SELECT "order" FROM shop.fees'))


def test_a_file_of_only_yes_or_only_markers_takes_the_feeds_types(site):
    header = "Order,Date,Item,Amount,Paid"
    site.ingest(
        {"shop/sales_2.csv": sales(range(8, 16), header, lambda row: [*row, "yes" if row[0][-1] < "5" else "no"])}
    )
    site.ingest({"shop/sales_3.csv": sales(range(16, 24), header, lambda row: [*row[:3], "n/a", "yes"])})
    assert site.query("SELECT DISTINCT amount, paid FROM shop.sales WHERE _file LIKE '%3.csv'") == [(None, True)]


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("Invoice number", "Invoice No.", "loaded"),
        ("Expense area", "Expenses Area", "loaded"),
        ("Post code", "Postcode", "loaded"),
        ("Payment date", "Date of payment", "loaded"),
        ("Item", "Item name", "held"),
        ("Number sold", "No sold", "held"),
        ("Item 1 10", "Item 11 0", "held"),
    ],
)
def test_a_header_that_is_only_spelled_another_way_needs_no_review(site, old, new, state):
    site.ingest({"shop/fees_1.csv": sales(range(8), f"Order,Date,{old},Amount")})
    assert site.ingest({"shop/fees_2.csv": sales(range(8, 16), f"Order,Date,{new},Amount")}) == {
        "shop/fees_2.csv": state
    }
    if state == "loaded":
        name = old.lower().replace(" ", "_")
        assert site.query(f"SELECT count({name}) FROM shop.fees") == [(16,)]
        assert [notice.endswith(f"is loaded as {name}.") for notice in notices(site)] == [True]


def test_a_column_that_was_always_empty_may_go_as_another_comes(site):
    site.ingest({"shop/fees_1.csv": sales(range(8), "Order,Date,Item,Amount,VAT id", lambda row: [*row, ""])})
    second = sales(range(8, 16), "Order,Date,Item,Amount,Till", lambda row: [*row, "3"])
    assert site.ingest({"shop/fees_2.csv": second}) == {"shop/fees_2.csv": "loaded"}


def test_like_names_outweigh_like_places(site):
    def costs(numbers, header):
        return sales(numbers, f"Order,Date,{header},Amount", lambda row: [*row[:3], row[2], row[3]])

    site.ingest({"shop/fees_1.csv": costs(range(8), "Cost area,Cost type")})
    site.ingest({"shop/fees_2.csv": costs(range(8, 16), "Cost type level two,Cost area level two")})
    assert "cost_type_level_two is cost_type" in site.held()[0].reading.doubts[0].options[0].label


def test_months_among_dates_are_asked_about_once_and_leave_the_column_dates(site):
    def dated(numbers, month, share):
        return sales(numbers, change=lambda row: [row[0], month if int(row[0][2:]) % 8 < share else row[1], *row[2:]])

    assert site.ingest({"shop/sales_2.csv": dated(range(8, 16), "May-26", 6)}) == {"shop/sales_2.csv": "held"}
    site.answer()
    site.ingest({"shop/sales_3.csv": dated(range(16, 24), "July 2026", 8)})
    site.ingest({"shop/sales_4.csv": dated(range(24, 32), "Aug-26", 1)})
    assert site.query("SELECT date, _marks, count(*) FROM shop.sales WHERE _marks NOTNULL GROUP BY ALL ORDER BY 1") == [
        (date(2026, 5, 1), '{"date": "May-26"}', 6),
        (date(2026, 7, 1), '{"date": "July 2026"}', 8),
        (date(2026, 8, 1), '{"date": "Aug-26"}', 1),
    ]


@pytest.mark.parametrize(
    ("first", "second", "value"),
    [
        ('"12,75"', '"1,250"', Decimal("1.25")),
        ("12.75", '"1,250"', 1250),
        ("03.25.2024", "04.07.2024", date(2024, 4, 7)),
    ],
)
def test_what_the_feed_has_shown_outweighs_custom(site, first, second, value):
    for number, cell in enumerate((first, second)):
        numbers = range(8 * number, 8 * number + 8)
        site.ingest(
            {f"shop/fees_{number}.csv": sales(numbers, "Order,Item,Due", lambda row, due=cell: [row[0], row[2], due])}
        )
    assert site.query("SELECT DISTINCT due FROM shop.fees WHERE _file LIKE '%1.csv'") == [(value,)]


@pytest.mark.parametrize(("column", "place", "text"), [("amount", 3, "-999"), ("date", 1, "1900-01-01")])
def test_a_value_that_a_reviewer_called_missing_stays_so_in_later_files(site, column, place, text):
    table = site.report.files[0].tables[0]
    site.rule(table=table.id, corrections=Hints(columns={column: ColumnHint(missing=(text,))}))
    marked = sales(range(8, 16), change=lambda row: [*row[:place], text, *row[place + 1 :]] if "9" in row[0] else row)
    site.ingest({"shop/sales_2.csv": marked})
    assert site.query(f"SELECT count(*), count({column}) FROM shop.sales") == [(16, 15)]


def test_a_routes_type_is_binding(site):
    site.configure(routes=[{"columns": {"date": {"type": "date"}}}])
    site.ingest(
        {
            "shop/sales_2.csv": sales(
                range(8, 16), change=lambda row: [row[0], row[1] if "9" in row[0] else "various", *row[2:]]
            )
        }
    )
    assert not [option for option in site.held()[0].reading.doubts[0].options if "as text" in option.label]
    with pytest.raises(BadHint, match="A route makes date date"):
        site.answer(corrections=Hints(columns={"date": ColumnHint(type="text")}))
    site.answer()
    assert site.query("SELECT count(*), count(date), any_value(typeof(date)) FROM shop.sales") == [(16, 9, "DATE")]


def test_a_column_beside_its_alias_from_a_route_is_held(site):
    site.configure(routes=[{"columns": {"value": {"name": "amount"}}}])
    site.ingest({"shop/sales_2.csv": sales(range(8, 16), RENAMED + ",Amount", lambda row: [*row, "1.00"])})
    assert [table.cause for table in site.held()] == ["alias"]
    site.answer()
    assert site.query("SELECT sum(amount), sum(value) FROM shop.sales WHERE _file LIKE '%2.csv'") == [(8, 94)]


@pytest.mark.parametrize(
    ("old", "new", "cell"), [("Post code", "Project code", "PR{}"), ("Customer", "Customers", "{}")]
)
def test_a_like_place_or_a_plural_over_numbers_suggests_no_rename(site, old, new, cell):
    site.ingest({"shop/fees_1.csv": sales(range(8), f"Order,Date,{old},Amount")})
    site.ingest(
        {
            "shop/fees_2.csv": sales(
                range(8, 16), f"Order,Date,{new},Amount", lambda row: [*row[:2], cell.format(row[3][0]), row[3]]
            )
        }
    )
    assert [option.label for option in site.held()[0].reading.doubts[0].options] == ["They are new columns"]
