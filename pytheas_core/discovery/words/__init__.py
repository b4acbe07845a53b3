"""The word lists, in English, French, German and Spanish.

`keywords` has the paper's lists, such as words for a total or for a missing value. `vocabulary` has the decoder's, such
as common column names and units.
"""

from pytheas_core.discovery.words.keywords import TOTAL_WORDS, Keyword, fold, has_total_word, is_null_like, keyword_bits
from pytheas_core.discovery.words.vocabulary import ENDS_IN_COLUMN_NAME, ROLES, VOCABULARY, phrasing, roles

__all__ = [
    "ENDS_IN_COLUMN_NAME",
    "ROLES",
    "TOTAL_WORDS",
    "VOCABULARY",
    "Keyword",
    "fold",
    "has_total_word",
    "is_null_like",
    "keyword_bits",
    "phrasing",
    "roles",
]
