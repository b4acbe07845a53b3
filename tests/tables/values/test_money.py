from decimal import Decimal

import pytest
from babel.numbers import list_currencies
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tables.helpers import column_of, kinds, table_of, values


@pytest.mark.parametrize(
    ("cells", "wanted", "unit"),
    [
        (["78.54", "50.", "3.38"], ["78.54", "50", "3.38"], None),
        (["THB 1,200.50", "THB -3.00"], ["1200.5", "-3"], "THB"),
        (["12,50 RON", "-3,10 RON"], ["12.5", "-3.1"], "RON"),
        (["225.422 KWD", "8.000 KWD"], ["225.422", "8"], "KWD"),
        (["₡1,200", "₡45"], ["1200", "45"], "₡"),
        (["NT$1,200", "NT$45"], ["1200", "45"], "NT$"),
        (["R 1 200.00", "R 45.10"], ["1200", "45.1"], "R"),
        (["30.00 DR", "3,52,194.54 Cr", "0.00", "$4.10Dr."], ["-30", "352194.54", "0", "-4.1"], None),
        (["30.00 CR", "5.00 CR"], ["30", "5"], None),
        (["△1,200", "45"], ["-1200", "45"], None),
        (["$2,089M", "$41M", "-$1.25B", "$0.5k", "$7"], ["2089e6", "41e6", "-125e7", "500", "7"], "$"),
        (["£1.23456k", "£2.5 million"], ["1234.56", "25e5"], "£"),
        (["****1,200.50", "***45.00"], ["1200.5", "45"], None),
    ],
)
def test_amounts_as_systems_write_them(cells, wanted, unit):
    table = column_of(cells)
    assert (values(table), table.reading.columns[1].unit, kinds(table)) == (list(map(Decimal, wanted)), unit, [])


@pytest.mark.parametrize(
    ("cells", "header"),
    [
        (["**** 4417", "**** 8820"], "Card"),
        (["************4417", "1234"], "x"),
        (["*4417", "*8820"], "x"),
        (["622202******", "622848******"], "x"),
        (["1.", "2.", "3."], "x"),
        (["TOP 10", "TOP 20"], "x"),
        (["R12", "R7"], "x"),
        (["PHP 7.4", "PHP 8.1"], "x"),
        (["ABC 1.50", "ABC 2.50"], "Amount"),
        (["3.1m", "2.5m"], "x"),
        (["£3.1m", "£2.5m"], "Revenue (£m)"),
        (["▲ 2.5%", "▲ 0.1%"], "Change"),
        (["-30.00 DR", "-2.00 DR"], "x"),
    ],
)
def test_what_only_looks_like_an_amount_stays_text(cells, header):
    assert values(column_of(cells, header)) == cells


def test_a_black_triangle_is_a_minus_under_a_japanese_header():
    assert values(column_of(["▲1,200", "45"], "金額")) == [-1200, 45]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from(sorted(list_currencies() - {"XXX"})), st.integers(-(10**9), 10**9), st.booleans())
def test_any_currency_code_may_stand_on_either_side(code, cents, before):
    amount = Decimal(cents).scaleb(-2)
    table = column_of([f"{code} {amount:,}" if before else f"{amount:,} {code}"])
    assert (values(table), table.reading.columns[1].unit) == ([amount], code)


def test_credits_among_unmarked_amounts_are_asked_about():
    cells = ["37.55", "898.37 CR", "9.70"]
    (doubt,) = column_of(cells).doubts
    assert (doubt.kind, doubt.rows) == ("credit_sign", (3,))
    tables = [column_of(cells, hints=option.hints) for option in doubt.options]
    assert [(values(each)[1], kinds(each)) for each in tables] == [(Decimal("-898.37"), []), (Decimal("898.37"), [])]


@pytest.mark.parametrize(("other", "doubts"), [("-45", []), ("-4500", ["decimal_mark"])])
def test_a_point_among_whole_amounts_in_a_german_file_marks_thousands(other, doubts):
    table = table_of([["Tag", "Betrag"], ["01.03.2024", "-3.000"], ["13.03.2024", other]], delimiter=";")
    assert kinds(table) == doubts
    assert doubts or values(table) == [-3000, -45]
