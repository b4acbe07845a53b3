"""A grid's rows as patterns see them: which cells hold numbers or text, and their words less dates and numbers."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pytheas_core.feeds.names import words
from pytheas_core.reading.arrays import flags
from pytheas_core.reading.grid import Grid
from pytheas_core.tables.cells import Cells

# The first and last column, or None for all.
Columns = tuple[int, int] | None
# A letter for each cell, up to the last that is filled: "n" for a number or date, "t" for text and " " for nothing.
Shape = str

_NUMBER = r"^[^\pL\d]*\d\PL*$"


class Lane:
    """Some columns of a grid."""

    def __init__(self, grid: Grid, columns: Columns) -> None:
        self.grid = grid
        self._cut = slice(columns[0] - 1, columns[1]) if columns else slice(None)
        self._texts: dict[int, str] = {}

    @cached_property
    def rows(self) -> list[tuple[int, Shape]]:
        """The number and shape of each row that is not blank."""
        spell = cache(lambda letters: letters.decode().rstrip())
        return [(row, shape) for row, letters in self._letters() if (shape := spell(letters))]

    def text(self, row: int) -> str:
        """The cells' words, joined by "|". A cell with only a date or a number is "#"."""
        if row not in self._texts:
            cells = (cell.strip("\0").strip() for cell in self.grid.rows(row, row)[0][self._cut])
            self._texts[row] = "|".join(" ".join(words(c)).casefold() or "#" * bool(c) for c in cells).rstrip("|")
        return self._texts[row]

    def _letters(self) -> Iterator[tuple[int, bytes]]:
        for batch in self.grid.batches():
            if columns := batch.cells.columns[self._cut]:
                cells = Cells(pa.concat_arrays(columns))
                numbers = flags(pc.match_substring_regex(cells.text(), _NUMBER))
                letters = np.select([numbers, cells.filled], [ord("n"), ord("t")], ord(" ")).astype(np.uint8)
                by_row = np.ascontiguousarray(letters.reshape(len(columns), -1).T).view(f"S{len(columns)}")
                yield from enumerate(by_row.ravel().tolist(), batch.first)


class Sheet:
    """A grid whose lanes are worked out once, however many patterns are tried on it."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self._lanes: dict[Columns, Lane] = {}

    def lane(self, columns: Columns) -> Lane:
        return self._lanes.setdefault(columns, Lane(self.grid, columns))


def filled(shape: Shape) -> int:
    return len(shape) - shape.count(" ")


def outline(cells: Iterable[str]) -> Shape:
    """Which cells are filled, of a shape or of a row's words."""
    return "".join("x" if cell.strip() else " " for cell in cells)
