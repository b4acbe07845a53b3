from itertools import product

import numpy as np
import pytest

from pytheas_core.discovery.decoder.evidence import LineEvidence
from pytheas_core.discovery.decoder.grammar import STATES, LineState, allowed_steps, states_of, tables_in
from pytheas_core.discovery.decoder.lattice import Lattice
from pytheas_core.discovery.outline import Outline
from pytheas_core.reading import Grid

EVIDENCE = LineEvidence.of(Outline.of(Grid.of([["a"], ["b"], ["c"], ["d"], ["e"]])))
ROWS = [1, 2, 3, 4, 5]
ALLOWED = allowed_steps(EVIDENCE)


def steps(states):
    return range(len(states)), (LineState.PROSE, *states[:-1]), states


VALID = [
    states for states in product(range(STATES), repeat=5) if all(ALLOWED[at] for at in zip(*steps(states), strict=True))
]


@pytest.mark.parametrize("seed", range(5))
def test_the_best_sequence_and_its_probability_are_those_of_trying_all(seed):
    scores = np.random.default_rng(seed).normal(0, 2, ALLOWED.shape)
    weights = np.exp([scores[steps(states)].sum() for states in VALID])
    lattice = Lattice(scores, ALLOWED, EVIDENCE.value_count > 1)
    assert tuple(lattice.best) == VALID[weights.argmax()]

    for lines, layout in tables_in(lattice.best, ROWS):
        start, possible = lattice.claim(lattice.best, lines)
        agreeing = [possible[range(len(possible)), states[start : start + len(possible)]].all() for states in VALID]
        assert lattice.probability(start, possible) == pytest.approx(weights[agreeing].sum() / weights.sum())
        for states in np.array(VALID)[agreeing].tolist():
            shapes = {(each.header, each.first, each.last) for _, each in tables_in(states, ROWS)}
            assert (layout.header, layout.first, layout.last) in shapes


@pytest.mark.parametrize("seed", range(3))
def test_the_best_sequence_through_a_state_is_that_of_trying_all(seed):
    scores = np.random.default_rng(seed).normal(0, 2, ALLOWED.shape)
    lattice = Lattice(scores, ALLOWED, EVIDENCE.value_count > 1)
    ranked = sorted(VALID, key=lambda states: scores[steps(states)].sum())
    for (line, state), best in {step: states for states in ranked for step in enumerate(states)}.items():
        assert tuple(lattice.best_through(line, np.arange(STATES) == state)) == best


def test_a_long_chain_of_extreme_scores_stays_within_the_range_of_a_float():
    allowed = allowed_steps(LineEvidence.of(Outline.of(Grid.of([["a"], ["b", "1"]] * 25))))
    for score in -100.0, 100.0:
        lattice = Lattice(np.full(allowed.shape, score), allowed, np.zeros(len(allowed), bool))
        assert lattice.marginals.sum(axis=1) == pytest.approx(1)


def test_every_valid_sequence_survives_a_trip_through_layouts():
    for states in VALID:
        layouts = [layout for _, layout in tables_in(states, ROWS)]
        assert tuple(states_of(layouts, EVIDENCE)) == states


def test_a_row_with_figures_cannot_be_a_subheader():
    evidence = LineEvidence.of(Outline.of(Grid.of([["a", "b"], ["North", ""], ["South", "12"], ["c", "3"]])))
    assert allowed_steps(evidence)[:3, :, LineState.SUBHEADER].any(axis=1).tolist() == [False, True, False]
