from random import Random

import pytest

from pytheas_core.discovery import find_tables, load_model
from pytheas_core.discovery.outline.odd_rows import find_odd_rows
from pytheas_core.reading import Grid


def words(random, count):
    return ["".join(random.choice("bdklmnt") + random.choice("aeiou") for _ in range(3)).title() for _ in range(count)]


def rows(seed, levels):
    random = Random(seed)
    columns = [words(random, levels) for _ in range(3)]
    return [[random.choice(column) for column in columns] for _ in range(1500)]


@pytest.mark.parametrize("levels", [6, 5000])
def test_a_second_table_of_text_is_found_deep_in_a_run(levels):
    table = [
        ["Name", "Department", "Office"],
        *rows(0, levels),
        ["Supplier Name", "Product", "Country"],
        *rows(1, levels),
    ]
    found = find_tables(Grid.of(table), load_model())
    assert [(each.layout.header, each.layout.last) for each in found] == [((1,), 1501), ((1502,), 3002)]


def test_a_header_of_unknown_words_stands_out_where_columns_repeat_their_values():
    table = [["Name", "Department", "Office"], *rows(0, 6), ["Toimittaja", "Tuote", "Valtio"], *rows(1, 6)]
    assert find_odd_rows(Grid.of(table)).numbers.tolist() == [1, 1502]


@pytest.mark.parametrize("levels", [6, 5000])
def test_ordinary_rows_of_text_are_not_odd(levels):
    assert find_odd_rows(Grid.of([["Name", "Department", "Office"], *rows(0, levels)])).numbers.tolist() == [1]
