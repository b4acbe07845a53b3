"""The evidence about rows: what identifies a table's records, and which of them two tables share.

Nothing here decides what is loaded. The policies and the invariants both draw on it.
"""

from pytheas_core.feeds.rows.comparison import Comparison, compared_columns, identity_columns
from pytheas_core.feeds.rows.fingerprints import EMPTY_CELL, MICROSECONDS_A_DAY, Hashes, cell_codes, row_hashes
from pytheas_core.feeds.rows.index import TableIndex
from pytheas_core.feeds.rows.periods import period_of_header, without_status
from pytheas_core.feeds.rows.profile import Profiler, RowProfile, StagedTable
from pytheas_core.feeds.rows.sets import Mask, count_repeats, distinct, is_in
from pytheas_core.feeds.rows.vectors import Vector, VectorsNeeded, VectorSource, usual_vectors

__all__ = [
    "EMPTY_CELL",
    "MICROSECONDS_A_DAY",
    "Comparison",
    "Hashes",
    "Mask",
    "Profiler",
    "RowProfile",
    "StagedTable",
    "TableIndex",
    "Vector",
    "VectorSource",
    "VectorsNeeded",
    "cell_codes",
    "compared_columns",
    "count_repeats",
    "distinct",
    "identity_columns",
    "is_in",
    "period_of_header",
    "row_hashes",
    "usual_vectors",
    "without_status",
]
