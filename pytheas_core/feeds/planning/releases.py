"""A release may drop its oldest periods. Their figures stay in the feed, on the rows of the newer release."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cmp_to_key, partial

from pytheas_core.feeds.planning.deliveries import CarriedColumns, Delivery, FeedRules, Outcome
from pytheas_core.feeds.planning.order import order_by_content


def with_carried_periods(
    deliveries: Sequence[Delivery],
    rules: Mapping[str, FeedRules],
    every: Mapping[int, Outcome],
) -> dict[int, Outcome]:
    """The outcomes that change when each kept release is given the periods that only earlier releases have."""
    changed = {}
    releases = defaultdict(list)
    for each in deliveries:
        if each.table.profile.periods and (outcome := every.get(each.id)) and outcome.state in ("kept", "superseded"):
            releases[each.feed].append(each)
    for feed, members in releases.items():
        said = (*(answers for _, answers in rules[feed].decided), *(each.answers for each in members))
        if all(rules[feed].policy(answers).mode != "release" for answers in said):
            continue
        members.sort(key=lambda each: (every[each.id].place, each.file))
        members.sort(key=cmp_to_key(partial(order_by_content, by_rows=False)))
        for place, release in enumerate(members):
            policy = rules[feed].policy({**rules[feed].answers_at(release.turn or 0), **release.answers})
            if policy.mode == "release" and (outcome := every[release.id]).state == "kept":
                carried = tuple(_dropped_periods(release, reversed(members[:place]), policy.key))
                if carried != outcome.carried:
                    changed[release.id] = replace(outcome, carried=carried)
    return changed


def _dropped_periods(release: Delivery, others: Iterable[Delivery], key: tuple[str, ...]) -> Iterator[CarriedColumns]:
    own = release.table.profile
    labels = key or own.labels
    for other in others:
        theirs = other.table.profile
        columns = tuple(name for period, name in theirs.periods if name and period not in own.period_names)
        if labels and columns and {*labels} <= {*theirs.columns}:
            yield CarriedColumns(other.table.id, other.path, labels, columns)
