"""The three ways to apply a `TableChange`, one for each value of `Capabilities.commits`.

`InPlaceWriter` alters the table inside the transaction. `StagingWriter` builds a table with other columns beside the
old one and swaps them. `Lake` makes one commit of files. `SqlText` has the statements that SQL dialects share.
"""

from pytheas_core.warehouse.writers.in_place import InPlaceWriter
from pytheas_core.warehouse.writers.lake import Lake, LakeCommit, LakeTable
from pytheas_core.warehouse.writers.sql_text import SqlText
from pytheas_core.warehouse.writers.staging import StagingWriter

__all__ = ["InPlaceWriter", "Lake", "LakeCommit", "LakeTable", "SqlText", "StagingWriter"]
