"""DuckDB, through its own API and Arrow."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, Self

import duckdb
import numpy as np
import pyarrow as pa
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from pytheas_core.arrays import to_arrow
from pytheas_core.errors import PytheasError, Unavailable
from pytheas_core.model import Column
from pytheas_core.reading import MIB
from pytheas_core.tables import arrow_type
from pytheas_core.warehouse.interface import ROWS_A_BATCH, LoadError, Name

_TYPES = {None: "VARCHAR", "text": "VARCHAR", "integer": "BIGINT", "float": "DOUBLE"}
# Loads stream, so more memory would only become a cache that nothing reads. But each thread holds a few blocks of
# every column that it writes, and fails without room for those.
_MEGABYTES, _MEGABYTES_A_COLUMN = 512, 2
# Where a row group is this large, DuckDB would use one thread to keep the rows in order, yet has room for two groups.
_LONG_GROUP_BYTES = range(64 << 20, 224 << 20)
# Each comment copies the definitions of all the table's columns. A wider table gets the rest with its next loads.
_COPIED_FOR_COMMENTS = 500_000


def connect(url: str, wait_seconds: float) -> "DuckDB":
    """The DuckDB file at a path, or at `duckdb:///path`."""
    path = url.removeprefix("duckdb://").removeprefix("/") if "://" in url else url
    if not path or ":memory:" in path or " password=" in path:
        raise PytheasError("The warehouse must be a DuckDB file, or a URL such as postgresql://host/database.")
    return DuckDB(Path(path).expanduser().resolve(), wait_seconds)


class DuckDB:
    """A DuckDB file as a `Warehouse`."""

    def __init__(self, path: Path, wait_seconds: float) -> None:
        self._path = path
        self._wait_seconds = wait_seconds

    def __enter__(self) -> Self:
        with self._reachable(), ExitStack() as stack:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(f"{self._path}.lock", timeout=self._wait_seconds))
            self._connection = stack.enter_context(self._connect())
            self._session = _Session(self._connection)
            self._open = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        with self._reachable():
            self._open.close()

    @contextmanager
    def transaction(self) -> Iterator["DuckDBStatements"]:
        with self._reachable():
            self._connection.begin()
            try:
                yield (statements := DuckDBStatements(self._connection, self._session))
                for create in statements.dropped_indexes:
                    self._connection.execute(create)
                self._connection.commit()
                self._session.tables |= statements.created.keys()
            except (
                duckdb.DataError,
                duckdb.ProgrammingError,
                duckdb.IntegrityError,
                duckdb.DependencyException,
            ) as error:
                raise LoadError(" ".join(str(error).split())) from None
            finally:
                # After a commit there is nothing left to roll back.
                with suppress(duckdb.TransactionException):
                    self._connection.rollback()

    def _connect(self) -> duckdb.DuckDBPyConnection:
        """Any program that has the file open, even to read it, locks it."""
        deadline = time.monotonic() + self._wait_seconds
        while True:
            try:
                return duckdb.connect(self._path)
            except duckdb.IOException as error:
                if "lock" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.2)

    @contextmanager
    def _reachable(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.Error, Timeout, OSError) as error:
            raise Unavailable(
                f"The warehouse {self._path} cannot be written: {' '.join(str(error).split()).rstrip('.')}. "
                "Close any program that has it open, and check the free space. The next run tries again."
            ) from None


class _Session:
    """What lasts while the file is open. Nothing else can change it meanwhile, and DuckDB is slow to list tables."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._run = connection.execute
        self.database = _quote(self._run("SELECT current_database()").fetchall()[0][0])
        found = self._run(
            "SELECT lower(table_schema), lower(table_name) FROM information_schema.tables "
            "WHERE table_catalog = current_database()"
        )
        self.tables = {Name(*row) for row in found.fetchall()}
        self._widest, self._unordered = 0, False
        self.fit(self._run("SELECT coalesce(max(column_count), 1) FROM duckdb_tables()").fetchall()[0][0], False)

    def fit(self, columns: int, unordered: bool) -> None:
        """The memory limit fits the widest table, which a checkpoint may have to write again."""
        if columns > self._widest:
            self._run(f"SET memory_limit = '{_MEGABYTES + _MEGABYTES_A_COLUMN * columns}MB'")
            self._widest = columns
        if unordered != self._unordered:
            self._run(f"SET preserve_insertion_order = {not unordered}")
            self._run("SET threads = 2" if unordered else "RESET threads")
            self._unordered = unordered


class DuckDBStatements:
    """A `Transaction` on DuckDB."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, session: _Session) -> None:
        self._session = session
        self._run = connection.execute
        self._connection = connection
        self.created: dict[Name, Sequence[Column]] = {}
        # The statements that make them again.
        self.dropped_indexes: list[str] = []

    def existing(self, names: Collection[Name]) -> set[Name]:
        return {name for name in names if name in self._session.tables or name in self.created}

    def column_names(self, name: Name) -> list[str]:
        return [column[0] for column in self._run(f"FROM {self._table(name)} LIMIT 0").description]

    def create(self, name: Name, columns: Sequence[Column]) -> None:
        self._run(f"CREATE SCHEMA IF NOT EXISTS {self._session.database}.{_quote(name.schema)}")
        self._run(f"CREATE TABLE {self._table(name)} ({', '.join(f'{_quote(c.name)} {_type(c)}' for c in columns)})")
        self.created[name] = columns

    def add_column(self, name: Name, column: Column) -> None:
        self._run(f"ALTER TABLE {self._table(name)} ADD COLUMN {_quote(column.name)} {_type(column)}")

    def drop_column(self, name: Name, column: Column) -> None:
        self._alter(name, f"DROP COLUMN {_quote(column.name)}")

    def retype(self, name: Name, old: Column, new: Column, *, keep_values: bool) -> None:
        if _type(old) != _type(new):
            using = "" if keep_values else "USING NULL"
            self._alter(name, f"ALTER {_quote(new.name)} TYPE {_type(new)} {using}")

    def comment(self, name: Name, text: str, columns: Mapping[str, str]) -> None:
        table = self._table(name)
        self._run(f"COMMENT ON TABLE {table} IS {_literal(text)}")
        now = self._comments(name)
        changed = [column for column, remark in now.items() if columns.get(column, remark) != remark]
        for column in changed[: _COPIED_FOR_COMMENTS // len(now)]:
            self._run(f"COMMENT ON COLUMN {table}.{_quote(column)} IS {_literal(columns[column])}")

    def append(self, name: Name, columns: Sequence[Column], rows: pa.RecordBatchReader) -> None:
        if (first := next(filter(len, rows), None)) is None:
            return
        size = first.get_total_buffer_size()
        unordered = size > MIB and size * ROWS_A_BATCH // len(first) in _LONG_GROUP_BYTES
        self._session.fit(len(columns), unordered)
        self._connection.register("_pytheas_rows", pa.RecordBatchReader.from_batches(rows.schema, chain([first], rows)))
        self._run(f"INSERT INTO {self._table(name)} BY NAME FROM _pytheas_rows")
        self._connection.unregister("_pytheas_rows")

    def select(self, name: Name, columns: Sequence[str], where: Mapping[str, str]) -> list[tuple[Any, ...]]:
        tests = " AND ".join(f"{_quote(column)} = {_literal(value)}" for column, value in where.items()) or "true"
        return self._run(f"SELECT {', '.join(map(_quote, columns))} FROM {self._table(name)} WHERE {tests}").fetchall()

    def count(self, name: Name) -> int:
        return int(self._run(f"SELECT count(*) FROM {self._table(name)}").fetchall()[0][0])

    def count_by_load(self, name: Name) -> dict[str, int]:
        return dict(self._run(f"SELECT _load, count(*) FROM {self._table(name)} GROUP BY 1").fetchall())

    def delete(self, name: Name, column: str, values: Collection[str]) -> None:
        if values:
            self._run(f"DELETE FROM {self._table(name)} WHERE {_quote(column)} IN ({', '.join(map(_literal, values))})")

    def delete_rows(self, name: Name, load: str, rows: NDArray[np.int64]) -> None:
        self._connection.register("_pytheas_rows", pa.Table.from_arrays([to_arrow(rows)], ["number"]))
        self._run(f"DELETE FROM {self._table(name)} WHERE _load = {_literal(load)} AND _row IN (FROM _pytheas_rows)")
        self._connection.unregister("_pytheas_rows")

    def _alter(self, name: Name, change: str) -> None:
        """DuckDB alters no table that has an index, so users' indexes are dropped and made again."""
        indexes = self._run(
            "SELECT index_name, sql FROM duckdb_indexes() WHERE database_name = current_database() "
            f"AND lower(schema_name) = {_literal(name.schema)} AND lower(table_name) = {_literal(name.table)}"
        ).fetchall()
        for index, _ in indexes:
            self._run(f"DROP INDEX {self._table(Name(name.schema, index))}")
        self._run(f"ALTER TABLE {self._table(name)} {change}")
        self.dropped_indexes += [create for _, create in indexes]

    def _comments(self, name: Name) -> dict[str, str | None]:
        if name in self.created:
            return dict.fromkeys(column.name for column in self.created[name])
        found = self._run(
            "SELECT column_name, comment FROM duckdb_columns() WHERE database_name = current_database() "
            f"AND lower(schema_name) = {_literal(name.schema)} AND lower(table_name) = {_literal(name.table)}"
        )
        return dict(found.fetchall())

    def _table(self, name: Name) -> str:
        return f"{self._session.database}.{_quote(name.schema)}.{_quote(name.table)}"


def _type(column: Column) -> str:
    if column.type == "decimal":
        exact = arrow_type(column)
        return f"DECIMAL({exact.precision}, {exact.scale})"
    return _TYPES.get(column.type) or str(column.type).upper()


def _quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _literal(text: str) -> str:
    """COMMENT takes no parameters, and binding one elsewhere makes DuckDB import pandas."""
    return "'" + text.replace("'", "''") + "'"
