"""SpreadsheetML, the XML workbook of Excel 2003. Each sheet that holds a value gives a grid."""

import re
from dataclasses import replace
from typing import IO

from pytheas_core.reading.context import ReadContext
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.registry import FileFormat, opening_text

_OPENING = re.compile(rb"(?:<[?!][^>]*+>\s*+)*+<(?:\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet")


def _read(file: IO[bytes], context: ReadContext) -> list[Grid]:
    from pytheas_core.reading.markup import read_spreadsheet_ml

    grids = read_spreadsheet_ml(file, context.spill, context.hints_for_sheet)
    return [replace(grid, part=context.new_part(grid.part)) for grid in grids]


FORMAT = FileFormat(matches=lambda file: bool(_OPENING.match(opening_text(file))), read=_read)
