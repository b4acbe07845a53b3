import pytest

from pytheas_core.learning.rule_weights import count_firings, learn_weights
from pytheas_core.model import Layout

# Numbers lie below all the rows, so `all_numbers` fires on one header cell and on every data cell that has a context.
ROWS = [["Year", "2024"], [], ["1", "10"], ["2", "20"], ["3", "30"], ["4", "40"]]
COUNTS = count_firings(ROWS, [Layout(header=(1,), first=3, last=6)])


def test_equation_2_on_the_header_and_two_data_lines():
    weights = learn_weights([COUNTS]).by_name
    assert weights["all_numbers"] == pytest.approx(4 / 5 - 1 / 5)
    assert weights["breaks_all_numbers"] == 1
    assert weights["names_a_data_type"] == 0


def test_a_rule_that_is_mostly_wrong_weighs_less_than_nothing():
    assert learn_weights([count_firings(ROWS, [Layout(first=1, last=6)])]).by_name["breaks_all_numbers"] == -1


def test_a_file_with_no_table_teaches_nothing():
    assert learn_weights([COUNTS, count_firings(ROWS, [])]) == learn_weights([COUNTS])


def test_groups_can_be_left_out():
    assert len(learn_weights([COUNTS], without=["column symbols", "line case"]).by_name) == 71 - 35 - 2
    with pytest.raises(ValueError, match="colour"):
        learn_weights([COUNTS], without=["colour"])
