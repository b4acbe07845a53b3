from pathlib import Path
from random import Random

import pytest

from pytheas_core.discovery import LineClass, load_model
from pytheas_core.learning import LabelledGrid
from pytheas_core.learning.synthetic import assemble, lines_of
from pytheas_core.reading import Grid
from research import exports
from research.exports import training
from research.exports.generate import SYSTEMS, TRAINING_SYSTEMS, UNSEEN_SYSTEMS, generate_export
from research.exports.outcomes import damage_outcomes, layout_outcomes


def recorded(name):
    return dict(line.split("\t") for line in (Path(exports.__file__).parent / name).read_text("utf-8").splitlines())


def test_no_layout_of_an_unseen_system_is_wrong_unless_it_is_recorded_so():
    outcomes, known = dict(layout_outcomes(load_model(), 2)), recorded("layouts.tsv")
    assert "right" in outcomes.values()
    assert [name for name, outcome in outcomes.items() if outcome == "WRONG" != known[name]] == []


def test_no_damage_is_silent_unless_it_is_recorded_so(tmp_path):
    outcomes, known = dict(damage_outcomes(load_model(), tmp_path / "export.csv")), recorded("damage.tsv")
    assert "held" in outcomes.values()
    assert [name for name, outcome in outcomes.items() if outcome == "WRONG" != known.get(name)] == []


@pytest.mark.parametrize("mixed", [False, True])
def test_each_system_gives_one_table_with_every_placeholder_filled(mixed):
    random = Random(0)
    for system in SYSTEMS:
        table = generate_export(random, [system], mixed=mixed)
        grid, (layout,) = assemble([table])
        assert len(lines_of(table, LineClass.DATA)) > 0 and layout.last <= grid.row_count
        assert not [cell for row in grid.rows() for cell in row if "{" in cell and "ImportId" not in cell]


def test_whole_systems_are_kept_out_of_training():
    assert len(UNSEEN_SYSTEMS) >= 10 and len(TRAINING_SYSTEMS) >= 30
    assert set(UNSEEN_SYSTEMS).isdisjoint(TRAINING_SYSTEMS)


def test_the_trainer_adds_exports_to_its_synthetic_files(monkeypatch):
    monkeypatch.setattr("pytheas_core.learning.training.SYNTHETIC_FILES", 2)
    monkeypatch.setattr(training, "EXPORT_FILES", 3)
    examples = [LabelledGrid(Grid.of([["a"]]), (), group) for group in "abcde"]
    assert len(training.ExportTrainer(examples).synthetic) == 5
