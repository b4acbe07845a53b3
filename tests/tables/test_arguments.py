import re

import pytest

from pytheas_core import PytheasError, interpret, read_tables
from pytheas_core.tables.csvw import describe


@pytest.fixture
def path(tmp_path):
    (tmp_path / "flows_2024.csv").write_text("river,flow\nTay,170\nExe,16\nWye,73\n")
    return tmp_path / "flows_2024.csv"


def test_a_path_may_be_a_string(path):
    reading = interpret(str(path)).reading
    assert reading == interpret(path).reading
    assert reading.tables[0].period == "2024"


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (interpret, {"path": b"river,flow"}, "Give the file's path"),
        (interpret, {"name": 2024}, "The name cannot be 2024."),
        (read_tables, {"path": None}, "The path cannot be None."),
        (read_tables, {"hints": {"date_order": "dmy"}}, "Give a Hints object"),
        (read_tables, {"model": "model.npz"}, "load_model(path)"),
        (read_tables, {"threshold": 95}, "Give a number from 0 to 1"),
        (read_tables, {"threshold": "0.9"}, "Give a number from 0 to 1"),
        (read_tables, {"threshold": float("nan")}, "Give a number from 0 to 1"),
    ],
)
def test_a_wrong_argument_is_refused_with_what_to_give_instead(path, function, arguments, message):
    with pytest.raises(PytheasError, match=re.escape(message)):
        function(**{"path": path} | arguments)


def test_a_table_is_described_by_its_reading(path):
    with pytest.raises(PytheasError, match=r"table\.reading"):
        describe(read_tables(path)[0])
