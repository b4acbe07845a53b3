"""What the feeds hold at one point of a plan, and the change that one file proposes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pytheas_core.feeds.planning.answers import UNVERIFIED
from pytheas_core.feeds.planning.deliveries import Delivery, FeedRules, Policy
from pytheas_core.feeds.planning.order import order_by_content
from pytheas_core.feeds.rows import (
    Comparison,
    Mask,
    RowProfile,
    TableIndex,
    VectorSource,
    compared_columns,
    identity_columns,
)

ObjectionKind = Literal["doubling", "loss", "overwritten", "outdated", "shortened", "key", "reused_ids", "unverified"]


@dataclass(frozen=True)
class Match:
    """Two deliveries and the comparison of their rows."""

    older: Delivery
    newer: Delivery
    rows: Comparison

    def other(self, delivery: Delivery) -> Delivery:
        """The one of the two that is not `delivery`."""
        return self.older if delivery is self.newer else self.newer

    def matched(self, delivery: Delivery, among: Mask | None = None) -> Mask:
        """The rows of one of the two whose record is in the other, or `among` some of its rows."""
        return self.rows.matched_newer(among) if delivery is self.newer else self.rows.matched_older(among)


class Objection(Exception):
    """A precondition or an invariant fails for a delivery, so that a person must decide."""

    def __init__(
        self, kind: ObjectionKind, delivery: Delivery, matches: Sequence[Match] = (), *, rows: int = 0, text: str = ""
    ) -> None:
        self.kind, self.delivery, self.matches = kind, delivery, matches
        # How many rows would be lost, or a sentence that says what is wrong.
        self.rows, self.text = rows, text


class Holdings:
    """The deliveries that the feeds hold rows of."""

    def __init__(self, rules: Mapping[str, FeedRules], vectors: VectorSource) -> None:
        self.rules, self.vectors = rules, vectors
        # By feed: each delivery with the rows that it still has there. None stands for all of them.
        self.kept: dict[str, dict[Delivery, Mask | None]] = defaultdict(dict)
        self.at_path: dict[int, list[Delivery]] = defaultdict(list)
        self.indexes: dict[str, TableIndex[Delivery]] = defaultdict(lambda: TableIndex(vectors))
        # The files that took the place of an earlier version in the order of arrival.
        self.places: dict[int, int] = {}

    def make_known(self, delivery: Delivery) -> None:
        """Let later deliveries find this one, for as long as it has rows."""
        self.indexes[delivery.feed].add(delivery.table, delivery)
        self.at_path[delivery.drop].append(delivery)


class Step:
    """One file's turn. The policies change only the step, and the holdings take it over once it has passed."""

    def __init__(self, holdings: Holdings, incoming: Sequence[Delivery], *, assuming: bool) -> None:
        self.holdings, self.incoming = holdings, incoming
        # The rows that each changed delivery has left.
        self.left: dict[Delivery, Mask] = {}
        # The incoming deliveries that have passed so far.
        self.passed: list[Delivery] = []
        # Those whose rows are left out on a person's word.
        self.skipped: set[Delivery] = set()
        # The earlier version that the file corrects, and the place that it thereby takes.
        self.corrected: list[Delivery] = []
        self.place = incoming[0].arrival
        self._answers = {
            each: {**(each.assumed if assuming else {}), **self.remembered(each), **each.answers} for each in incoming
        }
        self._comparisons: dict[tuple[Delivery, Delivery, Sequence[str]], Match] = {}

    def remembered(self, delivery: Delivery) -> dict[str, str]:
        """The answers that the feed's decisions give for this delivery."""
        return self.holdings.rules[delivery.feed].answers_at(delivery.turn or 0)

    def answer(self, name: str, *deliveries: Delivery) -> str | None:
        """The first answer of this name that holds for any of the deliveries."""
        return next(filter(None, (self._answers.get(each, each.answers).get(name) for each in deliveries)), None)

    def policy(self, delivery: Delivery) -> Policy:
        """The policy under which an incoming delivery is planned."""
        return self.holdings.rules[delivery.feed].policy(self._answers[delivery])

    def rows_before(self, delivery: Delivery) -> Mask:
        """The rows that a delivery had before this step. An incoming one has all its own."""
        kept = self.holdings.kept[delivery.feed].get(delivery)
        return np.broadcast_to(True, delivery.table.row_count) if kept is None else kept

    def rows_left(self, delivery: Delivery) -> Mask:
        """The rows that a delivery has if the step ends now."""
        return self.left[delivery] if delivery in self.left else self.rows_before(delivery)

    def drop(self, delivery: Delivery, rows: Mask | bool = True) -> None:
        """Take some rows of a delivery, or all, out of its feed."""
        if rows is True or np.any(rows):
            self.left[delivery] = self.rows_left(delivery) & ~np.asarray(rows)

    def has_rows(self, delivery: Delivery) -> bool:
        """Whether the feed has anything of a delivery if the step ends now."""
        if delivery in self.left:
            return bool(self.left[delivery].any())
        return delivery in self.holdings.kept[delivery.feed] or delivery in self.passed

    def match(self, one: Delivery, other: Delivery, key: Sequence[str] = ()) -> Match:
        """Compare two deliveries, with the older first."""
        return self.in_order(*((other, one) if self.is_newer(one, other) else (one, other)), key)

    def in_order(self, older: Delivery, newer: Delivery, key: Sequence[str] = ()) -> Match:
        """Compare two deliveries whose order is known."""
        if (older, newer, key) not in self._comparisons:
            rows = Comparison(older.table, newer.table, self.holdings.vectors, key)
            self._comparisons[older, newer, key] = Match(older, newer, rows)
        return self._comparisons[older, newer, key]

    def matches_of(self, delivery: Delivery) -> list[Match]:
        """Every comparison that this step has made of a delivery."""
        return [match for match in self._comparisons.values() if delivery in (match.older, match.newer)]

    def is_newer(self, one: Delivery, other: Delivery) -> bool:
        """Whether `one` comes after `other`. One of the two is incoming."""
        mode = self.policy(one if one in self._answers else other).mode
        sign = order_by_content(one, other, by_rows=mode in ("append", "cumulative", "rolling"))
        return sign > 0 if sign else self._arrival(one) > self._arrival(other)

    def repeats(self, new: Delivery) -> list[Match]:
        """The matches with the deliveries whose records `new` repeats. They go by the policy's key, if it has one."""
        if key := self.policy(new).key:
            return self.sharing(new, key)
        own = new.table.profile
        found = self._candidates(new, lambda theirs: (compared_columns(theirs, own), identity_columns(theirs, own)))
        return [match for match in self._compared(new, found) if match.rows.is_repeat]

    def sharing(self, new: Delivery, key: Sequence[str]) -> list[Match]:
        """The matches with the deliveries that have a row with the same `key` as one of `new`'s."""
        columns = tuple(sorted(key))

        def column_sets(theirs: RowProfile) -> list[tuple[str, ...]]:
            return [columns] if {*columns} <= {*theirs.columns} & {*new.table.profile.columns} else []

        matches = self._compared(new, self._candidates(new, column_sets), columns)
        return [match for match in matches if match.matched(new).any()]

    def _candidates(
        self, new: Delivery, column_sets: Callable[[RowProfile], Iterable[tuple[str, ...]]]
    ) -> list[Delivery]:
        """Repeats within one sheet or member are always kept, so its tables are not compared."""
        found = self.holdings.indexes[new.feed].candidates(new.table, column_sets, self.has_rows)
        others = {each for each in found if (each.file, each.part) != (new.file, new.part)}
        return sorted(others, key=self._arrival)

    def _compared(self, new: Delivery, others: Iterable[Delivery], key: Sequence[str] = ()) -> Iterator[Match]:
        for other in others:
            if (match := self.match(new, other, key)).rows.is_possible:
                yield match
            # An answer about other files does not cover the very same bytes.
            elif UNVERIFIED not in (new.answers if other.sha256 == new.sha256 else self._answers[new]):
                raise Objection("unverified", new, [match])

    def _arrival(self, delivery: Delivery) -> tuple[int, int, int]:
        own = delivery in self._answers
        place = self.place if own else self.holdings.places.get(delivery.file, delivery.arrival)
        return place, delivery.file, delivery.number
