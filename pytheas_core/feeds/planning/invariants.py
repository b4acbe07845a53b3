"""The two checks on every step of every plan. They judge what a policy proposes, and share no logic with it."""

from pytheas_core.feeds.planning.answers import BROKEN, MERGE_KEY, MISSING, REPEATS, VERSION
from pytheas_core.feeds.planning.deliveries import Delivery
from pytheas_core.feeds.planning.step import Match, Objection, Step


def check_no_loss(step: Step) -> None:
    """A row leaves only for its successor, or because a setting or a decision allows that. Raises `Objection`."""
    for delivery, left in step.left.items():
        leaving = step.rows_before(delivery) & ~left
        is_incoming = delivery in step.incoming
        causes = [delivery] if is_incoming else [new for new in step.passed if new.feed == delivery.feed]
        if not leaving.any() or _may_leave(step, delivery, causes or step.passed):
            continue
        matches = step.matches_of(delivery)
        for match in matches:
            other = match.other(delivery)
            # An incoming row may yield to one that has in turn yielded. A loaded row needs a successor that stays.
            if is_incoming or other in step.passed:
                leaving &= ~match.matched(delivery, None if is_incoming else step.rows_left(other))
        if leaving.any() and not any(step.answer(MISSING, match.newer) == "remove" for match in matches):
            raise Objection("loss", (causes or step.passed)[0], matches, rows=int(leaving.sum()))


def check_no_doubling(step: Step, new: Delivery) -> None:
    """No record is loaded from two files, unless the feed is a snapshot or a person said so. Raises `Objection`."""
    if step.policy(new).mode == "snapshot" or step.answer(REPEATS, new) == "keep" or not step.rows_left(new).any():
        return
    matches = step.repeats(new)
    profile = new.table.profile
    if profile.labels and not step.answer(MERGE_KEY, new):
        # In a release, a record is the figure for one label and one period.
        matches += [match for match in step.sharing(new, profile.labels) if match.rows.shares_figures]
    if doubled := [match for match in matches if _doubles(step, new, match)]:
        raise Objection("doubling", new, doubled)


def _doubles(step: Step, new: Delivery, match: Match) -> bool:
    other = match.other(new)
    in_both = match.matched(new, step.rows_left(other)) & step.rows_left(new)
    # A person who kept the other's repeats had this delivery before them only if it came first.
    return bool(in_both.any()) and not (other.answers.get(REPEATS) == "keep" and new.arrival < other.arrival)


def _may_leave(step: Step, delivery: Delivery, causes: list[Delivery]) -> bool:
    if delivery in step.corrected:
        return step.answer(VERSION, *step.incoming) == "replace" or step.answer(MISSING, *step.incoming) == "remove"
    return any(
        step.policy(new).mode == "replace" or step.answer(MISSING, new) == "remove" or step.answer(BROKEN, new)
        for new in causes
    )
