"""A held version needs no answer once its sender has mended it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from pytheas_core.feeds.planning.deliveries import Delivery, FeedRules, Outcome
from pytheas_core.feeds.planning.order import are_for_one_period, names_its_day
from pytheas_core.feeds.planning.step import Holdings, Step
from pytheas_core.feeds.planning.versions import counterparts, has_every_row, is_sent_again, may_be_next_period
from pytheas_core.feeds.rows import Vector, VectorsNeeded, VectorSource


def overtaken_versions(
    deliveries: Sequence[Delivery], rules: Mapping[str, FeedRules], vectors: VectorSource, every: Mapping[int, Outcome]
) -> set[int]:
    """The versions of which nothing has passed, and whose every row is in the next or the latest version."""
    has_passed = {id for id, outcome in every.items() if outcome.state not in ("held", "waiting")}
    paths = {each.drop for each in deliveries if each.id not in has_passed}
    versions: dict[int, dict[tuple[int, int], list[Delivery]]] = defaultdict(lambda: defaultdict(list))
    for each in deliveries:
        if each.drop in paths:
            versions[each.drop][each.arrival, each.file].append(each)
    overtaken, needed = set(), set[Vector]()
    for at_path in versions.values():
        ordered = [tables for _, tables in sorted(at_path.items())]
        for tables, following in pairwise(ordered):
            try:
                if not any(each.id in has_passed for each in tables) and any(
                    _overtakes(Step(Holdings(rules, vectors), later, assuming=False), tables)
                    for later in (following, ordered[-1])
                ):
                    overtaken.add(tables[0].file)
            except VectorsNeeded as need:
                needed |= need.vectors
    if needed:
        raise VectorsNeeded(needed)
    return overtaken


def _overtakes(step: Step, held: Sequence[Delivery]) -> bool:
    later = step.incoming
    if not any(each.table.row_count for each in held):
        return True
    # A misread header may have sent a held table to another feed.
    matches = counterparts(step, held, later) or [step.in_order(old, new) for old in held[:1] for new in later[:1]]
    is_same_day = names_its_day(later[0].path) and are_for_one_period(later[0], held[0])
    may_be_next_snapshot = step.policy(later[0]).mode == "snapshot" and not is_same_day
    may_be_history = may_be_next_snapshot or any(map(may_be_next_period, matches))
    return not may_be_history and is_sent_again(held, matches) and has_every_row(held, matches)
