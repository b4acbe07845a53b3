"""Step four: bring each feed's warehouse table in line with the catalog. Rows, CSVW and ledger commit together."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pyarrow as pa
from sqlalchemy import func, select, update
from sqlalchemy.orm import Session, joinedload, undefer

from pytheas_core.catalog.models import Feed, File, Table
from pytheas_core.catalog.types import now
from pytheas_core.errors import Unavailable
from pytheas_core.feeds.contents import contents
from pytheas_core.feeds.history import History, unpack
from pytheas_core.pipeline.long_tables import long_plan, long_tables
from pytheas_core.pipeline.spool import spooled_rows
from pytheas_core.pipeline.store import Store
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.reading.arrays import to_arrow
from pytheas_core.tables.csvw import describe
from pytheas_core.warehouse.interface import LoadError, Name, Warehouse, in_groups
from pytheas_core.warehouse.ledger import Ledger
from pytheas_core.warehouse.publish import Load, Plan, Published, publish

_FEEDS_WITH_LOADS = select(Feed).where(Feed.revision.is_not(None)).order_by(Feed.name)


@dataclass
class Loaded:
    # By feed: what changed in its table, or why nothing could.
    feeds: dict[str, Published] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    # The files that have a table in it that this run loaded.
    files: list[int] = field(default_factory=list)


def load(workspace: Workspace) -> Loaded:
    """Raises `Unavailable` if the warehouse cannot be used at all. What was accepted then waits for the next run."""
    result = Loaded()
    with workspace.catalog.loading():
        with workspace.catalog.read() as session:
            behind = [feed.revision != feed.loaded_revision for feed in session.scalars(_FEEDS_WITH_LOADS)]
        if any(behind):
            _reconcile(workspace, workspace.warehouse(), result)
        elif behind:
            # The ledger may still show a lost table. That is not worth waiting for, or failing over, a reader's lock.
            with suppress(Unavailable):
                _reconcile(workspace, workspace.warehouse(wait=False), result)
    return result


def _reconcile(workspace: Workspace, warehouse: Warehouse, result: Loaded) -> None:
    with warehouse:
        with warehouse.transaction() as sql:
            Ledger(sql).set_up()
            revisions = Ledger(sql).revisions()

        def is_stale(feed: Feed) -> bool:
            longs = long_tables(workspace.settings, feed.name, revisions)
            wanted = {feed.name: feed.revision} | {long.name: f"{feed.revision}{long.suffix}" for long in longs}
            lost = feed.row_count and any(revisions.get(name) != revision for name, revision in wanted.items())
            return bool(lost) or feed.revision != feed.loaded_revision

        # One snapshot of the catalog, so that decisions need not wait for a long load.
        with workspace.catalog.snapshot() as session:
            for group in _groups(session, list(filter(is_stale, session.scalars(_FEEDS_WITH_LOADS)))):
                _load_together(workspace, session, warehouse, group, revisions, result)


def csvw_of(table: Table) -> dict[str, Any]:
    assert table.reading
    return describe(
        table.reading,
        url=f"{table.feed.name}.csv",
        source=table.file.path,
        sha256=table.file.sha256,
        review_status="reviewed" if table.decision else "passed",
        decision=table.decision.label if table.decision else None,
    )


def rows_of(store: Store, table: Table) -> Iterator[pa.RecordBatch]:
    """The rows that a table loads."""
    assert table.spool_id and table.reading
    if table.file.pruned:
        raise LoadError(f"{table.file.path} must be loaded again, but it was pruned from the store.")
    return _spooled(spooled_rows(store, table.spool_id), table.reading.row_count, table.omitted, table.file.path)


def _spooled(batches: Iterator[pa.RecordBatch], count: int, omitted: bytes, path: str) -> Iterator[pa.RecordBatch]:
    start = 0
    # A power cut can leave a spool short.
    with suppress(pa.ArrowInvalid):
        for batch in batches:
            yield batch.filter(to_arrow(~unpack(omitted, start, len(batch)))) if omitted else batch
            start += len(batch)
    if start != count:
        raise LoadError(f"The store has {start:,} of the {count:,} rows of {path}. Run `pytheas reprocess` on it.")


def _groups(session: Session, feeds: Sequence[Feed]) -> list[list[Feed]]:
    """The versions of a file swap in one transaction, so the feeds that they touch load together."""
    groups = {feed.id: [feed] for feed in feeds}
    corrected = select(File.corrects).where(File.corrects.is_not(None))
    place = func.coalesce(File.corrects, File.id)
    first: dict[int, int] = {}
    for version, feed in session.execute(
        select(place, Table.feed_id).join(File).where(place.in_(corrected)).distinct()
    ):
        if feed in groups and (one := groups[first.setdefault(version, feed)]) is not (other := groups[feed]):
            one += other
            groups.update({each.id: one for each in other})
    return list({id(group): group for group in groups.values()}.values())


def _load_together(
    workspace: Workspace,
    session: Session,
    warehouse: Warehouse,
    feeds: list[Feed],
    existing: Collection[str],
    result: Loaded,
) -> None:
    wanted = {feed: contents(session, feed) for feed in feeds}
    try:
        with warehouse.transaction() as sql:
            published = {}
            for feed in feeds:
                plan = _plan(workspace.store, session, feed, wanted[feed].loads)
                published[feed] = publish(sql, plan)
                for long in long_tables(workspace.settings, feed.name, existing):
                    publish(sql, long_plan(workspace, long, plan, partial(_tables, session)))
    except (LoadError, Unavailable) as error:
        failed = {"error": str(error), "loaded_revision": None}
        with workspace.catalog.write() as writer:
            writer.execute(update(Feed).where(Feed.id.in_([feed.id for feed in feeds])).values(failed))
        # If the warehouse still answers, the fault is these feeds' alone and the others go on.
        with warehouse.transaction() as sql:
            Ledger(sql).revisions()
        result.errors |= {feed.name: str(error) for feed in feeds}
        return

    with workspace.catalog.write() as writer:
        for feed, outcome in published.items():
            state = {"loaded_revision": feed.revision, "row_count": outcome.row_count, "error": None}
            writer.execute(update(Feed).where(Feed.id == feed.id).values(state))
            should = wanted[feed]
            for loads, values in (
                ({*should.newly_loaded, *outcome.added}, {"loaded_at": now(), "displaced": False}),
                (should.newly_displaced, {"loaded_at": None, "displaced": True}),
                (should.newly_withdrawn, {"loaded_at": None}),
            ):
                for some in in_groups(loads):
                    change = update(Table).where(Table.load.in_(some)).values(values).returning(Table.file_id)
                    result.files += writer.scalars(change, execution_options={"synchronize_session": False})
            result.feeds[feed.name] = outcome


def _plan(store: Store, session: Session, feed: Feed, loads: Sequence[str]) -> Plan:
    assert feed.revision
    columns = sorted(History(session, feed).schema.columns.values(), key=lambda column: column.name.startswith("_"))
    latest = _tables(session, loads[-1:])
    texts = [text for table in latest if table.reading for text in (*table.reading.context, *table.reading.footnotes)]
    return Plan(
        name=Name.parse(feed.name),
        revision=feed.revision,
        columns=columns,
        comment="\n".join(texts),
        loads=loads,
        fetch=lambda some: [Load(_entry(table), rows_of(store, table)) for table in _tables(session, some)],
        key=feed.key,
        known=partial(_known, session),
    )


def _tables(session: Session, loads: Sequence[str]) -> list[Table]:
    query = select(Table).options(undefer(Table.reading), joinedload(Table.file))
    found = {
        table.load: table for some in in_groups(loads) for table in session.scalars(query.where(Table.load.in_(some)))
    }
    return [found[load] for load in loads]


def _known(session: Session, keys: Collection[str]) -> set[str]:
    return {key for some in in_groups(keys) for key in session.scalars(select(File.key).where(File.key.in_(some)))}


def _entry(table: Table) -> dict[str, Any]:
    reading, file = table.reading, table.file
    assert reading
    return {
        "load": table.load,
        "feed": table.feed.name,
        "file": file.path,
        "part": reading.part or None,
        "file_key": file.key,
        "sha256": file.sha256,
        "table_number": reading.number,
        "first_row": reading.layout.first,
        "last_row": reading.layout.last,
        "row_count": table.row_count,
        "title": reading.title or None,
        "notes": "\n".join((*reading.context[1:], *reading.footnotes, *reading.file_notes)) or None,
        "period": reading.period,
        "decision": table.decision and table.decision.label,
        "confidence": reading.confidence,
        "document": json.dumps(csvw_of(table), ensure_ascii=False),
    }
