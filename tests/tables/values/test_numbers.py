import json
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest

from pytheas_core.model import ColumnHint, Hints
from tests.tables.helpers import column_of, kinds, table_of, values


@pytest.mark.parametrize(
    ("cells", "wanted", "unit"),
    [
        (["1", "-20", "+3", " 4 "], "1 -20 3 4", None),
        (["1,204,880", "742", "9,315"], "1204880 742 9315", None),
        (["1.234,5", "-0,25", "7"], "1234.5 -0.25 7", None),
        (["1 234,50", "12\u202f000", "3\xa0000\xa0000"], "1234.5 12000 3000000", None),
        (["1'234.50", "12’000"], "1234.5 12000", None),
        (["1,23,456.70", "12,34,56,789"], "123456.7 123456789", None),
        (["(42.10)", "15.00-", "−3.5", "–1", "- 2"], "-42.1 -15 -3.5 -1 -2", None),
        (["£1,200.00", "-£5", "£-6", "(£7.50)", "£ (8)"], "1200 -5 -6 -7.5 -8", "£"),
        (["12,50 €", "-1.000,00 €"], "12.5 -1000", "€"),
        (["CHF 12.50", "CHF 3"], "12.5 3", "CHF"),
        (["71.5%", "-2 %", "(3.25%)"], "71.5 -2 -3.25", "%"),
        ([".5", "-.25", "0.000000001"], "0.5 -0.25 0.000000001", None),
        (["12345678901234567890.123456789", "1"], "12345678901234567890.123456789 1", None),
        (["0.125", "1.500"], "0.125 1.5", None),
        (["-0,125", "1,500"], "-0.125 1.5", None),
    ],
)
def test_numbers_are_exact_however_they_are_spelled(cells, wanted, unit):
    table = column_of(cells)
    assert values(table) == [Decimal(each) for each in wanted.split()]
    assert table.reading.columns[1].unit == unit
    assert not table.doubts
    assert "_marks" not in table.schema.names


@pytest.mark.parametrize(
    ("cells", "type"),
    [
        (["0", "1"], pa.int64()),
        (["1", "2.50"], pa.decimal128(18, 2)),
        (["1", "0.1234567890123456789"], pa.decimal128(38, 19)),
        (["9,999,999,999,999,999,999"], pa.decimal128(38, 0)),
        (["1.5", "2e-07", "-inf"], pa.float64()),
        (["", " "], pa.null()),
        (["TRUE", "false"], pa.bool_()),
        (["Yes", "no"], pa.bool_()),
    ],
)
def test_the_narrowest_type_that_loses_nothing(cells, type):
    assert column_of(cells).schema.field("x").type == type


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("x", ["48120", "01742"]),
        ("x", ["1234567890123456", "1234567890123457"]),
        ("x", ["1E5", "10E2", "1E3"]),
        ("x", ["+447700900123", "+447700900456"]),
        ("x", ["1" * 30 + ".5", "0." + "1" * 20]),
        ("x", ["12 (3)", "14 (2)", "9 (4)"]),
        ("x", ["NA", "-", "x"]),
        ("x", ["NO", "NO"]),
        ("x", ["yes", "no", "n/a"]),
        ("x", ["Inf", "INF"]),
        ("x", [str(number) for number in range(5000, 5060)] + ["AB-17"]),
        ("x", ["1.80E+13", "4021", "77"]),
        ("x", ["12345678901234567890", "1e-05"]),
        ("x", ["192.168.100.200", "10.100.100.201"]),
        ("x", ["555 123 456", "666 234 567"]),
        ("x", ["(1)", "(2)"]),
        ("Version", ["1.10", "1.1", "2.0"]),
        ("Product code", ["1001", "N/A", "1002"]),
        ("Invoice no.", [str(7**power) for power in range(12)] + ["CN12"]),
        ("Transaction number", [*map(str, range(1936490, 1936499)), "15826  40", "1936.5"]),
        ("EAN", ["4006381333931", "5012345678900"]),
        ("Sort code", ["12-03-11", "20-11-09"]),
        ("Duration", ["3:45", "4:05"]),
    ],
)
def test_codes_stay_as_they_are_written(header, cells):
    table = column_of(cells, header)
    assert values(table) == cells
    assert not table.doubts


@pytest.mark.parametrize("digits", [15, 16, 17])
@pytest.mark.parametrize("places", [1, 2, 4, 9])
def test_decimals_are_exact_on_both_sides_of_what_a_float_holds(digits, places):
    wanted = [Decimal(sign * (10**digits - gap)).scaleb(-places) for gap in range(1, 500) for sign in (1, -1)]
    assert values(column_of([*map(str, wanted), ""], "amount")) == [*wanted, None]


def test_codes_that_a_spreadsheet_rounded_are_noted():
    column = column_of(["1.80E+13", "4.72E+21"], "Transaction number").reading.columns[1]
    assert column.type == "text"
    assert "spreadsheet" in column.notes[0]


def test_a_count_under_the_word_number_is_a_number():
    assert values(column_of(["4,340", "-", "12"], "Households number")) == [4340, None, 12]


def test_amounts_may_be_padded_to_a_fixed_width():
    assert values(column_of(["000125.50", "001000.00"], "Amount")) == [Decimal("125.5"), 1000]


def marks(table):
    return [each and json.loads(each) for each in values(table, "_marks")]


def test_markers_and_footnote_marks_are_kept():
    table = column_of(["12.5*", "..", "3 (a)", "7", "<5", "4.0[12]", "*9", "#DIV/0!", ""])
    assert values(table) == [Decimal("12.5"), None, 3, 7, None, 4, 9, None, None]
    assert [each and each["x"] for each in marks(table)] == ["*", "..", "(a)", None, "<5", "[12]", "*", "#DIV/0!", None]
    assert not table.doubts


def test_marks_of_several_columns_share_one_object():
    table = table_of("a,b,c\n1,x,3\n..,2,n/a\n1,2,3\n1,2,-")
    assert marks(table) == [{"b": "x"}, {"a": "..", "c": "n/a"}, None, {"c": "-"}]


def test_letters_are_marks_where_the_notes_explain_them():
    rows = "who,x\na,12.5E\nb,F\nc,3.5\nE use with caution; F too unreliable to publish"
    table = table_of(rows, last=4, footnotes=(5,))
    assert values(table) == [Decimal("12.5"), None, Decimal("3.5")]
    assert marks(table) == [{"x": "E"}, {"x": "F"}, None]


def test_signs_that_vary_are_kept_on_each_row():
    table = column_of(["£12", "$3.50", "4"])
    assert table.reading.columns[1].unit is None
    assert marks(table) == [{"x": "£"}, {"x": "$"}, None]


@pytest.mark.parametrize(
    ("cells", "delimiter", "wanted"),
    [
        (["1,608", "9,625"], ",", [1608, 9625]),
        (["1.608", "9.625"], ",", [Decimal("1.608"), Decimal("9.625")]),
        (["1,608", "153"], "\t", [1608, 153]),
        (["£1,608", "£9,625"], ";", [1608, 9625]),
        (["1.608", "9.625"], ";", None),
        (["1,608", "9,625"], ";", None),
        (["1.608", "972"], ",", None),
        (["€1.608", "€9.625"], ",", None),
        (["1.608", "9,625"], ",", None),
    ],
)
def test_three_digits_after_a_sign(cells, delimiter, wanted):
    table = column_of(cells, delimiter=delimiter)
    assert kinds(table) == ([] if wanted else ["decimal_mark"])
    assert not wanted or values(table) == wanted
    assert table.reading.columns[1].decimal is None


def test_another_column_settles_the_decimal_mark():
    table = table_of([["visitors", "takings"], ["3.418", "20,5"], ["972", "7,25"]], delimiter=";")
    assert values(table, 0) == [3418, 972]
    assert table.reading.columns[0].decimal == ","


def test_a_feeds_habit_settles_only_what_the_file_leaves_open():
    usual = Hints(usual_decimal=",")
    assert values(column_of(["1.608"], hints=usual)) == [1608]
    assert values(column_of(["1.608", "2.5"], hints=usual)) == [Decimal("1.608"), Decimal("2.5")]


def test_a_text_hint_gives_the_source_and_never_doubts():
    table = column_of([" 1.234 ", "x", "01/02/2024", ""], hints=Hints(columns={"x": ColumnHint(type="text")}))
    assert values(table) == ["1.234", "x", "01/02/2024", None]
    assert not table.doubts


def test_hints_give_a_type_and_further_markers():
    hints = Hints(columns={"x": ColumnHint(type="boolean", missing=("9",)), "absent": ColumnHint(type="date")})
    table = column_of(["Y", "0", "9", "1"], hints=hints)
    assert values(table) == [True, False, None, True]
    assert marks(table) == [None, None, {"x": "9"}, None]
    assert not table.doubts


@pytest.mark.parametrize(
    ("cells", "read"),
    [
        (["１２", "－３", "１，２５０", "7"], [12, -3, 1250, 7]),
        (["２０２４／０３／１５", "2024/03/16"], [date(2024, 3, 15), date(2024, 3, 16)]),
        (["００１", "００２"], ["００１", "００２"]),
        (["１丁目", "２丁目"], ["１丁目", "２丁目"]),
        (["CHF 1'250.–", "CHF -3.-", "CHF 4.50"], [1250, -3, Decimal("4.5")]),
        (["\u200e-12\u200f", "3\u200b", "\u200b"], [-12, 3, None]),
        (["1.250,-", "3,--"], [1250, 3]),
    ],
)
def test_full_width_digits_invisible_marks_and_a_dash_for_no_cents(cells, read):
    table = column_of(cells)
    assert (values(table), table.doubts) == (read, ())
