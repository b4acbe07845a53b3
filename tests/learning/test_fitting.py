import numpy as np
import pytest

from pytheas_core.discovery.model import load_model
from pytheas_core.learning.examples import invent_exercises
from pytheas_core.learning.fitting import fit, gradients, new_network
from pytheas_core.learning.training import lessons_from


@pytest.fixture(scope="module")
def lessons():
    return lessons_from([], invent_exercises(12, seed=0), load_model().weights)


def test_each_gradient_is_the_slope_of_the_loss(lessons):
    network = new_network(lessons, np.random.default_rng(0))
    _, found = gradients(network, lessons)
    assert set(found) == set(network) - {"centre", "scale"}
    for name, gradient in found.items():
        step = 0.002 * gradient / np.linalg.norm(gradient)
        up, down = (gradients({**network, name: network[name] + sign * step}, lessons)[0] for sign in (1, -1))
        assert up - down == pytest.approx(2 * (gradient * step).sum(), rel=0.03), name


def test_fitting_lowers_the_loss_and_is_seeded(lessons):
    start = new_network(lessons, np.random.default_rng(0))
    one, other = (fit(start, lessons, 25, 6e-3, np.random.default_rng(1)) for _ in range(2))
    assert gradients(one, lessons)[0] < gradients(start, lessons)[0] / 3
    assert all(np.array_equal(one[name], other[name]) for name in one)
