"""A load as OpenLineage events: its file, its warehouse table, and where each column came from."""

import os
import uuid
from pathlib import Path
from urllib.parse import urlsplit

from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import column_lineage_dataset as lineage
from openlineage.client.facet_v2 import dataset_version_dataset, output_statistics_output_dataset, schema_dataset

from pytheas_core.catalog import SourceTable
from pytheas_core.model import Column
from pytheas_core.pipeline.reports import column_sources
from pytheas_core.settings import Settings
from pytheas_core.warehouse import LINEAGE

_PRODUCER = "urn:pytheas"
# The schemes that OpenLineage's naming rules spell otherwise, and the ports that they spell out.
_SCHEMES = {"postgresql": "postgres", "gcs": "gs", "mariadb": "mysql"}
_PORTS = {"postgres": 5432, "mysql": 3306}


def events_of(table: SourceTable, settings: Settings) -> list[RunEvent]:
    """The start and the end of a loaded table's run."""
    assert table.reading and table.loaded_at
    columns, headers = table.reading.columns, column_sources(table.reading)
    space, path = _file_name(table.file.drop.url)
    source = InputDataset(
        space,
        path,
        facets={
            "schema": _schema([(header, None) for some in headers.values() for header in some]),
            "version": dataset_version_dataset.DatasetVersionDatasetFacet(table.file.sha256, producer=_PRODUCER),
        },
    )
    mapping = {each.name: _sources(space, path, each, headers[each.name]) for each in columns if each.name in headers}
    written = output_statistics_output_dataset.OutputStatisticsOutputDatasetFacet(table.row_count, producer=_PRODUCER)
    target = OutputDataset(
        *_table_name(settings.url("warehouse"), table.feed.name),
        facets={
            "schema": _schema([(column.name, column.type) for column in (*columns, *LINEAGE)]),
            "columnLineage": lineage.ColumnLineageDatasetFacet(mapping, producer=_PRODUCER),
        },
        outputFacets={"outputStatistics": written},
    )
    run = Run(str(uuid.uuid5(uuid.NAMESPACE_URL, f"{_PRODUCER}:load:{table.load}")))
    job = Job(os.environ.get("OPENLINEAGE_NAMESPACE") or "pytheas", f"load.{table.feed.name}")
    return [
        RunEvent(
            eventType=state,
            eventTime=time.isoformat(),
            producer=_PRODUCER,
            run=run,
            job=job,
            inputs=[source],
            outputs=[target],
        )
        for state, time in ((RunState.START, table.file.arrived_at), (RunState.COMPLETE, table.loaded_at))
    ]


def _schema(columns: list[tuple[str, str | None]]) -> schema_dataset.SchemaDatasetFacet:
    fields = [schema_dataset.SchemaDatasetFacetFields(name, kind) for name, kind in columns]
    return schema_dataset.SchemaDatasetFacet(fields, producer=_PRODUCER)


def _sources(space: str, path: str, column: Column, headers: list[str]) -> lineage.Fields:
    change = lineage.Transformation("DIRECT", "IDENTITY" if column.type == "text" else "TRANSFORMATION")
    return lineage.Fields([lineage.InputField(space, path, header, [change]) for header in headers])


def _file_name(url: str) -> tuple[str, str]:
    """The namespace and the name of a dropped file. Its path may have any sign in it, so it is not parsed as a URL."""
    if "://" not in url:
        return "file", url
    scheme, _, rest = url.partition("://")
    host, _, path = rest.partition("/")
    return f"{_SCHEMES.get(scheme, scheme)}://{host.rpartition('@')[2]}", path


def _table_name(url: str, feed: str) -> tuple[str, str]:
    """The namespace and the name of a warehouse table, as other producers such as dbt give them."""
    if "://" not in (url := url.removeprefix("duckdb:///")):
        return f"duckdb://{Path(url).resolve()}", f"{Path(url).stem}.{feed}"
    scheme, _, rest = url.partition("://")
    parts, scheme = urlsplit("//" + rest.rpartition("@")[2]), scheme.partition("+")[0]
    scheme = _SCHEMES.get(scheme, scheme)
    port = parts.port or _PORTS.get(scheme)
    space = f"{scheme}://{parts.hostname or ''}{f':{port}' if port else ''}"
    # MySQL has no level between a database and its tables.
    database = "" if scheme == "mysql" else parts.path.strip("/")
    return space, f"{database}.{feed}".removeprefix(".")
