"""Choose the lines and columns of an outline that the decoder looks at."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from pytheas_core.discovery.outline import Outline
from pytheas_core.discovery.paper import MAX_COLUMNS, TrimmedLines
from pytheas_core.discovery.words import is_null_like

# A text that is repeated across a row is a merged cell only if it has this many letters. A shorter one may be a code.
MIN_MERGED_LETTERS = 6
# Of a wide file, the decoder sees this many leading columns, and an even spread of the others up to MAX_COLUMNS.
LEADING_COLUMNS = MAX_COLUMNS * 2 // 3

_NO_RECORDS = re.compile(
    r"(nil|nothing to|no (data|records?|results?|rows|transactions?|payments?)"
    r"|keine daten|aucune donnée|sin datos)\b.*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class DecoderLines:
    """The rows of an outline that have text, with at most MAX_COLUMNS of their columns in `text`."""

    text: TrimmedLines
    # For each line: its row in the outline, from 1, and how many rows are hidden after it.
    numbers: list[int]
    hidden: list[int]
    # Its cells in full, and whether one text fills several, as a merged cell does in some exports.
    rows: list[list[str]]
    merged: list[bool]

    @classmethod
    def of(cls, outline: Outline, without: Collection[int] = ()) -> "DecoderLines":
        """Return the lines of an outline, as if the rows in `without` were not in the file."""
        numbers = [row for row in range(1, len(outline.rows) + 1) if row not in without]
        rows, hidden = [outline.rows[row - 1] for row in numbers], outline.hidden.tolist()
        rows = list(map(_with_plain_colons, rows))
        merged = list(map(_is_merged, rows))
        if any(merged):
            rows = [[row[0], *[""] * (len(row) - 1)] if fills else row for row, fills in zip(rows, merged, strict=True)]
        text = TrimmedLines.of(_sample_columns(rows))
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
    def says_no_records(self) -> bool:
        """Whether the file ends with a line such as "No data", straight under its only line of several values."""
        count = self.text.value_count
        last_alone = len(count) > 1 and count[-1] == 1 and count[-2] > 2 and max(count[:-2], default=0) < 3
        return bool(last_alone and _NO_RECORDS.fullmatch("".join(self.rows[-1]).strip()))


def _with_plain_colons(row: list[str]) -> list[str]:
    """Return a row with the full-width colons of Chinese and Japanese as ordinary ones, which mark a key."""
    return [cell.replace("：", ": ") for cell in row] if "：" in "".join(row) else row


def _is_merged(row: list[str]) -> bool:
    repeated = len(row) > 2 and row[0] == row[1] == row[2] and set(row) <= {row[0], ""}
    return repeated and sum(map(str.isalpha, row[0])) >= MIN_MERGED_LETTERS and not is_null_like(row[0])


def _sample_columns(rows: list[list[str]]) -> list[list[str]]:
    """Return the rows with at most MAX_COLUMNS columns.

    A row that has no text in the chosen columns gets its first value in the last of them, so that it is not blank.
    """
    width = max(map(len, rows), default=0)
    if width <= MAX_COLUMNS:
        return rows
    used = list(filter(any, zip_longest(*rows, fillvalue="")))
    leading, rest = LEADING_COLUMNS, MAX_COLUMNS - LEADING_COLUMNS
    if len(used) > MAX_COLUMNS:
        used = used[:leading] + [used[step] for step in np.linspace(leading, len(used) - 1, rest).astype(int).tolist()]
    chosen = list(map(list, zip(*used, strict=True))) or [[] for _ in rows]
    for row, cells in zip(rows, chosen, strict=True):
        if cells and not any(map(str.strip, cells)):
            cells[-1] = next(filter(str.strip, row), "")
    return chosen
