"""What a feed has learned from its accepted tables and from decisions.

It is worked out from those each time and never stored, so taking a table or a decision back takes its lessons too.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Text, select, type_coerce
from sqlalchemy.orm import Session

from pytheas_core.catalog.models import Decision, Feed, File, Shape, Spool, Table
from pytheas_core.catalog.types import adapter
from pytheas_core.feeds.fingerprints import EXACT_ROWS, Fingerprints, Hashes, could_miss
from pytheas_core.feeds.row_index import RowIndex
from pytheas_core.feeds.schema import Schema
from pytheas_core.hints import NO_HINTS, Hints

# A new table is compared with this many of the feed's latest fingerprints, which bounds the gate's memory.
REMEMBERED_ROWS = 8_000_000


@dataclass(frozen=True, eq=False)
class Member:
    """An accepted table of a feed."""

    id: int
    place: int
    shape: Shape
    spool: str
    row_count: int
    covers: tuple[int, ...]
    # Its spool is in the store and was loaded whole.
    is_whole: bool


class History:
    def __init__(self, session: Session, feed: Feed) -> None:
        self.feed = feed
        self._session = session
        self._sharpened: set[int] = set()
        self._room = REMEMBERED_ROWS
        # Most tables of a feed have one of a few shapes.
        parse = cache(adapter(Shape).validate_json)
        rows = session.execute(
            select(Table.id, File.id, File.corrects, type_coerce(Table.shape, Text), Table.spool_id, Table.row_count)
            .add_columns(Table.covers, ~File.pruned & (Table.omitted == b""))
            .join(File)
            .where(*self._standing)
            .order_by(File.id, Table.number)
        )
        self.members: dict[int, Member] = {
            id: Member(id, corrects or file, parse(shape), *rest) for id, file, corrects, shape, *rest in rows
        }

    @cached_property
    def schema(self) -> Schema:
        return Schema({id(member.shape): member.shape for member in self.members.values()}.values())

    @cached_property
    def latest(self) -> Member | None:
        return max(self.members.values(), key=_arrival, default=None)

    @cached_property
    def covered(self) -> set[int]:
        return {table for member in self.members.values() for table in member.covers}

    @cached_property
    def decisions(self) -> list[Decision]:
        """Those that stand, oldest first."""
        query = select(Decision).where(Decision.feed_id == self.feed.id, Decision.undone_at.is_(None))
        return list(self._session.scalars(query.order_by(Decision.id)))

    @cached_property
    def remembered(self) -> Hints:
        return reduce(or_, (decision.feed_hints for decision in self.decisions), NO_HINTS)

    @cached_property
    def rows(self) -> RowIndex:
        self._session.flush()
        query = select(Table.id, Table.omitted, Spool.fingerprints).join(File).join(Spool).where(*self._standing)
        tables, room = {}, REMEMBERED_ROWS
        with self._session.execute(query.order_by(File.id.desc()).execution_options(yield_per=64)) as stored:
            for table, omitted, data in stored:
                if table in self.members:
                    tables[table] = _loaded(Fingerprints.from_bytes(data), omitted)
                    if (room := room - len(tables[table].hashes)) <= 0:
                        break
        return RowIndex(tables)

    def sharpen(self, row_count: int, hashes: Callable[[str], Iterable[Hashes]]) -> None:
        """Take more fingerprints from the spool of each table whose sample could miss `row_count` of its rows."""
        for id, thinning in sorted(self.rows.thinning.items(), reverse=True):
            member = self.members.get(id)
            at_hand = member and member.is_whole and id not in self._sharpened
            if member and at_hand and could_miss(row_count, thinning) and self._room > EXACT_ROWS:
                finer = Fingerprints.of(hashes(member.spool), member.row_count, self._room)
                self._sharpened.add(id)
                self._room -= len(finer.hashes)
                self.rows.remove(id)
                self.rows.add({id: finer})

    def add(self, table: Table, fingerprints: Fingerprints) -> None:
        assert table.shape and table.spool_id
        whole = not table.omitted and not table.file.pruned
        member = Member(table.id, table.file.place, table.shape, table.spool_id, table.row_count, table.covers, whole)
        self.schema.add(member.shape)
        self.latest = max(member, self.latest or member, key=_arrival)
        self.covered.update(member.covers)
        self.members[member.id] = member
        if "rows" in vars(self):
            self.rows.add({member.id: _loaded(fingerprints, table.omitted)})

    def remove(self, table: int) -> None:
        if self.members.pop(table, None):
            for derived in ("schema", "latest", "covered"):
                vars(self).pop(derived, None)
            if "rows" in vars(self):
                self.rows.remove(table)

    @property
    def _standing(self) -> tuple[ColumnElement[bool], ...]:
        return Table.feed_id == self.feed.id, Table.verdict == "accepted", ~File.replaced, ~File.retracted


def unpack(bits: bytes, start: int, count: int) -> NDArray[np.bool_]:
    """Some of the flags that `numpy.packbits` stored."""
    flags = np.unpackbits(np.frombuffer(bits, np.uint8, offset=start // 8), count=start % 8 + count)
    return flags[start % 8 :].view(bool)


def _loaded(fingerprints: Fingerprints, omitted: bytes) -> Fingerprints:
    if not omitted:
        return fingerprints
    return Fingerprints(fingerprints.hashes[~unpack(omitted, 0, len(fingerprints.hashes))], fingerprints.thinning)


def _arrival(member: Member) -> tuple[int, int]:
    return member.place, member.id
