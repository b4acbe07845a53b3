"""Reduce a grid of any size to the few rows that decide its layout.

`find_odd_rows` makes the one pass over every cell. `Outline` keeps the odd rows, their neighbours and the ends of the
grid. `search_outline` runs a search on those rows, and extends its result to the rest.
"""

from pytheas_core.discovery.outline.odd_rows import BLANK, OddRows, find_odd_rows
from pytheas_core.discovery.outline.outline import Outline
from pytheas_core.discovery.outline.search import search_outline

__all__ = ["BLANK", "OddRows", "Outline", "find_odd_rows", "search_outline"]
