"""Read the planner's inputs from the catalog. A feed may have many thousand tables, so only light columns are read."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from sqlalchemy import Row, Text, select, type_coerce
from sqlalchemy.orm import Session, aliased

from pytheas_core.catalog import Decision, Feed, File, SourceTable, StagedRows, adapter
from pytheas_core.feeds.planning import CarriedColumns, Delivery, FeedRules, Outcome, Policy, is_for_planner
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


@dataclass(frozen=True)
class Facts:
    """The planner's inputs for some feeds, with the catalog's row for each delivery."""

    deliveries: list[Delivery]
    rules: dict[str, FeedRules]
    rows: dict[int, Row[Any]]


def connected_feeds(session: Session, feeds: Collection[Feed]) -> list[Feed]:
    """These feeds, and those that share a path with any of them, since a file's versions are planned together."""
    ours, theirs, our_file, their_file = aliased(SourceTable), aliased(SourceTable), aliased(File), aliased(File)
    query = (
        select(theirs.feed_id)
        .select_from(ours)
        .join(our_file, ours.file_id == our_file.id)
        .join(their_file, their_file.drop_id == our_file.drop_id)
        .join(theirs, theirs.file_id == their_file.id)
        .distinct()
    )
    found, new = {feed.id: feed for feed in feeds}, [feed.id for feed in feeds]
    while new:
        new = list(
            set(session.scalars(query.where(ours.feed_id.in_(new), theirs.feed_id != ours.feed_id))) - found.keys()
        )
        found |= {id: session.get_one(Feed, id) for id in new}
    return list(found.values())


def read_facts(session: Session, feeds: Sequence[Feed]) -> Facts:
    """The standing tables of some feeds, and their rules. Raises `JobsNeeded` for tables that have no profile yet."""
    table, names = SourceTable, {feed.id: feed.name for feed in feeds}
    as_text = (StagedRows.profile, table.answers, table.assumed, table.carried)
    query = (
        select(table.id, table.feed_id, table.file_id, File.drop_id, File.path, File.sha256, table.part, table.number)
        .add_columns(table.period, table.staged_id, StagedRows.row_count, StagedRows.low, StagedRows.high)
        .add_columns(StagedRows.exported, File.rereads, table.turn, File.pruned)
        .add_columns(*(type_coerce(column, Text).label(column.key) for column in as_text))
        .add_columns(table.outcome, table.omitted, table.unasked, File.corrects, File.replaced)
        .join(File)
        .outerjoin(StagedRows)
        .where(table.feed_id.in_(names), table.verdict != "rejected", ~File.retracted, ~File.obsolete)
    )
    rows = session.connection().execute(query).all()
    profile_of, answers_of = cache(adapter(RowProfile).validate_json), cache(adapter(dict[str, str]).validate_json)
    deliveries, unprofiled = [], []
    for id, feed, file, drop, path, sha256, part, number, period, staged_id, *more in rows:
        row_count, low, high, exported, rereads, turn, pruned, profile, answers, assumed = more[:10]
        if staged_id and not profile:
            unprofiled.append(id)
            continue
        staged = StagedTable(staged_id, row_count, profile_of(profile), low, high, exported) if staged_id else _NO_TABLE
        delivery = Delivery(
            id, names[feed], file, drop, path, sha256, part, number, period, staged, rereads or file, turn
        )
        delivery.answers = answers_of(answers or "{}")
        if assumed or pruned:
            delivery.assumed, delivery.ordered_by_arrival = (
                answers_of(assumed) if assumed else _ASSUMED_IF_PRUNED,
                bool(assumed),
            )
        deliveries.append(delivery)
    if unprofiled:
        raise JobsNeeded(*{job.staged_id: job for job in (_profile_job(session, id) for id in unprofiled)}.values())
    by_id = {row[0]: row for row in rows}
    _link_rereads(session, [each for each in deliveries if each.arrival != each.file])
    return Facts(deliveries, _rules(session, feeds), by_id)


def stored_outcome(row: Row[Any]) -> Outcome:
    """The outcome that the last plan gave a table."""
    *_, carried, state, omitted, unasked, corrects, _ = row
    outcome = Outcome(state, corrects or row[14] or row[2], unasked=unasked)
    if omitted and state == "kept":
        outcome.omitted = unpacked(omitted, row.row_count)
    if carried:
        outcome.carried = adapter(tuple[CarriedColumns, ...]).validate_json(carried)
    return outcome


def unpacked(bits: bytes, count: int) -> Mask:
    """The flags that `numpy.packbits` stored."""
    return np.unpackbits(np.frombuffer(bits, np.uint8), count=count).view(bool)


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
