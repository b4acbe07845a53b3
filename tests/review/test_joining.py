import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.errors import BadHint
from pytheas_core.model import Layout
from pytheas_core.reading import Grid
from pytheas_core.review.joining import aligned_rows, tables_to_join

FIRST, SECOND, THIRD = (Layout(header=(top,), first=top + 1, last=top + 1) for top in (1, 4, 7))


def grid(upper, lower, row):
    return Grid.of([line.split(",") for line in (upper, "x", "", lower, row)])


@pytest.mark.parametrize(("row", "upper"), [(1, FIRST), (3, FIRST), (4, SECOND), (5, SECOND), (8, SECOND)])
def test_the_cursor_chooses_the_tables(row, upper):
    assert tables_to_join([THIRD, FIRST, SECOND], row)[0] == upper


@given(st.permutations(["a", "b", "c", "d"]), st.integers(1, 4))
def test_every_value_ends_under_its_own_heading(order, count):
    cells = [f"of {name}" for name in order[:count]]
    moved = aligned_rows(grid("A,B,C,D", ",".join(order[:count]), ",".join(cells)), FIRST, SECOND).get(5, cells)
    assert {name: cell for name, cell in zip("abcd", moved, strict=False) if cell} == {
        n: f"of {n}" for n in order[:count]
    }


@pytest.mark.parametrize("lower", ["Item,Price", "Qty,Qty", "Qty,"])
def test_headings_that_do_not_show_where_a_value_belongs_are_refused(lower):
    with pytest.raises(BadHint, match="mark the lower header as not data"):
        aligned_rows(grid("Item,Qty", lower, "1,2"), FIRST, SECOND)
