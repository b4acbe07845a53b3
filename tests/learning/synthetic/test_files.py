from random import Random

from pytheas_core.discovery.outline import Outline
from pytheas_core.learning.examples import LabelledSequence
from pytheas_core.learning.synthetic.files import augment, generate_file
from pytheas_core.learning.synthetic.lines import assemble, labelled_tables


def test_variants_keep_labels_that_the_decoder_could_give():
    random, possible = Random(0), []
    for _ in range(60):
        grid, layouts = assemble(generate_file(random))
        tables = list(
            labelled_tables(grid, Outline.of(grid), [layout for layout in layouts if layout.last >= layout.first])
        )
        if tables:
            grid, layouts = assemble(augment(tables, tables, random))
            possible.append(LabelledSequence.of(grid, layouts, 1).is_possible)
    assert len(possible) > 40
    assert all(possible)
