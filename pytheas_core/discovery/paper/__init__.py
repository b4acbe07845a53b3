"""The method of Christodoulakis et al., "Pytheas: Pattern-based Table Discovery in CSV Files", PVLDB 13(11), 2020.

Each cell gets its `signatures`, which `patterns` summarises over the cells below it. The `column_rules` and
`line_rules` vote on whether a line is data, and `confidence` weighs their votes. From those, `search_by_rules` finds
each table's `boundaries` and `header`. Section, table and equation numbers in this package are the paper's.
"""

from pytheas_core.discovery.paper.column_rules import COLUMN_RULES
from pytheas_core.discovery.paper.confidence import DATA, NOT_DATA, RuleFirings, RuleWeights, line_confidence
from pytheas_core.discovery.paper.line_rules import LINE_RULES
from pytheas_core.discovery.paper.lines import MAX_COLUMNS, FileLines, TrimmedLines
from pytheas_core.discovery.paper.patterns import count_repeats, previous_occurrence
from pytheas_core.discovery.paper.search import search_by_rules
from pytheas_core.discovery.paper.signatures import (
    DEPTH,
    DIGITS,
    LETTERS,
    SPACE,
    SYMBOL_BITS,
    LetterCase,
    Signatures,
    Trait,
    symbol_at,
    symbol_of,
)

__all__ = [
    "COLUMN_RULES",
    "DATA",
    "DEPTH",
    "DIGITS",
    "LETTERS",
    "LINE_RULES",
    "MAX_COLUMNS",
    "NOT_DATA",
    "SPACE",
    "SYMBOL_BITS",
    "FileLines",
    "LetterCase",
    "RuleFirings",
    "RuleWeights",
    "Signatures",
    "Trait",
    "TrimmedLines",
    "count_repeats",
    "line_confidence",
    "previous_occurrence",
    "search_by_rules",
    "symbol_at",
    "symbol_of",
]
