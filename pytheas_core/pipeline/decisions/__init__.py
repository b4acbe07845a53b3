"""What reviewers decide.

A `ReviewRequest` says what a person wants of one table, and a `DecisionDraft` tries that on the file. `decide` records
it as a decision, `settle` sends the tables that it bears on through the gate, and `undo` takes it back. `effect_of`
tells beforehand what an action would do.
"""

from pytheas_core.pipeline.decisions.actions import decide, decision_summaries, settle, undo
from pytheas_core.pipeline.decisions.bulk import HeldFilter, accept_all, held_alike, reject_all, requests_alike
from pytheas_core.pipeline.decisions.drafts import DecisionDraft, ReviewRequest, in_words
from pytheas_core.pipeline.decisions.effect import Effect, FeedEffect, effect_of
from pytheas_core.pipeline.decisions.retraining import retrain, use_shipped_model

__all__ = [
    "DecisionDraft",
    "Effect",
    "FeedEffect",
    "HeldFilter",
    "ReviewRequest",
    "accept_all",
    "decide",
    "decision_summaries",
    "effect_of",
    "held_alike",
    "in_words",
    "reject_all",
    "requests_alike",
    "retrain",
    "settle",
    "undo",
    "use_shipped_model",
]
