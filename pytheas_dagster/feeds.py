"""Report each feed whose table has changed to Dagster, whether a run or the command line loaded it."""

from collections.abc import Iterator, Sequence

import dagster as dg

from pytheas_core.phrases import moment, rounded_down
from pytheas_core.pipeline.reports import (
    FeedMark,
    FeedStatus,
    Lineage,
    column_sources,
    feed_lineage,
    feed_statuses,
    source_name,
)
from pytheas_core.pipeline.workspace import Workspace
from pytheas_dagster import markdown
from pytheas_dagster.project import Feeds, Project

_DATA_VERSION = "dagster/data_version"
_PREVIEW_COLUMNS = 30


def unreported_feeds(instance: dg.DagsterInstance, feeds: Feeds) -> Feeds:
    """Return the feeds whose version differs from their asset's last materialization."""
    records = instance.get_asset_records([spec.key for spec in feeds.values()])
    events = (last.asset_materialization for record in records if (last := record.asset_entry.last_materialization))
    reported = {event.asset_key: event.tags.get(_DATA_VERSION) for event in events if event and event.tags}
    return {feed: spec for feed, spec in feeds.items() if feed.version not in (None, reported.get(spec.key))}


def materializations(project: Project, workspace: Workspace, feeds: Feeds) -> Iterator[dg.AssetMaterialization]:
    """Yield a materialization for each feed, with its schema, its lineage and a preview."""
    statuses = {status.name: status for status in feed_statuses(workspace, {feed.name for feed in feeds})}
    for feed, spec in feeds.items():
        lineage = feed_lineage(workspace, feed.name, markdown.MAX_ROWS)
        metadata = _schema_metadata(project, feed, statuses[feed.name], lineage) | _lineage_metadata(workspace, lineage)
        yield dg.AssetMaterialization(spec.key, metadata=metadata, tags={_DATA_VERSION: str(feed.version)})


def _schema_metadata(project: Project, feed: FeedMark, status: FeedStatus, lineage: Lineage) -> markdown.Metadata:
    columns, headers = status.table_columns, _headers(status, lineage)
    drops = [project.specs[name].key for name in feed.drops]
    deps = {name: [dg.TableColumnDep(key, each) for key in drops for each in some] for name, some in headers.items()}
    mapping = (
        (each.name, each.type, each.unit, ", ".join(headers[each.name])) for each in columns if each.name in headers
    )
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


def _headers(status: FeedStatus, lineage: Lineage) -> dict[str, list[str]]:
    """Return what each column is called in the files. Each sender to a declared table has names of its own."""
    if not status.declaration:
        return {column.name: [source_name(column)] for column in status.columns if column.position is not None}
    found: dict[str, list[str]] = {}
    for reading in filter(None, (table.status.reading for table in lineage.latest)):
        for name, headers in column_sources(reading).items():
            found[name] = list(dict.fromkeys((*found.get(name, ()), *headers)))
    return found


def _lineage_metadata(workspace: Workspace, lineage: Lineage) -> markdown.Metadata:
    if not lineage.latest:
        return {"tables": 0}
    # Dagster's panel is narrow and cuts off what does not fit, so the columns that identify a load come first.
    headers = ("_load", "Loaded", "File", "Decision", "Rows")
    files = (
        (
            markdown.review_link(table.status, workspace.settings.review_url, table.status.load),
            moment(table.loaded_at),
            table.status.place(table.path),
            table.decision or f"Passed at {rounded_down(table.status.confidence)}",
            f"{table.status.row_count:,} ({reading.layout.first} to {reading.layout.last})",
        )
        for table in lineage.latest
        if (reading := table.status.reading)
    )
    return {
        "last_loaded": dg.MetadataValue.text(lineage.latest[0].status.place(lineage.latest[0].path)),
        "tables": lineage.tables,
        "confidence": lineage.lowest_confidence,
        "files": markdown.table(headers, files, lineage.tables),
        "preview": _preview(lineage.preview),
        "csvw": dg.MetadataValue.json(lineage.csvw),
    }


def _preview(rows: Sequence[dict[str, object]]) -> dg.MetadataValue[str]:
    if not rows:
        return dg.MetadataValue.md("The latest table has no rows to show.")
    names = list(rows[0])[:_PREVIEW_COLUMNS]
    return markdown.table(names, ([row[name] for name in names] for row in rows))
