from dataclasses import replace
from random import Random

import pytest

from pytheas_core.discovery.model import load_model
from pytheas_core.layout import Layout
from pytheas_core.learning import improve as improve_module
from pytheas_core.learning.examples import Example
from pytheas_core.learning.improve import improve, is_kept_aside
from pytheas_core.reading.grid import Grid


@pytest.fixture(autouse=True)
def small(monkeypatch):
    for name, value in {"VARIANTS": 0, "REHEARSED": 40, "CHECKED": 25, "EPOCHS": 20, "TOLERANCE": 0.1}.items():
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
