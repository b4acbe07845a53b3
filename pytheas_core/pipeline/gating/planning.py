"""Plan the feeds whose facts have changed, and write the plan into the catalog."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby
from typing import Any

import numpy as np
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from pytheas_core.catalog import NEXT_TURN, Feed, SourceTable, lifecycle, next_turn
from pytheas_core.feeds.planning import Delivery, Outcome, Plan, plan
from pytheas_core.feeds.rows import VectorSource
from pytheas_core.pipeline.gating.deliveries import Facts, connected_feeds, read_facts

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
    facts, turns = read_facts(session, feeds), count(next_turn(session))
    states = {each: facts.stored[each.id].state for each in facts.deliveries if each.turn is not None}
    retried = [each for each, state in states.items() if retries and state in _NOT_PASSED]
    due = {*retried, *(each for each, state in states.items() if state is None)}
    # A held table goes to the end of the line, so that letting it in later never pushes out rows that are loaded.
    # A new reading of a file stays in the place of the old one, and the feed is planned again without that.
    _give_turns(
        {*(each for each in due if each.turn == NEXT_TURN), *(each for each in retried if not each.rereads)}, turns
    )
    replays |= any(each.rereads for each in due)
    earlier = {} if replays else {each.id: facts.stored[each.id].outcome(each) for each in states.keys() - due}
    made = plan(facts.deliveries, facts.rules, vectors, earlier)

    def is_held_at_its_old_turn(each: Delivery) -> bool:
        is_held = each.id in made.outcomes and made.outcomes[each.id].state in _NOT_PASSED
        return is_held and each.turn == facts.stored[each.id].turn and not each.rereads

    # A table that was let in before and is held now goes to the end too, where a later decision may settle it.
    if unsettled := list(filter(is_held_at_its_old_turn, states)):
        _give_turns(unsettled, turns)
        made = plan(facts.deliveries, facts.rules, vectors)

    changed = _record_tables(session, facts, made)
    has_new_rows = {each.feed for each in changed if made.outcomes[each.id].state not in _NOT_PASSED}
    lifecycle.revise(session, (feed for feed in feeds if feed.name in has_new_rows or (replays and feed.revision)))
    for feed in feeds:
        rules = facts.rules[feed.name]
        feed.mode, feed.key, _ = rules.policy(rules.answers_at(next(turns)))
        feed.planning_need = None
    return {each.file for each in changed} | _record_files(session, facts, made)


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
        old, values = facts.stored[each.id], _columns(each, outcome)
        is_changed = old.state != outcome.state or old.omitted != values["omitted"]
        is_changed |= old.outcome(each).carried != outcome.carried
        if "held" in (old.state, outcome.state):
            is_changed |= _record_question(session.get_one(SourceTable, each.id), outcome)
        if is_changed:
            updates.append({"id": each.id, "turn": each.turn, **values})
            changed.append(each)
        elif (old.turn, old.unasked) != (each.turn, outcome.unasked):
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
    table.verdict, table.confidence = "held" if question else "accepted", table.reading.confidence
    table.version += 1
    table.cause, table.reason = (question.doubt.kind, question.doubt.message) if question else (None, None)
    return True


def _record_files(session: Session, facts: Facts, made: Plan) -> set[int]:
    """Note which versions correct, and are replaced by, others. Returns the files that are newly replaced."""
    paths = {
        each.drop for each in facts.deliveries if each.id in made.outcomes or facts.stored[each.id].state != "kept"
    }
    by_file = defaultdict(list)
    for each in facts.deliveries:
        if each.drop in paths:
            by_file[each.file].append(each)
    changes: list[dict[str, Any]] = []
    for file, tables in by_file.items():
        old, arrival, is_obsolete = facts.stored[tables[0].id], tables[0].arrival, file in made.obsolete
        outcomes = (made.outcomes.get(each.id) or facts.stored[each.id].outcome(each) for each in tables)
        passed = [outcome for outcome in outcomes if outcome.state not in _NOT_PASSED]
        states, place = {each.state for each in passed}, min((each.place for each in passed), default=arrival)
        corrects = old.corrects if is_obsolete else place if place != arrival else None
        replaced = is_obsolete or file in made.overtaken or ("corrected" in states and "kept" not in states)
        if is_obsolete or (corrects, replaced) != (old.corrects, old.replaced):
            changes.append({"id": file, "corrects": corrects, "replaced": replaced, "obsolete": is_obsolete})
    lifecycle.record_plan(session, changes)
    return {change["id"] for change in changes if change["replaced"] and not change["obsolete"]}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
