import json

import pytest
from click.testing import CliRunner

from pytheas_core.cli.main import pytheas

TABLE = "Item,2025,2024\nSales,$410,$380\nCosts,220,215\nMargin,46%,43%\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(*words, status=0):
        result = CliRunner().invoke(pytheas, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return invoke


def test_facts_goes_on_past_a_bad_file(run, tmp_path):
    (tmp_path / "a.csv").write_text(f"Korvik mill (in millions)\nSales are mostly flour.\n\n{TABLE}")
    (tmp_path / "pytheas.toml").write_text(
        '[[relations]]\nname = "of"\narguments = {item = ["sales"], good = ["flour"]}'
    )
    missing, line = map(json.loads, run("facts", "gone.csv", "a.csv", "--json", status=1).splitlines())
    fact = line["facts"][0]
    assert "error" in missing and fact["probability"] >= 0.95
    assert [fact[key] for key in ("row", "column", "scale", "unit", "year")] == [5, 2, "million", "money", 2025]
    assert fact["evidence"]["scale"]["quote"] == "in millions"
    shown = run("facts", "a.csv")
    assert "million" in shown and "of(Sales, flour)" in shown
    assert "not a file of weights" in run("facts", "a.csv", "--weights", "a.csv", status=1)


def test_a_file_of_too_many_cells_is_refused(run, tmp_path):
    (tmp_path / "big.csv").write_text("a,b,c,d,e\n" + "1,2,3,4,5\n" * 50_001)
    assert "250,005 cells" in run("facts", "big.csv", status=1)
