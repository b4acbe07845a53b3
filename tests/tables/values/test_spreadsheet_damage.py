from datetime import date
from decimal import Decimal

import pytest

from pytheas_core.model import ColumnHint, Hints, Layout
from tests.reading.files import workbook
from tests.tables.helpers import column_of, interpreted, kinds, values

AMOUNTS = ["120.50", "7.25", "-40.00", "3108.14"]


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        ([*AMOUNTS, "2.5E+04"], "25000"),
        ([*AMOUNTS, "-1.23457E+11"], "-123457000000"),
        ([*AMOUNTS, "1.234567E+02"], "123.4567"),
        (["120,50", "7,25", "2,5E+04"], "25000"),
        (["12", "1E+05"], "100000"),
    ],
)
def test_a_number_that_was_too_wide_for_its_cell_leaves_amounts_exact(cells, last):
    table = column_of(cells, "Amount")
    assert (table.reading.columns[1].type, values(table)[-1], kinds(table)) == ("decimal", Decimal(last), [])


@pytest.mark.parametrize(
    "cells", [[*AMOUNTS, "2e-07"], [*AMOUNTS, "6.02E+23"], ["1.5E+04", "2.5E+04", "3.5"], ["0.123456", "1.5E+04"]]
)
def test_measurements_stay_floats(cells):
    assert column_of(cells).reading.columns[1].type == "float"


def test_dates_that_a_spreadsheet_half_converted_are_asked_about():
    cells = ["2024-01-03", "2024-03-03", "2024-11-03", "13/03/2024", "27/03/2024"]
    table = column_of(cells)
    (doubt,) = table.doubts
    assert (doubt.kind, doubt.rows) == ("swapped_dates", (2, 4))
    swapped, kept = (column_of(cells, hints=option.hints) for option in doubt.options)
    assert values(table) == values(swapped) == [date(2024, 3, day) for day in (1, 3, 11, 13, 27)]
    assert (values(kept)[0], kinds(swapped), kinds(kept)) == (date(2024, 1, 3), [], [])


@pytest.mark.parametrize("more", ["2024-03-20", "05/03/2024"])
def test_dates_in_two_spellings_are_no_doubt_by_themselves(more):
    assert not column_of(["2024-01-03", "13/03/2024", more]).doubts


def test_the_answer_may_be_a_setting():
    hints = Hints(columns={"x": ColumnHint(swapped=True)})
    assert values(column_of(["2024-01-03"], hints=hints)) == [date(2024, 3, 1)]


@pytest.mark.parametrize(
    ("count", "price", "read", "doubts"),
    [
        (2.332, "4,50", Decimal("2.332"), []),
        ("2.332", "4,50", 2332, []),
        ("2.332", "4.50", Decimal("2.332"), []),
        ("2.332", 4.5, Decimal("2.332"), ["decimal_mark"]),
        ("2,332", 4.5, 2332, []),
    ],
)
def test_a_workbooks_own_numbers_say_nothing_of_those_that_it_holds_as_text(count, price, read, doubts):
    cells = {"A1": "Count", "B1": "Price", "A2": count, "B2": price, "A3": count, "B3": price}
    [table] = interpreted(workbook(May=cells), Hints(layouts=(Layout(header=(1,), first=2, last=3),))).tables
    assert (values(table, 0)[0], kinds(table)) == (read, doubts)
