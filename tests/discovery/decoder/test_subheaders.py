import numpy as np
import pytest

from pytheas_core.discovery.decoder.evidence import LineEvidence
from pytheas_core.discovery.decoder.subheaders import choose_subheaders
from pytheas_core.discovery.outline import Outline
from pytheas_core.model import Layout
from pytheas_core.reading import Grid

# Rows 2, 4 and 6 have one value.
ROWS = [["river", "flow"], ["North"], ["Tay", "7"], ["Midlands"], ["Teme", "3"], ["South"], ["Exe", "4"]]


@pytest.mark.parametrize(
    ("found", "probabilities", "settled"),
    [
        ((4,), (0.3, 0.9, 0.4), (2, 4, 6)),
        ((), (0.4, 0.4, 0.4), ()),
        ((4,), (0.1, 0.9, 0.1), ()),
        ((2,), (0.9, 0.1, 0.1), (2,)),
    ],
)
def test_rows_of_one_value_are_judged_together(found, probabilities, settled):
    by_line = np.zeros(len(ROWS))
    by_line[1::2] = probabilities
    layout = Layout(header=(1,), first=2, last=7, subheaders=found)
    assert choose_subheaders(layout, LineEvidence.of(Outline.of(Grid.of(ROWS))), by_line).subheaders == settled
