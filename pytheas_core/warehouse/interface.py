"""The few operations that a database must offer. The ledger and every load are written once, on top of them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pytheas_core.errors import PytheasError
from pytheas_core.tables.reading import Column

if TYPE_CHECKING:
    import pyarrow as pa

# Databases pay for each batch. This is DuckDB's row group, and it copies once more any batch that does not fill one.
ROWS_A_BATCH = 122_880


class Name(NamedTuple):
    schema: str
    table: str

    @classmethod
    def parse(cls, dotted: str) -> "Name":
        return cls(*dotted.split("."))

    def __str__(self) -> str:
        return f"{self.schema}.{self.table}"


class LoadError(PytheasError):
    """One table cannot be loaded. The warehouse still works, so other tables go on."""


class Transaction(Protocol):
    def existing(self, names: Collection[Name]) -> set[Name]:
        """Those of the names that a table or view has, in any letter case."""

    def column_names(self, name: Name) -> list[str]: ...

    def create(self, name: Name, columns: Sequence[Column]) -> None: ...

    def add_column(self, name: Name, column: Column) -> None: ...

    def drop_column(self, name: Name, column: Column) -> None: ...

    def retype(self, name: Name, old: Column, new: Column, *, keep_values: bool) -> None: ...

    def comment(self, name: Name, text: str, columns: Mapping[str, str]) -> None: ...

    def append(self, name: Name, columns: Sequence[Column], rows: "pa.RecordBatchReader") -> None: ...

    def select(self, name: Name, columns: Sequence[str], where: Mapping[str, str]) -> list[tuple[Any, ...]]: ...

    def count(self, name: Name) -> int: ...

    def delete(self, name: Name, column: str, values: Collection[str]) -> None: ...

    def delete_older(self, name: Name, key: Sequence[str], load: str) -> None:
        """Delete the rows of other loads that share a key with a row of this one."""


class Warehouse(Protocol):
    """Open only while it is used as a context manager, because DuckDB lets in one process at a time."""

    def __enter__(self) -> "Warehouse": ...

    def __exit__(self, *error: object) -> None: ...

    def transaction(self) -> AbstractContextManager[Transaction]:
        """All or nothing, and one at a time. Raises `LoadError` or `Unavailable`."""


def in_groups(values: Collection[str], size: int = 500) -> Iterator[list[str]]:
    """Databases limit the parameters of a statement."""
    remaining = iter(values)
    while group := list(islice(remaining, size)):
        yield group
