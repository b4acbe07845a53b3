from dataclasses import replace
from random import Random

import pytest

from pytheas_core.discovery.model import load_model
from pytheas_core.layout import Layout
from pytheas_core.learning import improve as improve_module
from pytheas_core.learning.examples import Example
from pytheas_core.learning.improve import improve, is_kept_aside, tune
from pytheas_core.reading.grid import Grid


@pytest.fixture(autouse=True)
def small(monkeypatch):
    for name, value in {"VARIANTS": 0, "REHEARSED": 200, "CHECKED": 25, "EPOCHS": 8, "TOLERANCE": 0.1}.items():
        monkeypatch.setattr(improve_module, name, value)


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
    return Example(Grid.of(rows), (layout,), f"feed {number}")


def test_a_model_learns_what_reviewers_agree_on():
    verdict = improve(one_network(), [decision(number, False) for number in range(30)])
    assert verdict.takes_over, verdict.reason
    assert (verdict.before.right, verdict.after.right) == (0, verdict.after.true)


def test_a_model_that_does_worse_on_the_decisions_kept_aside_does_not_take_over():
    examples = [decision(number, is_kept_aside(decision(number, True))) for number in range(30)]
    verdict = improve(one_network(), examples)
    assert not verdict.takes_over
    assert verdict.reason.startswith("On the decisions kept aside")


def test_too_few_decisions_change_nothing():
    verdict = improve(load_model(), [decision(0, False)])
    assert (verdict.takes_over, verdict.candidate is load_model()) == (False, True)
    assert "Review more files" in verdict.reason


def test_a_network_that_knows_only_the_features_of_format_1_is_trained_on_those(monkeypatch):
    monkeypatch.setattr(improve_module, "REHEARSED", 5)
    model = one_network()
    old = dict(model.decoder.networks)
    old |= {"input": old["input"][:, :342], "centre": old["centre"][..., :342], "scale": old["scale"][..., :342]}
    new = tune(replace(model, decoder=replace(model.decoder, networks=old)), [decision(0, False)]).decoder.networks
    assert new["input"].shape == old["input"].shape
    assert (new["input"] != old["input"]).any()


@pytest.mark.parametrize("agreed", [True, False])
def test_a_reviewer_who_finds_more_in_a_plain_file_sends_such_files_to_the_networks(monkeypatch, agreed):
    monkeypatch.setattr(improve_module, "REHEARSED", 5)
    grid = Grid.of([["Depot", "Crates", "Weight"], *(["Leeds", str(n * 7), str(n * n)] for n in range(1, 20))])
    layout = Layout(header=(1,), first=2, last=20) if agreed else Layout(header=(1, 2), first=3, last=20)
    assert (tune(one_network(), [Example(grid, (layout,), "")]).plain_confidence > 0) == agreed
