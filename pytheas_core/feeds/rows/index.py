"""Find the tables of a feed that may share rows with a new one, without comparing it with each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from pytheas_core.feeds.rows.fingerprints import Hashes
from pytheas_core.feeds.rows.profile import RowProfile, StagedTable
from pytheas_core.feeds.rows.sets import distinct
from pytheas_core.feeds.rows.vectors import Vector, VectorSource

Item = TypeVar("Item")

# The index holds at most so many fingerprints, which bounds its memory. Other tables are compared one at a time.
INDEXED_ROWS = 8_000_000
_LARGEST_INDEXED_TABLE = 500_000


class SortedRuns:
    """Fingerprints with their owners, in sorted runs that merge as they grow, so that n tables take n log n time."""

    def __init__(self) -> None:
        self._runs: list[tuple[Hashes, NDArray[np.int32]]] = []

    def add(self, tables: Iterable[tuple[int, Hashes]]) -> None:
        """Add the fingerprints of some tables, each given with its number."""
        parts = [(hashes, np.full(len(hashes), owner, np.int32)) for owner, hashes in tables]
        size = sum(len(hashes) for hashes, _ in parts)
        while size and self._runs and len(self._runs[-1][0]) <= size:
            parts.append(self._runs.pop())
            size += len(parts[-1][0])
        if size:
            hashes, owners = (np.concatenate(side) for side in zip(*parts, strict=True))
            order = np.argsort(hashes)
            self._runs.append((hashes[order], owners[order]))

    def owners(self, wanted: Hashes) -> set[int]:
        """The numbers of the tables that have any of these fingerprints."""
        found: set[int] = set()
        wanted = distinct(wanted)
        for hashes, owners in self._runs:
            present = wanted[hashes.take(np.searchsorted(hashes, wanted), mode="clip") == wanted]
            if not len(present):
                continue
            first = np.searchsorted(hashes, present)
            counts = np.searchsorted(hashes, present, "right") - first
            places = np.repeat(first - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
            found.update(np.unique(owners[places]).tolist())
        return found


@dataclass
class _Lookup:
    """The fingerprints of a group's tables on one set of columns. A table is added when it is first needed."""

    runs: SortedRuns = field(default_factory=SortedRuns)
    waiting: list[int] = field(default_factory=list)
    seen: int = 0


@dataclass
class _Group(Generic[Item]):
    """The tables of one profile, and the ranges that they span together."""

    tables: list[tuple[StagedTable, Item]] = field(default_factory=list)
    lookups: dict[tuple[str, ...], _Lookup] = field(default_factory=dict)
    first_date: float = np.inf
    last_date: float = -np.inf
    lowest_number: float = np.inf
    highest_number: float = -np.inf


class TableIndex(Generic[Item]):
    """The tables of a feed, each with an item of the caller's that stands for it."""

    def __init__(self, vectors: VectorSource) -> None:
        self._vectors = vectors
        self._groups: dict[RowProfile, _Group[Item]] = {}
        self._room = INDEXED_ROWS

    def add(self, table: StagedTable, item: Item) -> None:
        """Add a table. Its fingerprints are fetched only if a later table's range meets its own."""
        if (group := self._groups.get(table.profile)) is None:
            group = self._groups[table.profile] = _Group()
        group.tables.append((table, item))
        group.first_date, group.last_date = (
            min(group.first_date, table.first_date),
            max(group.last_date, table.last_date),
        )
        group.lowest_number = min(group.lowest_number, table.lowest_number)
        group.highest_number = max(group.highest_number, table.highest_number)

    def candidates(
        self,
        table: StagedTable,
        column_sets: Callable[[RowProfile], Iterable[tuple[str, ...]]],
        is_wanted: Callable[[Item], bool],
    ) -> Iterator[Item]:
        """The wanted items whose tables may have a row that equals one of `table`'s on one of the sets of columns."""
        for profile, group in self._groups.items():
            for columns in filter(None, column_sets(profile)):
                for place in self._places(table, group, columns, is_wanted):
                    if is_wanted(item := group.tables[place][1]):
                        yield item

    def _places(
        self, table: StagedTable, group: _Group[Item], columns: tuple[str, ...], is_wanted: Callable[[Item], bool]
    ) -> Sequence[int]:
        ours, theirs = table.profile, group.tables[0][0].profile
        by_date = ours.date_column == theirs.date_column and ours.date_column in columns
        by_number = ours.number_column == theirs.number_column and ours.number_column in columns

        def meets(other: StagedTable | _Group[Item]) -> bool:
            if by_date and (other.first_date > table.last_date or table.first_date > other.last_date):
                return False
            return not by_number or (
                other.lowest_number <= table.highest_number and table.lowest_number <= other.highest_number
            )

        if not meets(group):
            return []
        lookup = group.lookups.setdefault(columns, _Lookup())
        waiting = [*lookup.waiting, *range(lookup.seen, len(group.tables))]
        near = [place for place in waiting if meets(group.tables[place][0]) and is_wanted(group.tables[place][1])]
        if table.row_count > _LARGEST_INDEXED_TABLE:
            return [place for place, (other, _) in enumerate(group.tables) if meets(other)]
        if not near and len(waiting) == len(group.tables):
            return []

        fitting, room = [], self._room
        for place in near:
            if (rows := group.tables[place][0].row_count) <= min(room, _LARGEST_INDEXED_TABLE):
                fitting.append(place)
                room -= rows
        tables = (table, *(group.tables[place][0] for place in fitting))
        own, *others = self._vectors([Vector(each.id, "fingerprints", columns) for each in tables])
        if own is None:
            return [place for place, (other, _) in enumerate(group.tables) if meets(other)]
        added = {place: hashes for place, hashes in zip(fitting, others, strict=True) if hashes is not None}
        lookup.runs.add(added.items())
        lookup.waiting, lookup.seen = [place for place in waiting if place not in added], len(group.tables)
        self._room = room
        return [*lookup.runs.owners(own), *(place for place in near if place not in added)]
