import re
from itertools import takewhile

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.discovery.paper.patterns import (
    BACKWARD,
    CONTEXT,
    FORWARD,
    KAPPA,
    WITH_CELL,
    lines_above,
    windows_below,
)
from pytheas_core.discovery.paper.signatures import DEPTH, LetterCase, Trait, signatures_of_rows


def column(*values):
    return signatures_of_rows([[value] for value in values])


def test_table_2_of_the_paper():
    patterns = windows_below(column("SITE_NAME", "Millet Harbour", "Willow Bridge", "Granite Point")).patterns
    prefix = patterns.prefix
    assert (prefix.length[FORWARD, CONTEXT, 0, 0], prefix.first_run[FORWARD, CONTEXT, 0, 0]) == (3, 0)  # A* S1 A*
    assert prefix.length[FORWARD, WITH_CELL, 0, 0] == 1  # A*
    assert patterns.all_are(Trait.CASE, LetterCase.TITLE)[CONTEXT, 0, 0]
    assert not patterns.agrees(Trait.CASE)[WITH_CELL, 0, 0]


def test_a_window_has_kappa_lines_less_the_empty_and_null_like():
    contexts = windows_below(column("head", "", "n/a", *["12"] * (KAPPA - 2), "text"))
    assert contexts.size[0, 0] == KAPPA - 2
    assert contexts.patterns.all_are(Trait.NUMBER, 1)[CONTEXT, :2, 0].tolist() == [True, False]


def test_lines_above_leave_out_what_is_not_data():
    contexts = lines_above(column("7", "group", "7", "7", "7", "8"), np.array([1, 0, 1, 1, 1, 1], bool))
    assert contexts.size[:, 0].tolist() == [0, 1, 1, 2, 3, 4]
    assert contexts.patterns.all_are(Trait.NUMBER, 1)[CONTEXT, 1:].all()
    assert contexts.repeats[:, 0].tolist() == [0, 0, 1, 2, 2, 0]


@given(st.lists(st.text("b1 /", min_size=1, max_size=16).filter(str.strip), min_size=1, max_size=KAPPA))
def test_prefixes_are_those_that_the_symbol_sequences_share(values):
    sequences = [re.sub(r"(.)\1+", r"\1", value.strip()) for value in values]
    below = windows_below(column("top", *values)).patterns.prefix
    above = lines_above(column(*values, "bottom"), np.ones(len(values) + 1, bool)).patterns.prefix
    for prefix, row in (below, 0), (above, -1):
        for way, step in (FORWARD, 1), (BACKWARD, -1):
            places = map(set, zip(*(sequence[::step] for sequence in sequences), strict=False))
            shared = "".join(symbols.pop() for symbols in takewhile(lambda s: len(s) == 1, places))[:DEPTH]
            assert prefix.length[way, CONTEXT, row, 0] == len(shared)
            assert prefix.before_space[way, CONTEXT, row, 0] == len(shared.split(" ")[0])
            assert prefix.opens_with_digits[way, CONTEXT, row, 0] == shared.startswith("1")
