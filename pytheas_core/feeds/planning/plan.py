"""From deliveries, policies and answers to the rows that each feed must hold, and the open questions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from pytheas_core.feeds.planning import invariants
from pytheas_core.feeds.planning.deliveries import Delivery, FeedRules, Outcome, Plan, Question
from pytheas_core.feeds.planning.overtaken import overtaken_versions
from pytheas_core.feeds.planning.policies import apply_policy
from pytheas_core.feeds.planning.questions import question_for
from pytheas_core.feeds.planning.releases import with_carried_periods
from pytheas_core.feeds.planning.step import Holdings, Objection, Step
from pytheas_core.feeds.planning.versions import (
    apply_version,
    earlier_version,
)
from pytheas_core.feeds.rows import Vector, VectorsNeeded, VectorSource


def plan(
    deliveries: Sequence[Delivery],
    rules: Mapping[str, FeedRules],
    vectors: VectorSource,
    earlier: Mapping[int, Outcome] | None = None,
) -> Plan:
    """Plan some feeds. It reads and changes nothing, and raises `VectorsNeeded` for what workers must compute first.

    `earlier` has the outcomes of the first turns, if they are known and still stand. The plan then goes on from there,
    and ends as it would have from the start.
    """
    unread = {each.file for each in deliveries if each.turn is None}
    # A new reading of a file takes over only if all of it passes. Otherwise, plan again with the old one.
    earlier = earlier or {}
    stopped: dict[int, Outcome] = {}
    stopped_files = {each.file for each in deliveries if each.rereads and (each.file in unread or each.id in earlier)}
    while True:
        obsolete = {file for each in deliveries if each.file not in stopped_files for file in each.rereads}
        active = [each for each in deliveries if each.file not in obsolete]
        outcomes = _Planner(rules, vectors).run([e for e in active if e.file not in stopped_files], earlier)
        held = [each for each in active if each.rereads and each.id in outcomes and outcomes[each.id].question]
        if not held:
            break
        stopped |= {each.id: outcomes[each.id] for each in held}
        stopped_files |= {each.file for each in held}
    for each in active:
        if each.file in stopped_files and each.turn is not None and each.id not in earlier:
            outcomes[each.id] = stopped.get(each.id) or Outcome("waiting", each.arrival)
    every = {**earlier, **outcomes}
    outcomes |= with_carried_periods(active, rules, every)
    return Plan(outcomes, overtaken_versions(active, rules, vectors, every), obsolete)


class _Planner:
    """Takes the files in turn, and keeps the outcome of each delivery."""

    def __init__(self, rules: Mapping[str, FeedRules], vectors: VectorSource) -> None:
        self._holdings = Holdings(rules, vectors)
        self._outcomes: dict[int, Outcome] = {}
        self._earlier: Mapping[int, Outcome] = {}

    def run(self, deliveries: Sequence[Delivery], earlier: Mapping[int, Outcome]) -> dict[int, Outcome]:
        """The outcomes that are new or changed."""
        self._earlier = earlier
        for each in deliveries:
            if (outcome := earlier.get(each.id)) and outcome.state == "kept":
                self._holdings.make_known(each)
                self._keep(each, outcome)
        unread = {each.file for each in deliveries if each.turn is None}
        waiting = [each for each in deliveries if each.turn is not None and each.id not in earlier]
        waiting.sort(key=lambda each: (each.turn, each.file, each.number))
        needed: set[Vector] = set()
        for (_, file), group in groupby(waiting, key=lambda each: (each.turn, each.file)):
            incoming = list(group)
            try:
                self._take_turn(incoming, is_partly_unread=file in unread)
            except VectorsNeeded as need:
                # Go on as if the file had passed, to learn in one round what the later ones need too.
                needed |= need.vectors
                for each in incoming:
                    self._holdings.make_known(each)
                    self._keep(each, Outcome("kept", each.arrival))
        if needed:
            raise VectorsNeeded(needed)
        return self._outcomes

    def _take_turn(self, incoming: Sequence[Delivery], *, is_partly_unread: bool) -> None:
        step, questions = self._try(incoming, is_partly_unread, assuming=False)
        unasked = {each: question.doubt.message for each, question in questions.items() if each.assumed}
        if unasked:
            step, questions = self._try(incoming, is_partly_unread, assuming=True)
        for each in incoming:
            if each not in step.passed:
                question = questions.get(each)
                self._outcomes[each.id] = Outcome("held" if question else "waiting", each.arrival, question=question)
        self._commit(step, unasked)

    def _try(
        self, incoming: Sequence[Delivery], is_partly_unread: bool, *, assuming: bool
    ) -> tuple[Step, dict[Delivery, Question]]:
        """The step with the deliveries that pass, and the questions about the others."""
        step, nothing = (Step(self._holdings, incoming, assuming=assuming) for _ in range(2))
        questions: dict[Delivery, Question] = {}
        replaces = any(step.policy(each).mode == "replace" for each in incoming)
        if is_partly_unread and (replaces or (earlier_version(step) and step.policy(incoming[0]).mode == "append")):
            return nothing, questions
        try:
            apply_version(step)
            for new in incoming:
                if question := self._admit(step, new):
                    questions[new] = question
            # Rows give way to a new version, or to a whole new table, only once all of that file is decided.
            if (questions or is_partly_unread) and (replaces or step.corrected):
                return nothing, questions
            invariants.check_no_loss(step)
        except Objection as objection:
            return nothing, {**questions, objection.delivery: question_for(step, objection)}
        return step, questions

    def _admit(self, step: Step, new: Delivery) -> Question | None:
        """Add one table of the file to the step, or leave the step as it was and return the question."""
        before = dict(step.left)
        try:
            apply_policy(step, new)
            invariants.check_no_doubling(step, new)
        except Objection as objection:
            step.left = before
            return question_for(step, objection)
        step.passed.append(new)
        self._holdings.make_known(new)
        return None

    def _commit(self, step: Step, unasked: Mapping[Delivery, str]) -> None:
        for each in dict.fromkeys((*step.passed, *step.left)):
            is_incoming = each in step.passed
            old = Outcome("kept", step.place, unasked=unasked.get(each)) if is_incoming else self._outcome(each)
            left = step.left.get(each)
            # A table that a person had skipped stays on record as a load of no rows.
            is_skipped = each in step.skipped
            if left is None or left.any() or is_skipped:
                outcome = replace(old, omitted=None if left is None or left.all() else ~left)
                self._keep(each, outcome)
            else:
                outcome = replace(old, state="corrected" if each in step.corrected else "superseded", omitted=None)
                self._holdings.kept[each.feed].pop(each, None)
            self._outcomes[each.id] = outcome

    def _keep(self, delivery: Delivery, outcome: Outcome) -> None:
        if outcome.omitted is None or not outcome.omitted.all():
            self._holdings.kept[delivery.feed][delivery] = None if outcome.omitted is None else ~outcome.omitted
        if outcome.place != delivery.arrival:
            self._holdings.places[delivery.file] = outcome.place

    def _outcome(self, delivery: Delivery) -> Outcome:
        return self._outcomes.get(delivery.id) or self._earlier.get(delivery.id) or Outcome("kept", delivery.arrival)
