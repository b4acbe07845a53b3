"""How files, feeds and loads stand, as plain data for every interface. Nothing here changes a plan."""

from pytheas_core.pipeline.reports.dbt import dbt_sources
from pytheas_core.pipeline.reports.feed_status import (
    FeedStatus,
    RouteSuggestion,
    feed_statuses,
    idle_routes,
    route_suggestions,
)
from pytheas_core.pipeline.reports.health import (
    DECLARED_CHECKS,
    FEED_CHECKS,
    CheckResult,
    HeldTables,
    check_backlog,
    check_feeds,
    check_files,
)
from pytheas_core.pipeline.reports.lineage import (
    FeedMark,
    Lineage,
    column_sources,
    feed_lineage,
    feed_marks,
    source_name,
)
from pytheas_core.pipeline.reports.status import (
    DropStatus,
    FileStatus,
    TableStatus,
    drop_statuses,
    file_statuses,
    held_tables,
    stopped_files,
    unasked_questions,
)
from pytheas_core.pipeline.reports.trace import RowTrace, trace_row

__all__ = [
    "DECLARED_CHECKS",
    "FEED_CHECKS",
    "CheckResult",
    "DropStatus",
    "FeedMark",
    "FeedStatus",
    "FileStatus",
    "HeldTables",
    "Lineage",
    "RouteSuggestion",
    "RowTrace",
    "TableStatus",
    "check_backlog",
    "check_feeds",
    "check_files",
    "column_sources",
    "dbt_sources",
    "drop_statuses",
    "feed_lineage",
    "feed_marks",
    "feed_statuses",
    "file_statuses",
    "held_tables",
    "idle_routes",
    "route_suggestions",
    "source_name",
    "stopped_files",
    "trace_row",
    "unasked_questions",
]
