"""MariaDB and MySQL, through PyMySQL and LOAD DATA. Every table is in the URL's database, as `schema__table`."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, Self

import pyarrow as pa
import pymysql
from pyarrow import csv
from pymysql.constants import ER
from sqlalchemy.dialects.mysql.pymysql import dialect

from pytheas_core.databases import parse_url
from pytheas_core.errors import PytheasError
from pytheas_core.model import Column
from pytheas_core.urls import explain, public
from pytheas_core.warehouse.capabilities import Capabilities, Name
from pytheas_core.warehouse.interface import LoadError, RowsByLoad, TableChange, outage, too_wide
from pytheas_core.warehouse.rows import ROW_KEY, row_keys
from pytheas_core.warehouse.writers import StagingWriter

_SESSION = "SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00'"
_LOCK = "concat('pytheas ', md5(database()))"
# The errors of a server that does not take LOAD DATA LOCAL: the old one, MySQL's and MariaDB's.
_NO_LOCAL_FILES = (ER.NOT_ALLOWED_COMMAND, 3948, 4166)
_TOO_WIDE = (ER.TOO_MANY_FIELDS, ER.TOO_BIG_ROWSIZE)
# In bytes. All the comments of a table must also fit in the 64 kB of its definition.
_TABLE_COMMENT, _COLUMN_COMMENT, _ALL_COMMENTS = 2048, 1024, 30_000
_SCRATCH = Name("_pytheas", "listed_rows")


def connect(url: str, wait_seconds: float) -> "MySQL":
    """The database at `mysql://user:password@host/database`, or at `mariadb://`."""
    return MySQL(url, wait_seconds)


class MySQL:
    """A MariaDB or MySQL database as a `Warehouse`."""

    def __init__(self, url: str, wait_seconds: float) -> None:
        self._url, self._wait_seconds = url, wait_seconds
        self._options: dict[str, Any] = dict(dialect().create_connect_args(parse_url(url))[1])
        if not self._options.get("database"):
            raise PytheasError(f"Name a database in the warehouse {public(url)}, as in mysql://user@host/analytics.")

    def __enter__(self) -> Self:
        with self._reachable():
            try:
                self._connection = pymysql.connect(**self._options | {"charset": "utf8mb4", "local_infile": True})
            except TypeError as error:
                raise PytheasError(f"Cannot use {public(self._url)}: {error}. Check its parameters.") from None
            waits = max(1, math.ceil(self._wait_seconds))
            self._connection.query(f"{_SESSION}, lock_wait_timeout = {waits}, innodb_lock_wait_timeout = {waits}")
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(pymysql.Error):
            self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator["MySQLStatements"]:
        with self._reachable():
            sql = MySQLStatements(self._connection)
            if sql.run(f"SELECT get_lock({_LOCK}, {self._wait_seconds})") != [(1,)]:
                raise outage(TimeoutError("another load is under way"), self._url)
            try:
                yield sql
                sql.finish()
            finally:
                # If the connection has gone, the server has done both.
                with suppress(pymysql.Error):
                    sql.abandon()
                    sql.run(f"SELECT release_lock({_LOCK})")

    @contextmanager
    def _reachable(self) -> Iterator[None]:
        try:
            yield
        except pymysql.Error as error:
            code, cause = error.args[0], Exception(str(error.args[-1]) or "the connection is closed")
            if code in _TOO_WIDE or "Too many columns" in str(cause):
                raise too_wide(cause, self._url) from None
            if code in _NO_LOCAL_FILES:
                raise LoadError("The server refuses LOAD DATA LOCAL. Set its variable local_infile to ON.") from None
            if isinstance(error, pymysql.OperationalError | pymysql.InterfaceError):
                raise outage(cause, self._url) from None
            raise LoadError(explain(cause, self._url)) from None
        except OSError as error:
            raise outage(error, self._url) from None


class MySQLStatements(StagingWriter):
    """A `Transaction` on MariaDB or MySQL."""

    capabilities = Capabilities(commits="rows", has_schemas=False, longest_table_name=64)
    types: ClassVar = {
        "text": "LONGTEXT",
        "integer": "BIGINT",
        "decimal": "DECIMAL({precision}, {scale})",
        "float": "DOUBLE",
        "boolean": "BOOLEAN",
        "date": "DATE",
        "time": "TIME(6)",
        "timestamp": "DATETIME(6)",
        # In UTC. TIMESTAMP would end in 2038.
        "timestamptz": "DATETIME(6)",
    }

    def __init__(self, connection: Any) -> None:
        super().__init__()
        self._connection = connection
        # The default collations take a10x for A10X, and "a " for "a".
        collation = "utf8mb4_nopad_bin" if "MariaDB" in connection.get_server_info() else "utf8mb4_0900_bin"
        self._table_options = f"ENGINE InnoDB ROW_FORMAT DYNAMIC CHARACTER SET utf8mb4 COLLATE {collation}"

    def run(self, query: str) -> list[tuple[Any, ...]]:
        with self._connection.cursor() as cursor:
            cursor.execute(query)
            return list(cursor.fetchall())

    def commit(self) -> None:
        self._connection.commit()

    def rollback(self) -> None:
        self._connection.rollback()

    def existing(self, names: Collection[Name]) -> set[Name]:
        found = {table.lower() for (table,) in self.run("SHOW TABLES")}
        return {name for name in names if self.capabilities.locate(name)[1] in found}

    def describe(self, name: Name) -> list[tuple[Any, ...]]:
        return [column[:2] for column in self.run(f"SHOW COLUMNS FROM {self.table(name)}")]

    def create(self, name: Name, columns: Sequence[Column]) -> None:
        self.run(f"CREATE TABLE {self.table(name)} ({self.definitions(columns)}) {self._table_options}")

    def create_successor(self, staging: Name, change: TableChange) -> None:
        """LIKE keeps the indexes and columns that users have added. Grants and views go by the table's name."""
        self._check_replaceable(change.name)
        before = change.old_columns
        changes = [f"DROP {self.column(column.name)}" for column in change.dropped_columns]
        changes += [
            f"{'MODIFY' if column.name in before else 'ADD'} {self.definitions([column])}"
            for column in change.columns
            if column.name not in before or self.type(before[column.name]) != self.type(column)
        ]
        self.run(f"CREATE TABLE {self.table(staging)} LIKE {self.table(change.name)}")
        self.run(f"ALTER TABLE {self.table(staging)} {', '.join(changes)}")

    def cast(self, old: Column, new: Column) -> str:
        """CAST knows few of the types, and INSERT converts to them all."""
        return self.column(old.name)

    def swap(self, staging: Name, change: TableChange) -> None:
        new, table, spare = map(self.table, (staging, change.name, staging._replace(table=f"{staging.table}_old")))
        exchange = f"{table} TO {spare}, {new} TO {table}, {spare} TO {new}"
        self.run(f"RENAME TABLE {f'{new} TO {table}' if change.before is None else exchange}")

    def comment(self, name: Name, text: str, columns: Mapping[str, str]) -> None:
        room = min(_COLUMN_COMMENT, _ALL_COMMENTS // max(1, len(columns)))
        wanted = {column: _fitted(remark, room) for column, remark in columns.items()}
        changes = [
            f"MODIFY {self.column(column)} {kind} COMMENT {self.literal(wanted[column])}"
            for column, kind, *_, remark in self.run(f"SHOW FULL COLUMNS FROM {self.table(name)}")
            if wanted.get(column, remark) != remark
        ]
        text = _fitted(text, _TABLE_COMMENT)
        # Even an ALTER that changes nothing waits for every reader.
        if changes or self._about(name, "table_comment", "tables", "table_schema", "table_name") != [(text,)]:
            self.run(f"ALTER TABLE {self.table(name)} {', '.join([*changes, f'COMMENT {self.literal(text)}'])}")

    def append(self, name: Name, columns: Sequence[Column], rows: pa.RecordBatchReader) -> None:
        schema = pa.schema((field.name, _type_in_text(field.type)) for field in rows.schema)
        with TemporaryDirectory() as folder, self._connection.cursor() as cursor:
            file = Path(folder, "rows.csv")
            for batch in filter(len, rows):
                # Arrow quotes all text, so only a null is a bare NULL.
                csv.write_csv(batch.cast(schema), file, csv.WriteOptions(include_header=False, null_string="NULL"))
                loaded = cursor.execute(
                    f"LOAD DATA LOCAL INFILE {self.literal(str(file))} INTO TABLE {self.table(name)} "
                    "CHARACTER SET utf8mb4 FIELDS TERMINATED BY ',' ENCLOSED BY '\"' ESCAPED BY '' "
                    f"({', '.join(map(self.column, schema.names))})"
                )
                # With LOCAL, a value that does not fit and a row that breaks a key are only warnings.
                if cursor.warning_count or loaded != len(batch):
                    warnings = "".join(message for _, _, message in self.run("SHOW WARNINGS LIMIT 1"))
                    raise LoadError(f"The server would have changed or left out a row: {warnings}.")

    def table_of(self, rows: RowsByLoad) -> str:
        # A temporary table is the one kind whose creation does not commit.
        self.run(f"DROP TEMPORARY TABLE IF EXISTS {self.table(_SCRATCH)}")
        columns = "_of_load VARCHAR(100), _of_row BIGINT, PRIMARY KEY (_of_load, _of_row)"
        self.run(f"CREATE TEMPORARY TABLE {self.table(_SCRATCH)} ({columns}) {self._table_options}")
        self.append(_SCRATCH, ROW_KEY, row_keys(rows))
        return self.table(_SCRATCH)

    def quote(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def literal(self, text: str) -> str:
        return str(self._connection.escape(text))

    def _check_replaceable(self, name: Name) -> None:
        """Triggers and foreign keys would stay with the old table."""
        keys = "constraint_name", "referential_constraints"
        for (attached,) in (
            *self._about(name, "trigger_name", "triggers", "event_object_schema", "event_object_table"),
            *self._about(name, *keys, "constraint_schema", "table_name"),
            *self._about(name, *keys, "unique_constraint_schema", "referenced_table_name"),
        ):
            raise LoadError(
                f"The columns of {name} change, which would lose its trigger or foreign key {attached}. "
                "Drop that, and make it again after the next run."
            )

    def _about(self, name: Name, what: str, view: str, schema: str, table: str) -> list[tuple[Any, ...]]:
        ours = f"{schema} = database() AND {table} = {self.literal(self.capabilities.locate(name)[1])}"
        return self.run(f"SELECT {what} FROM information_schema.{view} WHERE {ours}")


def _type_in_text(kind: pa.DataType) -> pa.DataType:
    """The server reads neither "true" nor a time zone."""
    if pa.types.is_timestamp(kind):
        return pa.timestamp(kind.unit)
    return pa.int8() if pa.types.is_boolean(kind) else kind


def _fitted(comment: str, size: int) -> str:
    """Comments are kept in a character set of at most three bytes."""
    narrow = "".join(character if ord(character) <= 0xFFFF else "\ufffd" for character in comment)
    return narrow.encode()[:size].decode(errors="ignore")
