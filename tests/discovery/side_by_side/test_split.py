import pytest

from pytheas_core.discovery import find_tables, load_model
from pytheas_core.reading import Grid

FRUIT = ["Fruit,Crates,Price", "Apple,30,1.20", "Pear,12,1.45", "Plum,44,2.10", "Quince,5,3.00", "Cherry,19,4.80"]
WASTE = ["Fruit,Waste", "Fig,2", "Lime,7", "Date,1", "Kiwi,4", "Melon,9"]
VANS = ["Driver,Trips", "Okeke,14", "Valdry,9", "Marsh,22", "Ferrin,17", "Arden,6"]


def find(left, right, above=(), joint=",,"):
    right = right + [""] * (len(left) - len(right))
    lines = [*above, *(f"{one}{joint}{other}" for one, other in zip(left, right, strict=True))]
    return find_tables(Grid.of([line.split(",") for line in lines]), load_model())


def places(layouts):
    return [(layout.columns, layout.header, layout.first, layout.last) for layout in layouts]


def test_tables_of_different_heights_are_split():
    found = find(FRUIT, VANS[:4], above=["Market day", ""])
    assert places(each.layout for each in found) == [((1, 3), (3,), 4, 8), ((5, 6), (3,), 4, 6)]
    assert found[0].layout.context == (1,)
    assert [layout.columns for layout in found[0].rivals[-1].layouts] == [None]


def test_tables_under_the_same_first_heading_are_split():
    found = find(FRUIT, WASTE)
    assert places(each.layout for each in found) == [((1, 3), (1,), 2, 6), ((5, 6), (1,), 2, 6)]


def test_what_may_be_one_table_or_two_is_held():
    [found] = find(FRUIT, VANS)
    assert found.confidence <= 0.5
    assert found.rivals[0].reason == "the columns were read as one table, but may be 2 tables side by side"
    assert places(found.rivals[0].layouts) == [((1, 3), (1,), 2, 6), ((5, 6), (1,), 2, 6)]


def test_a_spacer_between_figures_splits_nothing():
    [found] = find(FRUIT, ["Change,Share", "-2,0.3", "5,0.1", "11,0.4", "0,0.05", "3,0.15"])
    assert (found.layout.columns, found.confidence >= 0.95) == (None, True)


@pytest.mark.parametrize(("right", "last"), [(WASTE, 6), (WASTE[:4], 4), (VANS[:4], 4)])
def test_tables_that_touch_are_held_with_the_split_as_their_alternative(right, last):
    [found] = find(FRUIT, right, joint=",")
    assert found.confidence <= 0.5
    assert places(found.rivals[0].layouts) == [((1, 3), (1,), 2, 6), ((4, 5), (1,), 2, last)]


@pytest.mark.parametrize(
    "right",
    [
        ["Shipped,Boxes", "2025-03-01,4", "2025-03-02,2", "2025-03-05,7"],
        ["Fruit,Waste", "Apple,2", "Pear,7", "Plum,1", "Quince,4", "Cherry,9"],
    ],
)
def test_fields_not_yet_filled_and_a_repeated_key_split_nothing(right):
    [found] = find(FRUIT, right, joint=",")
    assert (found.layout.columns, found.confidence >= 0.95) == (None, True)
