from itertools import product

import numpy as np
import pytest

from pytheas_core.facts.inference import FactorGroup, marginals


def enumerated(scores, factors):
    total = np.zeros_like(scores)
    for states in product(range(scores.shape[1]), repeat=len(scores)):
        chosen = np.arange(len(scores)), np.array(states)
        joint = sum(table[tuple(chosen[1][each])] for variables, table in factors for each in variables)
        total[chosen] += np.exp(scores[chosen].sum() + joint)
    return total / total.sum(1, keepdims=True)


def tiny_graph(seed):
    random = np.random.default_rng(seed)
    count, states = 5, 2 + seed % 2
    factors = [
        FactorGroup(
            np.array([random.choice(count, arity, replace=False) for _ in range(many)]),
            random.normal(0, 0.8, (states,) * arity),
        )
        for arity, many in ((2, 6), (3, 2))
    ]
    return random.normal(0, 1, (count, states)), factors


@pytest.mark.parametrize("seed", range(6))
def test_sampling_agrees_with_enumeration(seed):
    scores, factors = tiny_graph(seed)
    exact = enumerated(scores, factors)
    assert np.abs(marginals(scores, factors, sweeps=90, chains=200) - exact).max() < 0.02
    assert np.abs(marginals(scores, []) - exact).max() > 0.1


def test_the_seed_decides_the_draws():
    graph = tiny_graph(0)
    assert (marginals(*graph) == marginals(*graph)).all()
    assert (marginals(*graph) != marginals(*graph, seed=1)).any()
