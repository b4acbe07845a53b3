"""The 49 column rules (section 3.2.2). Each is tested on every cell at once."""

from collections.abc import Callable, Iterator
from operator import attrgetter

import numpy as np

from pytheas_core.discovery.paper.rule import Group, Rule
from pytheas_core.discovery.patterns import Contexts, Pattern, Prefix
from pytheas_core.discovery.signatures import DIGITS, LETTERS, SPACE, Bools, Case, Trait

PatternTest = Callable[[Pattern], Bools]
PrefixTest = Callable[[Prefix], Bools]

DIRECTIONS = ("forward", "backward")


def all_digits(p: Pattern) -> Bools:
    return p.all_are(Trait.SYMBOL_SET, 1 << DIGITS)


def digits_of_one_width(p: Pattern) -> Bools:
    return all_digits(p) & one_length(p)


def all_numbers(p: Pattern) -> Bools:
    return p.all_are(Trait.NUMBER, 1)


def digits_then_one_symbol(p: Pattern) -> Bools:
    return p.forward.opens_with_digits & (p.forward.length >= 2)


def one_symbol_set_without_space(p: Pattern) -> Bools:
    return p.agrees(Trait.SYMBOL_SET) & ~((p.least(Trait.SYMBOL_SET) & (1 << SPACE)) > 0)


def one_symbol_set_of_two_or_more(p: Pattern) -> Bools:
    return p.agrees(Trait.SYMBOL_SET) & (np.bitwise_count(p.least(Trait.SYMBOL_SET)) >= 2)


def one_symbol_sequence(p: Pattern) -> Bools:
    return p.agrees(Trait.SEQUENCE) & (p.count >= 2)


def all_upper_case(p: Pattern) -> Bools:
    return p.all_are(Trait.CASE, Case.UPPER)


def one_case(p: Pattern) -> Bools:
    return p.agrees(Trait.CASE) & np.not_equal(p.least(Trait.CASE), Case.NONE.value)


def single_words_in_one_case(p: Pattern) -> Bools:
    return p.all_are(Trait.SYMBOL_SET, 1 << LETTERS) & one_case(p)


def one_length(p: Pattern) -> Bools:
    return p.agrees(Trait.LENGTH)


def text_of_one_length(p: Pattern) -> Bools:
    return one_length(p) & p.all_are(Trait.NUMBER, 0)


# A cell may keep these patterns or break them.
BREAKABLE_PREFIXES: dict[str, PrefixTest] = {
    "opens_with_digits": lambda p: p.opens_with_digits,
    "3_symbols_no_space": lambda p: (p.length >= 3) & p.no_space,
    "2_symbols_no_space": lambda p: (p.length >= 2) & p.no_space,
}
PREFIXES: dict[str, PrefixTest] = {
    **BREAKABLE_PREFIXES,
    "first_2_symbols_no_space": lambda p: p.before_space >= 2,
    "4_symbols": lambda p: p.length >= 4,
    "1_digit": lambda p: np.equal(p.digits, 1),
    "4_digits": lambda p: np.equal(p.digits, 4),
    "5_or_more_digits": lambda p: p.digits >= 5,
}


def _holds(group: Group, test: PatternTest, name: str = "") -> Rule[Contexts]:
    """True of the cell together with its context: data."""
    return Rule(name or test.__name__, "D", group, lambda c: test(c.together))


def _breaks(group: Group, test: PatternTest, name: str = "") -> Rule[Contexts]:
    """True of the context, and broken by the cell: not data."""
    return Rule(f"breaks_{name or test.__name__}", "N", group, lambda c: test(c.context) & ~test(c.together))


def _on_prefix(direction: str, test: PrefixTest) -> PatternTest:
    prefix = attrgetter(direction)
    return lambda pattern: test(prefix(pattern))


def _both_ways(tests: dict[str, PrefixTest]) -> Iterator[tuple[PatternTest, str]]:
    return ((_on_prefix(way, test), f"{way}_{name}") for way in DIRECTIONS for name, test in tests.items())


def _shorter_than(percent: int) -> Rule[Contexts]:
    def fires(c: Contexts) -> Bools:
        return c.cells.trait(Trait.LENGTH) < c.context.least(Trait.LENGTH) * (percent / 100)

    return Rule(f"under_{percent}_percent_of_shortest", "N", "length", fires)


def _longer_than(percent: int) -> Rule[Contexts]:
    def fires(c: Contexts) -> Bools:
        return c.cells.trait(Trait.LENGTH) * 100 > c.context.greatest(Trait.LENGTH) * percent

    return Rule(f"over_{percent}_percent_of_longest", "N", "length", fires)


COLUMN_RULES: tuple[Rule[Contexts], ...] = (
    _holds("symbols", digits_of_one_width),
    _holds("symbols", all_digits),  # CR1
    _holds("symbols", all_numbers),
    _holds("symbols", digits_then_one_symbol),
    _holds("symbols", one_symbol_set_without_space),
    _holds("symbols", one_symbol_set_of_two_or_more),
    *(_holds("symbols", test, name) for test, name in _both_ways(PREFIXES)),
    _holds("case", all_upper_case),
    _holds("case", single_words_in_one_case),
    Rule("value_repeats_once", "D", "values", lambda c: np.equal(c.repeats, 1)),  # CR5
    Rule("value_repeats_twice_or_more", "D", "values", lambda c: c.repeats >= 2),
    _holds("length", one_length),
    *(_breaks("symbols", test, name) for test, name in _both_ways({"first_symbol": lambda p: p.length >= 1})),
    _breaks("symbols", one_symbol_sequence),
    _breaks("symbols", all_digits),  # CR2
    _breaks("symbols", all_numbers),
    _breaks("symbols", digits_then_one_symbol),
    _breaks("symbols", one_symbol_set_without_space),
    *(_breaks("symbols", test, name) for test, name in _both_ways(BREAKABLE_PREFIXES)),  # CR3 among them
    _breaks("case", one_case),  # CR4
    *map(_shorter_than, (10, 30)),  # CR6
    *map(_longer_than, (150, 160, 170, 180, 190)),
    Rule("breaks_text_of_one_length", "N", "length", lambda c: text_of_one_length(c.context) & ~one_length(c.together)),
)


def fire_column_rules(contexts: Contexts) -> Bools:
    """Which rules fire, by rule, row and column. None does on a cell that has no value or no context."""
    fired: Bools = np.array([rule.antecedent(contexts) for rule in COLUMN_RULES])
    return fired & (contexts.cells.present & (contexts.context.count > 0))
