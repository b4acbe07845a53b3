import csv
import io

import pytest

from pytheas_core.model import Hints
from tests.reading.files import workbook

LINES = ["item,day,price", '"Bolt, zinc",2024-03-01,4.50', "Café hook; brass,2024-03-02,0.20", "Hinge,2024-03-03,7.00"]
ROWS = list(csv.reader(LINES))


def saved(rows, **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        saved([[line] for line in LINES]).encode("cp1252"),
        saved([[*line.split(";"), ""][:2] for line in LINES], delimiter=";"),
        workbook(May={f"A{row}": line for row, line in enumerate(LINES, 1)}),
    ],
    ids=["quoted", "padded", "sheet"],
)
def test_lines_that_a_spreadsheet_saved_as_cells_are_a_table(grid_of, content):
    grid = grid_of(content)
    assert (grid.rows(), grid.doubts) == (ROWS, ())


@pytest.mark.parametrize(
    "cells",
    [["tags", "a,b", "c,d", "e,f"], ["Name, first", "Lee, Jo", "Ray, Al", "Fox, Bo"], ["1,200", "3,400", "5,600"]],
)
def test_one_column_that_has_commas_stays_one(grid_of, cells):
    assert grid_of(saved([[cell] for cell in cells])).rows() == [[cell] for cell in cells]


def test_one_column_can_be_insisted_on(grid_of):
    assert grid_of(saved([[line] for line in LINES]), Hints(delimiter="")).rows() == [[line] for line in LINES]


def test_a_code_that_is_written_as_a_formula_to_keep_its_zeros_is_its_text(grid_of):
    grid = grid_of('code,zip,note\n="001","=""02100""",=A1&"x"\n="002",="",size="8"\n')
    assert (grid.rows(2), grid.doubts) == ([["001", "02100", '=A1&"x"'], ["002", "", 'size="8"']], ())
