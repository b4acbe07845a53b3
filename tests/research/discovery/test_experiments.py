import json

import pytest
from click.testing import CliRunner

from pytheas_core.discovery import SHIPPED_MODEL
from pytheas_core.learning import training
from research.discovery import sampling
from research.discovery.__main__ import main
from tests.learning.labelled import write_corpus


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    for module in training, sampling:
        monkeypatch.setattr(module, "VARIANTS", 1)
        monkeypatch.setattr(module, "SYNTHETIC_FILES", 2)
    monkeypatch.setattr(sampling, "FIRST_FILES", 4)
    return write_corpus(tmp_path / "corpus")


def test_every_experiment_reports_and_plots(corpus, tmp_path):
    experiments = [f"--experiment={name}" for name in ("folds", "ablation", "sources", "sampling")]
    result = run(corpus, *experiments, "--out", tmp_path / "out")
    for text in "Out of fold", "Calibration", "less line keyword", "Each source left out", "6 files":
        assert text in result.stdout
    assert {path.stem for path in (tmp_path / "out").glob("*.png")} == {
        *("ablation", "folds-calibration", "sampling", "sources-calibration")
    }
    lines = map(json.loads, (tmp_path / "out/folds.jsonl").read_text().splitlines())
    assert sorted(line["file"] for line in lines) == sorted(map(str, corpus.rglob("*.csv")))


def test_a_given_model_is_plotted_and_takes_no_experiment(corpus, tmp_path):
    assert run(corpus, "--model", SHIPPED_MODEL, "--out", tmp_path / "out").exit_code == 0
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"model.jsonl", "model-calibration.png"}
    assert run(corpus, "--model", SHIPPED_MODEL, "--experiment", "folds").exit_code == 2


def test_a_folder_without_labels_is_an_error_and_no_traceback(tmp_path):
    result = run(tmp_path)
    assert (result.exit_code, "no labelled files" in result.output) == (1, True)
