"""What an action would do, found by doing it to a scratch copy of the catalog."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from sqlalchemy import select

from pytheas_core.catalog import HELD, Feed, File, SourceTable, StagedRows
from pytheas_core.feeds.rows import Mask
from pytheas_core.pipeline.decisions.actions import settle
from pytheas_core.pipeline.gating.deliveries import unpacked
from pytheas_core.pipeline.gating.directory import feed_schema
from pytheas_core.pipeline.loading.feed_loads import rows_of
from pytheas_core.pipeline.workspace import Workspace

Result = TypeVar("Result")


@dataclass
class FeedEffect:
    """What would change in one feed's table. A row that gives way to its successor counts as one out and one in."""

    rows_in: int = 0
    rows_out: int = 0
    values_made_null: int = 0
    # By column: its type before and after.
    retyped: dict[str, tuple[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Effect(Generic[Result]):
    """What an action would do, and what it returned."""

    result: Result
    feeds: dict[str, FeedEffect]
    # By id, the path of each table that would leave the queue, and of each that would join it.
    settled: dict[int, str]
    newly_held: dict[int, str]
    still_held: int


class _KeptTable(NamedTuple):
    id: int
    rows: Mask


class _State(NamedTuple):
    # By feed and staged rows.
    kept: dict[tuple[str, str, int], _KeptTable]
    held: dict[int, str]
    types: dict[tuple[str, str], str]


def effect_of(workspace: Workspace, action: Callable[[Workspace], Result]) -> Effect[Result]:
    """What `action` would do to the feeds and the queue. Nothing is changed."""
    with workspace.scratch_copy() as copy:
        settle(copy)
        before = _state(copy)
        result = action(copy)
        settle(copy)
        after = _state(copy)
        feeds: dict[str, FeedEffect] = defaultdict(FeedEffect)
        for key in before.kept.keys() | after.kept.keys():
            old, new = (state.kept[key].rows if key in state.kept else np.False_ for state in (before, after))
            if np.any(old != new):
                feeds[key[0]].rows_in += int(np.sum(new & ~old))
                feeds[key[0]].rows_out += int(np.sum(old & ~new))
            if key not in before.kept:
                feeds[key[0]].values_made_null += _values_made_null(copy, after.kept[key].id)
    for (feed, column), old_type in before.types.items():
        if (new_type := after.types.get((feed, column), old_type)) != old_type:
            feeds[feed].retyped[column] = old_type, new_type
    settled = {id: path for id, path in before.held.items() if id not in after.held}
    newly_held = {id: path for id, path in after.held.items() if id not in before.held}
    return Effect(result, dict(sorted(feeds.items())), settled, newly_held, len(after.held))


def _state(workspace: Workspace) -> _State:
    tables = select(SourceTable.id, Feed.name, StagedRows.id, File.id, StagedRows.row_count, SourceTable.omitted)
    tables = tables.select_from(SourceTable).join(Feed).join(File).join(StagedRows).where(SourceTable.outcome == "kept")
    with workspace.catalog.read() as session:
        kept = {
            (feed, staged_id, file): _KeptTable(
                id, ~unpacked(omitted, count) if omitted else np.broadcast_to(True, count)
            )
            for id, feed, staged_id, file, count, omitted in session.execute(tables)
        }
        held = dict(session.execute(select(SourceTable.id, File.path).join(File).where(HELD)).tuples().all())
        types = {
            (feed.name, name): str(column.type)
            for feed in session.scalars(select(Feed)).all()
            for name, column in feed_schema(session, feed).columns.items()
            if column.type
        }
    return _State(kept, held, types)


def _values_made_null(workspace: Workspace, table_id: int) -> int:
    """How many of a table's cells load as null because a decision or a route calls their text missing."""
    with workspace.catalog.read() as session:
        table = session.get_one(SourceTable, table_id)
        assert table.reading
        said = table.hints.for_table(table.number).columns
        missing = {each.name: said[each.key].missing or () for each in table.reading.columns if each.key in said}
        if not any(missing.values()) or not any(each.name == "_marks" for each in table.reading.columns):
            return 0
        marks = (
            json.loads(text)
            for batch in rows_of(workspace.store, table)
            for text in batch["_marks"].drop_null().to_pylist()
        )
        return sum(text in missing.get(name, ()) for row in marks for name, text in row.items())
