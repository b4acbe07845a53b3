"""Report each feed whose table has changed to Dagster, whether a run or the command line loaded it."""

from collections.abc import Iterator, Sequence

import dagster as dg

from pytheas_core.model import Column
from pytheas_core.pipeline.reports import FeedMark, FeedStatus, Lineage, feed_lineage, feed_statuses
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.warehouse import LINEAGE
from pytheas_dagster import markdown
from pytheas_dagster.project import Feeds, Project

_DATA_VERSION = "dagster/data_version"
_PREVIEW_COLUMNS = 30


def unreported_feeds(instance: dg.DagsterInstance, feeds: Feeds) -> Feeds:
    """Return the feeds whose loaded revision differs from their asset's last materialization."""
    records = instance.get_asset_records([spec.key for spec in feeds.values()])
    events = (last.asset_materialization for record in records if (last := record.asset_entry.last_materialization))
    reported = {event.asset_key: event.tags.get(_DATA_VERSION) for event in events if event and event.tags}
    return {feed: spec for feed, spec in feeds.items() if feed.loaded_revision not in (None, reported.get(spec.key))}


def materializations(project: Project, workspace: Workspace, feeds: Feeds) -> Iterator[dg.AssetMaterialization]:
    """Yield a materialization for each feed, with its schema, its lineage and a preview."""
    statuses = {status.name: status for status in feed_statuses(workspace, {feed.name for feed in feeds})}
    for feed, spec in feeds.items():
        lineage = feed_lineage(workspace, feed.name, markdown.MAX_ROWS)
        metadata = _schema_metadata(project, feed, statuses[feed.name]) | _lineage_metadata(project, lineage)
        yield dg.AssetMaterialization(spec.key, metadata=metadata, tags={_DATA_VERSION: str(feed.loaded_revision)})


def _schema_metadata(project: Project, feed: FeedMark, status: FeedStatus) -> markdown.Metadata:
    columns = [*sorted(status.columns, key=lambda column: column.name.startswith("_")), *LINEAGE]
    from_files = [column for column in status.columns if column.position is not None]
    sources = [project.specs[name].key for name in feed.drops]
    deps = {column.name: [dg.TableColumnDep(key, _source(column)) for key in sources] for column in from_files}
    mapping = ((column.name, column.type, column.unit, _source(column)) for column in from_files)
    return {
        "dagster/table_name": feed.name,
        "dagster/row_count": status.row_count,
        "dagster/column_schema": dg.TableSchema(
            [dg.TableColumn(each.name, each.type or "empty", markdown.code(each.title) or None) for each in columns]
        ),
        "dagster/column_lineage": dg.TableColumnLineage(deps),
        # Only Dagster+ draws the entry above.
        "column_sources": markdown.table(("Column", "Type", "Unit", "In the file"), mapping),
    }


def _source(column: Column) -> str:
    return column.title or f"column {column.position}"


def _lineage_metadata(project: Project, lineage: Lineage) -> markdown.Metadata:
    if not lineage.latest:
        return {"tables": 0}
    files = (
        (
            markdown.review_link(table, project.review_url),
            table.place(path),
            f"{table.reading.layout.first} to {table.reading.layout.last}",
            table.row_count,
            f"{table.confidence:.2f}",
            table.load,
        )
        for path, table in lineage.latest
        if table.reading
    )
    return {
        "tables": lineage.tables,
        "confidence": lineage.lowest_confidence,
        "files": markdown.table(("Table", "File", "Its rows", "Rows loaded", "Confidence", "_load"), files),
        "preview": _preview(lineage.preview),
        "csvw": dg.MetadataValue.json(lineage.csvw),
    }


def _preview(rows: Sequence[dict[str, object]]) -> dg.MetadataValue[str]:
    if not rows:
        return dg.MetadataValue.md("The latest table has no rows to show.")
    names = list(rows[0])[:_PREVIEW_COLUMNS]
    return markdown.table(names, ([row[name] for name in names] for row in rows))
