"""Score how well a cell fits a column, by what the column's other cells look like."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest

# The weights of a match in kind (empty, number or text), in outline, in outline and length, and in exact text.
_WEIGHTS = (0.05, 0.25, 0.4, 0.3)
# The probability given to a cell that is like no other, so that its cost is finite.
_UNSEEN = 0.002


class ColumnProfiles:
    """What the cells of each column look like in a sample of rows."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        """A field that a row lacks counts as empty."""
        self._size = max(1, len(rows))
        self._columns = [[cell.strip() for cell in column] for column in zip_longest(*rows, fillvalue="")]
        self._seen: dict[int, Counter[str]] = {}
        self._costs: dict[tuple[int, str], float] = {}

    def cost(self, column: int, cell: str) -> float:
        """Return the surprisal of `cell` in `column` (from 0): 0 if all its cells are the same, about 6 if none is
        alike.
        """
        if (column, cell) not in self._costs:
            seen = self._tally(column)
            share = sum(weight * seen[trait] for weight, trait in zip(_WEIGHTS, _traits(cell.strip()), strict=True))
            self._costs[column, cell] = -math.log(_UNSEEN + share / self._size)
        return self._costs[column, cell]

    def row_cost(self, cells: Sequence[str], width: int) -> float:
        """Return the total cost of the first `width` cells of a row. A missing cell counts as empty."""
        return sum(self.cost(i, cells[i] if i < len(cells) else "") for i in range(width))

    def is_ordinary(self, cells: Sequence[str], columns: Iterable[int]) -> bool:
        """Return whether the cell in each of these columns is of a kind that the column often has."""
        common = 2 + self._size // 50
        return all(self._tally(i)[_traits(cells[i].strip() if i < len(cells) else "")[0]] >= common for i in columns)

    def _tally(self, column: int) -> Counter[str]:
        if column not in self._seen:
            cells = self._columns[column] if column < len(self._columns) else [""] * self._size
            self._seen[column] = Counter(trait for cell in cells for trait in _traits(cell))
        return self._seen[column]


@lru_cache(maxsize=1 << 14)
def _traits(cell: str) -> tuple[str, str, str, str]:
    outline = re.sub(r"\d+", "9", re.sub(r"[^\W\d]+(?:[ '’]+[^\W\d]+)*", "a", cell[:80]))
    kind = "empty" if not cell else "number" if "a" not in outline else "text"
    if len(outline) > 10 or len(cell) > 80:
        outline = outline[:2] + "…"
    length = len(cell) if len(cell) <= 12 and kind == "number" else -len(cell).bit_length()
    return kind, f"~{outline}", f"{length}~{outline}", f"={cell[:80]}"
