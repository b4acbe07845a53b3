"""Change a table in a database that commits each change of columns on its own.

While the columns stay the same, rows and ledger change in one transaction. Otherwise the new table is built beside the
old one, which one statement then replaces. A later run knows that this happened if the table has the
new names, and no longer the old names and types.
"""

import hashlib
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from pytheas_core.model import Column
from pytheas_core.warehouse.capabilities import Name
from pytheas_core.warehouse.columns import keeps_values
from pytheas_core.warehouse.interface import Announce, LoadError, TableChange
from pytheas_core.warehouse.writers.sql_text import SqlText

_ABSENT = "absent"


class StagingWriter(SqlText):
    """A `Transaction` that ends with `finish` or with `abandon`."""

    def __init__(self) -> None:
        # Comments are changes of columns too, so they wait for the commit.
        self._comments: list[Callable[[], None]] = []
        self._staged: list[Name] = []

    def apply(self, change: TableChange, announce: Announce) -> None:
        if change.before is None or self._shape(change.before) != self._shape(change.columns):
            self._rebuild(change, announce)
        else:
            self.change_rows(change)
        if change.comment is not None:
            self._comments.append(partial(self.comment, change.name, change.comment, change.remarks))

    def has_mark(self, name: Name, mark: str) -> bool:
        names, _, old_shape = mark.partition("-")
        return self._shape_now(name) not in (old_shape, _ABSENT) and _digest(self.column_names(name)) == names

    def column_names(self, name: Name) -> list[str]:
        return [column.lower() for column, *_ in self.describe(name)]

    def finish(self) -> None:
        """Commit, set the comments, and drop the staging tables."""
        self.commit()
        for comment in self._comments:
            comment()
        self._drop_staged()

    def abandon(self) -> None:
        """Roll back, and drop the staging tables."""
        self.rollback()
        self._drop_staged()

    def _rebuild(self, change: TableChange, announce: Announce) -> None:
        # One name for each table, so that what a crash leaves is dropped by the next attempt.
        staging = Name("_pytheas", f"staging_{_digest(str(change.name))}")
        self.commit()
        self.drop(staging)
        self._staged.append(staging)
        if change.before is None:
            self.create(staging, change.columns)
        else:
            self.create_successor(staging, change)
            self._copy_kept_rows(change, staging)
        if change.rows is not None:
            self.append(staging, change.columns, change.rows)
        announce(f"{_digest(self.column_names(staging))}-{self._shape_now(change.name)}")
        self.commit()
        self.swap(staging, change)

    def _copy_kept_rows(self, change: TableChange, staging: Name) -> None:
        before, added = change.old_columns, {column.name for column in change.columns} - change.old_columns.keys()
        values = {name: self.column(name) for name in self.column_names(staging) if name not in added}
        for new in change.columns:
            if (old := before.get(new.name)) and self.type(old) != self.type(new):
                del values[new.name]
                values |= {new.name: self.cast(old, new)} if keeps_values(old, new) else {}
        tests = [f"NOT coalesce({self.is_in(change.key, change.deleted)}, FALSE)"] if change.deleted else []
        tests += [f"NOT {self.is_among(change.trimmed)}"] if change.trimmed else []
        self.write(
            f"INSERT INTO {self.table(staging)} ({', '.join(map(self.column, values))}) "
            # Without an alias, BigQuery would take a column that has the table's name for the whole row.
            f"SELECT {', '.join(values.values())} FROM {self.table(change.name)} AS _old "
            f"WHERE {' AND '.join(tests) or 'TRUE'}"
        )

    def _shape(self, columns: Sequence[Column]) -> dict[str, str]:
        return {column.name: self.type(column) for column in columns}

    def _shape_now(self, name: Name) -> str:
        return _digest(self.describe(name)) if self.existing([name]) else _ABSENT

    def _drop_staged(self) -> None:
        while self._staged:
            self.drop(self._staged.pop())

    def create_successor(self, staging: Name, change: TableChange) -> None:
        """Create the empty table that is to replace one. Raises `LoadError` where that would lose a user's work."""
        if others := [name for name in self.column_names(change.name) if name not in change.old_columns]:
            raise LoadError(
                f"The columns of {change.name} change, which would lose the column {others[0]} that was added by hand. "
                "Move it to a view or a table of your own."
            )
        self.create(staging, change.columns)

    def cast(self, old: Column, new: Column) -> str:
        """The expression that gives a column's values in their new type."""
        return f"CAST({self.column(old.name)} AS {self.type(new)})"

    @abstractmethod
    def describe(self, name: Name) -> list[tuple[Any, ...]]:
        """The name and then the type of each of a table's columns, in order."""

    @abstractmethod
    def swap(self, staging: Name, change: TableChange) -> None:
        """Give a table the columns and rows of its staging table, in one statement."""

    @abstractmethod
    def commit(self) -> None:
        """Commit what has been written. Later statements are in a new transaction."""

    @abstractmethod
    def rollback(self) -> None:
        """Take back what has been written since the last commit."""


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
