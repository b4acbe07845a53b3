import subprocess
from pathlib import Path

import pytest


def test_ingest_prints_the_contract(run):
    lines = {Path(line["file"]).name: line for line in run("ingest", "drops", "--json")}
    assert len(lines) == 8
    assert "HTML" in lines["stock_levels.csv"]["error"]
    (held,), (loaded,) = lines["deliveries.csv"]["tables"], lines["sales_2026-01.csv"]["tables"]
    assert (held["state"], held["confidence"], held["doubts"][0]["kind"]) == ("held", 0.5, "date_order")
    assert (loaded["state"], loaded["schema"], loaded["table"]) == ("loaded", "larkfield", "sales")
    assert all(column["name"] and "title" in column for column in loaded["columns"])
    assert run("ingest", "drops", "--json") == []


def test_an_unreachable_warehouse_gives_status_1_and_no_secret(run):
    said = run("ingest", "drops", "--warehouse", "postgresql://me:hunter2@127.0.0.1:1/x", status=1)
    assert "cannot be written" in said
    assert "hunter2" not in said
    assert "6 loaded" in run("retry")


def test_commands_on_a_missing_home_say_so_and_create_nothing(run):
    assert "Nothing has been ingested" in run("status", "--home", "typo", status=1)
    assert not Path("typo").exists()
    assert "Cannot create" in run("ingest", "drops", "--home", "drops/larkfield/deliveries.csv/home", status=1)


def test_a_correction_counts_as_one_file(run):
    run("ingest", "drops")
    file = Path("drops/larkfield/2026/sales_2026-03.csv")
    file.write_text(file.read_text().replace("Mill Lane", "Mill Road", 1))
    said = run("ingest", "drops")
    assert "1 file: 1 loaded." in said
    assert "replaces the rows of its earlier version" in said


@pytest.mark.parametrize("catalog", ["", "elsewhere.sqlite"])
def test_git_leaves_the_home_folder_alone_but_for_its_settings(run, monkeypatch, catalog):
    monkeypatch.setenv("PYTHEAS_CATALOG", catalog)
    run("ingest", "drops")
    Path(".pytheas/pytheas.toml").touch()
    subprocess.run(["git", "init", "--quiet"], check=True)
    assert subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard", ".pytheas"], text=True) == (
        ".pytheas/pytheas.toml\n"
    )


def test_a_home_folder_of_the_users_own_gets_no_gitignore(run):
    run("ingest", "drops", "--home", ".")
    assert not Path(".gitignore").exists()
