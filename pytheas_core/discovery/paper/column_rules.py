"""The 49 column rules (section 3.2.2). Each is tested on every cell at once."""

from collections.abc import Iterator

import numpy as np

from pytheas_core.discovery.paper.rule import Group, Rule
from pytheas_core.discovery.patterns import BACKWARD, CONTEXT, FORWARD, TOGETHER, Contexts, Pattern, PatternTest
from pytheas_core.discovery.signatures import DIGITS, LETTERS, SPACE, Bools, Case, Trait

DIRECTIONS = {"forward": FORWARD, "backward": BACKWARD}


def all_digits(p: Pattern) -> Bools:
    return p.all_are(Trait.SYMBOL_SET, 1 << DIGITS)


def digits_of_one_width(p: Pattern) -> Bools:
    return p.passes(all_digits) & one_length(p)


def all_numbers(p: Pattern) -> Bools:
    return p.all_are(Trait.NUMBER, 1)


def digits_then_one_symbol(p: Pattern) -> Bools:
    found: Bools = p.prefix.opens_with_digits[FORWARD] & (p.prefix.length[FORWARD] >= 2)
    return found


def one_symbol_set_without_space(p: Pattern) -> Bools:
    return p.agrees(Trait.SYMBOL_SET) & ~(p.least(Trait.SYMBOL_SET) & (1 << SPACE) > 0)


def one_symbol_set_of_two_or_more(p: Pattern) -> Bools:
    return p.agrees(Trait.SYMBOL_SET) & (np.bitwise_count(p.least(Trait.SYMBOL_SET)) >= 2)


def one_symbol_sequence(p: Pattern) -> Bools:
    return p.agrees(Trait.SEQUENCE) & (p.count >= 2)


def all_upper_case(p: Pattern) -> Bools:
    return p.all_are(Trait.CASE, Case.UPPER)


def one_case(p: Pattern) -> Bools:
    return p.agrees(Trait.CASE) & np.not_equal(p.least(Trait.CASE), Case.NONE.value)


def single_words_in_one_case(p: Pattern) -> Bools:
    return p.all_are(Trait.SYMBOL_SET, 1 << LETTERS) & p.passes(one_case)


def one_length(p: Pattern) -> Bools:
    return p.agrees(Trait.LENGTH)


def breaks_text_of_one_length(c: Contexts) -> Bools:
    same_length, numbers = one_length(c.patterns), c.patterns.greatest(Trait.NUMBER)
    found: Bools = (same_length[CONTEXT] > same_length[TOGETHER]) & (numbers[CONTEXT] == 0)
    return found


# A cell may keep these prefixes or break them. Each is tested both ways at once.
BREAKABLE_PREFIXES: dict[str, PatternTest] = {
    "opens_with_digits": lambda p: p.prefix.opens_with_digits,
    "3_symbols_no_space": lambda p: (p.prefix.length >= 3) & p.prefix.no_space,
    "2_symbols_no_space": lambda p: (p.prefix.length >= 2) & p.prefix.no_space,
}
PREFIXES: dict[str, PatternTest] = {
    **BREAKABLE_PREFIXES,
    "first_2_symbols_no_space": lambda p: p.prefix.before_space >= 2,
    "4_symbols": lambda p: p.prefix.length >= 4,
    "1_digit": lambda p: np.equal(p.prefix.digits, 1),
    "4_digits": lambda p: np.equal(p.prefix.digits, 4),
    "5_or_more_digits": lambda p: p.prefix.digits >= 5,
}


def _holds(group: Group, test: PatternTest, name: str = "", way: tuple[int, ...] = ()) -> Rule[Contexts]:
    """True of the cell together with its context: data."""
    together = (*way, TOGETHER)
    return Rule(name or test.__name__, "D", group, lambda c: c.patterns.passes(test)[together])


def _breaks(group: Group, test: PatternTest, name: str = "", way: tuple[int, ...] = ()) -> Rule[Contexts]:
    """True of the context, and broken by the cell: not data."""
    context, together = (*way, CONTEXT), (*way, TOGETHER)

    def fires(c: Contexts) -> Bools:
        passed = c.patterns.passes(test)
        broken: Bools = passed[context] > passed[together]
        return broken

    return Rule(f"breaks_{name or test.__name__}", "N", group, fires)


def _both_ways(tests: dict[str, PatternTest]) -> Iterator[tuple[PatternTest, str, tuple[int]]]:
    return ((test, f"{word}_{name}", (way,)) for word, way in DIRECTIONS.items() for name, test in tests.items())


def _shorter_than(percent: int) -> Rule[Contexts]:
    def fires(c: Contexts) -> Bools:
        found: Bools = c.cells.trait(Trait.LENGTH) < c.patterns.least(Trait.LENGTH)[CONTEXT] * (percent / 100)
        return found

    return Rule(f"under_{percent}_percent_of_shortest", "N", "length", fires)


def _longer_than(percent: int) -> Rule[Contexts]:
    return Rule(f"over_{percent}_percent_of_longest", "N", "length", lambda c: c.percent_of_longest > percent)


COLUMN_RULES: tuple[Rule[Contexts], ...] = (
    _holds("symbols", digits_of_one_width),
    _holds("symbols", all_digits),  # CR1
    _holds("symbols", all_numbers),
    _holds("symbols", digits_then_one_symbol),
    _holds("symbols", one_symbol_set_without_space),
    _holds("symbols", one_symbol_set_of_two_or_more),
    *(_holds("symbols", *prefix) for prefix in _both_ways(PREFIXES)),
    _holds("case", all_upper_case),
    _holds("case", single_words_in_one_case),
    Rule("value_repeats_once", "D", "values", lambda c: np.equal(c.repeats, 1)),  # CR5
    Rule("value_repeats_twice_or_more", "D", "values", lambda c: c.repeats >= 2),
    _holds("length", one_length),
    *(_breaks("symbols", *prefix) for prefix in _both_ways({"first_symbol": lambda p: p.prefix.length >= 1})),
    _breaks("symbols", one_symbol_sequence),
    _breaks("symbols", all_digits),  # CR2
    _breaks("symbols", all_numbers),
    _breaks("symbols", digits_then_one_symbol),
    _breaks("symbols", one_symbol_set_without_space),
    *(_breaks("symbols", *prefix) for prefix in _both_ways(BREAKABLE_PREFIXES)),  # CR3 among them
    _breaks("case", one_case),  # CR4
    *map(_shorter_than, (10, 30)),  # CR6
    *map(_longer_than, (150, 160, 170, 180, 190)),
    Rule("breaks_text_of_one_length", "N", "length", breaks_text_of_one_length),
)


def fire_column_rules(contexts: Contexts) -> Bools:
    """Which rules fire, by rule, row and column. None does on a cell that has no value or no context."""
    fired: Bools = np.array([rule.antecedent(contexts) for rule in COLUMN_RULES])
    fired &= contexts.cells.present & (contexts.size > 0)
    return fired
