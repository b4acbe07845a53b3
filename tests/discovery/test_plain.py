from dataclasses import replace

import pytest

from pytheas_core.discovery import find_tables, load_model
from pytheas_core.discovery.outline import find_odd_rows
from pytheas_core.discovery.plain import plain_layout
from pytheas_core.model import Layout
from pytheas_core.reading import Grid

HEADER = "depot,day,crates,price,weight"
ROWS = [f"Leeds,2025-01-{n + 1:02},{n * 7 % 50},{n * 37 % 90 / 10},{n * n + 3}" for n in range(30)]


def grid_of(lines):
    return Grid.of([line.split(",") for line in lines])


@pytest.mark.parametrize("below", [[], ["", ",,,,"]])
def test_a_plain_file_gets_the_layout_that_the_decoder_would_give(below):
    grid, model = grid_of([HEADER, *ROWS, *below]), load_model()
    [quick], [decoded] = find_tables(grid, model), find_tables(grid, replace(model, plain_confidence=0))
    assert (
        quick.layout
        == decoded.layout
        == plain_layout(grid, find_odd_rows(grid))
        == Layout(header=(1,), first=2, last=31)
    )
    assert quick.confidence == model.plain_confidence


@pytest.mark.parametrize(
    "lines",
    [
        ROWS,
        [HEADER, *ROWS[:3]],
        ["Stock", HEADER, *ROWS],
        [HEADER, *ROWS, "Source: the depots"],
        [HEADER, *ROWS, "TRAILER,30"],
        [HEADER, *ROWS, HEADER, *ROWS],
        [HEADER, *ROWS, "", *ROWS],
        [HEADER, "name,date,count,GBP,kg", *ROWS],
        [HEADER, "Name,2025-01-01,2023/24,2023/24,2024/25", *ROWS],
        [HEADER, "Name,2,3,4,5", *ROWS],
        ["Leeds,n/a,-,none,NA", *ROWS],
        ["depot,day,crates,depot,weight", *ROWS],
        ["name,office", *["Ines,porto", "Tom,leeds"] * 10],
    ],
)
def test_any_other_file_is_left_to_the_decoder(lines):
    grid = grid_of(lines)
    assert plain_layout(grid, find_odd_rows(grid)) is None
