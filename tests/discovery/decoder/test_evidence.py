import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.discovery import load_model
from pytheas_core.discovery.decoder.evidence import FEATURE_COUNT, LineEvidence
from pytheas_core.discovery.outline import Outline
from pytheas_core.reading import Grid

CELLS = st.sampled_from(["", "", " ", "7", "8", "2021", "2022", "1.5", "n/a", "Total", "North", "SOUTH", "(%)"])


@given(st.lists(st.lists(CELLS, max_size=6), max_size=10))
def test_every_line_with_text_gets_finite_features(rows):
    outline = Outline.of(Grid.of(rows))
    evidence = LineEvidence.of(outline)
    assert len(evidence) == sum(any(map(str.strip, row)) for row in rows)
    if len(evidence):
        features = evidence.matrix(load_model().weights)
        assert features.shape == (len(evidence), FEATURE_COUNT)
        assert np.isfinite(features).all()
