import json
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

from pytheas_core.cli.main import pytheas
from pytheas_core.facts.linguistic import tagger_of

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


def test_joint_beats_systems_that_see_half_and_its_weights_can_be_used(run, tmp_path):
    pytest.importorskip("scipy")
    assert "must hold labelled files" in run("compare-facts", ".", status=1)
    for number, scale in enumerate(["thousand", "million", "billion"] * 4):
        (tmp_path / f"{number}.csv").write_text(f"Results (in {scale}s)\n\n{TABLE}")
        labels = [
            {"row": row, "column": column, "scale": "percent" if row == 6 else scale, "year": 2027 - column}
            for row, column in product((4, 5, 6), (2, 3))
        ]
        (tmp_path / f"{number}.json").write_text(json.dumps({"group": number // 3, "facts": labels}))
    report = run("compare-facts", ".", "--folds", "2", "--predictions", "held.jsonl", "--out", "weights")
    rows = {line.split("  ")[0]: line.split() for line in report.splitlines()}
    assert rows["JOINT"][-1] == "100.0"
    assert all(float(rows[system][-2]) < 70 and float(rows[system][-1]) < 0.01 for system in ("TABLE", "TEXT"))
    assert len((tmp_path / "held.jsonl").read_text().splitlines()) == 12
    assert json.loads(run("facts", "2.csv", "--weights", "weights", "--json"))["facts"][0]["scale"] == "billion"


def test_the_randomization_test_gives_the_exact_chance():
    systems = pytest.importorskip("pytheas_core.learning.fact_systems")
    better, worse = np.array([[5.0, 5, 5]] * 4), np.array([[1.0, 5, 5]] * 4)
    # Of the 16 ways to swap four files, only none and all keep the whole gap.
    assert systems.randomization_test(better, worse) == pytest.approx(2 / 16, abs=0.01)
    assert systems.randomization_test(better, better) == 1


def test_linguistic_features_describe_the_quoted_words():
    spacy = pytest.importorskip("spacy")
    pipeline = spacy.blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns([{"label": "MONEY", "pattern": "$5 million"}])
    tags = tagger_of(pipeline)
    assert "ner amount MONEY" in tags("We grew. Sales were $5 million. So be it.", "$5 million")
    assert tags("We grew.", "$5 million") == ()
