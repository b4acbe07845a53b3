import pytest

from pytheas_core.model import NO_HINTS, Hints
from pytheas_core.tables.interpret import interpret


@pytest.fixture
def found(tmp_path):
    def run(text, *layouts):
        (path := tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return interpret(path, Hints(layouts=layouts) if layouts else NO_HINTS)

    return run
