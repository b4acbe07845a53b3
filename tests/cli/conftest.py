import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from pytheas_core.cli.main import pytheas

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setenv("PYTHEAS_SETTLE_SECONDS", "0")
    shutil.copytree(ROOT / "examples/drops", "drops")

    def run(*arguments, status=0):
        result = CliRunner().invoke(pytheas, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return [json.loads(line) for line in result.stdout.splitlines()] if "--json" in arguments else result.output

    return run
