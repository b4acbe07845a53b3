"""The 22 line rules (section 3.2.3). Each is tested on every line at once."""

from collections.abc import Callable

import numpy as np

from pytheas_core.discovery.paper.rule import Consequent, Group, Rule
from pytheas_core.discovery.patterns import CONTEXT, Contexts, count_repeats, previous_occurrence
from pytheas_core.discovery.signatures import (
    LETTERS,
    Bools,
    Case,
    Floats,
    Ints,
    Trait,
    count_cells,
    symbol_at,
    symbol_of,
)
from pytheas_core.discovery.spans import Spans
from pytheas_core.discovery.words import Keyword

LONGEST_RUN = 6


_PARENTHESES = np.array([[symbol_of("(")], [symbol_of(")")]])
_KEYWORD_BITS = np.array([Keyword.NULL_LIKE, Keyword.DATA_TYPE, Keyword.DICTIONARY_HEADER])[:, None, None]
_CASES = np.array([Case.UPPER, Case.SNAKE, Case.CAMEL])[:, None, None]


def _any(cells: Bools) -> Bools:
    found: Bools = np.logical_or.reduce(cells, 1)
    return found


class Lines:
    """Each line with its line context L: all that a line rule looks at."""

    def __init__(self, windows: Contexts, spans: Spans) -> None:
        self.cells = cells = windows.cells
        self.windows, self.spans = windows, spans
        self.value_count = count_cells(cells.filled)
        self.nothing_past_first_cell: Bools = self.value_count == cells.filled[:, 0]
        self.null_count: Ints
        self.null_count, data_types, dictionary_headers = count_cells(cells.keywords & _KEYWORD_BITS > 0)
        self.has_data_type: Bools = data_types > 0
        self.has_dictionary_header: Bools = dictionary_headers > 0
        self.upper, self.snake, self.camel = count_cells(cells.trait(Trait.CASE) == _CASES)
        ranges = cells.has(Keyword.RANGE)
        self.range_pairs = count_cells(ranges[:, 1:] & ranges[:, :-1])
        self.total_past_first_cell = _any(cells.has(Keyword.TOTAL)[:, 1:])
        self.counting_run = _counting_run(cells.steps)
        self._first_keywords: Ints = cells.keywords[np.arange(len(cells)), cells.filled.argmax(axis=1)]

    def first_value_has(self, keyword: Keyword) -> Bools:
        return self._first_keywords & int(keyword) > 0

    def all_values(self, count: Ints) -> Bools:
        """There are two values or more, and the count takes in each."""
        return np.equal(count, self.value_count) & (count >= 2)


def _counting_run(steps: Floats) -> Ints:
    """The most neighbouring cells that count in equal steps. Any two numbers would, so two must differ by 1."""
    longest: Ints = 2 * _any(np.abs(steps) == 1)
    run = (steps[:, 1:] == steps[:, :-1]) & (steps[:, 1:] != 0)
    for length in range(3, LONGEST_RUN + 1):
        if not np.count_nonzero(run):
            break
        longest[_any(run)] = length
        run = run[:, 1:] & run[:, :-1]
    return longest


def first_value_aggregates(lines: Lines) -> Bools:
    return lines.first_value_has(Keyword.AGGREGATION)


def one_null_like_value(lines: Lines) -> Bools:
    return np.equal(lines.null_count, 1)


def two_or_more_null_like_values(lines: Lines) -> Bools:
    return lines.null_count >= 2


def names_a_data_type(lines: Lines) -> Bools:
    return lines.has_data_type


def only_first_value_in_parentheses(lines: Lines) -> Bools:
    opens, closes = symbol_at(lines.cells.traits[Trait.FORWARD : Trait.BACKWARD + 1, :, 0], 0) == _PARENTHESES
    found: Bools = opens & closes & lines.nothing_past_first_cell
    return found


def no_value_past_first_cell_so_far(lines: Lines) -> Bools:
    return np.equal(lines.spans.so_far(~lines.nothing_past_first_cell), 0)


def first_cell_empty(lines: Lines) -> Bools:
    return ~lines.cells.filled[:, 0]


def no_pattern_below(lines: Lines) -> Bools:
    forward, backward = lines.windows.patterns.prefix.length[:, CONTEXT]
    return _any(lines.windows.size > 0) > _any(forward + backward > 0)


def all_snake_or_camel_case(lines: Lines) -> Bools:
    return lines.all_values(lines.snake + lines.camel)


def all_values_upper_case(lines: Lines) -> Bools:
    return lines.all_values(lines.upper)


def one_pair_of_ranges(lines: Lines) -> Bools:
    return np.equal(lines.range_pairs, 1)


def two_or_more_pairs_of_ranges(lines: Lines) -> Bools:
    return lines.range_pairs >= 2


def word_at_steady_interval(lines: Lines) -> Bools:
    """A word comes three times with equal gaps, or two neighbours come again after one gap, as in "M F M F"."""
    cells = lines.cells
    words = cells.codes * (cells.present & cells.has_symbol(LETTERS) & ~cells.number)
    # Either takes two repeats, which few lines have.
    found: Bools = count_repeats(words) >= 2
    if np.count_nonzero(found):
        previous = previous_occurrence(words[found].T).T
        gap = (np.arange(previous.shape[1]) - previous) * (previous >= 0)
        thrice = (gap > 0) & (gap == gap[np.arange(len(gap))[:, None], previous])
        found[found.nonzero()] = _any(thrice) | _any((gap[:, 1:] > 1) & (gap[:, 1:] == gap[:, :-1]))
    return found


def total_and_no_number(lines: Lines) -> Bools:
    return lines.total_past_first_cell & ~_any(lines.cells.number)


def total_and_counting_run(lines: Lines) -> Bools:
    return lines.total_past_first_cell & (lines.counting_run >= 2)


def opens_like_a_footnote(lines: Lines) -> Bools:
    return lines.first_value_has(Keyword.FOOTNOTE) & ~_any(lines.cells.filled[:, 2:])


def data_dictionary_header_word(lines: Lines) -> Bools:
    return lines.has_dictionary_header


def _rule(consequent: Consequent, group: Group, test: Callable[[Lines], Bools]) -> Rule[Lines]:
    return Rule(test.__name__, consequent, group, test)


def _counting_run_of(length: int) -> Rule[Lines]:
    name = f"counting_run_of_{length}" + "_or_more" * (length == LONGEST_RUN)
    return Rule(name, "N", "values", lambda lines: np.equal(lines.counting_run, length))


LINE_RULES: tuple[Rule[Lines], ...] = (
    _rule("D", "keyword", first_value_aggregates),  # LR1
    _rule("D", "keyword", one_null_like_value),  # LR2
    _rule("D", "values", two_or_more_null_like_values),
    _rule("D", "keyword", names_a_data_type),
    _rule("N", "symbols", only_first_value_in_parentheses),  # LR5
    _rule("N", "symbols", no_value_past_first_cell_so_far),
    _rule("N", "symbols", first_cell_empty),
    _rule("N", "symbols", no_pattern_below),
    _rule("N", "case", all_snake_or_camel_case),  # LR3
    _rule("N", "case", all_values_upper_case),
    *map(_counting_run_of, range(2, LONGEST_RUN + 1)),
    _rule("N", "values", one_pair_of_ranges),
    _rule("N", "values", two_or_more_pairs_of_ranges),
    _rule("N", "values", word_at_steady_interval),  # LR6
    _rule("N", "values", total_and_no_number),  # LR4
    _rule("N", "values", total_and_counting_run),
    _rule("N", "keyword", opens_like_a_footnote),  # LR7
    _rule("N", "keyword", data_dictionary_header_word),
)


def fire_line_rules(windows: Contexts, spans: Spans) -> Bools:
    """Which rules fire, by rule and row. None does on a blank line."""
    lines = Lines(windows, spans)
    fired: Bools = np.array([rule.antecedent(lines) for rule in LINE_RULES])
    return fired & (lines.value_count > 0)
