"""A shortcut for the plain file: one row of distinct names over regular rows with figures, and nothing else."""

import re
from itertools import pairwise

import numpy as np

from pytheas_core.discovery.outline import BLANK, OddRows
from pytheas_core.discovery.words import is_null_like
from pytheas_core.model import Layout
from pytheas_core.reading import Grid

# A shorter file has too few rows to show that it is regular.
MIN_ROWS = 10
# The second row may be part of the header if more than one in this many of its figures are formatted unlike the next's.
UNLIKE_ONE_IN = 4

_NAME = re.compile(r"[^\W\d].{0,79}", re.DOTALL)
_FIGURE = re.compile(r"-?[$£€]?\d")
_AMOUNT = re.compile(r"^-|[\d.,]")


def plain_layout(grid: Grid, odd: OddRows) -> Layout | None:
    """Return the layout of a plain file, or None if the file needs the decoder."""
    breaks, blanks = odd.numbers[odd.shapes != BLANK], odd.numbers[odd.shapes == BLANK]
    last = grid.row_count - len(blanks)
    if breaks[:3].tolist() != [1, 2] or last < MIN_ROWS or (len(blanks) and blanks[0] <= last):
        return None
    names, first, second = ([cell.strip() for cell in row] for row in grid.rows_at(np.arange(1, 4)))
    if not grid.width == len(set(names)) == len(first) == len(second):
        return None
    if not all(map(_NAME.fullmatch, names)) or any(map(is_null_like, names)):
        return None
    figures = [pair for pair in zip(first, second, strict=True) if _FIGURE.match(pair[0])]
    if len(figures) < min(2, grid.width / 2) or _may_be_headings(figures):
        return None
    return Layout(header=(1,), first=2, last=last)


def _may_be_headings(figures: list[tuple[str, str]]) -> bool:
    """Return whether the first record's figures are formatted unlike the second's, or count in equal steps."""
    unlike = sum(_AMOUNT.sub("", own) != _AMOUNT.sub("", below) for own, below in figures)
    whole = [int(text) for own, _ in figures[-3:] if (text := own.removesuffix(".0")).isdecimal() and len(text) < 10]
    return unlike * UNLIKE_ONE_IN > len(figures) or (len(whole) == 3 and len({b - a for a, b in pairwise(whole)}) == 1)
