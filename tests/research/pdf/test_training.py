from random import Random

import numpy as np
import pytest
from click.testing import CliRunner

from pytheas_core.reading.pdf import HEIGHT, LAYERS, WIDTH, score
from research.pdf.__main__ import train
from research.pdf.fitting import fit, generate_examples, gradients, new_network
from research.pdf.generate import generate_page


def test_a_seed_gives_one_page():
    assert generate_page(Random(3)).pdf == generate_page(Random(3)).pdf != generate_page(Random(4)).pdf


def test_gradients_are_the_slopes_of_the_loss():
    random = np.random.default_rng(0)
    network = {name: weights.astype(float) for name, weights in new_network(random).items()}
    pictures, labels = random.uniform(0, 255, (3, HEIGHT, WIDTH, LAYERS)), np.array([1.0, 0.0, 1.0])

    def loss(changed):
        return np.logaddexp(0, (1 - 2 * labels) * score(network | changed, pictures)).mean()

    for name, gradient in gradients(network, pictures, labels).items():
        step = 1e-7 * random.normal(size=gradient.shape)
        assert loss({name: network[name] + step}) - loss({}) == pytest.approx((gradient * step).sum(), rel=1e-2)


def test_fitting_learns_its_examples():
    pictures, labels = generate_examples(4, seed=0)
    assert 0 < labels.mean() < 1
    assert ((score(fit(pictures, labels, 60, seed=0), pictures) > 0) == labels).mean() > 0.95


def test_the_command_writes_a_network(tmp_path):
    out = tmp_path / "new" / "network.npz"
    result = CliRunner().invoke(train, ["--pages", "10", "--epochs", "1", "--out", str(out)], catch_exceptions=False)
    assert result.exit_code == 0
    with np.load(out) as network:
        assert set(network) == set(new_network(np.random.default_rng(0)))
