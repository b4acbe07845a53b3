"""What reviewers decide.

A `ReviewRequest` says what a person wants of one table, and a `DecisionDraft` tries that on the file. `decide` records
it as a decision, `settle` sends the tables that it bears on through the gate, and `undo` takes it back. `effect_of`
tells beforehand what an action would do. `answers` keeps a choice across corrections, `renaming` carries a new name to
the feed's other tables, and `set_policy`, `rename_feed` and `merge_feeds` decide on a feed as a whole.
"""

from pytheas_core.pipeline.decisions.actions import check_name, decide, decision_summaries, settle, undo
from pytheas_core.pipeline.decisions.answers import Answer, AnsweredDoubt
from pytheas_core.pipeline.decisions.bulk import HeldFilter, accept_all, held_alike, reject_all, request_alike
from pytheas_core.pipeline.decisions.drafts import DecisionDraft, ReviewRequest
from pytheas_core.pipeline.decisions.effect import Effect, FeedEffect, effect_of
from pytheas_core.pipeline.decisions.moving import merge_feeds, rename_feed
from pytheas_core.pipeline.decisions.policy import set_policy
from pytheas_core.pipeline.decisions.retraining import retrain, use_shipped_model

__all__ = [
    "Answer",
    "AnsweredDoubt",
    "DecisionDraft",
    "Effect",
    "FeedEffect",
    "HeldFilter",
    "ReviewRequest",
    "accept_all",
    "check_name",
    "decide",
    "decision_summaries",
    "effect_of",
    "held_alike",
    "merge_feeds",
    "reject_all",
    "rename_feed",
    "request_alike",
    "retrain",
    "set_policy",
    "settle",
    "undo",
    "use_shipped_model",
]
