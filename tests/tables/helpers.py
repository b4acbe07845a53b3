import csv
import io
import tempfile
from dataclasses import replace
from pathlib import Path

from pytheas_core.model import NO_HINTS, Hints, Layout
from pytheas_core.reading import Grid, RowBatch
from pytheas_core.tables.interpret import interpret


def text_of(rows, delimiter=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **dialect).writerows(rows)
    return text.getvalue()


def interpreted(content, hints=NO_HINTS, name="file.csv"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file.csv")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return interpret(path, hints, name=name)


def table_of(rows, hints=NO_HINTS, *, name="file.csv", delimiter=",", **layout):
    """The table of some rows, with one header row unless told otherwise. Discovery has no part in it."""
    if isinstance(rows, str):
        rows = list(csv.reader(rows.strip().splitlines(), skipinitialspace=True))
    layout = Layout(**{"header": (1,), "first": 2, "last": len(rows)} | layout)
    fixed = Hints(encoding="utf-8", delimiter=delimiter, quote='"', layouts=(layout,))
    return interpreted(text_of(rows, delimiter), fixed | hints, name).tables[0]


def column_of(cells, header="x", hints=NO_HINTS, **more):
    """A table whose second column has these cells."""
    return table_of([["who", header], *(["somebody", cell] for cell in cells)], hints, **more)


def values(table, column=1):
    return table.to_arrow().column(column).to_pylist()


def kinds(table):
    return [doubt.kind for doubt in table.doubts]


def in_chunks(grid: Grid, size):
    starts = range(1, grid.row_count + 1, size)
    return replace(grid, chunks=[RowBatch(row, next(grid.batches(row, row + size - 1)).cells) for row in starts])
