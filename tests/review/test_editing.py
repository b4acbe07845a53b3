from dataclasses import replace
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.errors import BadHint
from pytheas_core.model import Hints, Layout
from pytheas_core.reading import Grid
from pytheas_core.review.editing import Edit, Role, apply_edit
from pytheas_core.tables import place_tables

GRID = Grid.of([row.split(",") for row in ["Title", "A,B", "x,1", "y,2", "", "Next", "C,D", "z,3", "w,4", "Note"]])
UPPER = Layout(context=(1,), header=(2,), first=3, last=4)
LOWER = Layout(context=(6,), header=(7,), first=8, last=9, footnotes=(10,))
JOINED = Layout(context=(1,), header=(2,), first=3, last=9, skipped=(6, 7), footnotes=(10,))


def test_joining_passes_over_what_stood_between():
    assert apply_edit(GRID, [UPPER, LOWER], UPPER, Edit("join", 1, 1)) == ([JOINED], 0)


def test_a_header_inside_a_body_starts_another_table():
    layouts, _ = apply_edit(GRID, [JOINED], JOINED, Edit("header", 7, 7))
    assert apply_edit(GRID, layouts, layouts[0], Edit("context", 6, 6)) == ([UPPER, LOWER], 0)


def test_splitting_needs_no_header_and_joining_undoes_it():
    layouts, _ = apply_edit(GRID, [UPPER], UPPER, Edit("split", 4, 4))
    assert layouts == [replace(UPPER, last=3), Layout(first=4, last=4)]
    assert apply_edit(GRID, layouts, layouts[0], Edit("join", 1, 1))[0] == [UPPER]


def test_a_missed_table_is_added_and_shown():
    assert apply_edit(GRID, [UPPER], UPPER, Edit("add", 7, 9)) == ([UPPER, Layout(header=(7,), first=8, last=9)], 1)
    assert apply_edit(GRID, [], None, Edit("add", 2, 4, (1, 2))) == ([Layout(header=(2,), first=3, last=4)], 0)


def test_a_table_is_narrowed_and_another_put_beside_it():
    (left,), _ = apply_edit(GRID, [UPPER], UPPER, Edit("columns", 1, 1, (1, 1)))
    layouts, shown = apply_edit(GRID, [left], left, Edit("add", 2, 4, (2, 2)))
    assert ([layout.columns for layout in layouts], shown) == ([(1, 1), (2, 2)], 1)


def test_an_edit_leaves_other_tables_as_they_were():
    lower = replace(LOWER, context=(1, 6))
    upper = replace(UPPER, context=())
    assert apply_edit(GRID, [upper, lower], upper, Edit("footnotes", 4, 4))[0][1] == lower


@pytest.mark.parametrize("edit", [Edit("data", 5, 5), Edit("data", 9, 11), Edit("split", 1, 1), Edit("join", 1, 1)])
def test_an_edit_that_cannot_apply_says_so(edit):
    with pytest.raises(BadHint):
        apply_edit(GRID, [UPPER], UPPER, edit)


@given(st.lists(st.tuples(st.sampled_from(get_args(Role)), st.sampled_from([1, 2, 3, 4, 6, 7, 8, 9, 10])), max_size=8))
def test_any_marks_give_valid_tables_whose_data_is_what_was_marked(marks):
    layouts, data = [UPPER, LOWER], {3, 4, 8, 9}
    for role, row in marks:
        layouts, _ = apply_edit(GRID, layouts, next(iter(layouts), None), Edit(role, row, row))
        data = data | {row} if role == "data" else data - {row}
    place_tables(GRID, Hints(layouts=tuple(layouts)), None)
    bodies = (set(range(each.first, each.last + 1)) - {5, *each.skipped, *each.subheaders} for each in layouts)
    assert set().union(*bodies) == data
