import numpy as np
import pytest

from pytheas_core.discovery.arrays import of_line_above, of_line_below, running_sum


@pytest.mark.parametrize(("values", "above", "below"), [([], [], []), ([1], [9], [9]), ([1, 2], [9, 1], [2, 9])])
def test_a_line_with_no_neighbour_gets_the_edge(values, above, below):
    assert of_line_above(np.array(values), edge=9).tolist() == above
    assert of_line_below(np.array(values), edge=9).tolist() == below


@pytest.mark.parametrize(("window", "sums"), [(None, [1, 3, 7, 15]), (2, [1, 3, 6, 12]), (9, [1, 3, 7, 15])])
def test_a_running_sum_covers_its_window(window, sums):
    assert running_sum(np.array([1, 2, 4, 8]), window).tolist() == sums
