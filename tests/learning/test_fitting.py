from random import Random

import numpy as np
import pytest

from pytheas_core.discovery.model import load_model
from pytheas_core.discovery.outline import Outline
from pytheas_core.learning import augment
from pytheas_core.learning.drafts import assemble, drafts_of
from pytheas_core.learning.examples import Exercise, invent_exercises
from pytheas_core.learning.fitting import fit, gradients, new_network
from pytheas_core.learning.training import calibrate, lessons_from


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


def test_calibration_recovers_the_odds_behind_the_outcomes():
    random, truth = np.random.default_rng(0), np.array([-0.5, 0.8, -0.6, 0.4])
    signs = np.column_stack([np.ones(8000), random.normal(1, 2, 8000), random.random((8000, 2)) < 0.4])
    right = random.random(8000) < 1 / (1 + np.exp(-signs @ truth))
    assert calibrate(list(zip(signs, right, strict=True))) == pytest.approx(truth, abs=0.12)


def test_variants_keep_labels_that_the_decoder_could_give():
    random, possible = Random(0), []
    for _ in range(60):
        grid, layouts = assemble(augment.invent(random))
        drafts = list(drafts_of(grid, Outline.of(grid), [layout for layout in layouts if layout.last >= layout.first]))
        if drafts:
            grid, layouts = assemble(augment.vary(drafts, drafts, random))
            possible.append(Exercise.of(Outline.of(grid), layouts, 1).is_possible)
    assert len(possible) > 40
    assert all(possible)
