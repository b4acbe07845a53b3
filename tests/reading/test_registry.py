import sys

import pytest

from pytheas_core.reading import formats, registry
from tests.reading.files import zipped

PAIRS = r"""
from pytheas_core.reading import Grid
from pytheas_core.reading.registry import FileFormat, signature


def _read(file, context):
    rows = [line.split("=", 1) for line in file.read().decode().splitlines()[1:]]
    return [Grid.of(rows, context.part)]


FORMAT = FileFormat(matches=signature(rb"#pairs\n"), read=_read)
"""


@pytest.fixture
def pairs_format(tmp_path, monkeypatch):
    (tmp_path / "pairs.py").write_text(PAIRS)
    monkeypatch.setattr(formats, "__path__", [*formats.__path__, str(tmp_path)])
    registry._all_formats.cache_clear()
    yield
    registry._all_formats.cache_clear()
    sys.modules.pop(f"{formats.__name__}.pairs", None)


def test_a_new_format_is_one_new_module_and_is_read_in_archives_too(pairs_format, grid_of):
    content = "#pairs\na=1\nb=2\n"
    assert grid_of(content).rows() == [["a", "1"], ["b", "2"]]
    member = grid_of(zipped(("in.txt", content)))
    assert (member.part, member.rows()) == ("in.txt", [["a", "1"], ["b", "2"]])
