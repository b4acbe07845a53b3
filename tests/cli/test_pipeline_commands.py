import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from pytheas_core.cli.main import pytheas
from tests.site import query, sales

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setenv("PYTHEAS_SETTLE_SECONDS", "0")
    # Only doubts hold a table here, so that a new model changes nothing.
    monkeypatch.setenv("PYTHEAS_THRESHOLD", "0.3")
    shutil.copytree(ROOT / "examples/drops", "drops")

    def run(*arguments, status=0):
        result = CliRunner().invoke(pytheas, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return [json.loads(line) for line in result.stdout.splitlines()] if "--json" in arguments else result.output

    return run


def test_ingest_prints_the_contract(run):
    lines = {Path(line["file"]).name: line for line in run("ingest", "drops", "--json")}
    assert len(lines) == 8
    assert "HTML" in lines["stock_levels.csv"]["error"]
    (held,), (loaded,) = lines["deliveries.csv"]["tables"], lines["sales_2026-01.csv"]["tables"]
    assert (held["state"], held["confidence"], held["doubts"][0]["kind"]) == ("held", 0.5, "date_order")
    assert (loaded["state"], loaded["schema"], loaded["table"]) == ("loaded", "larkfield", "sales")
    assert all(column["name"] and "title" in column for column in loaded["columns"])
    assert run("ingest", "drops", "--json") == []


def test_a_table_goes_from_held_to_loaded_and_back(run):
    assert "8 files: 6 loaded, 1 held, 1 refused" in re.sub(
        "1 refused, 1 held", "1 held, 1 refused", run("ingest", "drops")
    )
    (held,) = run("review", "list", "--json")
    assert "deliveries.csv" in run("review", "list")
    assert "Doubt 1" in run("review", "show", held["id"])
    assert "no doubt 1 with an answer 9" in run("review", "accept", held["id"], "--answer", "1=9", status=1)
    assert "no column nope" in run("review", "accept", held["id"], "--rename", "nope=x", status=1)
    assert "0 still held" in run("review", "accept", held["id"], "--date-order", "dmy", "--as", "ops")
    assert run("ingest", "drops", "--json")[0]["state"] == "loaded"
    assert (
        str(query(".pytheas/warehouse.duckdb", "SELECT delivered_on FROM larkfield.deliveries ORDER BY _row")[0][0])
        == "2026-02-03"
    )

    assert "ops" in run("status", "deliveries.csv")
    assert "1 still held" in run("review", "undo", 1)
    run("review", "reject", held["id"])
    run("retry")
    assert query(".pytheas/warehouse.duckdb", "SELECT count(*) FROM larkfield.deliveries") == [(0,)]


def test_accept_all_answers_doubts_that_follow_from_others(run):
    Path("drops/shop").mkdir()
    Path("drops/shop/sales_1.csv").write_text(sales(range(20)))
    Path("drops/shop/sales_2.csv").write_text(sales(range(40), "Order,Date,Item,Value"))
    run("ingest", "drops")
    assert "0 still held" in run("review", "accept", "--all")
    run("ingest", "drops")
    assert query(".pytheas/warehouse.duckdb", "SELECT count(amount) FROM shop.sales") == [(40,)]


def test_status_accounts_for_every_row(run):
    run("ingest", "drops")
    (file,) = run("status", "larkfield/2026/sales_2026-01.csv", "--json")
    lines = len(Path("drops/larkfield/2026/sales_2026-01.csv").read_text().splitlines())
    assert sum(file["rows"].values()) == lines
    assert f"{lines} rows = " in run("status", "sales_2026-01.csv")
    assert "stock_levels.csv" in run("status")
    assert all(feed["quiet"] for feed in run("status", "--quiet-after", "1e-9", "--json"))


def test_operators_commands_carry_through_to_the_warehouse(run):
    def rows():
        return query(".pytheas/warehouse.duckdb", "SELECT count(*) FROM larkfield.sales")[0][0]

    run("ingest", "drops")
    assert "1 retracted" in run("retract", "sales_2026-01.csv")
    assert rows() == 24
    run("restore", "sales_2026-01.csv")
    run("reprocess", "larkfield/2026/*")
    assert rows() == 36
    assert "Pruned 10 files" in run("prune", "--older-than", 0)


def test_an_unreachable_warehouse_gives_status_1_and_no_secret(run):
    said = run("ingest", "drops", "--warehouse", "postgresql://me:hunter2@127.0.0.1:1/x", status=1)
    assert "cannot be written" in said
    assert "hunter2" not in said
    assert "6 loaded" in run("retry")


def test_commands_on_a_missing_home_say_so_and_create_nothing(run):
    assert "Nothing has been ingested" in run("status", "--home", "typo", status=1)
    assert not Path("typo").exists()
    assert "Cannot create" in run("ingest", "drops", "--home", "drops/larkfield/deliveries.csv/home", status=1)


def test_help_imports_nothing_heavy():
    check = (
        "import sys, pytheas_core.cli.main; print(*{'numpy', 'pyarrow', 'sqlalchemy', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout == "\n"


def commands(group, prefix="pytheas"):
    for name, command in group.commands.items():
        yield f"{prefix} {name}", command
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")


def test_every_command_and_option_is_documented():
    manual = (ROOT / "docs/command-line.md").read_text()
    for name, command in commands(pytheas):
        options = [each for each in command.params if isinstance(each, click.Option)]
        assert command.help
        assert all(each.help for each in options), name
        assert [word for word in (name, *(each.opts[0] for each in options)) if word not in manual] == []
