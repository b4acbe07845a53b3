"""The 22 line rules (section 3.2.3). Each is tested on every line at once."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from pytheas_core.discovery.paper.rule import Consequent, Group, Rule
from pytheas_core.discovery.patterns import Contexts, previous_occurrence
from pytheas_core.discovery.signatures import LETTERS, Bools, Case, Ints, Trait, symbol_at, symbol_of
from pytheas_core.discovery.words import Keyword

LONGEST_RUN = 6


def _count(cells: Bools) -> Ints:
    counts: Ints = np.add.reduce(cells, axis=1)
    return counts


def _any(cells: Bools) -> Bools:
    found: Bools = np.logical_or.reduce(cells, axis=1)
    return found


class Lines:
    """Each line with its line context L: all that a line rule looks at."""

    def __init__(self, windows: Contexts) -> None:
        self.cells = windows.cells
        self.below = windows.context
        self.value_count = _count(self.cells.filled)
        self.nothing_past_first_cell = ~_any(self.cells.filled[:, 1:])
        self._first_keywords: Ints = self.cells.keywords[np.arange(len(self.cells)), self.cells.filled.argmax(axis=1)]

    def first_value_has(self, keyword: Keyword) -> Bools:
        return self._first_keywords & int(keyword) > 0

    def all_values_in(self, *cases: Case) -> Bools:
        """There are two values or more, and each is in one of these cases."""
        matching = sum(_count(self.cells.trait(Trait.CASE) == case.value) for case in cases)
        return np.equal(matching, self.value_count) & (self.value_count >= 2)

    @cached_property
    def null_count(self) -> Ints:
        return _count(self.cells.has(Keyword.NULL_LIKE))

    @cached_property
    def range_pairs(self) -> Ints:
        ranges = self.cells.has(Keyword.RANGE)
        return _count(ranges[:, 1:] & ranges[:, :-1])

    @cached_property
    def total_past_first_cell(self) -> Bools:
        return _any(self.cells.has(Keyword.TOTAL)[:, 1:])

    @cached_property
    def counting_run(self) -> Ints:
        """The most neighbouring cells that count in equal steps. Any two numbers would, so two must differ by 1."""
        steps = self.cells.whole_numbers[:, 1:] - self.cells.whole_numbers[:, :-1]
        longest = 2 * _any(np.abs(steps) == 1)
        run = (steps[:, 1:] == steps[:, :-1]) & (steps[:, 1:] != 0)
        for length in range(3, LONGEST_RUN + 1):
            if not run.any():
                break
            longest[_any(run)] = length
            run = run[:, 1:] & run[:, :-1]
        return longest.astype(np.int64)


def first_value_aggregates(lines: Lines) -> Bools:
    return lines.first_value_has(Keyword.AGGREGATION)


def one_null_like_value(lines: Lines) -> Bools:
    return np.equal(lines.null_count, 1)


def two_or_more_null_like_values(lines: Lines) -> Bools:
    return lines.null_count >= 2


def names_a_data_type(lines: Lines) -> Bools:
    return _any(lines.cells.has(Keyword.DATA_TYPE))


def only_first_value_in_parentheses(lines: Lines) -> Bools:
    opens = np.equal(symbol_at(lines.cells.trait(Trait.FORWARD)[:, 0], 0), symbol_of("("))
    closes = np.equal(symbol_at(lines.cells.trait(Trait.BACKWARD)[:, 0], 0), symbol_of(")"))
    found: Bools = opens & closes & lines.nothing_past_first_cell
    return found


def no_value_past_first_cell_so_far(lines: Lines) -> Bools:
    return np.logical_and.accumulate(lines.nothing_past_first_cell)


def first_cell_empty(lines: Lines) -> Bools:
    return ~lines.cells.filled[:, 0]


def no_pattern_below(lines: Lines) -> Bools:
    shared = (lines.below.forward.length > 0) | (lines.below.backward.length > 0)
    return _any(lines.below.count > 0) & ~_any(shared)


def all_snake_or_camel_case(lines: Lines) -> Bools:
    return lines.all_values_in(Case.SNAKE, Case.CAMEL)


def all_values_upper_case(lines: Lines) -> Bools:
    return lines.all_values_in(Case.UPPER)


def one_pair_of_ranges(lines: Lines) -> Bools:
    return np.equal(lines.range_pairs, 1)


def two_or_more_pairs_of_ranges(lines: Lines) -> Bools:
    return lines.range_pairs >= 2


def word_at_steady_interval(lines: Lines) -> Bools:
    """A word comes three times with equal gaps, or two neighbours come again after one gap, as in "M F M F"."""
    cells = lines.cells
    previous = previous_occurrence((cells.codes * (cells.present & cells.has_symbol(LETTERS) & ~cells.number)).T).T
    gap = (np.arange(previous.shape[1]) - previous) * (previous >= 0)
    thrice = (gap > 0) & (gap == gap[np.arange(len(gap))[:, None], previous])
    return _any(thrice) | _any((gap[:, 1:] > 1) & (gap[:, 1:] == gap[:, :-1]))


def total_and_no_number(lines: Lines) -> Bools:
    return lines.total_past_first_cell & ~_any(lines.cells.number)


def total_and_counting_run(lines: Lines) -> Bools:
    return lines.total_past_first_cell & (lines.counting_run >= 2)


def opens_like_a_footnote(lines: Lines) -> Bools:
    return lines.first_value_has(Keyword.FOOTNOTE) & ~_any(lines.cells.filled[:, 2:])


def data_dictionary_header_word(lines: Lines) -> Bools:
    return _any(lines.cells.has(Keyword.DICTIONARY_HEADER))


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


def fire_line_rules(windows: Contexts) -> Bools:
    """Which rules fire, by rule and row. None does on a blank line."""
    lines = Lines(windows)
    fired: Bools = np.array([rule.antecedent(lines) for rule in LINE_RULES])
    return fired & (lines.value_count > 0)
