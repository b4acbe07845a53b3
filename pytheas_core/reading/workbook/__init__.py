"""X."""

from pytheas_core.reading.workbook.read import read_workbook

__all__ = ["read_workbook"]
