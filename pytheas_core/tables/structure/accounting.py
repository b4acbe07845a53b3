"""Give every row of a file exactly one class."""

from collections.abc import Iterator, Sequence
from typing import get_args

import numpy as np

from pytheas_core.arrays import Integers
from pytheas_core.model import RowClass, TableReading
from pytheas_core.reading import Grid
from pytheas_core.tables.body import BodyBatch

_CLASSES: tuple[RowClass, ...] = get_args(RowClass)
_CODES = {name: code for code, name in enumerate(_CLASSES)}


def row_classes(grid: Grid, tables: Sequence[TableReading], first: int = 1, last: int | None = None) -> list[RowClass]:
    """Return the class of each row from `first` to `last`. Tables of other parts are ignored."""
    return [_CLASSES[code] for codes in _codes(grid, tables, first, last) for code in codes.tolist()]


def count_rows(grid: Grid, tables: Sequence[TableReading]) -> dict[RowClass, int]:
    """Return the number of rows in each class. The counts add up to the grid's rows."""
    counts = np.zeros(len(_CLASSES), np.int64)
    for codes in _codes(grid, tables, 1, None):
        others = codes[codes != _CODES["data"]]
        counts += np.bincount(others, minlength=len(_CLASSES))
        counts[_CODES["data"]] += len(codes) - len(others)
    return {name: count for name, count in zip(_CLASSES, counts.tolist(), strict=True) if count}


def _codes(grid: Grid, tables: Sequence[TableReading], first: int, last: int | None) -> Iterator[Integers]:
    """Yield the class of each row, a batch at a time, as indexes into `_CLASSES`."""
    listed = [(table, _listed_rows(table)) for table in tables if table.part == grid.part]
    for chunk in grid.batches(first, last):
        batch = BodyBatch.of(chunk)
        codes = np.full(len(batch.rows), _CODES["other"], np.uint8)
        data = np.zeros(len(batch.rows), bool)
        for table, (rows, classes) in listed:
            layout = table.layout
            start, stop = max(layout.first - chunk.first, 0), max(layout.last + 1 - chunk.first, 0)
            own = np.ones(len(data[start:stop]), bool)
            if layout.columns and len(own):
                own &= ~batch.empty_in(range(layout.columns[0], layout.columns[1] + 1))[start:stop]
            here = slice(rows.searchsorted(chunk.first), rows.searchsorted(chunk.last, "right"))
            places = rows[here] - chunk.first
            codes[places] = classes[here]
            own[places[(start <= places) & (places < stop)] - start] = False
            data[start:stop] |= own
        # A row that tables side by side share is data if it is so for any of them.
        codes[data] = _CODES["data"]
        codes[batch.empty_in(range(1, grid.width + 1))] = _CODES["blank"]
        yield codes


def _listed_rows(table: TableReading) -> tuple[Integers, Integers]:
    """Return the rows that a table lists as other than data, in order, and the code of each one's class."""
    layout = table.layout
    lists: dict[RowClass, Sequence[int]] = {
        "context": layout.context,
        "footnote": layout.footnotes,
        "header": layout.header,
        "subheader": layout.subheaders,
        "skipped": layout.skipped,
        "total": [total.row for total in table.totals],
    }
    codes = dict(sorted({row: _CODES[name] for name, rows in lists.items() for row in rows}.items()))
    return np.array(list(codes), np.int64), np.array(list(codes.values()), np.int64)
