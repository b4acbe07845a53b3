"""Read the planner's inputs from the catalog. A feed may have many thousand tables, so only light columns are read."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from sqlalchemy import Select, Text, bindparam, select, type_coerce
from sqlalchemy.orm import Session, aliased

from pytheas_core.catalog import Decision, Feed, File, SourceTable, StagedRows, adapter
from pytheas_core.feeds.planning import (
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

# A pruned file's rows could not come back, so no question takes them out. These answers lose and double nothing.
_ASSUMED_IF_PRUNED = {
    "missing": "keep",
    "repeats": "skip",
    "merge_key": "load",
    "reused_ids": "keep",
    "unverified": "load",
}
_NO_TABLE = StagedTable("", 0, RowProfile())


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
    """The standing tables of some feeds, and their rules. Raises `JobsNeeded` for tables that have no profile yet."""
    table, staged, names = SourceTable, StagedRows, {feed.id: feed.name for feed in feeds}
    standing = table.feed_id.in_(names), table.verdict != "rejected", ~File.retracted, ~File.obsolete
    # The same JSON comes in row after row, so it is read as text and parsed once.
    profile, answers, assumed, carried = (
        type_coerce(each, Text) for each in (staged.profile, table.answers, table.assumed, table.carried)
    )
    place = (
        table.id,
        table.feed_id,
        table.file_id,
        File.drop_id,
        File.path,
        File.sha256,
        table.part,
        table.number,
        table.period,
    )
    ranges = (staged.first_date, staged.last_date, staged.lowest_number, staged.highest_number, staged.exported)
    planned = (table.turn, table.outcome, table.omitted, carried, table.unasked, File.corrects, File.replaced)
    query = select(
        *place, File.rereads, File.pruned, answers, assumed, staged.id, staged.row_count, profile, *ranges, *planned
    )
    rows = session.connection().execute(query.select_from(table).join(File).outerjoin(staged).where(*standing)).tuples()

    profile_of, answers_of = cache(adapter(RowProfile).validate_json), cache(adapter(dict[str, str]).validate_json)
    deliveries, stored, unprofiled = [], {}, []
    for row in map(tuple, rows):
        id, feed, file, drop, path, sha256, part, number, period, rereads, is_pruned, own_answers, assumed_answers = (
            row[:13]
        )
        (staged_id, row_count, profile_text, *bounds), last_plan = row[13:21], StoredPlan._make(row[21:])
        if staged_id and not profile_text:
            unprofiled.append(id)
            continue
        rows_of = StagedTable(staged_id, row_count, profile_of(profile_text), *bounds) if staged_id else _NO_TABLE
        each = Delivery(
            id,
            names[feed],
            file,
            drop,
            path,
            sha256,
            part,
            number,
            period,
            rows_of,
            rereads or file,
            last_plan.turn,
            answers_of(own_answers or "{}"),
        )
        if assumed_answers:
            each.assumed, each.ordered_by_arrival = answers_of(assumed_answers), True
        elif is_pruned and last_plan.state in ("kept", "superseded", "corrected"):
            each.assumed = _ASSUMED_IF_PRUNED
        deliveries.append(each)
        stored[id] = last_plan
    if unprofiled:
        raise JobsNeeded(*{job.staged_id: job for job in (_profile_job(session, id) for id in unprofiled)}.values())
    _link_rereads(session, [each for each in deliveries if each.arrival != each.file])
    return Facts(deliveries, _rules(session, feeds), stored)


def unpacked(bits: bytes, count: int) -> Mask:
    """The flags that `numpy.packbits` stored."""
    return np.unpackbits(np.frombuffer(bits, np.uint8), count=count).view(bool)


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
    paths = sorted({each.drop for each in rereading})
    versions = defaultdict(list)
    for start in range(0, len(paths), 500):
        for file in session.scalars(select(File).where(File.drop_id.in_(paths[start : start + 500]), ~File.obsolete)):
            versions[file.drop_id].append(file)
    for each in rereading:
        earlier = (file for file in versions[each.drop] if file.id < each.file and not file.retracted)
        each.rereads = frozenset(file.id for file in earlier if file.place == each.arrival)


def _rules(session: Session, feeds: Sequence[Feed]) -> dict[str, FeedRules]:
    standing = Decision.feed_id.in_([feed.id for feed in feeds]), Decision.undone_at.is_(None), Decision.scope == "feed"
    decided = defaultdict(list)
    for feed, turn, hints in session.execute(
        select(Decision.feed_id, Decision.turn, Decision.feed_hints).where(*standing).order_by(Decision.id)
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
