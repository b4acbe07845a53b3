"""Apache Iceberg, through PyIceberg. The feed `shop.sales` is the table `sales` in the namespace `shop`."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyiceberg.catalog import Catalog, load_catalog
from pyiceberg.exceptions import NoSuchNamespaceError, NoSuchTableError
from pyiceberg.expressions import AlwaysTrue, BooleanExpression, In
from pyiceberg.io.pyarrow import ArrowScan
from pyiceberg.table import Table, Transaction

from pytheas_core.errors import PytheasError
from pytheas_core.urls import explain, public
from pytheas_core.warehouse.capabilities import Capabilities, Name
from pytheas_core.warehouse.writers import Lake, LakeCommit

_MARK = "pytheas.mark"
# PyIceberg holds all of a file's rows in memory, both to write it and to delete from it.
_BYTES_A_FILE = 96 << 20
# The packages that a catalog is reached through.
_LIBRARIES = ("pyiceberg", "pyarrow", "sqlalchemy", "botocore", "requests")


def connect(url: str, wait_seconds: float) -> "Iceberg":
    """The catalog that PyIceberg knows as `iceberg://NAME`, or one in SQLite in the folder `iceberg+PATH`."""
    if url.lower().startswith("iceberg://") and url.partition("://")[2]:
        return Iceberg(url, None, wait_seconds)
    place = url.partition("+")[2].removeprefix("file://")
    if not place or "://" in place:
        raise PytheasError(
            f"Cannot use {public(url)}. Write iceberg+PATH for a local folder. Tables in a bucket need a catalog: "
            "describe it in .pyiceberg.yaml or in PYICEBERG_CATALOG__NAME__* variables, and write iceberg://NAME."
        )
    return Iceberg(url, Path(place).expanduser().resolve(), wait_seconds)


class IcebergSnapshot:
    """One snapshot of an Iceberg table, as a `LakeTable`."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def schema(self) -> pa.Schema:
        return _plain(self.table.schema().as_arrow())

    def scan(self, columns: Sequence[str], key: str, values: Collection[str] | None) -> Iterable[pa.RecordBatch]:
        scan = self.table.scan(_is_in(key, values), tuple(columns))
        reader = ArrowScan(self.table.metadata, self.table.io, scan.projection(), scan.row_filter)
        # Given all the files, it would read them all at once.
        return (batch for task in scan.plan_files() for batch in reader.to_record_batches([task]))

    def count_rows(self) -> int:
        return self.table.scan().count()

    def count_files(self) -> int:
        snapshot = self.table.current_snapshot()
        return int(snapshot.summary["total-data-files"] or 0) if snapshot and snapshot.summary else 0

    def last_mark(self) -> str | None:
        return self.table.properties.get(_MARK)


class Iceberg(Lake):
    """The tables of an Iceberg catalog."""

    capabilities = Capabilities(commits="one table")

    @cached_property
    def _catalog(self) -> Catalog:
        if self._folder:
            uri = f"sqlite:///{self._folder}/catalog.sqlite"
            return load_catalog("pytheas", type="sql", uri=uri, warehouse=f"file://{self._folder}")
        try:
            return load_catalog(self._url.partition("://")[2].rstrip("/"))
        except ValueError as error:
            raise PytheasError(f"Cannot use {public(self._url)}: {explain(error, self._url)}.") from None

    def open_table(self, name: Name) -> IcebergSnapshot | None:
        try:
            return IcebergSnapshot(self._catalog.load_table(tuple(name)))
        except (NoSuchTableError, NoSuchNamespaceError):
            return None

    def commit(self, commit: LakeCommit, table: IcebergSnapshot | None) -> None:
        change = commit.change
        if table is None:
            self._catalog.create_namespace_if_not_exists(change.name.schema)
            transaction: Transaction = self._catalog.create_table_transaction(tuple(change.name), commit.schema)
        else:
            transaction = table.table.transaction()
            if commit.replaced is None or commit.replaced:
                with warnings.catch_warnings(action="ignore", category=UserWarning):
                    # It warns when no row matches.
                    transaction.delete(_is_in(change.key, commit.replaced))
            _alter(transaction, table.schema(), commit.schema)
        with transaction.update_schema() as update:
            for field in transaction.table_metadata.schema().fields:
                if change.remarks.get(field.name, field.doc) != field.doc:
                    update.update_column((field.name,), doc=change.remarks[field.name])
        for rows in _in_files(commit.rows):
            transaction.append(rows)
        transaction.set_properties(
            {_MARK: commit.mark} | ({} if change.comment is None else {"comment": change.comment})
        )
        transaction.commit_transaction()

    def drop_table(self, name: Name) -> None:
        self._catalog.drop_table(tuple(name))

    def is_outage(self, error: Exception) -> bool:
        return type(error).__module__.partition(".")[0] in _LIBRARIES


def _alter(transaction: Transaction, old: pa.Schema, new: pa.Schema) -> None:
    """Iceberg changes few types in place, so such a column is dropped and added. Its rows are written again anyway."""
    if old == new:
        return
    kept = {field.name for field in new if field.name in old.names and old.field(field.name).type == field.type}
    with transaction.update_schema() as update:
        for name in set(old.names) - kept:
            update.delete_column((name,))
    with transaction.update_schema() as update:
        update.union_by_name(pa.schema(field for field in new if field.name not in kept))
    with transaction.update_schema() as update:
        for name in reversed(new.names):
            update.move_first(name)


def _in_files(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    waiting: list[pa.RecordBatch] = []
    for batch in filter(len, batches):
        waiting.append(batch)
        if sum(each.nbytes for each in waiting) > _BYTES_A_FILE:
            yield pa.Table.from_batches(waiting)
            waiting = []
    if waiting:
        yield pa.Table.from_batches(waiting)


def _plain(schema: pa.Schema) -> pa.Schema:
    return pa.schema((field.name, pa.string() if field.type == pa.large_string() else field.type) for field in schema)


def _is_in(column: str, values: Collection[str] | None) -> BooleanExpression:
    is_in: Any = In
    return AlwaysTrue() if values is None else is_in(column, set(values))
