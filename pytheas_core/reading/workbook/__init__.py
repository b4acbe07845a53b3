"""Read a workbook into grids, one for each sheet.

The calamine library opens the workbook in a child process. `process` starts that child, `worker/` is the program that
it runs, and `read` builds grids from its answers.
"""

from pytheas_core.reading.workbook.read import read_workbook

__all__ = ["read_workbook"]
