from random import Random

from pytheas_core.discovery.outline import Outline
from pytheas_core.learning.examples import Exercise
from pytheas_core.learning.synthetic.drafts import assemble, drafts_of
from pytheas_core.learning.synthetic.files import invent, vary


def test_variants_keep_labels_that_the_decoder_could_give():
    random, possible = Random(0), []
    for _ in range(60):
        grid, layouts = assemble(invent(random))
        drafts = list(drafts_of(grid, Outline.of(grid), [layout for layout in layouts if layout.last >= layout.first]))
        if drafts:
            grid, layouts = assemble(vary(drafts, drafts, random))
            possible.append(Exercise.of(grid, layouts, 1).is_possible)
    assert len(possible) > 40
    assert all(possible)
