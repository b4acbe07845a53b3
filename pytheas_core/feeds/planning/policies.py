"""The policies. Each checks its preconditions, and says which rows give way to which when a delivery comes.

A policy need not be careful about losing or doubling rows: the invariants check whatever it proposes.
"""

from collections.abc import Callable, Sequence

from pytheas_core.feeds.planning import preconditions
from pytheas_core.feeds.planning.answers import BROKEN, DUPLICATE, MISSING, REPEATS
from pytheas_core.feeds.planning.deliveries import Delivery
from pytheas_core.feeds.planning.order import is_second_download
from pytheas_core.feeds.planning.step import Match, Step
from pytheas_core.settings import Mode


def apply_policy(step: Step, new: Delivery) -> None:
    """Drop from the step the rows that must give way, of `new` or of other deliveries. Raises `Objection`."""
    if step.answer(BROKEN, new):
        step.drop(new)
        step.skipped.add(new)
        return
    policy = step.policy(new)
    if policy.key:
        preconditions.key_is_sound(step, new, policy.key)
    _skip_repeats(step, new)
    if new not in step.skipped or step.rows_left(new).any():
        _POLICIES[policy.mode](step, new)


def _append(step: Step, new: Delivery) -> None:
    """Each file has new rows, so nothing gives way."""


def _snapshot(step: Step, new: Delivery) -> None:
    """Each file shows the state at one time, and every one is kept whole."""
    preconditions.is_a_new_snapshot(step, new)


def _cumulative(step: Step, new: Delivery) -> None:
    """Each file has all the rows so far, so it takes the place of the files that it repeats."""
    repeats = _still_repeated(step, new, step.repeats(new))
    preconditions.ids_name_the_same_records(step, new, repeats)
    for match in repeats:
        keeps_the_rest = step.answer(MISSING, new, match.newer) == "keep"
        step.drop(match.older, match.rows.matched_older() if keeps_the_rest else True)


def _rolling(step: Step, new: Delivery) -> None:
    """Each file has the latest rows. Those that have rolled off stay, and the others are the newest file's."""
    repeats = step.repeats(new)
    preconditions.ids_name_the_same_records(step, new, repeats)
    preconditions.is_not_cut_short(step, new, repeats)
    overlapping = _still_repeated(step, new, repeats)
    for match in overlapping:
        # A window that has lost a column does not take that column's values from rows that have not changed.
        if match.newer is new and {*match.older.table.profile.content} > {*new.table.profile.content}:
            step.drop(new, match.rows.unchanged_newer(step.rows_left(match.older)))
    _newest_wins(step, new, repeats)
    for match in overlapping:
        preconditions.lacks_no_rows(step, new, match, match.rows.vanished)


def _merge(step: Step, new: Delivery) -> None:
    """For each key, the row of the newest file stays."""
    repeats = step.repeats(new)
    preconditions.is_not_cut_short(step, new, [match for match in repeats if match.older.drop == match.newer.drop])
    _newest_wins(step, new, repeats)


def _release(step: Step, new: Delivery) -> None:
    """For each label, the row of the newest release stays. The plan carries over the periods that it has dropped."""
    preconditions.is_a_release(step, new)
    if labels := step.policy(new).key or new.table.profile.labels:
        preconditions.key_is_sound(step, new, labels)
        repeats = step.sharing(new, labels)
        overlapping = _still_repeated(step, new, repeats)
        _newest_wins(step, new, repeats)
        for match in overlapping:
            preconditions.lacks_no_rows(step, new, match, ~match.rows.matched_older() & match.rows.in_newer_periods)


def _replace(step: Step, new: Delivery) -> None:
    """The newest file is the whole table."""
    others = [each for each in step.holdings.kept[new.feed] if each.file != new.file and step.has_rows(each)]
    if any(step.is_newer(other, new) for other in others):
        step.drop(new)
        return
    same_part = [step.in_order(other, new) for other in others if other.part == new.part]
    preconditions.is_not_cut_short(step, new, same_part, replaces_all=True)
    for other in others:
        step.drop(other)


def _newest_wins(step: Step, new: Delivery, matches: Sequence[Match]) -> None:
    """`new` first gives way to newer deliveries. Only the rows that it then has left displace older ones."""
    for match in matches:
        if match.older is new:
            step.drop(new, match.rows.matched_older())
    for match in matches:
        if match.newer is new:
            step.drop(match.older, match.rows.matched_older(step.rows_left(new)))


def _still_repeated(step: Step, new: Delivery, matches: Sequence[Match]) -> list[Match]:
    """The matches, less those whose shared rows have since gone to other deliveries."""
    return [each for each in matches if each.matched(new, step.rows_left(each.other(new))).any()]


def _skip_repeats(step: Step, new: Delivery) -> None:
    """Leave out the rows that the feed has already, where a decision covers this case."""
    is_decided = DUPLICATE in new.answers or step.answer(REPEATS, new) == "skip"
    if not (is_decided or step.answer(DUPLICATE, new)):
        return
    for match in step.repeats(new):
        if is_decided or _is_second_download(new, match):
            step.drop(new, match.matched(new))
            step.skipped.add(new)


def _is_second_download(new: Delivery, match: Match) -> bool:
    other = match.other(new)
    has_new_columns = {*new.table.profile.columns} - {*other.table.profile.columns}
    return match.rows.equal_count == new.table.row_count and not has_new_columns and is_second_download(new, other)


_POLICIES: dict[Mode, Callable[[Step, Delivery], None]] = {
    "append": _append,
    "cumulative": _cumulative,
    "rolling": _rolling,
    "snapshot": _snapshot,
    "release": _release,
    "replace": _replace,
    "merge": _merge,
}
