"""Work out the role of each row in and around a table.

`placement` locates the tables in a grid, with `pdf_layout` for a PDF and `header_edge` for the others. `cover_sheets`
sets aside the parts that are only notes. `trailers` notices a cut-off export. `accounting` gives every row one class.
`likeness` compares the cells of rows or columns, and by that `sideways` joins the pieces of a table on its side.
"""

from pytheas_core.tables.structure.accounting import count_rows, row_classes
from pytheas_core.tables.structure.cover_sheets import cover_sheet_lines
from pytheas_core.tables.structure.likeness import SURELY_SIDEWAYS, CellSample, mean_likeness, sideways_mixing
from pytheas_core.tables.structure.placement import Placement, place_tables
from pytheas_core.tables.structure.sideways import MAX_TURNED_ROWS
from pytheas_core.tables.structure.trailers import trailer_doubts

__all__ = [
    "MAX_TURNED_ROWS",
    "SURELY_SIDEWAYS",
    "CellSample",
    "Placement",
    "count_rows",
    "cover_sheet_lines",
    "mean_likeness",
    "place_tables",
    "row_classes",
    "sideways_mixing",
    "trailer_doubts",
]
