"""The 49 column rules (section 3.2.2). Each is tested on every cell at once."""

from collections.abc import Iterator

import numpy as np

from pytheas_core.discovery.arrays import Bools
from pytheas_core.discovery.paper.patterns import (
    BACKWARD,
    CONTEXT,
    FORWARD,
    WITH_CELL,
    ColumnContexts,
    ColumnPattern,
    PatternTest,
)
from pytheas_core.discovery.paper.rule import FuzzyRule, Group
from pytheas_core.discovery.paper.signatures import DIGITS, LETTERS, SPACE, LetterCase, Trait

DIRECTIONS = {"forward": FORWARD, "backward": BACKWARD}


def all_digits(pattern: ColumnPattern) -> Bools:
    """Return where every value is a run of digits."""
    return pattern.all_are(Trait.SYMBOL_SET, 1 << DIGITS)


def digits_of_one_width(pattern: ColumnPattern) -> Bools:
    """Return where every value is a run of the same number of digits."""
    return pattern.passes(all_digits) & one_length(pattern)


def all_numbers(pattern: ColumnPattern) -> Bools:
    """Return where every value is a number, with any sign, separators and decimals."""
    return pattern.all_are(Trait.NUMBER, 1)


def digits_then_one_symbol(pattern: ColumnPattern) -> Bools:
    """Return where every value starts with digits, followed by the same symbol."""
    found: Bools = pattern.prefix.opens_with_digits[FORWARD] & (pattern.prefix.length[FORWARD] >= 2)
    return found


def one_symbol_set_without_space(pattern: ColumnPattern) -> Bools:
    """Return where every value has the same set of symbols, and no space."""
    return pattern.agrees(Trait.SYMBOL_SET) & ~(pattern.least(Trait.SYMBOL_SET) & (1 << SPACE) > 0)


def one_symbol_set_of_two_or_more(pattern: ColumnPattern) -> Bools:
    """Return where every value has the same set of two or more symbols."""
    return pattern.agrees(Trait.SYMBOL_SET) & (np.bitwise_count(pattern.least(Trait.SYMBOL_SET)) >= 2)


def one_symbol_sequence(pattern: ColumnPattern) -> Bools:
    """Return where there are two or more values, all with the same symbols in the same order."""
    return pattern.agrees(Trait.SEQUENCE) & (pattern.count >= 2)


def all_upper_case(pattern: ColumnPattern) -> Bools:
    """Return where every value is in upper case."""
    return pattern.all_are(Trait.CASE, LetterCase.UPPER)


def one_case(pattern: ColumnPattern) -> Bools:
    """Return where every value has letters, all in the same `LetterCase`."""
    return pattern.agrees(Trait.CASE) & np.not_equal(pattern.least(Trait.CASE), LetterCase.NONE.value)


def single_words_in_one_case(pattern: ColumnPattern) -> Bools:
    """Return where every value is one word, all in the same `LetterCase`."""
    return pattern.all_are(Trait.SYMBOL_SET, 1 << LETTERS) & pattern.passes(one_case)


def one_length(pattern: ColumnPattern) -> Bools:
    """Return where every value has the same length."""
    return pattern.agrees(Trait.LENGTH)


def breaks_text_of_one_length(contexts: ColumnContexts) -> Bools:
    """Return which cells differ in length from a context of texts that all have one length."""
    same_length, numbers = one_length(contexts.patterns), contexts.patterns.greatest(Trait.NUMBER)
    found: Bools = (same_length[CONTEXT] > same_length[WITH_CELL]) & (numbers[CONTEXT] == 0)
    return found


# Each of these prefixes gives rules for a cell that keeps it and for one that breaks it, from either end of the value.
BREAKABLE_PREFIXES: dict[str, PatternTest] = {
    "opens_with_digits": lambda pattern: pattern.prefix.opens_with_digits,
    "3_symbols_no_space": lambda pattern: (pattern.prefix.length >= 3) & pattern.prefix.no_space,
    "2_symbols_no_space": lambda pattern: (pattern.prefix.length >= 2) & pattern.prefix.no_space,
}
PREFIXES: dict[str, PatternTest] = {
    **BREAKABLE_PREFIXES,
    "first_2_symbols_no_space": lambda pattern: pattern.prefix.before_space >= 2,
    "4_symbols": lambda pattern: pattern.prefix.length >= 4,
    "1_digit": lambda pattern: np.equal(pattern.prefix.digits, 1),
    "4_digits": lambda pattern: np.equal(pattern.prefix.digits, 4),
    "5_or_more_digits": lambda pattern: pattern.prefix.digits >= 5,
}


def _holds(
    group: Group, test: PatternTest, name: str = "", direction: tuple[int, ...] = ()
) -> FuzzyRule[ColumnContexts]:
    """Return a rule that votes for data where a test holds for the cell together with its context."""
    with_cell = (*direction, WITH_CELL)
    return FuzzyRule(name or test.__name__, "D", group, lambda contexts: contexts.patterns.passes(test)[with_cell])


def _breaks(
    group: Group, test: PatternTest, name: str = "", direction: tuple[int, ...] = ()
) -> FuzzyRule[ColumnContexts]:
    """Return a rule that votes against data where a test holds for the context, and fails once the cell is added."""
    context, with_cell = (*direction, CONTEXT), (*direction, WITH_CELL)

    def fires(contexts: ColumnContexts) -> Bools:
        passed = contexts.patterns.passes(test)
        broken: Bools = passed[context] > passed[with_cell]
        return broken

    return FuzzyRule(f"breaks_{name or test.__name__}", "N", group, fires)


def _both_ways(tests: dict[str, PatternTest]) -> Iterator[tuple[PatternTest, str, tuple[int]]]:
    return (
        (test, f"{word}_{name}", (direction,)) for word, direction in DIRECTIONS.items() for name, test in tests.items()
    )


def _shorter_than(percent: int) -> FuzzyRule[ColumnContexts]:
    def fires(contexts: ColumnContexts) -> Bools:
        found: Bools = contexts.cells.trait(Trait.LENGTH) < contexts.patterns.least(Trait.LENGTH)[CONTEXT] * (
            percent / 100
        )
        return found

    return FuzzyRule(f"under_{percent}_percent_of_shortest", "N", "length", fires)


def _longer_than(percent: int) -> FuzzyRule[ColumnContexts]:
    return FuzzyRule(
        f"over_{percent}_percent_of_longest", "N", "length", lambda contexts: contexts.percent_of_longest > percent
    )


COLUMN_RULES: tuple[FuzzyRule[ColumnContexts], ...] = (
    _holds("symbols", digits_of_one_width),
    _holds("symbols", all_digits),  # CR1
    _holds("symbols", all_numbers),
    _holds("symbols", digits_then_one_symbol),
    _holds("symbols", one_symbol_set_without_space),
    _holds("symbols", one_symbol_set_of_two_or_more),
    *(_holds("symbols", *prefix) for prefix in _both_ways(PREFIXES)),
    _holds("case", all_upper_case),
    _holds("case", single_words_in_one_case),
    FuzzyRule("value_repeats_once", "D", "values", lambda contexts: np.equal(contexts.repeats, 1)),  # CR5
    FuzzyRule("value_repeats_twice_or_more", "D", "values", lambda contexts: contexts.repeats >= 2),
    _holds("length", one_length),
    *(
        _breaks("symbols", *prefix)
        for prefix in _both_ways({"first_symbol": lambda pattern: pattern.prefix.length >= 1})
    ),
    _breaks("symbols", one_symbol_sequence),
    _breaks("symbols", all_digits),  # CR2
    _breaks("symbols", all_numbers),
    _breaks("symbols", digits_then_one_symbol),
    _breaks("symbols", one_symbol_set_without_space),
    *(_breaks("symbols", *prefix) for prefix in _both_ways(BREAKABLE_PREFIXES)),  # CR3 among them
    _breaks("case", one_case),  # CR4
    *map(_shorter_than, (10, 30)),  # CR6
    *map(_longer_than, (150, 160, 170, 180, 190)),
    FuzzyRule("breaks_text_of_one_length", "N", "length", breaks_text_of_one_length),
)


def fire_column_rules(contexts: ColumnContexts) -> Bools:
    """Return which rules fire, by rule, row and column. None fires on a cell that has no value or no context."""
    fired: Bools = np.array([rule.antecedent(contexts) for rule in COLUMN_RULES])
    fired &= contexts.cells.present & (contexts.size > 0)
    return fired
