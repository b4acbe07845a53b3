"""What a feed has learned from the tables that fit it, and from decisions.

It is worked out from those each time and never stored, so taking a table or a decision back takes its lessons too.
"""

from collections.abc import Iterable, Mapping
from functools import reduce
from operator import or_

from pytheas_core.feeds.planning import FeedRules, Policy
from pytheas_core.feeds.schema.columns import FeedSchema, TableSchema
from pytheas_core.model import NO_HINTS, Hints


class FeedHistory:
    """A feed as the gate sees it when it fits the next table."""

    def __init__(
        self,
        name: str,
        family: str,
        *,
        shapes: Iterable[TableSchema] = (),
        lessons: Mapping[int, Hints] | None = None,
        route_policy: Policy | None = None,
    ) -> None:
        self.name, self.family, self.route_policy = name, family, route_policy
        # The distinct shapes of its tables, in order of arrival.
        self.shapes = dict.fromkeys(shapes)
        self.schema = FeedSchema(self.shapes)
        # The hints that each active decision gives the whole feed, by its id, and all of them as one.
        self.lessons = lessons or {}
        self.remembered = reduce(or_, self.lessons.values(), NO_HINTS)
        # The shape and the staged rows of the table that came last.
        self.latest: TableSchema | None = None
        self.latest_staged_id = ""

    @property
    def takes_releases(self) -> bool:
        """Whether the feed's policy is "release"."""
        rules = FeedRules(self.route_policy or Policy())
        return rules.policy(self.remembered.answers).mode == "release"

    def add(self, shape: TableSchema, staged_id: str) -> None:
        """Take in a table that fits."""
        self.shapes[shape] = None
        self.schema.add(shape)
        self.latest, self.latest_staged_id = shape, staged_id
