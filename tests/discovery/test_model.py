import json
import os
from dataclasses import replace

import numpy as np
import pytest

from pytheas_core.discovery import model as model_module
from pytheas_core.discovery.decoder.evidence import Evidence
from pytheas_core.discovery.decoder.network import step_scores
from pytheas_core.discovery.find import find_tables
from pytheas_core.discovery.model import SHIPPED, load_model, save_model
from pytheas_core.discovery.outline import Outline
from pytheas_core.errors import PytheasError
from pytheas_core.reading.grid import Grid


def test_a_saved_model_loads_as_it_was(tmp_path):
    shipped = load_model()
    save_model(shipped, tmp_path / "copy")
    copy = load_model(tmp_path / "copy")
    assert (copy.weights, copy.decoder.calibration) == (shipped.weights, shipped.decoder.calibration)
    assert copy.plain_confidence == shipped.plain_confidence
    assert all(np.array_equal(copy.decoder.networks[name], each) for name, each in shipped.decoder.networks.items())
    assert SHIPPED.stat().st_size < 5_000_000


def test_a_replaced_file_is_read_again(tmp_path):
    path = tmp_path / "model.npz"
    for number in 1, 2:
        save_model(replace(load_model(), history={"number": number}), path)
        os.utime(path, (number, number))
        assert load_model(path).history == {"number": number}


@pytest.mark.parametrize(
    "write",
    [
        lambda file: None,
        lambda file: file.write(b"a,b\n1,2\n"),
        lambda file: file.write(SHIPPED.read_bytes()[:5000]),
        lambda file: np.save(file, np.zeros(3)),
        lambda file: np.savez(file, other=np.zeros(3)),
        lambda file: np.savez(file, about=np.array([{"pickled": True}])),
    ],
)
def test_another_kind_of_file_is_refused(tmp_path, write):
    with (tmp_path / "model.npz").open("wb") as file:
        write(file)
    with pytest.raises(PytheasError, match="is not a Pytheas model"):
        load_model(tmp_path / "model.npz")


def test_a_missing_file_and_a_later_format_are_named(tmp_path, monkeypatch):
    with pytest.raises(PytheasError, match="No such file"):
        load_model(tmp_path / "model.npz")
    with monkeypatch.context() as patch:
        patch.setattr(model_module, "FORMAT", 99)
        save_model(load_model(), tmp_path / "model.npz")
    with pytest.raises(PytheasError, match="later version"):
        load_model(tmp_path / "model.npz")


def write_format_1(path):
    """A model file as version 0.1.0 wrote them, with one narrow network of random weights."""
    random = np.random.RandomState(0)
    shapes = {"input": (342, 8), "output": (8, 72), **{f"layer{number}": (24, 8) for number in range(5)}}
    shapes |= {f"{name}_bias": (1, shape[1]) for name, shape in shapes.items()}
    arrays = {name: random.normal(0, 0.2, (1, *shape)) for name, shape in shapes.items()}
    arrays |= {"centre": np.full((1, 1, 342), 0.2), "scale": np.ones((1, 1, 342))}
    about = {"format": 1, "history": {}, "calibration": [0, 0.8, -0.5, 0.5], "rule_weights": {"all_digits": 0.6}}
    np.savez(path, about=np.frombuffer(json.dumps(about).encode(), np.uint8), **arrays)


REPORT = """Table 3: Rainfall (mm)

,Gauge,,Radar,
Catchment,2021,2022,2021,2022
North,,,,
Upper Tay,1412,1388.5,-,12%
  of which snow,70,65,x,4%
Total,1482,1453.5,..,16%
Note: see www.gauges.example"""


def test_a_model_of_format_1_scores_lines_as_it_did_in_its_own_version(tmp_path):
    write_format_1(tmp_path / "old.npz")
    model, grid = load_model(tmp_path / "old.npz"), Grid.of([line.split(",") for line in REPORT.split("\n")])
    scores = step_scores(model.decoder.networks, Evidence.of(Outline.of(grid)).matrix(model.weights))
    assert scores[0].sum(axis=(1, 2)) == pytest.approx(
        [-72.06, -61.37, -46.69, -56.17, -58.55, -54.4, -54.24, -53.52], abs=0.01
    )
    assert model.plain_confidence == 0
    assert all(0 <= finding.confidence <= 1 for finding in find_tables(grid, model))
