"""Read the tables of HTML and SpreadsheetML, which many systems export under the name `.xls`.

Both are parsed as streams, and `sheet.SheetBuilder` lays their rows out as a spreadsheet would.
"""

from pytheas_core.reading.markup.html import read_html
from pytheas_core.reading.markup.spreadsheet_ml import read_spreadsheet_ml

__all__ = ["read_html", "read_spreadsheet_ml"]
