import numpy as np
import pytest

from pytheas_core.discovery import load_model
from pytheas_core.learning.examples import synthetic_sequences
from pytheas_core.learning.fitting import fit, gradients, new_network
from pytheas_core.learning.training import training_sequences


@pytest.fixture(scope="module")
def sequences():
    return training_sequences([], synthetic_sequences(12, seed=0), load_model().weights)


def test_each_gradient_is_the_slope_of_the_loss(sequences):
    network = new_network(sequences, np.random.default_rng(0))
    _, found = gradients(network, sequences)
    assert set(found) == set(network) - {"centre", "scale"}
    for name, gradient in found.items():
        step = 0.002 * gradient / np.linalg.norm(gradient)
        up, down = (gradients({**network, name: network[name] + sign * step}, sequences)[0] for sign in (1, -1))
        assert up - down == pytest.approx(2 * (gradient * step).sum(), rel=0.03), name


def test_fitting_lowers_the_loss_and_is_seeded(sequences):
    start = new_network(sequences, np.random.default_rng(0))
    one, other = (fit(start, sequences, 25, 6e-3, np.random.default_rng(1)) for _ in range(2))
    assert gradients(one, sequences)[0] < gradients(start, sequences)[0] / 3
    assert all(np.array_equal(one[name], other[name]) for name in one)
