"""X."""

from pytheas_core.reading.damage import row_doubts
from pytheas_core.reading.grid import Chunk, Grid, PdfContext, Repairs, RowBatch, batch_to_rows
from pytheas_core.reading.limits import MAX_TABLES, MIB
from pytheas_core.reading.messages import describe_rows, quote_cell
from pytheas_core.reading.repairs import apply_repairs
from pytheas_core.reading.source import read_grids

__all__ = [
    "MAX_TABLES",
    "MIB",
    "Chunk",
    "Grid",
    "PdfContext",
    "Repairs",
    "RowBatch",
    "apply_repairs",
    "batch_to_rows",
    "describe_rows",
    "quote_cell",
    "read_grids",
    "row_doubts",
]
