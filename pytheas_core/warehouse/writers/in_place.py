"""Change a table where it stands, in a database whose transactions cover changes of columns too."""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence

import pyarrow as pa

from pytheas_core.model import Column
from pytheas_core.warehouse.capabilities import Capabilities, Name
from pytheas_core.warehouse.columns import keeps_values
from pytheas_core.warehouse.interface import Announce, RowsByLoad, TableChange, Transaction


class RowWriter(Transaction):
    """The statements that every SQL warehouse has."""

    def change_rows(self, change: TableChange) -> None:
        """Delete and insert the rows of a change, in a table that has its columns."""
        if change.deleted:
            self.delete(change.name, change.key, change.deleted)
        if change.trimmed:
            self.delete_rows(change.name, change.trimmed)
        if change.rows is not None:
            self.append(change.name, change.columns, change.rows)

    @abstractmethod
    def create(self, name: Name, columns: Sequence[Column]) -> None:
        """Create a table, and its schema if need be."""

    @abstractmethod
    def comment(self, name: Name, text: str, columns: Mapping[str, str]) -> None:
        """Set the comments on a table and on some of its columns."""

    @abstractmethod
    def append(self, name: Name, columns: Sequence[Column], rows: pa.RecordBatchReader) -> None:
        """Insert rows in bulk."""

    @abstractmethod
    def delete(self, name: Name, column: str, values: Collection[str]) -> None:
        """Delete the rows that have any of these values in a column."""

    @abstractmethod
    def delete_rows(self, name: Name, rows: RowsByLoad) -> None:
        """Delete some rows of some loads."""


class InPlaceWriter(RowWriter):
    """A `Transaction` in which the table and the ledger always commit together."""

    capabilities = Capabilities(commits="anything")

    def apply(self, change: TableChange, announce: Announce) -> None:
        if change.before is None:
            self.create(change.name, change.columns)
        else:
            self._alter_columns(change)
        if change.comment is not None:
            self.comment(change.name, change.comment, change.remarks)
        self.change_rows(change)

    def has_mark(self, name: Name, mark: str) -> bool:
        """No change is ever announced here."""
        return False

    def _alter_columns(self, change: TableChange) -> None:
        before = change.old_columns
        for column in change.columns:
            if (old := before.get(column.name)) is None:
                self.add_column(change.name, column)
            elif old is not column:
                self.retype(change.name, old, column, keep_values=keeps_values(old, column))
        for column in change.dropped_columns:
            self.drop_column(change.name, column)

    @abstractmethod
    def add_column(self, name: Name, column: Column) -> None:
        """Add a column after the others."""

    @abstractmethod
    def drop_column(self, name: Name, column: Column) -> None:
        """Drop a column."""

    @abstractmethod
    def retype(self, name: Name, old: Column, new: Column, *, keep_values: bool) -> None:
        """Change a column's type if the database stores the two differently, and either cast its values or empty it."""
