"""The lines that the decoder takes from one outline."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from pytheas_core.discovery.outline import Outline
from pytheas_core.discovery.paper.page import MAX_COLUMNS, Trimmed
from pytheas_core.discovery.words import is_null_like

_NIL = re.compile(
    r"(nil|nothing to|no (data|records?|results?|rows|transactions?|payments?)"
    r"|keine daten|aucune donnée|sin datos)\b.*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Sheet:
    text: Trimmed
    # For each line: its row in the outline, from 1, and how many rows are hidden after it.
    numbers: list[int]
    hidden: list[int]
    # Its cells in full, and whether one text fills several, as a merged cell does in some exports.
    rows: list[list[str]]
    merged: list[bool]

    @classmethod
    def of(cls, outline: Outline, without: Collection[int] = ()) -> "Sheet":
        """`without` names rows to pass over as if they were not in the file."""
        numbers = [row for row in range(1, len(outline.rows) + 1) if row not in without]
        rows, hidden = [outline.rows[row - 1] for row in numbers], outline.hidden.tolist()
        merged = list(map(_is_merged, rows))
        if any(merged):
            rows = [[row[0], *[""] * (len(row) - 1)] if fills else row for row, fills in zip(rows, merged, strict=True)]
        text = Trimmed.of(_spread(rows))
        lines = [row - 1 for row in text.rows]
        numbers = [numbers[line] for line in lines]
        return cls(
            text,
            numbers,
            [hidden[row - 1] for row in numbers],
            [rows[line] for line in lines],
            [merged[line] for line in lines],
        )

    @property
    def nil_return(self) -> bool:
        """Whether the file ends by saying that it has no records, straight under its only line of several values."""
        count = self.text.value_count
        last_alone = len(count) > 1 and count[-1] == 1 and count[-2] > 2 and max(count[:-2], default=0) < 3
        return bool(last_alone and _NIL.fullmatch("".join(self.rows[-1]).strip()))


def _is_merged(row: list[str]) -> bool:
    repeated = len(row) > 2 and row[0] == row[1] == row[2] and set(row) <= {row[0], ""}
    return repeated and sum(map(str.isalpha, row[0])) > 5 and not is_null_like(row[0])


def _spread(rows: list[list[str]]) -> list[list[str]]:
    """Of many columns, the first ones and an even choice of the rest. A row with no text there brings its own."""
    width = max(map(len, rows), default=0)
    if width <= MAX_COLUMNS:
        return rows
    used = list(filter(any, zip_longest(*rows, fillvalue="")))
    leading, rest = MAX_COLUMNS * 2 // 3, MAX_COLUMNS - MAX_COLUMNS * 2 // 3
    if len(used) > MAX_COLUMNS:
        used = used[:leading] + [used[step] for step in np.linspace(leading, len(used) - 1, rest).astype(int).tolist()]
    chosen = list(map(list, zip(*used, strict=True))) or [[] for _ in rows]
    for row, cells in zip(rows, chosen, strict=True):
        if cells and not any(map(str.strip, cells)):
            cells[-1] = next(filter(str.strip, row), "")
    return chosen
