from dataclasses import replace
from random import Random

import pytest

from pytheas_core.discovery import load_model
from pytheas_core.learning import fine_tuning
from pytheas_core.learning.examples import LabelledGrid
from pytheas_core.learning.fine_tuning import fine_tune, improve, is_held_out
from pytheas_core.model import Layout
from pytheas_core.reading import Grid


@pytest.fixture(autouse=True)
def small(monkeypatch):
    for name, value in {
        "VARIANTS": 0,
        "SYNTHETIC_TRAINING_FILES": 200,
        "SYNTHETIC_TEST_FILES": 25,
        "EPOCHS": 8,
        "TOLERANCE": 0.1,
    }.items():
        monkeypatch.setattr(fine_tuning, name, value)


def one_network():
    model = load_model()
    networks = {name: values[:1] for name, values in model.decoder.networks.items()}
    return replace(model, decoder=replace(model.decoder, networks=networks))


def decision(number, closes_with_data):
    """A file whose last row looks like a record. Reviewers may say that it is not one."""
    random = Random(number)
    rows = [["Depot", "Crates", "Weight"]]
    rows += [[name, str(random.randrange(99)), str(random.randrange(900))] for name in ("Leeds", "Porto", "Ghent")]
    rows.append(["(batch)", str(random.randrange(99)), str(random.randrange(900))])
    layout = Layout(header=(1,), first=2, last=5)
    layout = layout if closes_with_data else replace(layout, last=4, footnotes=(5,))
    return LabelledGrid(Grid.of(rows), (layout,), f"feed {number}")


def test_a_model_learns_what_reviewers_agree_on():
    result = improve(one_network(), [decision(number, False) for number in range(30)])
    assert result.takes_over, result.reason
    assert (result.before.right, result.after.right) == (0, result.after.true)


def test_a_model_that_does_worse_on_the_decisions_kept_aside_does_not_take_over():
    examples = [decision(number, is_held_out(decision(number, True))) for number in range(30)]
    result = improve(one_network(), examples)
    assert not result.takes_over
    assert result.reason.startswith("On the decisions kept aside")


def test_too_few_decisions_change_nothing():
    result = improve(load_model(), [decision(0, False)])
    assert (result.takes_over, result.candidate is load_model()) == (False, True)
    assert "Review more files" in result.reason


@pytest.mark.parametrize("agreed", [True, False])
def test_a_reviewer_who_finds_more_in_a_plain_file_sends_such_files_to_the_networks(monkeypatch, agreed):
    monkeypatch.setattr(fine_tuning, "SYNTHETIC_TRAINING_FILES", 5)
    grid = Grid.of([["Depot", "Crates", "Weight"], *(["Leeds", str(n * 7), str(n * n)] for n in range(1, 20))])
    layout = Layout(header=(1,), first=2, last=20) if agreed else Layout(header=(1, 2), first=3, last=20)
    assert (fine_tune(one_network(), [LabelledGrid(grid, (layout,), "")]).plain_confidence > 0) == agreed
