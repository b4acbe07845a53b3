"""What a reviewer's interface shows and does, as plain data, so that no interface touches the catalog.

`listings` has the paged lists, and `details` everything about one table or feed. `previews` tries a reviewer's unsaved
changes on a file that `cache` keeps parsed. `submitting` records them through `pipeline.decisions`.
"""

from pytheas_core.pipeline.reviewing.cache import PreviewCache
from pytheas_core.pipeline.reviewing.details import (
    FeedDetails,
    FileDetails,
    RereadTable,
    TableBrief,
    TableDetails,
    feed_details,
    open_original,
    reread_table,
    table_details,
    table_picture,
    table_reading,
)
from pytheas_core.pipeline.reviewing.listings import (
    DecisionSummary,
    FeedSummary,
    ListFilters,
    ListPage,
    QueueGroup,
    RefusedFile,
    ReviewQueue,
    TableSummary,
    TableVersion,
    list_decisions,
    list_feeds,
    list_refused,
    list_tables,
    next_held,
    review_queue,
)
from pytheas_core.pipeline.reviewing.previews import Position, TablePreview, UnsavedChanges, preview_table
from pytheas_core.pipeline.reviewing.submitting import BackgroundSettler, ReviewResult, submit_review, undo_reviews

__all__ = [
    "BackgroundSettler",
    "DecisionSummary",
    "FeedDetails",
    "FeedSummary",
    "FileDetails",
    "ListFilters",
    "ListPage",
    "Position",
    "PreviewCache",
    "QueueGroup",
    "RefusedFile",
    "RereadTable",
    "ReviewQueue",
    "ReviewResult",
    "TableBrief",
    "TableDetails",
    "TablePreview",
    "TableSummary",
    "TableVersion",
    "UnsavedChanges",
    "feed_details",
    "list_decisions",
    "list_feeds",
    "list_refused",
    "list_tables",
    "next_held",
    "open_original",
    "preview_table",
    "reread_table",
    "review_queue",
    "submit_review",
    "table_details",
    "table_picture",
    "table_reading",
    "undo_reviews",
]
