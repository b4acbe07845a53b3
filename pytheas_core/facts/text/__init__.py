"""Read one label or one line of prose, with no knowledge of the table around it.

`lexicon` splits a text into tokens and looks them up in `lexicon.toml`. `cues` builds on those tokens to find scales,
units and amounts. The other modules find dates, footnote marks and rare physical units, and classify whole labels.
"""

from pytheas_core.facts.text.cues import QuotedAmount, ScaleStatement, TextCues, cues_of, unit_cues
from pytheas_core.facts.text.dates import DateMention, dates_in, is_date, period_of
from pytheas_core.facts.text.footnotes import FootnoteIndex
from pytheas_core.facts.text.labels import is_descriptive, is_unit_column, is_unit_word
from pytheas_core.facts.text.lexicon import CURRENCIES_BY_SIGN, may_state_scale, same_currency, tokens_of
from pytheas_core.facts.text.physical_units import bracketed_unit

__all__ = [
    "CURRENCIES_BY_SIGN",
    "DateMention",
    "FootnoteIndex",
    "QuotedAmount",
    "ScaleStatement",
    "TextCues",
    "bracketed_unit",
    "cues_of",
    "dates_in",
    "is_date",
    "is_descriptive",
    "is_unit_column",
    "is_unit_word",
    "may_state_scale",
    "period_of",
    "same_currency",
    "tokens_of",
    "unit_cues",
]
