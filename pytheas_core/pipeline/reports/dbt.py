"""The loaded feeds as the sources of a dbt project, for dbt 1.10 and later."""

import math
from datetime import timedelta
from pathlib import Path
from typing import Any

from pytheas_core.model import Column
from pytheas_core.pipeline.reports.feed_status import FeedStatus, feed_statuses
from pytheas_core.pipeline.reports.lineage import feed_lineage, feed_marks, source_name
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.tables import arrow_type
from pytheas_core.warehouse import LOADS, Name

# Until a feed has a usual gap, it is taken to be no slower than monthly.
_STALE_AFTER = timedelta(days=35)
_SQL_TYPES = {None: "text", "integer": "bigint", "float": "double precision"}


def dbt_sources(workspace: Workspace, key_prefix: str) -> dict[str, Any]:
    """The content of a `sources.yml`, with a source for each schema. Each asset key starts with `key_prefix`."""
    loaded = {mark.name for mark in feed_marks(workspace) if mark.version or mark.row_count}
    schemas: dict[str, list[dict[str, Any]]] = {}
    for feed in feed_statuses(workspace, loaded):
        schemas.setdefault(Name.parse(feed.name).schema, []).append(_table(workspace, feed, key_prefix))
    # Feeds are named after files, so a name may be a word of SQL.
    quoting = {"schema": True, "identifier": True}
    sources = [
        {
            "name": schema,
            "schema": _stored_schema(workspace, schema),
            "loader": "Pytheas",
            "quoting": dict(quoting),
            "tables": tables,
        }
        for schema, tables in schemas.items()
    ]
    return {"version": 2, "sources": sources}


def _stored_schema(workspace: Workspace, schema: str) -> str:
    """In a DuckDB file, the feeds of a schema that has the file's own name are kept in `main`."""
    place = workspace.settings.url("warehouse").removeprefix("duckdb:///")
    return "main" if "://" not in place and Path(place).stem.lower() == schema else schema


def _table(workspace: Workspace, feed: FeedStatus, key_prefix: str) -> dict[str, Any]:
    name, latest = Name.parse(feed.name), feed_lineage(workspace, feed.name, 1).latest
    titles = [
        f"{each.status.reading.title}\n\n" for each in latest if each.status.reading and each.status.reading.title
    ]
    declared = feed.declaration.columns if feed.declaration else ()
    said = {column.name: column.description for column in declared}
    titles = [f"{feed.declaration.description}\n\n"] if feed.declaration and feed.declaration.description else titles
    example = latest[0].path if latest else feed.paths[-1]
    hours = math.ceil((feed.quiet_limit or _STALE_AFTER) / timedelta(hours=1))
    return {
        "name": name.table,
        "description": _as_text(f"{''.join(titles)}Loaded from files such as {example}, with the policy {feed.mode}."),
        "config": {
            # A feed's name has only letters, digits and underscores around its dot.
            "loaded_at_query": f"select max(loaded_at) from {LOADS} where feed = '{feed.name}'",
            "freshness": None if feed.is_retired else {"warn_after": {"count": hours, "period": "hour"}},
            "meta": {"dagster": {"asset_key": [key_prefix, *name]}},
        },
        "columns": [
            {
                "name": each.name,
                "data_type": _sql_type(each),
                "description": _as_text(said.get(each.name) or _description(each)),
                "quote": True,
            }
            for each in feed.table_columns
        ],
    }


def _sql_type(column: Column) -> str:
    if column.type == "decimal":
        exact = arrow_type(column)
        return f"decimal({exact.precision}, {exact.scale})"
    return _SQL_TYPES.get(column.type, str(column.type))


def _description(column: Column) -> str:
    if column.position is None:
        return column.title or "Added by Pytheas"
    unit = f", in {column.unit}" if column.unit else ""
    return " ".join((f"“{source_name(column)}” in the files{unit}.", *column.notes))


def _as_text(description: str) -> str:
    """dbt renders a description as a template, and its docs site shows the result as Markdown."""
    return description.translate({ord(sign): f"&#{ord(sign)};" for sign in "{<["})
