"""BigQuery: a load job puts Parquet into a scratch table, and one script moves the rows and writes the ledger."""

import uuid
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from tempfile import TemporaryFile
from typing import Any, ClassVar, Self

import pyarrow as pa
from google.api_core.exceptions import BadRequest, GoogleAPIError, NotFound
from google.auth.credentials import AnonymousCredentials
from google.auth.exceptions import GoogleAuthError
from google.cloud import bigquery
from pyarrow import parquet

from pytheas_core.databases import parse_url
from pytheas_core.errors import PytheasError
from pytheas_core.model import Column
from pytheas_core.urls import explain, public
from pytheas_core.warehouse.capabilities import Capabilities, Name
from pytheas_core.warehouse.interface import LoadError, RowsByLoad, TableChange, outage
from pytheas_core.warehouse.rows import ROW_KEY, row_keys
from pytheas_core.warehouse.writers import StagingWriter

# Its tables expire, so a crash leaves nothing for good.
_SCRATCH, _SCRATCH_MILLISECONDS = "_pytheas_scratch", 24 * 3600 * 1000
# The digits that NUMERIC has before and after the point. BIGNUMERIC has 38 on each side.
_NUMERIC_DIGITS, _NUMERIC_DECIMALS = 29, 9
_TABLE_DESCRIPTION, _COLUMN_DESCRIPTION = 16_384, 1_024
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"})
_FAULTS = (GoogleAPIError, GoogleAuthError, OSError)


def connect(url: str, wait_seconds: float) -> "BigQuery":
    """The project at `bigquery://project?location=EU`. Each schema is a dataset."""
    return BigQuery(url)


class BigQuery:
    """A BigQuery project as a `Warehouse`."""

    def __init__(self, url: str) -> None:
        self._url, parts = url, parse_url(url)
        if not parts.host or parts.database or parts.query.keys() - {"location", "emulator"}:
            raise PytheasError(f"Write {public(url)} as bigquery://project or bigquery://project?location=EU.")
        self._options: dict[str, Any] = {"project": parts.host, "location": parts.query.get("location")}
        if emulator := parts.query.get("emulator"):
            credentials: Any = AnonymousCredentials
            self._options |= {"client_options": {"api_endpoint": emulator}, "credentials": credentials()}

    def __enter__(self) -> Self:
        with self._reachable():
            self._client = bigquery.Client(**self._options)
        return self

    def __exit__(self, *error: object) -> None:
        self._client.close()

    @contextmanager
    def transaction(self) -> Iterator["BigQueryStatements"]:
        sql = BigQueryStatements(self._client)
        with self._reachable():
            try:
                yield sql
                sql.finish()
            finally:
                with suppress(*_FAULTS):
                    sql.abandon()

    @contextmanager
    def _reachable(self) -> Iterator[None]:
        try:
            yield
        except BadRequest as error:
            raise LoadError(explain(error, self._url)) from None
        except _FAULTS as error:
            raise outage(error, self._url) from None


class BigQueryStatements(StagingWriter):
    """A `Transaction` on BigQuery. Writes wait, and run as one script at the commit or before the next query."""

    capabilities = Capabilities(commits="rows")
    types: ClassVar = {
        "text": "STRING",
        "integer": "INT64",
        "float": "FLOAT64",
        "boolean": "BOOL",
        "date": "DATE",
        "time": "TIME",
        "timestamp": "DATETIME",
        "timestamptz": "TIMESTAMP",
    }

    def __init__(self, client: bigquery.Client) -> None:
        super().__init__()
        self._client = client
        self._script: list[str] = []
        self._datasets: set[str] = set()

    def run(self, query: str) -> list[tuple[Any, ...]]:
        self.commit()
        return [tuple(row.values()) for row in self._client.query(query).result()]

    def write(self, statement: str) -> None:
        self._script.append(statement)

    def commit(self) -> None:
        statements, self._script = self._script, []
        if statements:
            self._client.query(";\n".join(["BEGIN TRANSACTION", *statements, "COMMIT TRANSACTION;"])).result()

    def rollback(self) -> None:
        self._script.clear()

    def change_rows(self, change: TableChange) -> None:
        """A script outlives a client that is killed, and may commit these very rows after this run has looked."""
        super().change_rows(replace(change, deleted={*change.deleted, *change.added}))

    def existing(self, names: Collection[Name]) -> set[Name]:
        found = set()
        for schema in {name.schema for name in names}:
            with suppress(NotFound):
                found |= {Name(schema, table.table_id) for table in self._client.list_tables(_dataset(schema))}
        return found.intersection(names)

    def describe(self, name: Name) -> list[tuple[Any, ...]]:
        return [(field.name, field.field_type) for field in self._client.get_table(self._reference(name)).schema]

    def create(self, name: Name, columns: Sequence[Column]) -> None:
        self._create_dataset(name.schema)
        self._client.create_table(bigquery.Table(self._reference(name), self._fields(columns)))

    def drop(self, name: Name) -> None:
        self._client.delete_table(self._reference(name), not_found_ok=True)

    def swap(self, staging: Name, change: TableChange) -> None:
        self._create_dataset(change.name.schema)
        create = "CREATE TABLE" if change.before is None else "CREATE OR REPLACE TABLE"
        self.run(f"{create} {self.table(change.name)} AS SELECT * FROM {self.table(staging)}")

    def comment(self, name: Name, text: str, columns: Mapping[str, str]) -> None:
        table = self._client.get_table(self._reference(name))
        fields = [field.to_api_repr() for field in table.schema]
        remarks = {column: {"description": remark[:_COLUMN_DESCRIPTION]} for column, remark in columns.items()}
        described = [field | remarks.get(field["name"], {}) for field in fields]
        # A table takes only a few updates of its metadata in a row.
        if (table.description or "", fields) != (text[:_TABLE_DESCRIPTION], described):
            table.description, table.schema = text[:_TABLE_DESCRIPTION], described
            self._client.update_table(table, ["description", "schema"])

    def append(self, name: Name, columns: Sequence[Column], rows: pa.RecordBatchReader) -> None:
        names = ", ".join(self.column(column.name) for column in columns)
        self.write(f"INSERT INTO {self.table(name)} ({names}) {self._uploaded(columns, rows)}")

    def table_of(self, rows: RowsByLoad) -> str:
        return f"({self._uploaded(ROW_KEY, row_keys(rows))})"

    def type(self, column: Column) -> str:
        if column.type != "decimal":
            return super().type(column)
        return "NUMERIC" if column.digits <= _NUMERIC_DIGITS and column.decimals <= _NUMERIC_DECIMALS else "BIGNUMERIC"

    def table(self, name: Name) -> str:
        return f"{self.quote(_dataset(name.schema))}.{self.quote(name.table)}"

    def quote(self, name: str) -> str:
        return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"

    def literal(self, text: str) -> str:
        return f"'{text.translate(_ESCAPES)}'"

    def _uploaded(self, columns: Sequence[Column], rows: pa.RecordBatchReader) -> str:
        """Load some rows into a scratch table, and return the query of them."""
        scratch = Name(_SCRATCH, f"rows_{uuid.uuid4().hex}")
        # A load job takes fewer column names than a table does.
        numbered = [replace(column, name=f"c{place}") for place, column in enumerate(columns)]
        self.create(scratch, numbered)
        self._staged.append(scratch)
        # Without the schema, a timestamp with no zone would be taken to be in UTC.
        job = bigquery.LoadJobConfig(source_format="PARQUET", schema=self._fields(numbered))
        schema = pa.schema(zip((column.name for column in numbered), rows.schema.types, strict=True))
        with TemporaryFile() as file:
            with parquet.ParquetWriter(file, schema, store_schema=False) as writer:
                for batch in rows:
                    writer.write_batch(batch.rename_columns(schema.names))
            self._client.load_table_from_file(file, self._reference(scratch), rewind=True, job_config=job).result()
        values = (f"c{place} AS {self.column(column.name)}" for place, column in enumerate(columns))
        return f"SELECT {', '.join(values)} FROM {self.table(scratch)}"

    def _fields(self, columns: Sequence[Column]) -> list[bigquery.SchemaField]:
        return [bigquery.SchemaField(column.name, self.type(column)) for column in columns]

    def _create_dataset(self, schema: str) -> None:
        if schema in self._datasets:
            return
        dataset = bigquery.Dataset(f"{self._client.project}.{_dataset(schema)}")
        dataset.default_table_expiration_ms = _SCRATCH_MILLISECONDS if schema == _SCRATCH else None
        # Looking first spares the right to create datasets.
        try:
            self._client.get_dataset(dataset.reference)
        except NotFound:
            self._client.create_dataset(dataset, exists_ok=True)
        self._datasets.add(schema)

    def _reference(self, name: Name) -> bigquery.TableReference:
        return bigquery.DatasetReference(self._client.project, _dataset(name.schema)).table(name.table)


def _dataset(schema: str) -> str:
    """A dataset's name may have only ASCII letters, digits and underscores."""
    return schema if schema.isascii() else f"xn__{schema.encode('punycode').decode().replace('-', '_')}"
