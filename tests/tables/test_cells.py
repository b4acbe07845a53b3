import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.tables.cells import CellCache, ColumnCells

CELL = st.none() | st.text("0017-. aé\xa0", max_size=5)


def seen(cells):
    return cells.text().to_pylist(), cells.filled.tolist(), cells.shapes, cells.shape_ids.tolist()


def test_a_shape_keeps_only_a_leading_zero():
    cells = ColumnCells(pa.array(["£1,250.00", "007", "-0.5", " 10 ", None, "-", "0"]))
    assert [cells.shapes[at] for at in cells.shape_ids] == ["£9,999.99", "099", "-0.9", "99", "", "-", "0"]


@given(st.integers(1, 5).flatmap(lambda n: st.lists(st.lists(CELL, min_size=n, max_size=n), min_size=1, max_size=4)))
def test_columns_shaped_together_are_as_if_each_were_alone(columns):
    arrays = [pa.array(column, pa.string()) for column in columns]
    knowns = [CellCache() for _ in arrays]
    alone = [seen(ColumnCells(array)) for array in arrays]
    assert list(map(seen, ColumnCells(pa.concat_arrays(arrays)).split(knowns))) == alone
    assert [seen(ColumnCells(array, known)) for array, known in zip(arrays, knowns, strict=True)] == alone
