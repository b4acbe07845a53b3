"""New bytes at a known path: a correction of the earlier version, or other rows under the old name?"""

from collections.abc import Sequence

import numpy as np

from pytheas_core.feeds.planning.answers import BROKEN, MISSING, VERSION
from pytheas_core.feeds.planning.deliveries import Delivery
from pytheas_core.feeds.planning.order import (
    are_for_one_period,
    may_be_for_another_time,
    names_its_day,
    names_its_period,
    reaches_far_back,
)
from pytheas_core.feeds.planning.step import Match, Objection, Step


def earlier_version(step: Step) -> list[Delivery]:
    """The tables of the latest earlier version at the incoming file's path that the feeds have rows of."""
    first = step.incoming[0]
    earlier = [
        each
        for each in step.holdings.at_path.get(first.drop, ())
        if (each.arrival, each.file) < (first.arrival, first.file) and each.table.row_count and step.has_rows(each)
    ]
    latest = max(((each.arrival, each.file) for each in earlier), default=None)
    return [each for each in earlier if (each.arrival, each.file) == latest]


def counterparts(step: Step, earlier: Sequence[Delivery], later: Sequence[Delivery]) -> list[Match]:
    """Each table of one version compared with those of another that are in its feed, and in its sheet if any is."""
    matches = []
    for old in earlier:
        in_feed = [new for new in later if new.feed == old.feed]
        matches += [step.in_order(old, new) for new in [each for each in in_feed if each.part == old.part] or in_feed]
    return matches


def apply_version(step: Step) -> None:
    """If the file corrects its earlier version, drop that one's rows and take its place. Raises `Objection`."""
    earlier = earlier_version(step)
    if not earlier or step.answer(BROKEN, *step.incoming):
        return
    matches = counterparts(step, earlier, step.incoming)
    if _is_correction(step, earlier, matches):
        step.corrected = earlier
        step.place = step.holdings.places.get(earlier[0].file, earlier[0].arrival)
        if step.answer(MISSING, *step.incoming) == "keep" and not step.answer(VERSION, *step.incoming):
            for match in matches:
                step.drop(match.older, match.rows.matched_older())
        else:
            for old in earlier:
                step.drop(old)


def is_sent_again(earlier: Sequence[Delivery], matches: Sequence[Match]) -> bool:
    """Whether most rows of the earlier version recur unchanged, or all but a last one that a slow writer had cut."""
    equal = sum(max((m.rows.equal_count for m in matches if m.older is old), default=0) for old in earlier)
    total = sum(old.table.row_count for old in earlier)
    return 2 * equal > total or (0 < equal == total - 1 and has_every_row(earlier, matches))


def has_every_row(earlier: Sequence[Delivery], matches: Sequence[Match]) -> bool:
    """Whether each row of the earlier version has a successor in the later one."""
    for old in earlier:
        found = [match.rows.matched_older() for match in matches if match.older is old]
        if old.table.row_count and not (found and np.logical_or.reduce(found).all()):
            return False
    return True


def _is_correction(step: Step, earlier: Sequence[Delivery], matches: Sequence[Match]) -> bool:
    if answer := step.answer(VERSION, *step.incoming):
        return answer == "replace"
    new = matches[0].newer if matches else step.incoming[0]
    policy = step.policy(new)
    # A name such as "sales_2026-03" says that both versions are about one time, whatever the policy.
    is_same_period = names_its_period(new.path)
    if any(map(_drops_periods, matches)):
        # A release that drops a period is no correction, since the figures for that period would go.
        if policy.mode == "append":
            raise Objection("overwritten", new, matches)
        return False
    if policy.mode == "snapshot":
        if not are_for_one_period(new, earlier[0]):
            return False
        if not names_its_day(new.path):
            # It may be the month's snapshot corrected, or the next of several in that month.
            raise Objection("overwritten", new, matches)
    elif policy.mode != "append" and not (policy.mode == "merge" and is_same_period):
        # The policy itself says what becomes of the rows that a new version lacks.
        return is_sent_again(earlier, matches) and has_every_row(earlier, matches)
    if step.answer(MISSING, *step.incoming) or (
        is_sent_again(earlier, matches) and not any(map(may_be_next_period, matches))
    ):
        return True
    if policy.is_chosen and not is_same_period and is_a_new_period(matches):
        return False
    raise Objection("overwritten", new, matches)


def may_be_next_period(match: Match) -> bool:
    """Whether the same rows may have come again for another time. A file that has grown day by day has not."""
    has_grown = match.newer.table.last_date > match.older.table.last_date and not reaches_far_back(match.newer)
    return may_be_for_another_time(match.newer, match.older) and not has_grown and match.rows.is_repeat


def _drops_periods(match: Match) -> bool:
    older, newer = match.rows.older.profile, match.rows.newer.profile
    return bool(older.period_names - newer.period_names) and match.rows.shares_figures


def is_a_new_period(matches: Sequence[Match]) -> bool:
    """Whether the later version has other records than the earlier, for other days, and is no broken upload."""

    def has_other_days(match: Match) -> bool:
        old, new = match.rows.older, match.rows.newer
        if not (old.profile.date_column and old.profile.date_column == new.profile.date_column):
            return True
        shared = min(old.last_date, new.last_date) - max(old.first_date, new.first_date)
        # A few late entries may reach back into the earlier period.
        return 2 * shared < new.last_date - new.first_date

    return all(has_other_days(each) and not (each.rows.is_repeat or each.rows.is_start_of_older) for each in matches)
