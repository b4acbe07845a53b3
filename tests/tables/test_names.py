import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.errors import BadHint
from pytheas_core.model import ColumnHint, Hints, safe_name, unique_names
from tests.tables.helpers import table_of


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


def test_a_rename_collides_with_nothing():
    renames = {"a": ColumnHint(name="_row"), "b": ColumnHint(name="C")}
    table = table_of("a,b,c\n1,2,3", Hints(columns=renames))
    assert table.schema.names == ["row", "c_2", "c", "_row"]
    assert [column.key for column in table.reading.columns] == ["a", "b", "c"]
    with pytest.raises(BadHint, match="needs a letter"):
        table_of("a,b\n1,2", Hints(columns={"a": ColumnHint(name="?")}))


def test_a_column_needs_a_header_or_a_value():
    assert table_of("a,,,d,\n1,,3,,").schema.names == ["a", "column_3", "d", "_row"]
