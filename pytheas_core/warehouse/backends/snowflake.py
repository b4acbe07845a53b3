"""Snowflake: Parquet files go to a temporary stage, and COPY loads them inside the transaction."""

import uuid
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, Self

import pyarrow as pa
import snowflake.connector
from pyarrow import parquet
from snowflake.connector import DictCursor, errors

from pytheas_core.databases import parse_url
from pytheas_core.errors import PytheasError
from pytheas_core.model import Column
from pytheas_core.urls import explain, public
from pytheas_core.warehouse.capabilities import Capabilities, Name
from pytheas_core.warehouse.interface import LoadError, RowsByLoad, TableChange, outage
from pytheas_core.warehouse.rows import ROW_KEY, row_keys
from pytheas_core.warehouse.writers import StagingWriter

_STAGE, _SCRATCH = "_PYTHEAS.PARQUET_FILES", Name("_pytheas", "listed_rows")
# Without these, Parquet's times load as numbers, and the text \N as null.
_COPY_OPTIONS = (
    "FILE_FORMAT = (TYPE = PARQUET USE_LOGICAL_TYPE = TRUE NULL_IF = ()) "
    "MATCH_BY_COLUMN_NAME = CASE_SENSITIVE ON_ERROR = ABORT_STATEMENT PURGE = TRUE"
)


def connect(url: str, wait_seconds: float) -> "Snowflake":
    """The database at `snowflake://user:password@account/database?warehouse=NAME`. Parameters go to the connector."""
    return Snowflake(url, wait_seconds)


class Snowflake:
    """A Snowflake database as a `Warehouse`."""

    def __init__(self, url: str, wait_seconds: float) -> None:
        self._url, parts = url, parse_url(url)
        if not (parts.host and parts.database) or "/" in parts.database:
            raise PytheasError(
                f"Write {public(url)} as snowflake://user@account/database?warehouse=NAME, with no schema."
            )
        self._options: dict[str, Any] = {
            "account": parts.host,
            "user": parts.username,
            "password": parts.password,
            "database": parts.database,
            **parts.query,
            # Or the connector would probe the clouds' metadata services, to report where it runs.
            "platform_detection_timeout_seconds": 0.0,
            "session_parameters": {
                "AUTOCOMMIT": True,
                "DATE_OUTPUT_FORMAT": "YYYY-MM-DD",
                "LOCK_TIMEOUT": round(wait_seconds),
                "QUOTED_IDENTIFIERS_IGNORE_CASE": False,
                "TIMEZONE": "UTC",
            },
        }

    def __enter__(self) -> Self:
        try:
            self._connection = snowflake.connector.connect(**self._options)
            SnowflakeStatements(self._connection).set_up_session()
        except (errors.Error, OSError, ValueError) as error:
            raise outage(error, self._url) from None
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(errors.Error):
            self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator["SnowflakeStatements"]:
        sql = SnowflakeStatements(self._connection)
        try:
            yield sql
            sql.finish()
        except (errors.ProgrammingError, errors.IntegrityError, errors.DataError) as error:
            raise LoadError(explain(error, self._url)) from None
        except (errors.Error, OSError) as error:
            raise outage(error, self._url) from None
        finally:
            with suppress(errors.Error):
                sql.abandon()


class SnowflakeStatements(StagingWriter):
    """A `Transaction` on Snowflake. It begins at the first write."""

    capabilities = Capabilities(commits="rows", folds_to_upper_case=True)
    types: ClassVar = {
        "text": "VARCHAR",
        "integer": "NUMBER(19, 0)",
        "decimal": "NUMBER(38, {scale})",
        "float": "FLOAT",
        "boolean": "BOOLEAN",
        "date": "DATE",
        "time": "TIME",
        "timestamp": "TIMESTAMP_NTZ",
        "timestamptz": "TIMESTAMP_TZ",
    }

    def __init__(self, connection: Any) -> None:
        super().__init__()
        self._connection, self._is_open = connection, False

    def set_up_session(self) -> None:
        """Create the stage and the scratch table now, since that would commit a transaction."""
        self._create_schema("_pytheas")
        self.run(f"CREATE OR REPLACE TEMPORARY STAGE {_STAGE}")
        self.run(f"CREATE TABLE IF NOT EXISTS {self.table(_SCRATCH)} ({self.definitions(ROW_KEY)})")

    def run(self, query: str) -> list[tuple[Any, ...]]:
        with self._connection.cursor() as cursor:
            return list(cursor.execute(query).fetchall())

    def write(self, statement: str) -> None:
        if not self._is_open:
            self.run("BEGIN")
            self._is_open = True
        self.run(statement)

    def commit(self) -> None:
        self._end("COMMIT")

    def rollback(self) -> None:
        self._end("ROLLBACK")

    def existing(self, names: Collection[Name]) -> set[Name]:
        query = (
            "SELECT table_schema, table_name FROM information_schema.tables WHERE table_catalog = current_database()"
        )
        found = {Name(schema.lower(), table.lower()) for schema, table in self.run(query)}
        return found.intersection(names)

    def describe(self, name: Name) -> list[tuple[Any, ...]]:
        return [column[:2] for column in self.run(f"DESCRIBE TABLE {self.table(name)}")]

    def create(self, name: Name, columns: Sequence[Column]) -> None:
        self.run(f"CREATE TABLE {self.table(name)} ({self.definitions(columns)})")

    def swap(self, staging: Name, change: TableChange) -> None:
        table = self.table(change.name)
        if change.before is None:
            self._create_schema(change.name.schema)
        create = f"CREATE TABLE {table}" if change.before is None else f"CREATE OR REPLACE TABLE {table} COPY GRANTS"
        self.run(f"{create} AS SELECT * FROM {self.table(staging)}")

    def comment(self, name: Name, text: str, columns: Mapping[str, str]) -> None:
        table = self.table(name)
        self.run(f"COMMENT ON TABLE {table} IS {self.literal(text)}")
        with self._connection.cursor(DictCursor) as cursor:
            now = {each["name"].lower(): each["comment"] for each in cursor.execute(f"DESCRIBE TABLE {table}")}
        for column, remark in columns.items():
            if now[column] != remark:
                self.run(f"ALTER TABLE {table} ALTER COLUMN {self.column(column)} COMMENT {self.literal(remark)}")

    def append(self, name: Name, columns: Sequence[Column], rows: pa.RecordBatchReader) -> None:
        # COPY passes over a file that it has loaded before, so each append has a folder of its own.
        place, spelled = f"@{_STAGE}/{uuid.uuid4().hex}/", [*map(self.capabilities.spell, rows.schema.names)]
        files = 0
        with TemporaryDirectory() as folder:
            # Snowflake loads many files at once, and one file on one thread.
            for files, batch in enumerate(filter(len, rows), 1):
                file = Path(folder, f"{files}.parquet")
                parquet.write_table(pa.Table.from_arrays(batch.columns, spelled), file, store_schema=False)
                self.run(f"PUT {self.literal(f'file://{file.as_posix()}')} {place} AUTO_COMPRESS = FALSE")
                file.unlink()
        if files:
            self.write(f"COPY INTO {self.table(name)} FROM {place} {_COPY_OPTIONS}")

    def table_of(self, rows: RowsByLoad) -> str:
        self.write(f"DELETE FROM {self.table(_SCRATCH)}")
        self.append(_SCRATCH, ROW_KEY, row_keys(rows))
        return self.table(_SCRATCH)

    def literal(self, text: str) -> str:
        """A backslash escapes here."""
        return super().literal(text.replace("\\", "\\\\"))

    def _create_schema(self, name: str) -> None:
        # IF NOT EXISTS would still need the right to create schemas.
        schema = self.capabilities.spell(name)
        query = "SELECT schema_name FROM information_schema.schemata WHERE catalog_name = current_database()"
        if (schema,) not in self.run(query):
            self.run(f"CREATE SCHEMA IF NOT EXISTS {self.quote(schema)}")

    def _end(self, statement: str) -> None:
        if self._is_open:
            self._is_open = False
            self.run(statement)
