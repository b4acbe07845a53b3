import pytest

from pytheas_core.facts import Prose, read_passages
from tests.tables.helpers import table_of


@pytest.mark.parametrize(("label", "first"), [("", 3), ("Amounts in millions", 3), ("Founded", 2)])
def test_a_row_of_years_that_was_taken_for_data_heads_the_columns_unless_it_names_something(label, first):
    table = table_of([["", "Nine months", "Nine months"], [label, "2025", "2024"], ["Cash", "9,482", "8,246"]])
    [passage] = read_passages(table.body.grid, table.reading, Prose())
    assert passage.rows[0].number == first
