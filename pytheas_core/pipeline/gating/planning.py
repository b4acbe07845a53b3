"""Plan the feeds whose facts have changed, and write the plan into the catalog."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, groupby
from typing import Any

import numpy as np
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from pytheas_core.catalog import NEXT_TURN, Feed, SourceTable, lifecycle, next_turn
from pytheas_core.feeds.planning import Delivery, Outcome, Plan, plan
from pytheas_core.feeds.rows import VectorSource
from pytheas_core.pipeline.gating.deliveries import Facts, connected_feeds, read_facts, stored_outcome

_NOT_PASSED = ("held", "waiting")


def plan_feeds(session: Session, vectors: VectorSource) -> set[int]:
    """Plan every feed that needs it, and return the files whose outcome changed.

    Raises `JobsNeeded` or `VectorsNeeded` for what workers must do first.
    """
    changed: set[int] = set()
    for need in ("replay", "retry", "extend"):
        if needing := session.scalars(select(Feed).where(Feed.planning_need == need)).all():
            feeds = connected_feeds(session, needing)
            changed |= _plan(session, feeds, vectors, retries=need != "extend", replays=need == "replay")
            session.flush()
    return changed


def audit_feeds(session: Session, vectors: VectorSource) -> None:
    """Note what today's checks would have asked about the loads of release 0.3.1. It changes no plan."""
    if needing := session.scalars(select(Feed).where(Feed.needs_audit)).all():
        facts = read_facts(session, connected_feeds(session, needing))
        outcomes = plan([each for each in facts.deliveries if each.turn != NEXT_TURN], facts.rules, vectors).outcomes
        notes = [{"id": id, "unasked": outcome.unasked} for id, outcome in outcomes.items() if outcome.unasked]
        if notes:
            session.execute(update(SourceTable), notes)
        for feed in needing:
            feed.needs_audit = False


def _plan(session: Session, feeds: Sequence[Feed], vectors: VectorSource, *, retries: bool, replays: bool) -> set[int]:
    facts = read_facts(session, feeds)
    fitted = [each for each in facts.deliveries if each.turn is not None]
    states = {each.id: facts.rows[each.id].outcome for each in fitted}
    # A held table goes to the end of the line, so that letting it in later never pushes out rows that are loaded.
    queued = [each for each in fitted if each.turn == NEXT_TURN or (retries and states[each.id] in _NOT_PASSED)]
    turns = count(next_turn(session))
    _give_turns([each for each in queued if each.turn == NEXT_TURN or not each.rereads], turns)
    replays |= any(each.rereads for each in queued)
    known = set() if replays else {id for id, state in states.items() if state} - {each.id for each in queued}
    made = plan(facts.deliveries, facts.rules, vectors, {id: stored_outcome(facts.rows[id]) for id in known})

    # So does a table that was let in before and is held now. A later decision may settle it there.
    fresh = {each.id for each in queued}
    unsettled = [
        each
        for each in fitted
        if each.id not in fresh
        and not each.rereads
        and (outcome := made.outcomes.get(each.id))
        and outcome.state in _NOT_PASSED
    ]
    if unsettled:
        _give_turns(unsettled, turns)
        made = plan(facts.deliveries, facts.rules, vectors)

    for feed in feeds:
        rules = facts.rules[feed.name]
        feed.mode, feed.key, _ = rules.policy(rules.answers_at(next(turns)))
        feed.planning_need = None
    changed = _record_tables(session, facts, made)
    revised = {
        each.feed for each in changed if facts.rows[each.id].outcome != "held" or made.outcomes[each.id].state != "held"
    }
    is_loaded = {each.feed for each in fitted if each.id in made.outcomes and made.outcomes[each.id].state == "kept"}
    lifecycle.revise(
        session,
        (feed for feed in feeds if (feed.revision or feed.name in is_loaded) and (replays or feed.name in revised)),
    )
    return {each.file for each in changed} | _record_files(session, facts, made, replays)


def _give_turns(deliveries: Iterable[Delivery], turns: Iterator[int]) -> None:
    """The next turns, in order of arrival. The tables of one file share one."""
    ordered = sorted(deliveries, key=lambda each: (each.arrival, each.file))
    for (_, tables), turn in zip(groupby(ordered, key=lambda each: each.file), turns, strict=False):
        for each in tables:
            each.turn = turn


def _record_tables(session: Session, facts: Facts, made: Plan) -> list[Delivery]:
    """Write the outcomes that differ from the catalog's, and return the deliveries whose rows or question changed."""
    changed, updates = [], []
    for each in facts.deliveries:
        if (outcome := made.outcomes.get(each.id)) is None:
            continue
        row, values = facts.rows[each.id], _columns(each, outcome)
        old = stored_outcome(row)
        is_changed = (row.outcome, row.omitted, old.carried) != (outcome.state, values["omitted"], outcome.carried)
        if "held" in (row.outcome, outcome.state):
            is_changed |= _record_question(session.get_one(SourceTable, each.id), outcome)
        if is_changed:
            updates.append({"id": each.id, "turn": each.turn, **values})
            changed.append(each)
        elif (row.turn, row.unasked) != (each.turn, outcome.unasked):
            updates.append({"id": each.id, "turn": each.turn, "unasked": outcome.unasked})
    updates += [{"id": each.id, "outcome": "corrected"} for each in facts.deliveries if each.file in made.obsolete]
    session.flush()
    if updates:
        session.execute(update(SourceTable), updates)
    return changed


def _columns(delivery: Delivery, outcome: Outcome) -> dict[str, Any]:
    omitted = b"" if outcome.omitted is None else np.packbits(outcome.omitted).tobytes()
    carried = repr([(each.staged_id, each.labels, each.columns) for each in outcome.carried]).encode()
    selection = f"{_digest(carried) if outcome.carried else ''}-{_digest(omitted) if omitted else ''}"
    return {
        "outcome": outcome.state,
        "omitted": omitted,
        "row_count": delivery.table.row_count - int.from_bytes(omitted).bit_count(),
        "carried": outcome.carried or None,
        "selection": selection if selection != "-" else None,
        "unasked": outcome.unasked,
    }


def _record_question(table: SourceTable, outcome: Outcome) -> bool:
    """Put the planner's question on a table, or take it off. Returns whether that changed anything."""
    assert table.reading
    question = outcome.question
    doubts = (question.doubt,) if question else ()
    table.has_clear_answer = bool(question and question.is_clear)
    if table.reading.doubts == doubts:
        return False
    table.reading = replace(table.reading, doubts=doubts)
    table.verdict, table.confidence, table.version = (
        "held" if question else "accepted",
        table.reading.confidence,
        table.version + 1,
    )
    table.cause, table.reason = (question.doubt.kind, question.doubt.message) if question else (None, None)
    return True


def _record_files(session: Session, facts: Facts, made: Plan, replays: bool) -> set[int]:
    """Note which versions correct, and are replaced by, others. Returns the files for which that changed."""
    touched = {
        each.drop
        for each in facts.deliveries
        if replays or each.id in made.outcomes or facts.rows[each.id].outcome not in ("kept", "superseded", "corrected")
    }
    by_file: dict[int, list[Delivery]] = {}
    for each in facts.deliveries:
        if each.drop in touched:
            by_file.setdefault(each.file, []).append(each)
    changes: list[dict[str, Any]] = []
    for file, tables in by_file.items():
        row = facts.rows[tables[0].id]
        outcomes = _passed(tables, facts, made.outcomes)
        is_obsolete = file in made.obsolete
        is_corrected = any(each.state == "corrected" for each in outcomes) and not any(
            each.state == "kept" for each in outcomes
        )
        place = min((each.place for each in outcomes), default=tables[0].arrival)
        corrects = row.corrects if is_obsolete else place if place != tables[0].arrival else None
        replaced = is_obsolete or is_corrected or file in made.overtaken
        if is_obsolete or (corrects, replaced) != (row.corrects, row.replaced):
            changes.append({"id": file, "corrects": corrects, "replaced": replaced, "obsolete": is_obsolete})
    lifecycle.record_plan(session, changes)
    return {change["id"] for change in changes if change["replaced"] and not change["obsolete"]}


def _passed(tables: Collection[Delivery], facts: Facts, planned: Mapping[int, Outcome]) -> list[Outcome]:
    outcomes = (planned.get(each.id) or stored_outcome(facts.rows[each.id]) for each in tables if each.turn is not None)
    return [outcome for outcome in outcomes if outcome.state and outcome.state not in _NOT_PASSED]


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
