import pytest

from pytheas_core.errors import PytheasError
from pytheas_core.facts import FactWeights, load_weights


def test_weights_that_need_spacy_are_refused(tmp_path):
    FactWeights({"stated": 5.0, "ner amount MONEY": 0.5}, {}).save(tmp_path / "weights.json")
    with pytest.raises(PytheasError, match="without --linguistic"):
        load_weights(tmp_path / "weights.json")
