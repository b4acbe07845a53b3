"""PostgreSQL: SQLAlchemy for the statements, and COPY for the rows."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

import psycopg2
import pyarrow as pa
import sqlalchemy as sa
from pyarrow import csv
from sqlalchemy.exc import DBAPIError
from sqlalchemy.types import TypeEngine

from pytheas_core.model import Column
from pytheas_core.warehouse.backends._postgresql_views import views_set_aside
from pytheas_core.warehouse.backends._sqlalchemy import AnyDatabase, Statements
from pytheas_core.warehouse.columns import VISIBLE_NUL
from pytheas_core.warehouse.interface import Name

_LEDGER_LOCK = 0x70797403
# Arrow quotes every string and leaves nulls bare, which is how COPY tells them apart.
_AS_CSV = csv.WriteOptions(include_header=False, batch_size=8192)


def connect(url: str, wait_seconds: float) -> "PostgreSQL":
    """The PostgreSQL database at a URL."""
    return PostgreSQL(url, wait_seconds)


class PostgreSQL(AnyDatabase):
    """A PostgreSQL database as a `Warehouse`."""

    def _begin(self, connection: sa.Connection) -> Statements:
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = {max(1, round(self._wait_seconds * 1000))}")
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LEDGER_LOCK)))
        return PostgreSQLStatements(connection)


class PostgreSQLStatements(Statements):
    """A `Transaction` on PostgreSQL."""

    def type(self, column: Column) -> TypeEngine[Any]:
        # Unbounded, so that more decimals never need an ALTER.
        return sa.Numeric() if column.type == "decimal" else super().type(column)

    def retype(self, name: Name, old: Column, new: Column, *, keep_values: bool) -> None:
        if not self.same_type(old, new):
            table = self.connection.dialect.identifier_preparer.format_table(self.table(name))
            with views_set_aside(self.connection, table, new.name):
                super().retype(name, old, new, keep_values=keep_values)

    def tests_for(self, column: sa.ColumnElement[int], values: list[int]) -> Iterator[sa.ColumnElement[bool]]:
        # One statement, since each would scan the whole table.
        yield column.in_(sa.select(sa.func.unnest(sa.literal(values, sa.ARRAY(sa.BigInteger)))))

    def append(self, name: Name, columns: Sequence[Column], rows: pa.RecordBatchReader) -> None:
        names = self.connection.dialect.identifier_preparer
        listed = ", ".join(map(names.quote_identifier, rows.schema.names))
        copy = f"COPY {names.format_table(self.table(name))} ({listed}) FROM STDIN (FORMAT csv, ENCODING 'UTF8')"
        cursor = self.connection.connection.cursor()
        try:
            cursor.copy_expert(copy, _CsvStream(rows))
        except psycopg2.Error as error:
            raise DBAPIError.instance(None, None, error, psycopg2.Error) from None


class _CsvStream:
    """COPY sends whatever a read returns, so the server works on one batch while the next is written."""

    def __init__(self, rows: pa.RecordBatchReader) -> None:
        self._batches = (batch for batch in rows if len(batch))

    def read(self, size: int) -> bytes:
        text = io.BytesIO()
        if (batch := next(self._batches, None)) is not None:
            csv.write_csv(batch, text, _AS_CSV)
        return text.getvalue().replace(b"\0", VISIBLE_NUL.encode())
