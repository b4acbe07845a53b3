"""The rows that a question about overlap concerns, each beside the row that its feed has."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from sqlalchemy.orm import Session

from pytheas_core.catalog import SavedVectors, SourceTable
from pytheas_core.feeds.planning import Delivery
from pytheas_core.feeds.rows import (
    Comparison,
    Hashes,
    RowProfile,
    TableIndex,
    Vector,
    VectorsNeeded,
    compared_columns,
    identity_columns,
)
from pytheas_core.pipeline.gating.deliveries import read_facts
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.storage import RowsGone, Store, compute_vectors, staged_batches

# Enough to see what kind of overlap it is.
_FILES_SHOWN = 3
_ROWS_SHOWN = 5

Row = dict[str, Any]
PairKind = Literal["changed", "same", "only_loaded", "only_here"]


@dataclass(frozen=True)
class RowPairs:
    """The rows of one kind: how many there are, and the first few as the feed's row and the held table's."""

    kind: PairKind
    count: int
    examples: tuple[tuple[Row | None, Row | None], ...]


@dataclass(frozen=True)
class FileOverlap:
    """How a held table's rows compare with those of one file of its feed. Each row has its `_row`."""

    path: str
    columns: tuple[str, ...]
    groups: tuple[RowPairs, ...]


def overlaps_of(workspace: Workspace, table_id: int) -> list[FileOverlap]:
    """Return how a table compares with the latest files that it repeats or overwrites, if the planner holds it."""
    with workspace.catalog.read() as session:
        table = session.get(SourceTable, table_id)
        if table is None or table.outcome != "held":
            return []
        facts = read_facts(session, [table.feed])
        if (new := next((each for each in facts.deliveries if each.id == table_id), None)) is None:
            return []
        kept = [each for each in facts.deliveries if facts.stored[each.id].state == "kept"]
        others = [each for each in kept if (each.file, each.part) != (new.file, new.part)]
        vectors = _AnyVectors(session, workspace.store, {each.table.id: each.table.row_count for each in (new, *kept)})
        found = []
        for other, rows in _related(new, others, vectors, table.feed.key):
            with suppress(RowsGone):
                found.append(_side_by_side(workspace.store, other.path, rows))
            if len(found) == _FILES_SHOWN:
                break
        return found


class _AnyVectors:
    """A `VectorSource` that computes what the planner has not saved."""

    def __init__(self, session: Session, store: Store, row_counts: dict[str, int]) -> None:
        self._saved, self._store, self._row_counts = SavedVectors(session), store, row_counts

    def __call__(self, vectors: Sequence[Vector]) -> list[Hashes | None]:
        return list(map(self._values, vectors))

    def _values(self, vector: Vector) -> Hashes | None:
        with suppress(VectorsNeeded):
            return self._saved([vector])[0]
        with suppress(RowsGone):
            return compute_vectors(self._store, [vector], self._row_counts[vector.staged_id])[vector]
        return None


def _related(
    new: Delivery, others: Sequence[Delivery], vectors: _AnyVectors, key: Sequence[str]
) -> Iterator[tuple[Delivery, Comparison]]:
    """The tables that have some of the new one's records, or came at its path, the latest first."""
    own, index = new.table.profile, TableIndex[Delivery](vectors)

    def column_sets(theirs: RowProfile) -> list[tuple[str, ...]]:
        keys = (tuple(sorted(key)), own.labels, (own.identifier,) if own.identifier else ())
        shared = (each for each in keys if {*each} <= {*theirs.columns} & {*own.columns})
        return [compared_columns(theirs, own), identity_columns(theirs, own), *shared]

    for other in others:
        index.add(other.table, other)
    found = set(index.candidates(new.table, column_sets, lambda other: True))
    for other in reversed(others):
        if other in found or other.drop == new.drop:
            rows = Comparison(other.table, new.table, vectors, key or (own.labels if own.periods else ()))
            if rows.is_possible and (other.drop == new.drop or rows.matched_newer().any()):
                yield other, rows


def _side_by_side(store: Store, path: str, rows: Comparison) -> FileOverlap:
    in_older, in_newer = rows.matched_older().copy(), rows.matched_newer().copy()
    in_older[rows.equal[0]] = in_newer[rows.equal[1]] = True
    changed = np.setdiff1d(np.flatnonzero(in_newer), rows.equal[1])

    def predecessor(place: int) -> int:
        return int(rows.matched_older(np.arange(rows.newer.row_count) == place).argmax())

    only_older, only_newer = np.flatnonzero(~in_older), np.flatnonzero(~in_newer)
    # For each kind: its count, and the places of its first rows in both tables. -1 is no row.
    kinds: dict[PairKind, tuple[int, list[tuple[int, int]]]] = {
        "changed": (len(changed), [(predecessor(at), at) for at in changed[:_ROWS_SHOWN]]),
        "same": (rows.equal_count, list(zip(*(side[:_ROWS_SHOWN] for side in rows.equal), strict=True))),
        "only_loaded": (len(only_older), [(at, -1) for at in only_older[:_ROWS_SHOWN]]),
        "only_here": (len(only_newer), [(-1, at) for at in only_newer[:_ROWS_SHOWN]]),
    }
    older, newer = (
        _rows_at(store, table.id, {pair[side] for _, pairs in kinds.values() for pair in pairs})
        for side, table in enumerate((rows.older, rows.newer))
    )
    groups = [
        RowPairs(kind, count, tuple((older.get(old), newer.get(new)) for old, new in pairs))
        for kind, (count, pairs) in kinds.items()
        if count
    ]
    names = dict.fromkeys(name for side in (older, newer) for row in side.values() for name in row)
    return FileOverlap(path, tuple(name for name in names if not name.startswith("_")), tuple(groups))


def _rows_at(store: Store, staged_id: str, places: Collection[int]) -> dict[int, Row]:
    if not store.has_staged(staged_id):
        raise RowsGone
    found: dict[int, Row] = {}
    start = 0
    for batch in staged_batches(store, staged_id):
        found |= {at: batch.slice(at - start, 1).to_pylist()[0] for at in places if start <= at < start + len(batch)}
        if (start := start + len(batch)) > max(places, default=0):
            break
    return found
