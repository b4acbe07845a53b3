"""The few operations that a database must offer. The ledger and every load are written once, on top of them."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pytheas_core.errors import PytheasError
from pytheas_core.model import Column

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray

# Databases pay for each batch. This is DuckDB's row group, and it copies once more any batch that does not fill one.
ROWS_A_BATCH = 122_880


class Name(NamedTuple):
    """A warehouse table's name."""

    schema: str
    table: str

    @classmethod
    def parse(cls, dotted: str) -> "Name":
        """The name that is written "schema.table"."""
        return cls(*dotted.split("."))

    def __str__(self) -> str:
        return f"{self.schema}.{self.table}"


class LoadError(PytheasError):
    """One table cannot be loaded. The warehouse still works, so other tables go on."""


class Transaction(Protocol):
    """The statements that a load is made of."""

    def existing(self, names: Collection[Name]) -> set[Name]:
        """Those of the names that a table or view has, in any letter case."""

    def column_names(self, name: Name) -> list[str]:
        """The names of a table's columns, in order."""

    def create(self, name: Name, columns: Sequence[Column]) -> None:
        """Create a table, and its schema if need be."""

    def add_column(self, name: Name, column: Column) -> None:
        """Add a column after the others."""

    def drop_column(self, name: Name, column: Column) -> None:
        """Drop a column."""

    def retype(self, name: Name, old: Column, new: Column, *, keep_values: bool) -> None:
        """Change a column's type, and either cast its values or empty it."""

    def comment(self, name: Name, text: str, columns: Mapping[str, str]) -> None:
        """Set the comments on a table and on some of its columns."""

    def append(self, name: Name, columns: Sequence[Column], rows: "pa.RecordBatchReader") -> None:
        """Insert rows in bulk."""

    def select(self, name: Name, columns: Sequence[str], where: Mapping[str, str]) -> list[tuple[Any, ...]]:
        """Some columns of the rows that have all the given values."""

    def count(self, name: Name) -> int:
        """How many rows the table has."""

    def count_by_load(self, name: Name) -> dict[str, int]:
        """How many rows the table has of each `_load`."""

    def delete(self, name: Name, column: str, values: Collection[str]) -> None:
        """Delete the rows that have any of these values in a column."""

    def delete_rows(self, name: Name, load: str, rows: "NDArray[np.int64]") -> None:
        """Delete the rows of one load that have these numbers in `_row`."""


class Warehouse(Protocol):
    """A database that takes loads. It is open only within `with`, since DuckDB lets in one process at a time."""

    def __enter__(self) -> "Warehouse": ...

    def __exit__(self, *error: object) -> None: ...

    def transaction(self) -> AbstractContextManager[Transaction]:
        """Statements that all take effect or none, one load at a time. Raises `LoadError` or `Unavailable`."""
