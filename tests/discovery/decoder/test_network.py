import numpy as np
import pytest

from pytheas_core.discovery import load_model
from pytheas_core.discovery.decoder.network import BLOCK, FAR, REACHES, step_scores


def test_a_line_is_scored_alike_wherever_the_blocks_fall():
    networks, reach = load_model().decoder.networks, sum(REACHES)
    features = np.random.default_rng(0).random((4 * BLOCK, networks["centre"].shape[-1]), np.float32)
    whole, later = step_scores(networks, features), step_scores(networks, features[FAR + 1 :])
    assert later[:, reach:] == pytest.approx(whole[:, FAR + 1 + reach :], abs=1e-3)
