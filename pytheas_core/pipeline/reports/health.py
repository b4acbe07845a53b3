"""What is worth an alert: the checks on each feed and on the queue, as plain data.

They follow from the catalog alone, so every interface gives the same results, and none waits for the warehouse.
"""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy import func

from pytheas_core.catalog import File, now, queue
from pytheas_core.feeds.schema import DRIFT_KINDS
from pytheas_core.phrases import counted, moment
from pytheas_core.pipeline.locations import own_files, unread_drops
from pytheas_core.pipeline.reports.feed_status import FeedStatus
from pytheas_core.pipeline.reports.status import TableStatus, held_tables, stopped_files
from pytheas_core.pipeline.workspace import Workspace

HeldTables = Sequence[tuple[str, TableStatus]]

FEED_CHECKS = {
    "confidence": "No table of the feed is held under the gate.",
    "row_accounting": "The warehouse table has the rows that the ledger says were loaded, and its last load worked.",
    "drift": "The last load and the held tables change no column, type or unit, or a person has seen the change.",
    "quiet": "Files still arrive as often as they used to.",
}
# A declared table has this one too.
DECLARED_CHECKS = {"rules": "No table is held for breaking a declared rule, and the last load had no invalid value."}
_HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class CheckResult:
    """Whether one check passed, and the details to show."""

    passed: bool
    # It holds no text from a file, and stays true as time passes.
    summary: str
    figures: Mapping[str, float] = field(default_factory=dict)
    # What is wrong, each with the file or table that it is about.
    faults: Sequence[tuple[str, str]] = ()
    held: HeldTables = ()

    @property
    def digest(self) -> str:
        """Changes whenever the result says something new. The figures are left out, since some of them are ages."""
        held = [(table.id, table.version, table.reason) for _, table in self.held]
        return hashlib.sha256(repr((self.passed, self.summary, self.faults, held)).encode()).hexdigest()[:16]


def check_feeds(workspace: Workspace, feeds: Collection[FeedStatus]) -> Iterator[tuple[str, dict[str, CheckResult]]]:
    """The name of each feed, with the result of each of `FEED_CHECKS` and of any `DECLARED_CHECKS`."""
    held: dict[str, list[tuple[str, TableStatus]]] = {}
    for path, table in held_tables(workspace, of_all_locations=True):
        held.setdefault(table.feed, []).append((path, table))
    for feed in feeds:
        waiting = held.get(feed.name, [])
        results = {
            "confidence": _confidence(waiting),
            "row_accounting": _row_accounting(feed),
            "drift": _drift(feed, waiting),
            "quiet": _quiet(feed),
        }
        yield feed.name, results | ({"rules": _rules(feed, waiting)} if feed.declaration else {})


def check_backlog(workspace: Workspace, limit: timedelta) -> CheckResult:
    """Check that no table has been held for longer than `limit`."""
    waiting = queue().order_by(None).with_only_columns(func.count(), func.min(File.arrived_at))
    with workspace.catalog.read() as session:
        count, oldest = session.execute(waiting.where(own_files(workspace, session))).one()
    if not count:
        return CheckResult(True, "Nothing waits for review.", {"held": 0})
    age = now() - oldest
    summary = f"Tables held: {count:,}. The oldest arrived at {moment(oldest)}. The limit is {limit / _HOUR:g} hours."
    return CheckResult(age <= limit, summary, {"held": count, "oldest_hours": age / _HOUR})


def check_files(workspace: Workspace) -> CheckResult:
    """Check that every drop could be opened, and that no file was refused or has failed."""
    stopped = [(file.path, file.message or "") for file in stopped_files(workspace)]
    unread = [(drop.url, drop.message) for drop in unread_drops(workspace)]
    sentences = [
        *[f"Files refused or failed: {len(stopped):,}. Drop each again, or `pytheas retract` it."] * bool(stopped),
        *[f"Drops that could not be opened: {len(unread):,}."] * bool(unread),
    ]
    figures = {"refused": len(stopped), "unreadable": len(unread)}
    return CheckResult(not sentences, " ".join(sentences) or "Every file was read.", figures, [*unread, *stopped])


def _confidence(held: HeldTables) -> CheckResult:
    if not held:
        return CheckResult(True, "Every table passed the gate or was reviewed.", {"held": 0})
    figures = {"held": len(held), "lowest_confidence": min(table.confidence for _, table in held)}
    return CheckResult(False, f"Tables held for review: {len(held):,}.", figures, held=held)


def _row_accounting(feed: FeedStatus) -> CheckResult:
    if feed.error:
        return CheckResult(False, "The last load failed.", faults=[(feed.name, feed.error)])
    if feed.counted_rows is None:
        return CheckResult(True, f"Its loads have left {feed.row_count:,} rows.", {"rows_in_table": feed.row_count})
    # A table that is gone has no ledger either, and that of a merge by release 0.3.1 counts overwritten rows too.
    expected = feed.ledger_rows if feed.ledger_rows and not feed.is_behind else feed.row_count
    summary = f"Rows in the table at the last count: {feed.counted_rows:,}. Its loads should have left {expected:,}."
    figures = {"rows_in_ledger": feed.ledger_rows or 0, "rows_in_table": feed.counted_rows}
    return CheckResult(feed.counted_rows == expected, summary, figures)


def _drift(feed: FeedStatus, held: HeldTables) -> CheckResult:
    drifted = _held_for(DRIFT_KINDS, held)
    sentences = [
        *[f"Tables held for a change: {len(drifted):,}."] * bool(drifted),
        *[f"Changes in the last load: {len(feed.changes):,}. If they are expected, `pytheas acknowledge` the feed."]
        * bool(feed.changes),
    ]
    summary = " ".join(sentences) or "No change to the columns waits to be seen."
    return CheckResult(not sentences, summary, faults=feed.changes, held=drifted)


def _rules(feed: FeedStatus, held: HeldTables) -> CheckResult:
    broken, count = _held_for({"invalid"}, held), sum(each.values for each in feed.invalid)
    faults = [
        (path, f"{column} has {counted(values, 'invalid value')}, {'set aside' if are_rejected else 'loaded as null'}.")
        for path, column, values, are_rejected in feed.invalid
    ]
    sentences = [
        *[f"Tables held for invalid values: {len(broken):,}."] * bool(broken),
        *[f"Invalid values in the last load: {count:,}. If they are expected, `pytheas acknowledge` the feed."]
        * bool(count),
    ]
    summary = " ".join(sentences) or "No invalid value waits to be seen."
    return CheckResult(not sentences, summary, {"invalid_values": count}, faults, broken)


def _held_for(kinds: Collection[str], held: HeldTables) -> HeldTables:
    return [
        (path, table)
        for path, table in held
        if table.reading and any(doubt.kind in kinds for doubt in table.reading.doubts)
    ]


def _quiet(feed: FeedStatus) -> CheckResult:
    usual = f" The usual gap is {feed.usual_gap / _HOUR:,.1f} hours." if feed.usual_gap else ""
    summary = f"The last file arrived at {moment(feed.last_arrival)}.{usual}"
    return CheckResult(not feed.is_quiet(), summary, {"hours_since_last_file": (now() - feed.last_arrival) / _HOUR})
