import pytest

from pytheas_core.facts.text import bracketed_unit


def test_pint_is_asked_only_about_physical_units():
    pytest.importorskip("pint")
    assert bracketed_unit("Nitrate (mg/L)") == ("milligram / liter", "mg/L")
    assert [bracketed_unit(label) for label in ("Sales (€m)", "Sales (mil)", "Sales (a)", "Sales (net)")] == [None] * 4
