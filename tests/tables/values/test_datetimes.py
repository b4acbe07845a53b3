from datetime import UTC, date, datetime, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.model import ColumnHint, Hints
from tests.tables.helpers import column_of, kinds, table_of, values


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-15", "2024/3/15", "2024.03.15", "15/03/2024", "3/15/2024", "15.3.2024", "15. 3. 2024", "15-03-24"),
        *("15-Mar-24", "15MAR2024", "15th March 2024", "March 15, 2024", "Fri, 15 Mar 2024", "Friday 15 march 2024"),
        *("15. März 2024", "15 mars 2024", "15 de marzo de 2024", "2024-Mar-15", "2024年3月15日", "20240315"),
        "45366",
    ],
)
def test_spellings_of_a_date(cell):
    table = column_of([cell], "Date")
    assert values(table) == [date(2024, 3, 15)]
    assert not table.doubts


@pytest.mark.parametrize(
    ("cell", "wanted"),
    [
        ("9:05", time(9, 5)),
        ("12:30 am", time(0, 30)),
        ("12:30:15 PM", time(12, 30, 15)),
        ("3 p.m.", time(15)),
        ("2024-03-15T10:20:30.5", datetime(2024, 3, 15, 10, 20, 30, 500_000)),
        ("2024-03-15 10:20:30.1234560", datetime(2024, 3, 15, 10, 20, 30, 123_456)),
        ("3/15/2024 1:02 PM", datetime(2024, 3, 15, 13, 2)),
        ("2024-03-15T10:20:30Z", datetime(2024, 3, 15, 10, 20, 30, tzinfo=UTC)),
        ("2024-03-15 01:00+05:30", datetime(2024, 3, 14, 19, 30, tzinfo=UTC)),
        ("Fri, 15 Mar 2024 23:00:00 -0200", datetime(2024, 3, 16, 1, tzinfo=UTC)),
    ],
)
def test_spellings_of_a_time(cell, wanted):
    assert values(column_of([cell])) == [wanted]


@given(st.lists(st.datetimes(), min_size=1, max_size=8))
def test_any_timestamp_comes_back(moments):
    # The hints answer the doubts about years of other calendars, and about swapped days.
    as_written = Hints(columns={"x": ColumnHint(year_offset=0, swapped=False)})
    assert values(column_of([each.isoformat() for each in moments], hints=as_written)) == moments


def test_spellings_may_mix_in_a_column():
    table = column_of(["2024-03-15 08:00", "16/03/2024", "17 Mar 2024 09:30", "n/a"])
    assert values(table) == [datetime(2024, 3, 15, 8), datetime(2024, 3, 16), datetime(2024, 3, 17, 9, 30), None]


@pytest.mark.parametrize(
    "cells",
    [["Mar-14", "Apr-14"], ["2024-03", "2024-04"], ["1.2.10", "1.3.11"], ["2024-03-15 10:20:30.123456789"]],
)
def test_nothing_is_invented_or_rounded(cells):
    assert values(column_of(cells)) == cells


@pytest.mark.parametrize("header", ["x", "Sales to date", "Visits per day", "Balance at due date", "Foreign born"])
def test_digits_alone_are_a_number_unless_the_header_says_date(header):
    assert values(column_of(["20240315", "45366"], header)) == [20240315, 45366]


def test_a_spreadsheets_day_numbers():
    table = column_of(["45366.604282407", "45367", "18/03/2024"], "created_at")
    assert values(table) == [datetime(2024, 3, 15, 14, 30, 10), datetime(2024, 3, 16), datetime(2024, 3, 18)]
    assert "spreadsheet" in table.reading.columns[1].notes[0]
    assert values(column_of(["24075", "24076"], "Date")) == [24075, 24076]


def test_the_pivot_of_two_digit_years_is_stated():
    table = column_of(["15-Mar-49", "15-Mar-50"], "Due")
    assert [each.year for each in values(table)] == [2049, 1950]
    assert table.reading.columns[1].notes == ("Two-digit years are read as 1950 to 2049.",)
    assert values(column_of(["15-Mar-45"], "Date of birth")) == [date(1945, 3, 15)]


OPEN = ["04/07/2024", "11/07/2024"]


def test_day_or_month_first_is_asked():
    table = column_of(OPEN)
    assert kinds(table) == ["date_order"]
    assert table.confidence == 0.5
    assert table.doubts[0].rows == (2, 3)
    assert table.reading.columns[1].date_order is None


def test_dates_that_read_the_same_either_way_raise_no_doubt_and_teach_nothing():
    table = column_of(["01/01/2024", "02/02/2024"])
    assert not table.doubts
    assert table.reading.columns[1].date_order is None


@pytest.mark.parametrize("name", ["spend_2024-07.csv", "July 2024.csv", "spend-jul24.csv", "over-25k-2407.csv"])
def test_a_period_in_the_name_settles_the_order(name):
    table = column_of(OPEN, name=name)
    assert values(table) == [date(2024, 7, 4), date(2024, 7, 11)]
    assert not table.doubts


def test_a_period_that_fits_both_orders_or_neither_settles_nothing():
    assert kinds(column_of(OPEN, name="spend_2024.csv")) == kinds(column_of(OPEN, name="2024-01.csv")) == ["date_order"]


def test_another_column_or_the_title_settles_the_order():
    assert values(table_of("due,paid\n04/07/2024,04/25/2024"), 0) == [date(2024, 4, 7)]
    titled = table_of("Printed 12/25/2024\ndue,paid\n04/07/2024,3", context=(1,), header=(2,), first=3)
    assert values(titled, 0) == [date(2024, 4, 7)]
    assert not titled.doubts


def test_a_feeds_habit_settles_only_what_the_file_leaves_open():
    usual = Hints(usual_date_order="mdy")
    assert values(column_of(OPEN, hints=usual))[0] == date(2024, 4, 7)
    assert values(column_of([*OPEN, "25/07/2024"], hints=usual))[0] == date(2024, 7, 4)


def test_a_pinned_order_that_the_values_refute_is_a_doubt():
    assert kinds(column_of([*OPEN, "25/07/2024"], hints=Hints(date_order="mdy"))) == ["misfit"]


def test_the_year_may_come_first_in_six_digits():
    table = column_of(["24-03-05", "24-03-16", "24-03-28"])
    assert kinds(table) == ["date_order"]
    assert values(table)[0] == date(2024, 3, 5)
    assert values(column_of(["99-03-05", "98-03-16"])) == [date(1999, 3, 5), date(1998, 3, 16)]


@pytest.mark.parametrize(
    ("cell", "doubts"),
    [("0001-01-01T00:00:00+01:00", ["misfit"]), ("9999-12-31T23:59:59-05:00", ["misfit"]), ("0001-01-01T00:00Z", [])],
)
def test_a_time_that_its_offset_takes_out_of_the_calendar_is_a_misfit(cell, doubts):
    table = column_of(["2024-03-15T10:00+02:00", "2024-03-16T10:00+02:00", cell])
    assert ([doubt.kind for doubt in table.doubts], values(table)[-1] is None) == (doubts, bool(doubts))
