"""Group files' tables by kind, and draft a declaration for each kind."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce

from pytheas_core.feeds.names import words
from pytheas_core.feeds.schema.columns import common_column, own_columns
from pytheas_core.model import DATE_TYPES, DEFAULT_THRESHOLD, Column, DeclaredColumn, TableReading
from pytheas_core.tables.conform import header_words, name_odds

# A table is of a kind if it has this share of the kind's usual columns, or the kind has this share of its own.
_SHARED_COLUMNS = 0.6
# A column is usual, and so drafted, if this share of a kind's tables have it.
_USUAL = 0.25
_SURE_ODDS = DEFAULT_THRESHOLD / (1 - DEFAULT_THRESHOLD)


@dataclass(eq=False)
class ColumnGroup:
    """The columns of several tables that seem to be one, and the tables that have it."""

    columns: list[Column] = field(default_factory=list)
    tables: set[int] = field(default_factory=set)

    @property
    def headers(self) -> list[tuple[str, int]]:
        """Each spelling with its count, the commonest first."""
        return Counter(column.title for column in self.columns).most_common()

    def declared(self, table_count: int) -> DeclaredColumn:
        """The column under its commonest name. Its type is the one that holds the values of most tables."""
        name = Counter(column.key for column in self.columns).most_common(1)[0][0]
        typed = [column for column in self.columns if column.type]
        is_text = 2 * sum(column.type == "text" for column in typed) >= len(typed)
        type = None if is_text else reduce(common_column, (each for each in typed if each.type != "text")).type
        aliases = {column.key: column.title for column in self.columns if column.key != name and column.title}
        is_required = len(self.tables) == table_count
        return DeclaredColumn(name=name, type=type or "text", required=is_required, aliases=tuple(aliases.values()))


@dataclass(eq=False)
class TableKind:
    """Tables that seem to be the same table from several files."""

    paths: list[str] = field(default_factory=list)
    title: str = ""
    # The words of the first table's title that may say what its figures measure.
    measure: frozenset[str] = frozenset()
    _by_header: dict[object, ColumnGroup] = field(default_factory=dict)

    def add(self, path: str, table: TableReading) -> None:
        """Take in a table."""
        if not self.paths:
            self.title, self.measure = table.title, measure_of(path, table)
        for column in own_columns(table.columns):
            group = self._by_header.setdefault(_identity(column), ColumnGroup())
            group.columns.append(column)
            group.tables.add(len(self.paths))
        self.paths.append(path)

    def likeness(self, path: str, table: TableReading) -> float:
        """How much of a header the table and the kind share, or 0 if their titles give different measures."""
        if are_different_measures(self.measure, measure_of(path, table)):
            return 0
        usual = {key for key, group in self._by_header.items() if self.is_usual(group)}
        own = set(map(_identity, own_columns(table.columns)))
        return len(usual & own) / max(2, min(len(usual), len(own))) if usual != own else 1

    def is_usual(self, group: ColumnGroup) -> bool:
        """Whether enough of the tables have a column for it to be drafted."""
        return len(group.tables) >= _USUAL * len(self.paths)

    def column_groups(self) -> list[ColumnGroup]:
        """The columns, as they first came. A rarer spelling joins a like one that it never stands beside."""
        merged: dict[ColumnGroup, ColumnGroup] = {}
        for group in sorted(self._by_header.values(), key=lambda each: -len(each.tables)):
            title = group.headers[0][0]
            apart = (each for each in merged.values() if each.tables.isdisjoint(group.tables))
            same = next((each for each in apart if name_odds(title, each.declared(0)) >= _SURE_ODDS), None)
            same = same or merged.setdefault(group, ColumnGroup())
            same.columns += group.columns
            same.tables |= group.tables
        return [merged[group] for group in self._by_header.values() if group in merged]


def table_kinds(tables: Iterable[tuple[str, TableReading]]) -> list[TableKind]:
    """The kinds among some tables, each given with its file's path. The commonest kind is first."""
    kinds: list[TableKind] = []
    for path, table in tables:
        likeness, kind = max(
            ((each.likeness(path, table), each) for each in kinds), key=lambda pair: pair[0], default=(0, None)
        )
        if kind is None or likeness < _SHARED_COLUMNS:
            kinds.append(kind := TableKind())
        kind.add(path, table)
    return sorted(kinds, key=lambda kind: -len(kind.paths))


def measure_of(path: str, table: TableReading) -> frozenset[str]:
    """The words of a title that its file's name lacks. Dated records have none, as their header says all."""
    return measure_in(words(table.title), words(path.rpartition("/")[2]), table.columns)


def measure_in(title: Iterable[str], name: Iterable[str], columns: Sequence[Column]) -> frozenset[str]:
    """The same as `measure_of`, given the words of the title and of the name."""
    return frozenset() if any(column.type in DATE_TYPES for column in columns) else frozenset(title) - set(name)


def are_different_measures(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether each of two titles has words of its own, as "Fraud reports" and "Theft reports" do."""
    return bool(one - other and other - one)


def _identity(column: Column) -> object:
    return header_words(column.title) or column.key
