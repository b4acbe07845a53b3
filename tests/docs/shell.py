"""Follow the manual's commands. One that serves, installs or takes minutes is checked against what it names."""

import json
import os
import re
import shlex
import subprocess
import tomllib
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import click
from click.testing import CliRunner

from pytheas_core.cli.main import pytheas
from pytheas_core.settings import Settings
from tests.docs.manual import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
SLOW = ("dev", "train", "evaluate")
OTHER_PROGRAMS = {
    "dagster": ("dagster._cli", "cli"),
    "dagster-daemon": ("dagster._daemon.cli", "cli"),
    "dagster-webserver": ("dagster_webserver.cli", "dagster_webserver"),
}


class Shell:
    def __init__(self, variables):
        # What the page's Python examples have set, and its shell assignments.
        self.variables, self.assignments, self.unmade = variables, [], set()

    def run(self, line):
        """What the line prints, or None if it was only checked."""
        words = shlex.split(line, comments=True)
        if "&&" in words:
            return [self.run(part) for part in line.split("&&")][-1]
        if re.fullmatch(r"[a-z]+=\S+", line):
            self.assignments.append(line)
        elif words[:1] == ["sed"] and words[-1] == "pyproject.toml":
            Path("pyproject.toml").write_text('[project]\nrequires-python = ">=3.10,<3.15"')  # As create-dagster does.
            subprocess.run(words, check=True)
            assert f'"{PROJECT["requires-python"]},' in Path("pyproject.toml").read_text()
        elif words[:1] in (["cp"], ["sed"]):
            return subprocess.check_output(["bash", "-euc", "\n".join([*self.assignments, line])], text=True)
        elif words[:1] == ["pytheas"]:
            return self._pytheas(words[1:])
        else:
            _check(words)
        return None

    def _pytheas(self, words):
        if words[0] in SLOW or words == ["review"] or self.unmade & set(words):
            self.unmade |= set(words[words.index("--out") + 1 :][:1] if "--out" in words else ())
            return _check_options(pytheas, words)
        if "ID" in words:
            words[words.index("ID")] = str(json.loads(self._pytheas(["review", "list", "--json"]))["id"])
        if "LOAD" in words:
            words[words.index("LOAD")] = self.variables["load"]
        result = CliRunner().invoke(pytheas, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output


def _check(words):
    match words:
        case [] | [".", _] | ["python", "-m", "venv", _] | ["uv", "add", _] | ["uv", "sync"]:
            pass
        case ["export", *rest]:
            _check(rest)
        case [assignment, *rest] if "=" in assignment:
            _check_variable(assignment.partition("=")[0])
            _check(rest)
        case ["pip", "install", "./airflow-provider"]:
            assert (ROOT / "airflow-provider" / "pyproject.toml").exists()
        case ["pip", "install", target]:
            extras = re.fullmatch(r"\.(?:\[(.*)\])?", target)
            assert extras, "The project is installed by its path."
            assert set(filter(None, (extras[1] or "").split(","))) <= PROJECT["optional-dependencies"].keys()
        case ["python", "-m", module, *_] | ["celery", "-A", module, "worker"]:
            assert find_spec(module)
        case ["dg", "scaffold", "defs", component, _, "--drops", _]:
            module, _, name = component.rpartition(".")
            assert hasattr(import_module(module), name)
        case [program, *rest] if program in OTHER_PROGRAMS:
            module, name = OTHER_PROGRAMS[program]
            _check_options(getattr(import_module(module), name), rest)
        case ["scripts/run", "pytheas", *rest]:
            _check_options(pytheas, rest)
        case ["scripts/run", *rest]:
            _check(rest)
        case [program, *rest]:
            # The system tests run the Airflow example.
            assert program.startswith(".venv-airflow/") or os.access(ROOT / program, os.X_OK), program
            assert all((ROOT / word).exists() for word in rest if word.startswith(("tests/", "examples/")))


def _check_variable(name):
    if name.removeprefix("PYTHEAS_").lower() not in Settings.model_fields and not name.startswith("AIRFLOW__"):
        folders = (ROOT / "pytheas_dagster", ROOT / "examples", ROOT / "tests" / "dagster")
        sources = (path for folder in folders for path in folder.rglob("*") if path.suffix in (".py", ".yaml"))
        assert any(name in path.read_text() for path in sources), name


def _check_options(command, words):
    """Raises on a command or an option that does not exist."""
    context = click.Context(command)
    _, rest, _ = command.make_parser(context).parse_args(list(words))
    if isinstance(command, click.Group) and rest:
        _, command, rest = command.resolve_command(context, rest)
        _check_options(command, rest)
    else:
        assert not rest
