"""Step four: bring each feed's warehouse table in line with its plan. Rows, CSVW and ledger commit together."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from pytheas_core.catalog import Feed, File, SourceTable, lifecycle, now
from pytheas_core.databases import in_groups
from pytheas_core.errors import Unavailable
from pytheas_core.phrases import counted
from pytheas_core.pipeline.loading.feed_loads import FeedLoads
from pytheas_core.pipeline.loading.long_tables import long_tables, wanted_long_table
from pytheas_core.pipeline.loading.ownership import check_ownership
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.warehouse import Ledger, LoadError, Name, Published, Warehouse, publish

# A feed whose facts have changed waits for its next plan.
_PLANNED_FEEDS = select(Feed).where(Feed.revision.is_not(None), Feed.planning_need.is_(None)).order_by(Feed.name)


@dataclass
class LoadResult:
    """What one load step did."""

    # By feed: what changed in its table, and what went wrong. A feed that was loaded in part is in both.
    feeds: dict[str, Published] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    # The files that have a table which this run loaded or took out.
    files: list[int] = field(default_factory=list)

    @property
    def messages(self) -> list[str]:
        """A sentence or two for each error."""
        return [
            f"{feed} was {'loaded in part' if feed in self.feeds else 'not loaded'}. {error}"
            for feed, error in self.errors.items()
        ]


def load(workspace: Workspace) -> LoadResult:
    """Load every feed that is behind its plan, or whose table has lost rows.

    Raises `Unavailable` if the warehouse cannot be used at all. What was accepted then waits for the next run.
    """
    result = LoadResult()
    with workspace.catalog.loading():
        with workspace.catalog.read() as session:
            behind = [_is_behind(feed) for feed in session.scalars(_PLANNED_FEEDS)]
        if any(behind):
            _reconcile(workspace, workspace.warehouse(), result)
        elif behind:
            # A table may still have been lost. That is not worth waiting for, or failing over, a reader's lock.
            with suppress(Unavailable):
                _reconcile(workspace, workspace.warehouse(wait=False), result)
    return result


def _is_behind(feed: Feed) -> bool:
    return feed.revision != feed.loaded_revision or feed.error is not None


def _reconcile(workspace: Workspace, warehouse: Warehouse, result: LoadResult) -> None:
    # One snapshot of the catalog, so that decisions need not wait for a long load.
    with warehouse, workspace.catalog.snapshot() as session:
        with warehouse.transaction() as sql:
            Ledger(sql).set_up()
            revisions = Ledger(sql).revisions()

            def is_stale(feed: Feed) -> bool:
                if _is_behind(feed) or not feed.row_count:
                    return _is_behind(feed)
                longs = long_tables(workspace.settings, feed.name, revisions)
                wanted = {feed.name: feed.revision} | {long.name: f"{feed.revision}{long.suffix}" for long in longs}
                is_lost = any(revisions.get(name) != revision for name, revision in wanted.items())
                return is_lost or sql.count(Name.parse(feed.name)) != feed.row_count

            stale = list(filter(is_stale, session.scalars(_PLANNED_FEEDS)))
        for group in _groups(session, stale):
            _load_together(workspace, session, warehouse, group, revisions, result)


def _groups(session: Session, feeds: Sequence[Feed]) -> list[list[Feed]]:
    """The versions of a file swap in one transaction, so the feeds that they touch load together."""
    groups = {feed.id: [feed] for feed in feeds}
    later = select(File.drop_id).where(func.coalesce(File.corrects, File.rereads).is_not(None)).correlate(None)
    touched = select(File.drop_id, SourceTable.feed_id).join(SourceTable).where(File.drop_id.in_(later)).distinct()
    first: dict[int, int] = {}
    for path, feed in session.execute(touched) if len(feeds) > 1 else ():
        if feed in groups and (one := groups[first.setdefault(path, feed)]) is not (other := groups[feed]):
            one += other
            groups.update({each.id: one for each in other})
    return list({id(group): group for group in groups.values()}.values())


def _load_together(
    workspace: Workspace,
    session: Session,
    warehouse: Warehouse,
    feeds: list[Feed],
    existing: Collection[str],
    result: LoadResult,
) -> None:
    published: dict[FeedLoads, Published] = {}
    try:
        with warehouse.transaction() as sql:
            for loads in (FeedLoads(workspace, session, feed) for feed in feeds):
                check_ownership(session, sql, loads)
                published[loads] = outcome = publish(sql, wanted := loads.wanted_table())
                for long in long_tables(workspace.settings, loads.feed.name, existing):
                    publish(sql, wanted_long_table(workspace, long, wanted, loads, outcome))
    except (LoadError, Unavailable) as error:
        failed = {"error": str(error), "loaded_revision": None}
        with workspace.catalog.write() as writer:
            writer.execute(update(Feed).where(Feed.id.in_([feed.id for feed in feeds])).values(failed))
        # If the warehouse still answers, the fault is these feeds' alone and the others go on.
        with warehouse.transaction() as sql:
            Ledger(sql).revisions()
        result.errors |= {feed.name: str(error) for feed in feeds}
        return
    _record(workspace, published, result)


def _record(workspace: Workspace, published: Mapping[FeedLoads, Published], result: LoadResult) -> None:
    with workspace.catalog.write() as writer:
        for loads, outcome in published.items():
            feed, error = loads.feed, _missing_rows(loads, outcome)
            state = {"loaded_revision": feed.revision, "row_count": outcome.row_count, "error": error}
            writer.execute(update(Feed).where(Feed.id == feed.id).values(state))
            lifecycle.copy_again(writer, [table.file for table in loads.tables(list(outcome.missing))])
            result.feeds[feed.name] = outcome
            result.errors |= {feed.name: error} if error else {}

            change = update(SourceTable).returning(SourceTable.file_id).execution_options(synchronize_session=False)
            arrived = {*loads.unloaded, *outcome.added} - {*outcome.missing}
            for some, moment in ((arrived, now()), (outcome.missing, None)):
                for group in in_groups(some):
                    same = SourceTable.id.in_([loads.table_ids[load] for load in group]), SourceTable.load.in_(group)
                    result.files += writer.scalars(change.where(*same).values(loaded_at=moment))
            left = SourceTable.outcome.is_distinct_from("kept"), SourceTable.loaded_at.is_not(None)
            gone = writer.execute(select(SourceTable.id).where(SourceTable.feed_id == feed.id, *left)).scalars()
            for ids in in_groups(set(gone) - set(loads.table_ids.values())):
                writer.execute(update(SourceTable).where(SourceTable.id.in_(ids)).values(loaded_at=None))


def _missing_rows(loads: FeedLoads, outcome: Published) -> str | None:
    if not outcome.missing:
        return None
    paths = sorted({table.file.path for table in loads.tables(list(outcome.missing))})
    more = f" and {counted(len(paths) - 1, 'other file')}" if len(paths) > 1 else ""
    return (
        f"It lacks rows of {paths[0]}{more}, whose copy was pruned or is gone from the store. "
        "The next `pytheas ingest` loads them if the file is still among the drops. Otherwise drop the file again, or "
        "`pytheas retract` it."
    )
