"""What is worth an alert: the checks on each feed and on the queue, as plain data."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy import func, select

from pytheas_core.catalog import Feed, File, SourceTable, now, queue
from pytheas_core.feeds.schema import DRIFT_KINDS
from pytheas_core.pipeline.reports.feed_status import FeedStatus, feed_statuses
from pytheas_core.pipeline.reports.status import TableStatus, held_tables, stopped_files
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.warehouse import LOADS, Name

HeldTables = Sequence[tuple[str, TableStatus]]

FEED_CHECKS = {
    "confidence": "No table of the feed is held under the gate.",
    "row_accounting": "The warehouse table has the rows that the ledger says were loaded, and its last load worked.",
    "drift": "The columns, types and units of the last load and of the held tables are those that the feed had.",
    "quiet": "Files still arrive as often as they used to.",
}
_HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class CheckResult:
    """Whether one check passed, and the details to show."""

    passed: bool
    # It holds no text from a file.
    summary: str
    figures: Mapping[str, float] = field(default_factory=dict)
    # What is wrong, each with the file or table that it is about.
    faults: Sequence[tuple[str, str]] = ()
    held: HeldTables = ()


def check_feeds(
    workspace: Workspace, names: Collection[str], quiet_after: timedelta | None
) -> Iterator[tuple[str, dict[str, CheckResult]]]:
    """The result of each of `FEED_CHECKS` on each feed."""
    if not names:
        return
    feeds = feed_statuses(workspace, names)
    counts = _row_counts(workspace, [feed.name for feed in feeds if feed.row_count])
    held: dict[str, list[tuple[str, TableStatus]]] = {}
    for path, table in held_tables(workspace):
        held.setdefault(table.feed, []).append((path, table))
    for feed in feeds:
        waiting = held.get(feed.name, [])
        results = {
            "confidence": _confidence(waiting),
            "row_accounting": _row_accounting(feed, *counts.get(feed.name, (0, 0))),
            "drift": _drift(workspace, feed, waiting),
            "quiet": _quiet(feed, quiet_after),
        }
        yield feed.name, results


def check_backlog(workspace: Workspace, limit: timedelta) -> CheckResult:
    """Check that no table has been held for longer than `limit`."""
    waiting = queue().order_by(None).with_only_columns(func.count(), func.min(File.arrived_at))
    with workspace.catalog.read() as session:
        count, oldest = session.execute(waiting).one()
    if not count:
        return CheckResult(True, "Nothing waits for review.", {"held": 0})
    age = now() - oldest
    summary = f"The oldest held table arrived {age / _HOUR:,.1f} hours ago. The limit is {limit / _HOUR:g}."
    return CheckResult(age <= limit, summary, {"held": count, "oldest_hours": age / _HOUR})


def check_files(workspace: Workspace) -> CheckResult:
    """Check that no file was refused or has failed."""
    faults = [(file.path, file.message or "") for file in stopped_files(workspace)]
    summary = f"Files refused or failed: {len(faults):,}. Drop each again, or `pytheas retract` it."
    return CheckResult(not faults, summary if faults else "Every file was read.", {"refused": len(faults)}, faults)


def _confidence(held: HeldTables) -> CheckResult:
    if not held:
        return CheckResult(True, "Every table passed the gate or was reviewed.", {"held": 0})
    figures = {"held": len(held), "lowest_confidence": min(table.confidence for _, table in held)}
    return CheckResult(False, f"Tables held for review: {len(held):,}.", figures, held=held)


def _row_counts(workspace: Workspace, feeds: Collection[str]) -> dict[str, tuple[int, int]]:
    """The rows of each feed by the ledger, and as counted now."""
    if not feeds:
        return {}
    with workspace.warehouse() as warehouse, warehouse.transaction() as sql:
        there = sql.existing([LOADS, *map(Name.parse, feeds)])
        return {
            feed: (
                sum(int(rows) for (rows,) in sql.select(LOADS, ["row_count"], {"feed": feed})),
                sql.count(Name.parse(feed)),
            )
            for feed in feeds
            if {LOADS, Name.parse(feed)} <= there
        }


def _row_accounting(feed: FeedStatus, in_ledger: int, counted: int) -> CheckResult:
    figures = {"rows_in_ledger": in_ledger, "rows_in_table": counted}
    if feed.error:
        return CheckResult(False, "The last load failed.", figures, [(feed.name, feed.error)])
    # A table that is gone has no ledger either, and that of a merge by release 0.3.1 counts overwritten rows too.
    expected = in_ledger if in_ledger and not feed.is_behind else feed.row_count
    summary = f"Rows in the table: {counted:,}. Its loads should have left {expected:,}."
    return CheckResult(counted == expected, summary, figures)


def _drift(workspace: Workspace, feed: FeedStatus, held: HeldTables) -> CheckResult:
    tables = select(SourceTable).join(Feed).where(Feed.name == feed.name)
    last_load = tables.with_only_columns(func.max(SourceTable.loaded_at)).correlate(None).scalar_subquery()
    last = tables.join(File).with_only_columns(File.path, SourceTable.notices).where(SourceTable.loaded_at == last_load)
    with workspace.catalog.read() as session:
        faults = [(path, notice) for path, notices in session.execute(last) for notice in notices]
    drifted = [
        (path, table)
        for path, table in held
        if table.reading and any(doubt.kind in DRIFT_KINDS for doubt in table.reading.doubts)
    ]
    if faults or drifted:
        summary = f"Changes in the last load: {len(faults):,}. Tables held for a change: {len(drifted):,}."
        return CheckResult(False, summary, faults=faults, held=drifted)
    return CheckResult(True, "The columns are as they were.")


def _quiet(feed: FeedStatus, after: timedelta | None) -> CheckResult:
    hours = (now() - feed.last_arrival) / _HOUR
    usual = f" The usual gap is {feed.usual_gap / _HOUR:,.1f} hours." if feed.usual_gap else ""
    summary = f"The last file arrived {hours:,.1f} hours ago.{usual}"
    return CheckResult(not feed.is_quiet(after), summary, {"hours_since_last_file": hours})
