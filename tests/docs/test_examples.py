"""Each page's examples run in order, in a folder that holds the sample files."""

import json
import re
import shutil
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import click
import dagster as dg
import pytest
import yaml
from dagster.components.testing import create_defs_folder_sandbox

from pytheas_core.settings import Settings
from pytheas_dagster import PytheasComponent
from tests.docs.manual import PAGES, ROOT, assert_reads_as, examples
from tests.docs.shell import Shell
from tests.site import query

TAKINGS = "Takings in thousands of euros\n\nBranch,Revenue\nQuay,412\nMarket,388\nStation,501\nMill Lane,276\n"


class Reader:
    """Has a method for each language."""

    def __init__(self):
        self.variables = {}
        self.shell = Shell(self.variables)

    def python(self, text):
        """A comment after `print(...)` is what it prints."""
        with redirect_stdout(StringIO()) as printed:
            exec(text, self.variables)
        assert_reads_as(printed.getvalue(), "\n".join(re.findall(r"print\(.*\)  # (.*)", text)) or "...")
        if "defs" in self.variables:
            dg.Definitions.validate_loadable(self.variables["defs"])

    def sh(self, text):
        for line in text.splitlines():
            self.shell.run(line)

    def console(self, text):
        for line, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text):
            printed = self.shell.run(line)
            if shown.strip() and printed is not None:
                assert_reads_as(printed, shown)

    def toml(self, text):
        Path("example").mkdir(exist_ok=True)
        Path("example/pytheas.toml").write_text(text)
        assert Settings.load(home="example") != Settings.load(home="nowhere").model_copy(
            update={"home": Path("example")}
        )

    def sql(self, text):
        Path("drops/shop").mkdir(exist_ok=True)
        Path("drops/shop/takings.csv").write_text(TAKINGS)
        Path("pytheas.toml").write_text("facts = true")
        self.shell.run("pytheas ingest drops")
        assert query(".pytheas/warehouse.duckdb", text)

    def json(self, text):
        shown, real = json.loads(text), json.loads(self.shell.run("pytheas discover report.csv --json"))
        assert shown.keys() <= real.keys() and shown["tables"][0].keys() <= real["tables"][0].keys()

    def yaml(self, text):
        with create_defs_folder_sandbox() as project:
            project.scaffold_component(PytheasComponent, defs_yaml_contents=yaml.safe_load(text))
            with project.build_all_defs() as defs:
                dg.Definitions.validate_loadable(defs)

    def py(self, text):
        """An example for Airflow's environment, in which the provider's tests run it."""
        assert "pytheas_airflow" in text


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in {"COLUMNS": "200", "PYTHEAS_SETTLE_SECONDS": "0", "WAREHOUSE_URL": "shop.duckdb"}.items():
        monkeypatch.setenv(name, value)
    shutil.copytree(ROOT / "examples/files", tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples/drops", "drops")
    Path("examples").symlink_to(ROOT / "examples")


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run_and_print_what_is_shown(page):
    reader = Reader()
    for language, text in examples(page):
        getattr(reader, language)(text)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("sh", "pytheas train corpus --output model.npz"),
        ("sh", "export PYTHEAS_WAREHOSE=x"),
        ("sh", "scripts/missing"),
        ("console", "$ pytheas extract report.csv --out clean\nreport.csv -> clean/report.csv: 13 rows...\n"),
        ("python", "print(1 + 1)  # 3"),
    ],
)
def test_a_wrong_example_is_caught(language, text):
    with pytest.raises((AssertionError, click.UsageError)):
        getattr(Reader(), language)(text)
