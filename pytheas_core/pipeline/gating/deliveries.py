"""Read the planner's inputs from the catalog. A feed may have many thousand tables, so only light columns are read."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Select, Text, bindparam, select, type_coerce
from sqlalchemy.orm import Session, aliased

from pytheas_core.catalog import Decision, Feed, File, SourceTable, StagedRows, adapter
from pytheas_core.databases import in_groups
from pytheas_core.feeds.planning import (
    ASSUMED_IF_PRUNED,
    CarriedColumns,
    Delivery,
    FeedRules,
    Outcome,
    OutcomeState,
    Policy,
    is_for_planner,
)
from pytheas_core.feeds.rows import Mask, RowProfile, StagedTable
from pytheas_core.pipeline.gating.jobs import JobsNeeded, ProfileRows

_NO_TABLE = StagedTable("", 0, RowProfile())


class _Source(NamedTuple):
    """Where a table comes from, and the JSON of the answers about it."""

    id: int
    feed_id: int
    file: int
    drop: int
    path: str
    sha256: str
    part: str
    number: int
    period: str | None
    rereads: int | None
    is_pruned: bool
    answers: str | None
    assumed: str | None


class StoredPlan(NamedTuple):
    """What the last plan left in the catalog about one table and its file."""

    turn: int | None
    state: OutcomeState | None
    omitted: bytes
    carried: str | None
    unasked: str | None
    corrects: int | None
    replaced: bool

    def outcome(self, delivery: Delivery) -> Outcome:
        """The same as the planner gave it. A table that was never planned counts as waiting."""
        outcome = Outcome(self.state or "waiting", self.corrects or delivery.arrival, unasked=self.unasked)
        if self.omitted and self.state == "kept":
            outcome.omitted = unpacked(self.omitted, delivery.table.row_count)
        if self.carried:
            outcome.carried = adapter(tuple[CarriedColumns, ...]).validate_json(self.carried)
        return outcome


@dataclass(frozen=True)
class Facts:
    """The planner's inputs for some feeds, and by delivery what the last plan made of them."""

    deliveries: list[Delivery]
    rules: dict[str, FeedRules]
    stored: dict[int, StoredPlan]


def connected_feeds(session: Session, feeds: Collection[Feed]) -> list[Feed]:
    """These feeds, and those that share a path with any of them, since a file's versions are planned together."""
    found, new = {feed.id: feed for feed in feeds}, [feed.id for feed in feeds]
    while new:
        new = list(set(session.scalars(_sharing_a_path(), {"feeds": new})) - found.keys())
        found |= {id: session.get_one(Feed, id) for id in new}
    return list(found.values())


def read_facts(session: Session, feeds: Sequence[Feed]) -> Facts:
    """The active tables of some feeds, and their rules. Raises `JobsNeeded` for tables that have no profile yet."""
    names = {feed.id: feed.name for feed in feeds}
    # The same JSON comes in row after row, so it is read as text and parsed once.
    profile_of, answers_of = cache(adapter(RowProfile).validate_json), cache(adapter(dict[str, str]).validate_json)
    deliveries, stored, unprofiled = [], {}, []
    source_end, plan_start = len(_Source._fields), -len(StoredPlan._fields)
    for row in session.connection().execute(_active_tables(), {"feeds": list(names)}).all():
        own, last = _Source._make(row[:source_end]), StoredPlan._make(row[plan_start:])
        staged_id, row_count, profile, *ranges = row[source_end:plan_start]
        if staged_id and not profile:
            unprofiled.append(own.id)
            continue
        cannot_return = own.is_pruned and last.state in ("kept", "superseded", "corrected")
        delivery = Delivery(
            id=own.id,
            feed=names[own.feed_id],
            file=own.file,
            drop=own.drop,
            path=own.path,
            sha256=own.sha256,
            part=own.part,
            number=own.number,
            period=own.period,
            table=StagedTable(staged_id, row_count, profile_of(profile), *ranges) if staged_id else _NO_TABLE,
            arrival=own.rereads or own.file,
            turn=last.turn,
            answers=answers_of(own.answers or "{}"),
            assumed=ASSUMED_IF_PRUNED if cannot_return and not own.assumed else answers_of(own.assumed or "{}"),
            ordered_by_arrival=bool(own.assumed),
        )
        deliveries.append(delivery)
        stored[own.id] = last
    if unprofiled:
        raise JobsNeeded(*{job.staged_id: job for job in (_profile_job(session, id) for id in unprofiled)}.values())
    _link_rereads(session, [each for each in deliveries if each.arrival != each.file])
    return Facts(deliveries, _rules(session, feeds), stored)


def unpacked(bits: bytes, count: int) -> Mask:
    """The flags that `numpy.packbits` stored."""
    return np.unpackbits(np.frombuffer(bits, np.uint8), count=count).view(bool)


@cache
def _active_tables() -> Select[Any]:
    """For each table of the `feeds` that counts: the fields of a `_Source`, a `StagedTable` and a `StoredPlan`."""
    table, staged, as_text = SourceTable, StagedRows, partial(type_coerce, type_=Text)
    return (
        select(table.id, table.feed_id, table.file_id, File.drop_id, File.path, File.sha256, table.part, table.number)
        .add_columns(table.period, File.rereads, File.pruned, as_text(table.answers), as_text(table.assumed))
        .add_columns(staged.id, staged.row_count, as_text(staged.profile), staged.first_date, staged.last_date)
        .add_columns(staged.lowest_number, staged.highest_number, staged.exported)
        .add_columns(table.turn, table.outcome, table.omitted, as_text(table.carried), table.unasked)
        .add_columns(File.corrects, File.replaced)
        .select_from(table)
        .join(File)
        .outerjoin(staged)
        .where(table.feed_id.in_(bindparam("feeds", expanding=True)), table.verdict != "rejected")
        .where(~File.retracted, ~File.obsolete)
    )


@cache
def _sharing_a_path() -> Select[tuple[int]]:
    """The other feeds that have a table at the same path as one of the `feeds`."""
    ours, theirs, our_file, their_file = aliased(SourceTable), aliased(SourceTable), aliased(File), aliased(File)
    return (
        select(theirs.feed_id)
        .select_from(ours)
        .join(our_file, ours.file_id == our_file.id)
        .join(their_file, their_file.drop_id == our_file.drop_id)
        .join(theirs, theirs.file_id == their_file.id)
        .where(ours.feed_id.in_(bindparam("feeds", expanding=True)), theirs.feed_id != ours.feed_id)
        .distinct()
    )


def _link_rereads(session: Session, rereading: Sequence[Delivery]) -> None:
    """A new reading takes over from the earlier versions in its place, until those are obsolete."""
    versions = defaultdict(list)
    for drops in in_groups({each.drop for each in rereading}):
        for file in session.scalars(select(File).where(File.drop_id.in_(drops), ~File.obsolete)):
            versions[file.drop_id].append(file)
    for each in rereading:
        earlier = (file for file in versions[each.drop] if file.id < each.file and not file.retracted)
        each.rereads = frozenset(file.id for file in earlier if file.place == each.arrival)


def _rules(session: Session, feeds: Sequence[Feed]) -> dict[str, FeedRules]:
    active = Decision.feed_id.in_([feed.id for feed in feeds]), Decision.undone_at.is_(None), Decision.scope == "feed"
    decided = defaultdict(list)
    for feed, turn, hints in session.execute(
        select(Decision.feed_id, Decision.turn, Decision.feed_hints).where(*active).order_by(Decision.id)
    ):
        if answers := {name: value for name, value in hints.answers.items() if is_for_planner(name)}:
            decided[feed].append((turn, answers))
    return {feed.name: FeedRules(feed.route_policy or Policy(), decided[feed.id]) for feed in feeds}


def _profile_job(session: Session, table_id: int) -> ProfileRows:
    table = session.get_one(SourceTable, table_id)
    staged = session.get_one(StagedRows, table.staged_id)
    assert table.shape
    # The first byte is 0 where every row's fingerprint was kept, and not only a sample.
    old = staged.old_fingerprints
    fingerprints = np.frombuffer(old, "<u8", offset=1) if table.file.pruned and old[:1] == b"\0" else None
    return ProfileRows(staged.id, table.shape.columns, staged.row_count, fingerprints)
