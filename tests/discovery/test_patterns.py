import re
from itertools import takewhile

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.discovery.patterns import KAPPA, lines_above, windows_below
from pytheas_core.discovery.signatures import DEPTH, Case, Trait, signatures


def column(*values):
    return signatures([[value] for value in values])


def test_table_2_of_the_paper():
    contexts = windows_below(column("SITE_NAME", "Millet Harbour", "Willow Bridge", "Granite Point"))
    context, together = contexts.context, contexts.together
    assert (context.forward.length[0, 0], context.forward.first_run[0, 0]) == (3, 0)  # A* S1 A*
    assert together.forward.length[0, 0] == 1  # A*
    assert context.all_are(Trait.CASE, Case.TITLE)[0, 0]
    assert not together.agrees(Trait.CASE)[0, 0]


def test_a_window_has_kappa_lines_less_the_empty_and_null_like():
    context = windows_below(column("head", "", "n/a", *["12"] * (KAPPA - 2), "text")).context
    assert context.count[0, 0] == KAPPA - 2
    assert context.all_are(Trait.NUMBER, 1)[:2, 0].tolist() == [True, False]


def test_lines_above_leave_out_what_is_not_data():
    contexts = lines_above(column("7", "group", "7", "7", "7", "8"), np.array([1, 0, 1, 1, 1, 1], bool))
    assert contexts.context.count[:, 0].tolist() == [0, 1, 1, 2, 3, 4]
    assert contexts.context.all_are(Trait.NUMBER, 1)[1:].all()
    assert contexts.repeats[:, 0].tolist() == [0, 0, 1, 2, 2, 0]


@given(st.lists(st.text("b1 /", min_size=1, max_size=16).filter(str.strip), min_size=1, max_size=KAPPA))
def test_prefixes_are_those_that_the_symbol_sequences_share(values):
    sequences = [re.sub(r"(.)\1+", r"\1", value.strip()) for value in values]
    below = windows_below(column("top", *values)).context
    above = lines_above(column(*values, "bottom"), np.ones(len(values) + 1, bool)).context
    for pattern, row in (below, 0), (above, -1):
        for prefix, step in (pattern.forward, 1), (pattern.backward, -1):
            places = map(set, zip(*(sequence[::step] for sequence in sequences), strict=False))
            shared = "".join(symbols.pop() for symbols in takewhile(lambda s: len(s) == 1, places))[:DEPTH]
            assert prefix.length[row, 0] == len(shared)
            assert prefix.before_space[row, 0] == len(shared.split(" ")[0])
            assert prefix.opens_with_digits[row, 0] == shared.startswith("1")
