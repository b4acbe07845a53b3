"""A reviewer's decision becomes hints, and its file goes through discovery and the gate again."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from pytheas_core.catalog.models import Decision, Feed, File, Table
from pytheas_core.catalog.types import now
from pytheas_core.errors import Conflict, PytheasError
from pytheas_core.feeds.memory import decision_on, family_of
from pytheas_core.pipeline.discover import discover, standing_decisions
from pytheas_core.pipeline.gate import gate, requeue
from pytheas_core.pipeline.queries import queue, table_by_id
from pytheas_core.pipeline.rereading import check_stored, reread
from pytheas_core.pipeline.rulings import Proposal, Read, Ruling
from pytheas_core.pipeline.workspace import Workspace

# Answering one doubt can bring up the next, but not without end.
_MOST_ROUNDS = 10


def decide(workspace: Workspace, rulings: Sequence[Ruling], who: str, read: Read | None = None) -> list[int]:
    """Record rulings, all or none, and return their decisions. `settle` or the next run acts on them."""
    outcomes = [_outcome(workspace, ruling, read or partial(reread, workspace)) for ruling in rulings]
    with workspace.catalog.write() as session:
        tables = [_unchanged(session, ruling) for ruling, _ in outcomes]
        decisions = [decision for _, decision in outcomes]
        for table, decision in zip(tables, decisions, strict=True):
            decision.who = who
            session.add(decision)
            table.version += 1
            reopen(table.file)
        for feed in {table.feed_id for table in tables if table.verdict == "accepted"}:
            requeue(session, Table.feed_id == feed, Table.guided.is_(True))
        # What an earlier decision settled follows the correction of that decision.
        for earlier in {table.decision_id for table in tables if table.decision_id}:
            requeue(session, Table.decision_id == earlier)
        for family in {decision.family for decision in decisions if decision.memo}:
            requeue(session, _in_family(family), Table.verdict == "held")
        session.flush()
        return [decision.id for decision in decisions]


def undo(workspace: Workspace, decision_id: int, who: str) -> None:
    with workspace.catalog.write() as session:
        decision = session.get(Decision, decision_id)
        if decision is None or decision.action in ("retract", "restore"):
            raise PytheasError(f"There is no review decision {decision_id}. `pytheas status FILE` lists a file's.")
        if decision.undone_at:
            raise Conflict(f"{decision.undone_by} has undone decision {decision_id} already.")
        decision.undone_by, decision.undone_at = who, now()
        settled = File.id.in_(select(Table.file_id).filter_by(decision_id=decision_id)) & ~File.pruned
        for file in session.scalars(select(File).where((File.key == decision.file_key) | settled, ~File.replaced)):
            reopen(file)
            for table in file.tables:
                table.version += 1
        requeue(session, Table.feed_id == decision.feed_id, Table.guided.is_(True))


def settle(workspace: Workspace) -> None:
    """Act on what was decided, up to the gate. It does not open the warehouse."""
    with workspace.catalog.read() as session:
        reopened = list(session.scalars(select(File.id).where(File.state == "registered", File.round > 0)))
    discover(workspace, reopened)
    gate(workspace)


def accept_all(workspace: Workspace, who: str) -> list[int]:
    """Accept every held table in its likeliest reading. Files with no table have nothing to accept, and stay held."""
    made: list[int] = []
    for _ in range(_MOST_ROUNDS):
        settle(workspace)
        with workspace.catalog.read() as session:
            held = session.execute(queue().where(Table.number > 0).with_only_columns(Table.id, Table.version)).all()
        if not held:
            break
        rulings = [Ruling(table=id, version=version, choices={}, unseen=True) for id, version in held]
        made += decide(workspace, rulings, who)
    return made


def reopen(file: File) -> None:
    """Send a file back to discovery."""
    check_stored(file)
    file.state, file.round = "registered", file.round + 1


def _outcome(workspace: Workspace, ruling: Ruling, read: Read) -> tuple[Ruling, Decision]:
    """Work out the decision, and try it on the file, before the catalog is locked."""
    with workspace.catalog.read() as session:
        table = table_by_id(session, ruling.table)
        ruling = replace(ruling, version=table.version if ruling.version is None else ruling.version)
        decision = Proposal(_unchanged(session, ruling), ruling, read).decision()
        decision.family = family_of(workspace.settings, table.file.path)
        return ruling, decision


def _unchanged(session: Session, ruling: Ruling) -> Table:
    table = session.get(Table, ruling.table)
    if table is None or table.version != ruling.version or table.file.replaced or table.file.retracted:
        raise Conflict(f"Table {ruling.table} has changed since you opened it. Look at it again before you decide.")
    if table.file.state in ("registered", "discovered"):
        # The table does not yet show the decisions that were made since it was gated.
        shown = max(each.decision_id or 0 for each in table.file.tables)
        for fresh in standing_decisions(session, [table.file.key])[table.file.key]:
            if fresh.id > shown and (fresh.action == "correct" or decision_on(table.reading, [fresh])):
                raise Conflict(f"{fresh.who} has just decided on {table.file.path}. Look at it again first.")
    return table


def _in_family(family: str | None) -> ColumnElement[bool]:
    return Table.feed_id.in_(select(Feed.id).where((Feed.family == family) | (Feed.name == family)))
