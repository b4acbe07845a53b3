from random import Random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pytheas_core.discovery.decoder.evidence import Evidence
from pytheas_core.discovery.decoder.sheet import Sheet
from pytheas_core.discovery.find import find_in_each, find_tables
from pytheas_core.discovery.model import load_model
from pytheas_core.discovery.outline import Outline
from pytheas_core.learning.synthetic.drafts import assemble
from pytheas_core.learning.synthetic.files import invent
from pytheas_core.reading.grid import Grid

CELLS = st.sampled_from(["", "", " ", "7", "8", "2021", "2022", "1.5", "n/a", "Total", "North", "SOUTH", "(%)"])
FILES = st.lists(st.lists(CELLS, max_size=6), max_size=10).map(Grid.of)
FACTS = ("rows", "after_run", "has_figures", "value_count", "crowded", "merged", "headings", "completes_header")


def assert_same_together_as_alone(grids):
    outlines, weights = list(map(Outline.of, grids)), load_model().weights
    for outline, together in zip(outlines, Evidence.of_each(list(map(Sheet.of, outlines))), strict=True):
        alone = Evidence.of(outline)
        for name in FACTS:
            assert np.array_equal(getattr(together, name), getattr(alone, name)), name
        if len(alone):
            np.testing.assert_allclose(together.matrix(weights), alone.matrix(weights), atol=1e-6)


@settings(deadline=None)
@given(st.lists(FILES, max_size=5))
def test_no_line_is_affected_by_another_file(grids):
    assert_same_together_as_alone(grids)


def test_tables_are_found_together_as_they_are_alone():
    random, model = Random(0), load_model()
    grids = [assemble(invent(random))[0] for _ in range(60)]
    assert_same_together_as_alone(grids)
    for grid, found in zip(grids, find_in_each(grids, model), strict=True):
        assert [each.layout for each in found] == [each.layout for each in find_tables(grid, model)]
