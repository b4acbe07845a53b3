"""The planner's inputs and outputs, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, cast

from pytheas_core.feeds.planning.answers import KEY, POLICY
from pytheas_core.feeds.rows import Mask, StagedTable
from pytheas_core.model import Doubt
from pytheas_core.settings import Mode

# "kept": the feed holds its rows, less any that are omitted. "superseded": other files stand in its place.
# "corrected": so does a later version at its path. "waiting": it passes, but another table of its file is held.
OutcomeState = Literal["kept", "superseded", "corrected", "waiting", "held"]


@dataclass(eq=False, slots=True)
class Delivery:
    """One table of one version of a file, in the feed that it was routed to."""

    id: int
    feed: str
    # The version, the path that it is a version of, and where the table stands in it.
    file: int
    drop: int
    path: str
    sha256: str
    part: str
    number: int
    # The period that its title or sheet gives.
    period: str | None
    table: StagedTable
    # Its place in the order of arrival, and in the order in which the planner takes deliveries. A delivery has no turn
    # while it is held for how it was read.
    arrival: int
    turn: int | None
    # What people have said of this very table.
    answers: Mapping[str, str] = field(default_factory=dict)
    # The answers to assume for a table whose rows must not leave over a new question, since they could not come back
    # or were loaded by an earlier release.
    assumed: Mapping[str, str] = field(default_factory=dict)
    # That release went by the order of arrival alone.
    ordered_by_arrival: bool = False
    # If the file was reprocessed to give this table: the versions that it takes over from.
    rereads: frozenset[int] = frozenset()


class Policy(NamedTuple):
    """How a feed's files relate to one another."""

    mode: Mode = "append"
    key: tuple[str, ...] = ()
    # False while it is only the default.
    is_chosen: bool = False


@dataclass(frozen=True)
class FeedRules:
    """What the settings and the active decisions say of a whole feed."""

    # The policy that a route names. "append" leaves the choice to decisions.
    route: Policy = field(default_factory=Policy)
    # The answers of each decision, oldest first, with the turn from which they hold.
    decided: Sequence[tuple[int, Mapping[str, str]]] = ()

    def answers_at(self, turn: int) -> dict[str, str]:
        """The answers that hold for a delivery with this turn."""
        return {name: value for start, answers in self.decided if start <= turn for name, value in answers.items()}

    def policy(self, answers: Mapping[str, str]) -> Policy:
        """The route's policy, or else the one that these answers choose."""
        if self.route.mode != "append" or POLICY not in answers:
            return self.route
        return Policy(cast(Mode, answers[POLICY]), tuple(filter(None, answers.get(KEY, "").split(","))), True)


@dataclass(frozen=True)
class Question:
    """Why a delivery is held, with the answers that a person may give."""

    doubt: Doubt
    # The first answer is clearly the likeliest, so that bulk acceptance may take it.
    is_clear: bool


@dataclass(frozen=True)
class CarriedColumns:
    """Periods that a release has dropped. Its rows take those figures from an earlier release, by their labels."""

    staged_id: str
    path: str
    labels: tuple[str, ...]
    columns: tuple[str, ...]


@dataclass(slots=True)
class Outcome:
    """What the plan makes of one delivery."""

    state: OutcomeState
    # Its place in the order of arrival. A correction takes the place of what it corrects.
    place: int
    # The rows of a kept delivery that the feed does not hold, if there are any.
    omitted: Mask | None = None
    carried: tuple[CarriedColumns, ...] = ()
    question: Question | None = None
    # The question that its assumed answers settled.
    unasked: str | None = None


@dataclass(frozen=True)
class Plan:
    """What the feeds must hold, and the open questions."""

    # By delivery. One whose earlier outcome was given and still stands is not listed.
    outcomes: dict[int, Outcome]
    # The files whose held tables need no answer, because a later version has all their rows.
    overtaken: set[int]
    # The files that a reprocessed reading has taken over from.
    obsolete: set[int]
