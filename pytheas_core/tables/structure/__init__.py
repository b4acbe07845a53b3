"""Work out the role of each row in and around a table.

`placement` locates the tables in a grid, with `pdf_layout` for a PDF, and `cover_sheets` sets aside the parts that are
only notes. `headings` merges header rows and subheaders into labels. `totals` finds the rows that sum others, among
those that `total_candidates` proposes. `trailers` notices a cut-off export. `accounting` gives every row one class.
"""

from pytheas_core.tables.structure.accounting import count_rows, row_classes
from pytheas_core.tables.structure.cover_sheets import cover_sheet_lines
from pytheas_core.tables.structure.headings import LEVEL_SEPARATOR, group_labels, header_paths, line_of
from pytheas_core.tables.structure.placement import Placement, place_tables
from pytheas_core.tables.structure.totals import TotalFinder
from pytheas_core.tables.structure.trailers import trailer_doubts

__all__ = [
    "LEVEL_SEPARATOR",
    "Placement",
    "TotalFinder",
    "count_rows",
    "cover_sheet_lines",
    "group_labels",
    "header_paths",
    "line_of",
    "place_tables",
    "row_classes",
    "trailer_doubts",
]
