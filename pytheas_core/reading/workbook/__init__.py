"""Read a workbook into grids, one for each sheet.

The calamine library opens the workbook in a child process. `process` starts that child, `worker/` is the program that
it runs, and `read` builds grids from its answers. The other exports let `markup` treat its cells alike.
"""

from pytheas_core.reading.workbook.read import formula_doubts, read_workbook
from pytheas_core.reading.workbook.worker.cells import fill_merged, number_text
from pytheas_core.reading.workbook.worker.markup import Style
from pytheas_core.reading.workbook.worker.number_formats import parse_format

__all__ = ["Style", "fill_merged", "formula_doubts", "number_text", "parse_format", "read_workbook"]
