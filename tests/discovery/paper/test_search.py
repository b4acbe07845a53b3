import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.discovery import load_model
from pytheas_core.discovery.paper.search import search_by_rules
from pytheas_core.model import Layout

HEADER = "Site,Visits,Share"
BODY = ["North,120,1.5", "South,340,2.5", "East,85,0.5", "West,910,7.25"]


def findings(*lines):
    return search_by_rules([line.split(",") for line in lines], load_model().weights)


def layouts(*lines):
    return [finding.layout for finding in findings(*lines)]


def test_a_plain_table_is_found_with_confidence():
    [finding] = findings(HEADER, *BODY)
    assert finding.layout == Layout(header=(1,), first=2, last=5)
    assert finding.confidence > 0.95


def test_every_class_of_line():
    lines = ["Visits by site", "", HEADER, "Coast", *BODY, "Inland", *BODY, "", "* Revised", "Source: gate counts"]
    assert layouts(*lines) == [
        Layout(context=(1,), header=(3,), first=4, last=13, subheaders=(4, 9), footnotes=(15, 16))
    ]


@pytest.mark.parametrize("levels", [[",Visits,", "Site,Count,Share"], ["Site,Visits,Share", ",(number),(percent)"]])
def test_a_header_of_two_lines(levels):
    assert layouts("Title", *levels, *BODY) == [Layout(context=(1,), header=(2, 3), first=4, last=7)]


def test_stacked_tables_share_out_the_lines_between_them():
    assert layouts(HEADER, *BODY, "Note: rounded", "", "Last year", HEADER, *BODY) == [
        Layout(header=(1,), first=2, last=5, footnotes=(6,)),
        Layout(context=(8,), header=(9,), first=10, last=13),
    ]


def test_many_tables_with_nothing_between_them():
    assert [layout.header for layout in layouts(*[HEADER, *BODY * 2] * 30)] == [(row,) for row in range(1, 270, 9)]


@pytest.mark.parametrize("odd", ["Adjustment (net),-7,-0.5", "Unknown,n/a,n/a", "Harbour,closed,closed"])
def test_an_odd_last_line_is_still_data(odd):
    assert layouts(HEADER, *BODY, odd) == [Layout(header=(1,), first=2, last=6)]


def test_an_odd_line_in_a_long_body_does_not_split_it():
    assert layouts(HEADER, *BODY * 50, "Net change,-7,-0.5", *BODY * 50) == [Layout(header=(1,), first=2, last=402)]


def test_small_and_narrow_tables():
    assert layouts(*BODY) == [Layout(first=1, last=4)]
    assert layouts(HEADER, BODY[0]) == [Layout(header=(1,), first=2, last=2)]
    assert layouts("Code", "101", "102", "103") == [Layout(header=(1,), first=2, last=4)]


def test_empty_columns_change_nothing():
    lines = ["Title", HEADER, "Coast", *BODY]
    assert layouts(*(",," + line + ",," for line in lines)) == layouts(*lines)


@pytest.mark.parametrize("lines", [[], ["", ","], ["No return this month"]])
def test_no_table(lines):
    assert layouts(*lines) == []


CELLS = st.sampled_from(["", "", "7", "12.5", "2020", "Oak", "Total", "n/a", "Note: a", "(kg)"])


@given(st.lists(st.lists(CELLS, max_size=4), max_size=14))
def test_each_line_gets_exactly_one_class(rows):
    found = search_by_rules(rows, load_model().weights)
    filled = [number for number, row in enumerate(rows, 1) if any(row)]
    classed = []
    for finding in found:
        layout = finding.layout
        body = [row for row in filled if layout.first <= row <= layout.last]
        assert set(layout.subheaders) < set(body) and 0 <= finding.confidence <= 1
        classed += [*layout.context, *layout.header, *body, *layout.footnotes]
    assert classed == (filled if found else [])


def test_data_that_counts_in_equal_steps_is_still_data():
    body = [",".join(str(row * column) for column in range(1, 13)) for row in range(1, 9)]
    assert layouts(",".join("abcdefghijkl"), *body) == [Layout(header=(1,), first=2, last=9)]


def test_values_past_the_columns_that_the_rules_see_still_count():
    header, record = ",".join(f"Field {n}" for n in range(30)), "Oak" + ",1.5" * 29
    sparse = ["Elm" + "," * 29 + "2.5", "," * 28 + "1.5,2.5"]
    assert layouts(header, record, sparse[0], record, *sparse) == [Layout(header=(1,), first=2, last=6)]
    assert layouts("," * 29 + "Page 1", "", header, record, record) == [
        Layout(context=(1,), header=(3,), first=4, last=5)
    ]
