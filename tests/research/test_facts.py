import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from pytheas_core.cli.main import pytheas
from pytheas_core.errors import PytheasError
from pytheas_core.facts import load_weights
from research.facts.__main__ import main
from research.facts.linguistic import make_tagger
from research.facts.scores import randomization_test

pytest.importorskip("scipy")

TABLE = "Item,2025,2024\nSales,$410,$380\nCosts,220,215\nMargin,46%,43%\n"


def run(command, *words, status=0):
    result = CliRunner().invoke(command, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, scale in enumerate(["thousand", "million", "billion"] * 4):
        (tmp_path / f"{number}.csv").write_text(f"Results (in {scale}s)\n\n{TABLE}")
        labels = [
            {"row": row, "column": column, "scale": "percent" if row == 6 else scale, "year": 2027 - column}
            for row, column in product((4, 5, 6), (2, 3))
        ]
        (tmp_path / f"{number}.json").write_text(json.dumps({"group": number // 3, "facts": labels}))
    return tmp_path


@pytest.fixture
def tagger():
    pipeline = pytest.importorskip("spacy").blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns([{"label": "MONEY", "pattern": "$5 million"}])
    return make_tagger(pipeline)


def test_a_folder_without_labels_is_refused(tmp_path):
    assert "must hold labelled files" in run(main, "compare", str(tmp_path), status=1)


def test_joint_beats_systems_that_see_half_and_its_weights_can_be_used(corpus):
    report = run(main, "compare", ".", "--folds", "2", "--predictions", "held.jsonl", "--out", "weights")
    rows = {line.split("  ")[0]: line.split() for line in report.splitlines()}
    assert rows["JOINT"][-1] == "100.0"
    assert all(float(rows[system][-2]) < 70 and float(rows[system][-1]) < 0.01 for system in ("TABLE", "TEXT"))
    assert len((corpus / "held.jsonl").read_text().splitlines()) == 12
    line = json.loads(run(pytheas, "facts", "2.csv", "--weights", "weights", "--json"))
    assert line["facts"][0]["scale"] == "billion"


def test_the_randomization_test_gives_the_exact_chance():
    better, worse = np.array([[5.0, 5, 5]] * 4), np.array([[1.0, 5, 5]] * 4)
    # Of the 16 ways to swap four files, only none and all keep the whole gap.
    assert randomization_test(better, worse) == pytest.approx(2 / 16, abs=0.01)
    assert randomization_test(better, better) == 1


def test_linguistic_features_describe_the_quoted_words(tagger):
    assert "ner amount MONEY" in tagger("We grew. Sales were $5 million. So be it.", "$5 million")
    assert tagger("We grew.", "$5 million") == ()


def test_linguistic_features_are_ablated_and_their_weights_are_for_research_only(corpus, tagger, monkeypatch):
    monkeypatch.setattr("research.facts.comparison.load_english_tagger", lambda: tagger)
    report = run(main, "compare", ".", "--folds", "2", "--linguistic", "--out", "weights")
    assert all(system in report for system in ("JOINT -parse", "JOINT -NER", "JOINT -POS"))
    with pytest.raises(PytheasError, match="spaCy"):
        load_weights(Path(corpus, "weights"))
