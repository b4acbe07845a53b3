import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from pytheas_core.cli.main import pytheas
from pytheas_core.discovery import SHIPPED_MODEL, load_model
from pytheas_core.learning import evaluation, read_examples, training
from tests.learning.labelled import write_corpus


def run(*arguments):
    return CliRunner().invoke(pytheas, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(training, "VARIANTS", 1)
    monkeypatch.setattr(training, "SYNTHETIC_FILES", 2)


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus")


def test_training_is_seeded_and_its_model_serves_both_methods(corpus, tmp_path):
    for name in "one", "two":
        assert run("train", corpus, "--out", tmp_path / "new" / name).exit_code == 0
    assert (tmp_path / "new/one").read_bytes() == (tmp_path / "new/two").read_bytes()
    assert load_model(tmp_path / "new/one").history == {"files": 10, "seed": 0}
    for method in "decoder", "paper":
        result = run("discover", corpus / "north/0.csv", "--json", "--method", method, "--model", tmp_path / "new/one")
        assert "tables" in json.loads(result.stdout)


def test_too_few_files_and_labels_past_the_end_are_named(corpus, tmp_path):
    (corpus / "north/0.json").unlink()
    assert "at least 5 groups" in run("train", corpus / "north", "--out", tmp_path / "model").output
    (corpus / "north/0.json").write_text('{"tables": [{"body": {"first": 2, "last": 999}}]}')
    assert "0.csv go past its last row" in run("train", corpus, "--out", tmp_path / "model").output


def test_cross_validation_reports_and_writes_a_prediction_for_every_file(corpus, tmp_path):
    result = run("evaluate", corpus, "--out", tmp_path / "out")
    assert "Out of fold" in result.stdout and "Calibration" in result.stdout
    lines = map(json.loads, (tmp_path / "out/folds.jsonl").read_text().splitlines())
    assert sorted(line["file"] for line in lines) == sorted(map(str, corpus.rglob("*.csv")))


def test_a_given_model_is_scored_as_it_is(corpus):
    [row] = [
        line for line in run("evaluate", corpus, "--model", SHIPPED_MODEL).stdout.splitlines() if line.startswith("all")
    ]
    scores = evaluation.total_score(evaluation.predict(read_examples(corpus), load_model())).percentages()
    assert list(map(float, row.split()[1:])) == [10, *scores.values()]


def test_a_fold_has_no_say_in_the_model_that_judges_it(corpus):
    examples = read_examples(corpus)
    own = {at for at, fold in enumerate(training.folds_of(examples)) if fold == 4}
    model = training.Trainer(examples).model(without=own)
    for at in own:
        examples[at] = replace(examples[at], grid=examples[0].grid, layouts=examples[0].layouts)
    other = training.Trainer(examples).model(without=own)
    assert (model.weights, model.decoder.calibration) == (other.weights, other.decoder.calibration)
    assert (model.decoder.networks["input"] == other.decoder.networks["input"]).all()


@pytest.mark.parametrize("arguments", [[], ["."], ["--out", "model"], ["--from-reviews", "--reset"], [".", "--reset"]])
def test_train_takes_one_way_to_learn(arguments):
    result = run("train", *arguments)
    assert (result.exit_code, "Give one of" in result.output) == (2, True)


def test_training_from_reviews_says_why_nothing_changed(tmp_path):
    home = "--home", tmp_path / "home"
    assert "Nothing has been ingested" in run("train", "--from-reviews", *home).output
    (tmp_path / "drops").mkdir()
    (tmp_path / "drops/fruit.csv").write_text("fruit,crates\napple,3\npear,5\n")
    run("ingest", tmp_path / "drops", *home)
    assert "Review more files, from more feeds. The model in use stays." in run("train", "--from-reviews", *home).output
    assert "The shipped model is in use" in run("train", "--reset", *home).output
