"""Any database that SQLAlchemy can reach."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow as pa
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError
from sqlalchemy.schema import CreateSchema, SetColumnComment, SetTableComment
from sqlalchemy.types import TypeEngine

from pytheas_core.databases import engine_for, in_groups
from pytheas_core.errors import PytheasError, Unavailable
from pytheas_core.model import Column
from pytheas_core.urls import explain, public
from pytheas_core.warehouse.columns import MAX_PRECISION
from pytheas_core.warehouse.interface import LoadError, Name

if TYPE_CHECKING:
    from alembic.operations import BatchOperations

_TYPES: dict[str | None, TypeEngine[Any]] = {
    None: sa.Text(),
    "text": sa.Text(),
    "integer": sa.BigInteger(),
    "float": sa.Double(),
    "boolean": sa.Boolean(),
    "date": sa.Date(),
    "time": sa.Time(),
    "timestamp": sa.DateTime(),
    "timestamptz": sa.DateTime(timezone=True),
}


def connect(url: str, wait_seconds: float) -> "AnyDatabase":
    """The database at an SQLAlchemy URL."""
    if url.endswith(":memory:"):
        raise PytheasError(f"The warehouse {public(url)} would forget every load. Name a file.")
    return AnyDatabase(url, wait_seconds)


class AnyDatabase:
    """A database at an SQLAlchemy URL as a `Warehouse`."""

    def __init__(self, url: str, wait_seconds: float) -> None:
        self._url = url
        self._wait_seconds = wait_seconds
        self._engine = engine_for(url, wait_seconds, pooled=True).execution_options(writing=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._engine.dispose()

    @contextmanager
    def transaction(self) -> Iterator["Statements"]:
        try:
            with self._engine.begin() as connection:
                yield self._begin(connection)
        except DBAPIError as error:
            if _is_too_wide(error):
                raise LoadError(
                    f"{explain(error, self._url)}. The table is too wide for this database. Split its columns over "
                    "several files and retract this one, or load it into DuckDB."
                ) from None
            if not (error.connection_invalidated or isinstance(error, OperationalError | InterfaceError)):
                raise LoadError(explain(error, self._url)) from None
            raise Unavailable(
                f"The warehouse {public(self._url)} cannot be written: {explain(error, self._url)}. "
                "Check that it is running, unlocked and has free space. The next run tries again."
            ) from None

    def _begin(self, connection: sa.Connection) -> "Statements":
        return SQLiteStatements(connection) if connection.dialect.name == "sqlite" else Statements(connection)


def _is_too_wide(error: DBAPIError) -> bool:
    """Drivers report this as they do an outage, but no later run would do better. Class 54 is PostgreSQL's limits."""
    return str(getattr(error.orig, "pgcode", "")).startswith("54") or "too many columns" in str(error.orig)


class Statements:
    """A `Transaction` in SQLAlchemy's portable SQL."""

    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection

    def existing(self, names: Collection[Name]) -> set[Name]:
        inspector = sa.inspect(self.connection)
        schemas = {self.locate(name)[0] for name in names} & {None, *inspector.get_schema_names()}
        found = {
            (schema, table.lower())
            for schema in schemas
            for table in (*inspector.get_table_names(schema), *inspector.get_view_names(schema))
        }
        return {name for name in names if self.locate(name) in found}

    def column_names(self, name: Name) -> list[str]:
        schema, table = self.locate(name)
        return [column["name"] for column in sa.inspect(self.connection).get_columns(table, schema)]

    def create(self, name: Name, columns: Sequence[Column]) -> None:
        schema, _ = self.locate(name)
        if schema and not sa.inspect(self.connection).has_schema(schema):
            self.connection.execute(CreateSchema(sa.quoted_name(schema, True)))
        self.table(name, *map(self._column, columns)).create(self.connection)

    def add_column(self, name: Name, column: Column) -> None:
        with self._alter(name) as table:
            table.add_column(self._column(column))

    def drop_column(self, name: Name, column: Column) -> None:
        with self._alter(name) as table:
            table.drop_column(column.name)

    def retype(self, name: Name, old: Column, new: Column, *, keep_values: bool) -> None:
        if self.same_type(old, new):
            return
        if not keep_values:
            self.connection.execute(self.table(name, new.name).update().values({new.name: sa.null()}))
        quoted = self.connection.dialect.identifier_preparer.quote_identifier(new.name)
        using = f"{quoted if keep_values else 'NULL'}::{self.type(new).compile(self.connection.dialect)}"
        with self._alter(name) as table:
            table.alter_column(new.name, type_=self.type(new), postgresql_using=using)

    def comment(self, name: Name, text: str, columns: Mapping[str, str]) -> None:
        if self.connection.dialect.supports_comments and not self.connection.dialect.inline_comments:
            table = self.table(name, *(sa.Column(column, comment=remark) for column, remark in columns.items()))
            table.comment = text
            self.connection.execute(SetTableComment(table))
            for column in table.columns:
                self.connection.execute(SetColumnComment(column))

    def append(self, name: Name, columns: Sequence[Column], rows: pa.RecordBatchReader) -> None:
        table = self.table(name, *map(self._column, columns))
        for batch in rows:
            self.connection.execute(table.insert(), batch.to_pylist())

    def select(self, name: Name, columns: Sequence[str], where: Mapping[str, str]) -> list[tuple[Any, ...]]:
        table = self.table(name, *{*columns, *where})
        query = sa.select(*(table.c[column] for column in columns))
        return list(map(tuple, self.connection.execute(query.where(*(table.c[c] == v for c, v in where.items())))))

    def count(self, name: Name) -> int:
        return self.connection.execute(sa.select(sa.func.count()).select_from(self.table(name))).scalar_one()

    def count_by_load(self, name: Name) -> dict[str, int]:
        load = self.table(name, "_load").c["_load"]
        return dict(self.connection.execute(sa.select(load, sa.func.count()).group_by(load)).tuples().all())

    def delete(self, name: Name, column: str, values: Collection[str]) -> None:
        table = self.table(name, column)
        for group in in_groups(values):
            self.connection.execute(table.delete().where(table.c[column].in_(group)))

    def delete_rows(self, name: Name, load: str, rows: NDArray[np.int64]) -> None:
        table = self.table(name, "_load", sa.Column("_row", sa.BigInteger))
        for test in self.tests_for(table.c["_row"], rows.tolist()):
            self.connection.execute(table.delete().where(table.c["_load"] == load, test))

    def tests_for(self, column: sa.ColumnElement[int], values: list[int]) -> Iterator[sa.ColumnElement[bool]]:
        """Conditions that between them hold where a column has any of many values."""
        return (column.in_(group) for group in in_groups(values))

    def locate(self, name: Name) -> tuple[str | None, str]:
        """The schema and the table that a name has in this database."""
        return name

    def type(self, column: Column) -> TypeEngine[Any]:
        """The type that a column has in this database."""
        return sa.Numeric(MAX_PRECISION, column.decimals) if column.type == "decimal" else _TYPES[column.type]

    def same_type(self, one: Column, other: Column) -> bool:
        """Whether this database stores two columns in one type."""
        return len({self.type(column).compile(self.connection.dialect) for column in (one, other)}) == 1

    def table(self, name: Name, *columns: "str | sa.Column[Any]") -> sa.Table:
        """The table with some of its columns. One that is only named is taken for text."""
        schema, table = self.locate(name)
        typed = (sa.Column(column, sa.Text) if isinstance(column, str) else column for column in columns)
        return sa.Table(table, sa.MetaData(), *typed, schema=schema, quote=True, quote_schema=True)

    def _column(self, column: Column) -> sa.Column[Any]:
        return sa.Column(column.name, self.type(column), quote=True)

    @contextmanager
    def _alter(self, name: Name) -> Iterator["BatchOperations"]:
        from alembic.migration import MigrationContext
        from alembic.operations import Operations

        schema, table = self.locate(name)
        with Operations(MigrationContext.configure(self.connection)).batch_alter_table(table, schema) as operations:
            yield operations


class AsText(sa.TypeDecorator[Any]):
    """Stores a decimal, date or time as its exact text."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        if value is None:
            return None
        return value.isoformat() if hasattr(value, "isoformat") else f"{value:f}"


class SQLiteStatements(Statements):
    """SQLite has no schemas, would round decimals to floats, and casts times to numbers when it changes a column."""

    def locate(self, name: Name) -> tuple[str | None, str]:
        return None, f"{name.schema}__{name.table}"

    def type(self, column: Column) -> TypeEngine[Any]:
        return (
            AsText() if column.type in ("decimal", "date", "time", "timestamp", "timestamptz") else super().type(column)
        )
