"""The catalog remembers what arrived and what people decided, in SQLite or PostgreSQL.

`models` has its tables, `lifecycle` every change of a file's state, `queries` the lookups that several steps share, and
`staging` what is known of the staged rows.
"""

from pytheas_core.catalog import lifecycle
from pytheas_core.catalog.catalog import Catalog, new_table_ids
from pytheas_core.catalog.models import (
    NEXT_TURN,
    Announcement,
    Claim,
    Decision,
    Drop,
    Feed,
    File,
    GateState,
    JobResult,
    LearnedModel,
    Revision,
    Scope,
    SourceTable,
    StagedRows,
    TableState,
    UnreadDrop,
)
from pytheas_core.catalog.queries import (
    ACTIVE,
    HELD,
    active_decisions,
    feeds_of_family,
    find_drops,
    held_by_feed,
    next_turn,
    queue,
    stopped,
    table_by_id,
)
from pytheas_core.catalog.staging import SavedVectors, save_staged_tables, save_vectors, unsaved_vectors
from pytheas_core.catalog.types import adapter, now

__all__ = [
    "ACTIVE",
    "HELD",
    "NEXT_TURN",
    "Announcement",
    "Catalog",
    "Claim",
    "Decision",
    "Drop",
    "Feed",
    "File",
    "GateState",
    "JobResult",
    "LearnedModel",
    "Revision",
    "SavedVectors",
    "Scope",
    "SourceTable",
    "StagedRows",
    "TableState",
    "UnreadDrop",
    "active_decisions",
    "adapter",
    "feeds_of_family",
    "find_drops",
    "held_by_feed",
    "lifecycle",
    "new_table_ids",
    "next_turn",
    "now",
    "queue",
    "save_staged_tables",
    "save_vectors",
    "stopped",
    "table_by_id",
    "unsaved_vectors",
]
