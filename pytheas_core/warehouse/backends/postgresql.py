"""PostgreSQL: SQLAlchemy for the statements, and COPY for the rows."""

import io
import re
from collections.abc import Sequence

import psycopg2
import pyarrow as pa
import sqlalchemy as sa
from pyarrow import csv
from sqlalchemy.exc import DBAPIError

from pytheas_core.model import Column
from pytheas_core.warehouse.backends._postgresql_views import views_set_aside
from pytheas_core.warehouse.backends._sqlalchemy import AnyDatabase, Statements
from pytheas_core.warehouse.capabilities import Name
from pytheas_core.warehouse.columns import VISIBLE_NUL
from pytheas_core.warehouse.interface import Announce, LoadError, TableChange

_LEDGER_LOCK = 0x70797403
_LACKS_IDENTITY = sa.text("""
    SELECT true FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.oid = CAST(:table AS regclass) AND c.relreplident = 'd'
      AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)
      AND EXISTS (SELECT FROM pg_publication_tables WHERE schemaname = n.nspname AND tablename = c.relname)
""")
# Arrow quotes every string and leaves nulls bare, which is how COPY tells them apart.
_AS_CSV = csv.WriteOptions(include_header=False, batch_size=8192)


def connect(url: str, wait_seconds: float) -> AnyDatabase:
    """The PostgreSQL database at a URL. Whatever driver that names, COPY goes through psycopg2."""

    def begin(connection: sa.Connection) -> Statements:
        # Both end with the transaction, since a pooler then gives the connection to another client. A load idles while
        # it reads the store.
        connection.exec_driver_sql(
            f"SET LOCAL lock_timeout = {max(1, round(wait_seconds * 1000))}; "
            "SET LOCAL idle_in_transaction_session_timeout = 0"
        )
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LEDGER_LOCK)))
        return PostgreSQLStatements(connection)

    return AnyDatabase(re.sub(r"^\w+\+\w+:", "postgresql:", url), wait_seconds, begin)


class PostgreSQLStatements(Statements):
    """A `Transaction` on PostgreSQL."""

    rows_in_json = "SELECT key, CAST(json_array_elements_text(value) AS bigint) FROM json_each(CAST(:rows AS json))"

    def apply(self, change: TableChange, announce: Announce) -> None:
        if change.before is not None and self.connection.scalar(_LACKS_IDENTITY, {"table": self._quoted(change.name)}):
            # Without this, a publication forbids deleting from a table that has no key.
            self.connection.execute(sa.text(f"ALTER TABLE {self._quoted(change.name)} REPLICA IDENTITY FULL"))
        super().apply(change, announce)

    def create(self, name: Name, columns: Sequence[Column]) -> None:
        may_create = sa.func.has_database_privilege(sa.func.current_database(), "CREATE")
        if not (sa.inspect(self.connection).has_schema(name.schema) or self.connection.scalar(may_create.select())):
            role = self.connection.scalar(sa.func.quote_ident(sa.func.current_user()).select())
            raise LoadError(
                f"The role {role} may not create the schema {name.schema}. "
                f'Have an administrator run: CREATE SCHEMA "{name.schema}" AUTHORIZATION {role}'
            )
        super().create(name, columns)

    def retype(self, name: Name, old: Column, new: Column, *, keep_values: bool) -> None:
        if not self.same_type(old, new):
            with views_set_aside(self.connection, self._quoted(name), new.name):
                super().retype(name, old, new, keep_values=keep_values)

    def _quoted(self, name: Name) -> str:
        return self.connection.dialect.identifier_preparer.format_table(self.table(name))

    def append(self, name: Name, columns: Sequence[Column], rows: pa.RecordBatchReader) -> None:
        names = self.connection.dialect.identifier_preparer
        listed = ", ".join(map(names.quote_identifier, rows.schema.names))
        copy = f"COPY {self._quoted(name)} ({listed}) FROM STDIN (FORMAT csv, ENCODING 'UTF8')"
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
