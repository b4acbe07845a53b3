"""The 22 line rules (section 3.2.3). Each is tested on every line at once."""

from collections.abc import Callable

import numpy as np

from pytheas_core.discovery.arrays import Bools, Floats, Ints, count_cells, running_sum
from pytheas_core.discovery.paper.patterns import CONTEXT, ColumnContexts, count_repeats, previous_occurrence
from pytheas_core.discovery.paper.rule import Consequent, FuzzyRule, Group
from pytheas_core.discovery.paper.signatures import LETTERS, LetterCase, Trait, symbol_at, symbol_of
from pytheas_core.discovery.words import Keyword

# The paper has a rule for each length of counting run up to this one, which also covers longer runs.
LONGEST_RUN = 6


_PARENTHESES = np.array([[symbol_of("(")], [symbol_of(")")]])
_KEYWORD_BITS = np.array([Keyword.NULL_LIKE, Keyword.DATA_TYPE, Keyword.DICTIONARY_HEADER])[:, None, None]
_CASES = np.array([LetterCase.UPPER, LetterCase.SNAKE, LetterCase.CAMEL])[:, None, None]


def _any(cells: Bools) -> Bools:
    found: Bools = np.logical_or.reduce(cells, 1)
    return found


class LineContexts:
    """Each line with its line context L, which is all that a line rule looks at."""

    def __init__(self, windows: ColumnContexts) -> None:
        self.cells = cells = windows.cells
        self.windows = windows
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
        """Return which lines have a first value that matches a word list."""
        return self._first_keywords & int(keyword) > 0

    def all_values(self, count: Ints) -> Bools:
        """Return which lines have two values or more, and exactly as many as `count` gives."""
        return np.equal(count, self.value_count) & (count >= 2)


def _counting_run(steps: Floats) -> Ints:
    """Return each line's longest run of cells that count in equal steps. A run of only two must differ by 1."""
    longest: Ints = 2 * _any(np.abs(steps) == 1)
    run = (steps[:, 1:] == steps[:, :-1]) & (steps[:, 1:] != 0)
    for length in range(3, LONGEST_RUN + 1):
        if not np.count_nonzero(run):
            break
        longest[_any(run)] = length
        run = run[:, 1:] & run[:, :-1]
    return longest


def first_value_aggregates(lines: LineContexts) -> Bools:
    """Return which lines start with a word such as "total" or "mean"."""
    return lines.first_value_has(Keyword.AGGREGATION)


def one_null_like_value(lines: LineContexts) -> Bools:
    """Return which lines have exactly one value such as "n/a"."""
    return np.equal(lines.null_count, 1)


def two_or_more_null_like_values(lines: LineContexts) -> Bools:
    """Return which lines have two or more values such as "n/a"."""
    return lines.null_count >= 2


def names_a_data_type(lines: LineContexts) -> Bools:
    """Return which lines have a value such as "integer"."""
    return lines.has_data_type


def only_first_value_in_parentheses(lines: LineContexts) -> Bools:
    """Return which lines have only a first cell, in parentheses."""
    opens, closes = symbol_at(lines.cells.traits[Trait.FORWARD : Trait.BACKWARD + 1, :, 0], 0) == _PARENTHESES
    found: Bools = opens & closes & lines.nothing_past_first_cell
    return found


def no_value_past_first_cell_so_far(lines: LineContexts) -> Bools:
    """Return which lines come before the file's first value outside the first column."""
    return np.equal(running_sum(~lines.nothing_past_first_cell), 0)


def first_cell_empty(lines: LineContexts) -> Bools:
    """Return which lines have an empty first cell."""
    return ~lines.cells.filled[:, 0]


def no_pattern_below(lines: LineContexts) -> Bools:
    """Return which lines have values below them that share no prefix in any column."""
    forward, backward = lines.windows.patterns.prefix.length[:, CONTEXT]
    return _any(lines.windows.size > 0) > _any(forward + backward > 0)


def all_snake_or_camel_case(lines: LineContexts) -> Bools:
    """Return which lines have several values, all in snake case or camel case."""
    return lines.all_values(lines.snake + lines.camel)


def all_values_upper_case(lines: LineContexts) -> Bools:
    """Return which lines have several values, all in upper case."""
    return lines.all_values(lines.upper)


def one_pair_of_ranges(lines: LineContexts) -> Bools:
    """Return which lines have exactly one pair of neighbouring ranges, such as "Under 5" and "5 to 9"."""
    return np.equal(lines.range_pairs, 1)


def two_or_more_pairs_of_ranges(lines: LineContexts) -> Bools:
    """Return which lines have two or more pairs of neighbouring ranges."""
    return lines.range_pairs >= 2


def word_at_steady_interval(lines: LineContexts) -> Bools:
    """Return which lines have a word three times at equal gaps, or a repeated pair of words, as "M F M F" has."""
    cells = lines.cells
    words = cells.codes * (cells.present & cells.has_symbol(LETTERS) & ~cells.number)
    # Both cases need two repeated words, so the few lines that have them are picked out first.
    found: Bools = count_repeats(words) >= 2
    if np.count_nonzero(found):
        previous = previous_occurrence(words[found].T).T
        gap = (np.arange(previous.shape[1]) - previous) * (previous >= 0)
        thrice = (gap > 0) & (gap == gap[np.arange(len(gap))[:, None], previous])
        found[found.nonzero()] = _any(thrice) | _any((gap[:, 1:] > 1) & (gap[:, 1:] == gap[:, :-1]))
    return found


def total_and_no_number(lines: LineContexts) -> Bools:
    """Return which lines have a word such as "total" past their first cell, and no number."""
    return lines.total_past_first_cell & ~_any(lines.cells.number)


def total_and_counting_run(lines: LineContexts) -> Bools:
    """Return which lines have a word such as "total" past their first cell, and numbers that count in equal steps."""
    return lines.total_past_first_cell & (lines.counting_run >= 2)


def opens_like_a_footnote(lines: LineContexts) -> Bools:
    """Return which lines start with a word or mark of a footnote, and have nothing past their second cell."""
    return lines.first_value_has(Keyword.FOOTNOTE) & ~_any(lines.cells.filled[:, 2:])


def data_dictionary_header_word(lines: LineContexts) -> Bools:
    """Return which lines have a value such as "field name"."""
    return lines.has_dictionary_header


def _rule(consequent: Consequent, group: Group, test: Callable[[LineContexts], Bools]) -> FuzzyRule[LineContexts]:
    return FuzzyRule(test.__name__, consequent, group, test)


def _counting_run_of(length: int) -> FuzzyRule[LineContexts]:
    name = f"counting_run_of_{length}" + "_or_more" * (length == LONGEST_RUN)
    return FuzzyRule(name, "N", "values", lambda lines: np.equal(lines.counting_run, length))


LINE_RULES: tuple[FuzzyRule[LineContexts], ...] = (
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


def fire_line_rules(windows: ColumnContexts) -> Bools:
    """Return which rules fire, by rule and row. None fires on a blank line."""
    lines = LineContexts(windows)
    fired: Bools = np.array([rule.antecedent(lines) for rule in LINE_RULES])
    return fired & (lines.value_count > 0)
