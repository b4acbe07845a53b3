import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from pytheas_core.cli.main import pytheas

DROPS = Path(__file__).parents[2] / "examples" / "drops"
LIBRARY = DROPS / "wrenmoor" / "library_use.csv"


def discover(*arguments):
    return CliRunner().invoke(pytheas, ["discover", *map(str, arguments)], catch_exceptions=False)


def json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("method", ["decoder", "paper"])
def test_json_gives_the_layout(method):
    result = discover(LIBRARY, "--json", "--method", method)
    [line] = json_lines(result)
    [table] = line["tables"]
    assert (result.exit_code, line["file"]) == (0, str(LIBRARY))
    assert (table["context"], table["header"], table["body"]) == ([1, 2], [4, 5], {"first": 6, "last": 19})
    assert (table["subheaders"], table["footnotes"], table["doubts"]) == ([6, 11, 15], [21, 22], [])
    assert 0 < table["confidence"] == table["layout_confidence"] <= 1
    assert "cells" not in table


def test_cells_are_the_source_text(tmp_path):
    (tmp_path / "a.csv").write_text('Code,Price\n007,"£1,200"\n012,£35\n019,£8\n', encoding="utf-8")
    [line] = json_lines(discover(tmp_path / "a.csv", "--cells"))
    assert line["tables"][0]["cells"] == [["Code", "Price"], ["007", "£1,200"], ["012", "£35"], ["019", "£8"]]


def test_bad_files_get_a_line_each_and_do_not_stop_the_rest(tmp_path):
    (tmp_path / "empty.csv").touch()
    files = [tmp_path / "empty.csv", tmp_path / "missing.csv", tmp_path, LIBRARY]
    result = discover(*files, "--json")
    lines = json_lines(result)
    assert [line["file"] for line in lines] == list(map(str, files))
    assert ["error" in line for line in lines] == [True, True, True, False]
    assert (lines[0]["cause"], result.exit_code) == ("empty", 1)


def test_people_see_each_row_with_its_class():
    rows = [line.split()[:3] for line in discover(LIBRARY).stdout.splitlines()]
    for row in ["1", "context", "Table"], ["4", "header", "Branch"], ["11", "subheader", "Upland"], ["20", "blank"]:
        assert row in rows


def test_people_see_doubts_and_refusals():
    output = discover(DROPS / "larkfield" / "deliveries.csv", "missing.csv").stdout
    assert "confidence 0.50" in output and "Doubt 1: " in output and "  2. " in output
    assert "Refused: " in output and output.count("missing.csv") == 2
