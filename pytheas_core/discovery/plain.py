"""The file that leaves nothing to decide: a row of names over rows with figures, and no other break in it."""

import re
from itertools import pairwise

import numpy as np

from pytheas_core.discovery.scan import BLANK, OddRows
from pytheas_core.discovery.words import is_null_like
from pytheas_core.layout import Layout
from pytheas_core.reading.grid import Grid

FEWEST_ROWS = 10

_NAME = re.compile(r"[^\W\d].{0,79}", re.DOTALL)
_FIGURE = re.compile(r"-?[$£€]?\d")
_AMOUNT = re.compile(r"^-|[\d.,]")


def plain_layout(grid: Grid, odd: OddRows) -> Layout | None:
    breaks, blanks = odd.numbers[odd.shapes != BLANK], odd.numbers[odd.shapes == BLANK]
    last = grid.row_count - len(blanks)
    if breaks[:3].tolist() != [1, 2] or last < FEWEST_ROWS or (len(blanks) and blanks[0] <= last):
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
    """Whether the figures of the first row are spelled unlike those below them, or count in equal steps."""
    unlike = sum(_AMOUNT.sub("", own) != _AMOUNT.sub("", below) for own, below in figures)
    whole = [int(text) for own, _ in figures[-3:] if (text := own.removesuffix(".0")).isdecimal() and len(text) < 10]
    return unlike * 4 > len(figures) or (len(whole) == 3 and len({b - a for a, b in pairwise(whole)}) == 1)
