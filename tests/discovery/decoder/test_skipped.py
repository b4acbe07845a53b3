import pytest

from pytheas_core.discovery.decoder.skipped import repeated_headers, ruled_lines
from pytheas_core.discovery.outline import Outline
from pytheas_core.model import Layout
from pytheas_core.reading import Grid


@pytest.mark.parametrize(
    ("row", "ruled"),
    [
        (["--", "----"], True),
        (["+----+----+"], True),
        (["=" * 40, ""], True),
        (["-", "-"], False),
        (["-----", "0"], False),
    ],
)
def test_a_ruled_line_is_nothing_but_strokes(row, ruled):
    assert ruled_lines(Outline.of(Grid.of([["a", "b"], row, ["1", "2"]]))) == ({2} if ruled else set())


@pytest.mark.parametrize(("subheaders", "repeats"), [((), {3}), ((4,), set())])
def test_a_header_that_comes_again_over_a_group_name_heads_its_own_table(subheaders, repeats):
    rows = [["age", "count"], ["20", "7"], ["age ", "count", ""], ["Women"], ["20", "3"]]
    layout = Layout(header=(1,), first=2, last=5, subheaders=subheaders)
    assert repeated_headers(Outline.of(Grid.of(rows)), [layout], ()) == repeats
