import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.model import safe_name, unique_names


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("  Unit   PRICE (£) ", "unit_price_gbp"),
        ("# of Reports", "number_of_reports"),
        ("Größe, café", "grosse_cafe"),
        ("Район й", "район_й"),
        ("जनसंख्या", "जनसंख्या"),
        ("2024", "col_2024"),
        ("_row", "row"),
        ("xmin", "col_xmin"),
        ('"; --', ""),
    ],
)
def test_safe_name(text, name):
    assert safe_name(text) == name


@given(st.lists(st.text(max_size=90) | st.sampled_from(["a", "A", "a_2", "é" * 70]), max_size=8))
def test_names_are_distinct_short_and_stable(headers):
    names = unique_names([safe_name(header) or "column" for header in headers])
    assert len(set(names)) == len(headers)
    assert all(name[0].isalpha() and len(name.encode()) <= 63 for name in names)
    assert [safe_name(name) for name in names] == names
    assert [safe_name(f" {header.upper()} ") for header in headers] == [safe_name(header) for header in headers]


def test_a_repeat_never_takes_another_columns_name():
    assert unique_names(["a", "a", "a_2"]) == ["a", "a_3", "a_2"]
