"""Divide the words of one table into cells.

`TableArea` holds the table's lines and its `columns`. `header` and `body` group the lines into rows, `checks` finds the
rows that may be grouped wrongly, and `surroundings` finds the caption and notes.
"""

from pytheas_core.reading.pdf.structure.area import RowCells, TableArea, ruled_share, text_of
from pytheas_core.reading.pdf.structure.body import BodyRows
from pytheas_core.reading.pdf.structure.checks import suspect_rows, unread_marks
from pytheas_core.reading.pdf.structure.columns import find_columns
from pytheas_core.reading.pdf.structure.header import FULL_RULE, count_header_lines, header_rows
from pytheas_core.reading.pdf.structure.surroundings import SurroundingText, find_surrounding_text

__all__ = [
    "FULL_RULE",
    "BodyRows",
    "RowCells",
    "SurroundingText",
    "TableArea",
    "count_header_lines",
    "find_columns",
    "find_surrounding_text",
    "header_rows",
    "ruled_share",
    "suspect_rows",
    "text_of",
    "unread_marks",
]
