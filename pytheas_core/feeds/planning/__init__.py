"""The planner: one pure function from deliveries, policies and answers to the rows that each feed holds.

`plan` takes the files in turn. For each, `versions` says whether it corrects an earlier version, the feed's policy in
`policies` says which rows give way, and `invariants` checks that no row is lost or doubled. A file that fails a
precondition or an invariant changes nothing, and `questions` words what a person must decide.
"""

from pytheas_core.feeds.planning.answers import ASSUMED_IF_PRUNED, KEY, POLICY, TABLE_ANSWERS, is_for_planner
from pytheas_core.feeds.planning.deliveries import (
    CarriedColumns,
    Delivery,
    FeedRules,
    Outcome,
    OutcomeState,
    Plan,
    Policy,
    Question,
)
from pytheas_core.feeds.planning.order import sure_period
from pytheas_core.feeds.planning.plan import plan

__all__ = [
    "ASSUMED_IF_PRUNED",
    "KEY",
    "POLICY",
    "TABLE_ANSWERS",
    "CarriedColumns",
    "Delivery",
    "FeedRules",
    "Outcome",
    "OutcomeState",
    "Plan",
    "Policy",
    "Question",
    "is_for_planner",
    "plan",
    "sure_period",
]
