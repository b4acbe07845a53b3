import numpy as np
import pytest

from pytheas_core.discovery.paper.boundaries import first_data_line, first_data_line_confidence
from pytheas_core.discovery.paper.confidence import (
    DATA,
    NOT_DATA,
    RuleWeights,
    cell_confidence,
    fire_rules,
    line_confidence,
    provisional_classes,
)
from pytheas_core.discovery.paper.header import is_metadata, is_valid, merge
from pytheas_core.discovery.paper.signatures import signatures_of_rows

FIRINGS = fire_rules(signatures_of_rows([["1", "2", "nd"], ["3", "4", ""], ["5", "", ""]]))
WEIGHTS = RuleWeights({"all_digits": 0.8, "all_numbers": 0.6, "one_null_like_value": 0.5, "counting_run_of_2": -0.4})
CELLS = [0.8 * (1 - 0.7**4), 0.8 * (1 - 0.7**2), 0]


def test_equation_3_takes_the_heaviest_rule_and_discounts_a_sparse_context():
    assert cell_confidence(FIRINGS, WEIGHTS)[DATA, 0] == pytest.approx(CELLS)


def test_equation_4_sums_cells_and_line_rules_and_ignores_negative_weights():
    confidence = line_confidence(FIRINGS, WEIGHTS)
    assert confidence[DATA, 0] == pytest.approx(1 - (1 - CELLS[0]) * (1 - CELLS[1]) * (1 - 0.5))
    assert confidence[NOT_DATA, 0] == 0


def test_a_wide_line_is_classed_though_both_confidences_round_to_one():
    firings = fire_rules(signatures_of_rows([["7"] * 20 + ["name"] * 30] + [["1"] * 50] * 6))
    weights = RuleWeights({"all_digits": 0.99, "breaks_all_digits": 0.99})
    assert line_confidence(firings, weights)[:, 0].tolist() == [1, 1]
    assert not provisional_classes(firings, weights)[0][0]


@pytest.mark.parametrize(
    ("votes", "first"),
    [
        ([0.3, -0.9, 0.9, 0.9], 2),  # Figure 5: a header line that was taken for data.
        ([0.9, -0.3, 0.9, 0.9], 0),
        ([0.2, 0.2, -0.9, -0.9, 0.9], 0),  # The search stops after θ lines of data.
        ([-0.9, 0, 0.5], 2),
        ([-0.9, 0.1, -0.9], None),
        ([], None),
    ],
)
def test_equation_5(votes, first):
    assert first_data_line(np.array(votes)) == first


def test_equation_6_weighs_as_many_lines_after_the_boundary_as_before():
    assert first_data_line_confidence(np.array([0.2, -0.9, 0.8, 0.7, -1]), 2) == pytest.approx(2.2 / 4)
    assert first_data_line_confidence(np.array([1, 1, 1, 0.6, -1]), 0) == pytest.approx(0.9)


def test_header_lines_merge_down_and_to_the_right():
    names = merge([["", "2024", "", "2025", ""], ["Site", "In", "Out", "In", "Out"]])
    assert names == [("Site",), ("2024", "In"), ("2024", "Out"), ("2025", "In"), ("2025", "Out")]


@pytest.mark.parametrize(
    ("line", "valid"),
    [("a,b", True), (",b", True), ("a,", False), ("a,a", False), (",,c", True), (",,,d", False), ("a,,c", False),
     ("a,b,c,", False), (",,c,,", True), ("a,b,,,", False)],
)  # fmt: skip
def test_valid_headers(line, valid):
    assert is_valid(merge([line.split(",")])) == valid


def test_header_metadata():
    assert is_metadata(["", "(kg)", "(m)"]) and is_metadata(["Rounded", "", ""])
    assert not is_metadata(["Mass", "(kg)", ""])
