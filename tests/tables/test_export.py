import csv
import json
import re
from decimal import Decimal
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from csvw import CSVW

from pytheas_core.cli.main import pytheas
from pytheas_core.tables.csvw import NAMESPACE, describe
from pytheas_core.tables.export import OutputNames, stem_of, write_table
from tests.tables.helpers import table_of

AWKWARD = [
    ["Harbours, March 2024"],
    ["", "Cargo", "", "", "", "", "", "", "", ""],
    ["Порт", "In", "Out", "Day", "At", "Seen", "Zoned", "Open", "Source row", "Empty"],
    ["North"],
    ['#1, the "old"\nquay', "£1,200.50", "0.000000001", "15/03/2024", "9:05", "2024-03-15 10:00:00.25"],
    ["=1+1", "x", "0", "16/03/2024", "23:59:59", "2024-03-16", "2024-03-15T10:00+02:00", "true", "1e-07"],
    ["a;@b", "(£3.00)", "2", "", "", "", "", "false", "-inf"],
    ["x withheld"],
]


@pytest.fixture
def table():
    rows = [row + [""] * (10 - len(row)) for row in AWKWARD]
    return table_of(rows, context=(1,), header=(2, 3), first=4, last=7, subheaders=(4,), footnotes=(8,))


def write(table, folder, format):
    source = Path("my ports#1.csv.gz")
    write_table(table, folder / "staged", format)
    document = partial(describe, table.reading, source=source.name, sha256="0" * 64, review_status="held")
    return OutputNames(format, []).place(
        folder / "staged", folder, stem_of(source, table.reading, alone=True), document
    )


def test_csv_reads_back_to_the_same_values_by_its_metadata(table, tmp_path):
    path = write(table, tmp_path, "csv")
    document = CSVW(f"{path}-metadata.json", validate=True)
    assert document.is_valid
    read = [list(row.values()) for row in document.tables[0].iterdicts()]
    # The validator gives both a date and a time of day as a datetime.
    for row in read:
        row[3:5] = row[3] and row[3].date(), row[4] and row[4].time()
    assert read == [list(row.values()) for row in table.to_arrow().to_pylist()]
    assert read[0][1:3] == [Decimal("1200.50"), Decimal("1e-9")]


def test_the_metadata_keeps_the_rules_that_the_validator_does_not_check(table, tmp_path):
    path = write(table, tmp_path, "csv")
    document = json.loads(path.with_name(f"{path.name}-metadata.json").read_bytes())
    columns = document["tableSchema"]["columns"]
    names = [column["name"] for column in columns]
    assert len(set(names)) == len(names)
    assert all(re.fullmatch(r"(?!_)(?:\w|%[0-9A-F]{2})+", name, re.ASCII) for name in names)
    with path.open(encoding="utf-8", newline="") as file:
        header = next(csv.reader(file))
    assert header == [column["titles"][0] for column in columns] == table.schema.names
    assert header == [column[f"{NAMESPACE}warehouseName"] for column in columns]
    prefixes = set(re.findall(r'"(\w+):[\w:]+":', json.dumps(document)))
    assert prefixes <= {"dc", "oa", "prov", "rdf", "schema", "urn"}


def test_the_metadata_says_where_the_table_came_from(table):
    document = describe(table.reading, source="in/a b.csv", sha256="ab", review_status="accepted")
    assert document["dc:title"] == "Harbours, March 2024"
    assert document["notes"][0]["oa:hasBody"] == {"rdf:value": "x withheld"}
    assert document["prov:wasDerivedFrom"]["@id"] == "in/a%20b.csv#row=2-7"
    assert document[f"{NAMESPACE}reviewStatus"] == "accepted"
    cargo = document["tableSchema"]["columns"][1]
    assert cargo["schema:unitText"] == "£"
    assert cargo[f"{NAMESPACE}headerPath"] == {"@type": "rdf:Seq", "rdf:_1": "Cargo", "rdf:_2": "In"}


def test_parquet_reads_back(table, tmp_path):
    assert pq.read_table(write(table, tmp_path, "parquet")).equals(table.to_arrow())


def test_no_text_is_a_formula_in_a_spreadsheet_file(table, tmp_path):
    with write(table, tmp_path, "spreadsheet").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert [row[:2] for row in rows[2:]] == [["'=1+1", ""], ["a;'@b", "-3.00"]]


PLAIN = "item,units,price\n" + "".join(f"part {letter},{ord(letter)},1.50\n" for letter in "abcdefghijkl")
IN_DOUBT = "invoice,issued,amount\n" + "".join(f"K{n},0{n}/0{10 - n}/2024,{n}.50\n" for n in range(1, 10))


@pytest.fixture
def extract(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(files, *options):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return CliRunner().invoke(pytheas, ["extract", *files, *options], catch_exceptions=False)

    return run


def written(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.csv"))


def test_no_output_replaces_an_input_or_another_table(extract, tmp_path):
    files = {"a/x.csv": PLAIN, "b/x.csv": PLAIN}
    for _ in range(2):
        assert extract(files, "--out", "a").exit_code == 0
        assert written(tmp_path / "a") == ["x.csv", "x_2.csv", "x_3.csv"]
    assert (tmp_path / "a/x.csv").read_text() == PLAIN
    extract({"c/x.csv": PLAIN}, "--out", "a")
    assert written(tmp_path / "a")[-1] == "x_4.csv"


def test_a_table_in_doubt_is_kept_apart(extract, tmp_path):
    result = extract({"plain.csv": PLAIN, "open.csv": IN_DOUBT}, "--out", "out")
    assert result.exit_code == 3
    assert "month first" in result.output
    assert written(tmp_path / "out") == ["held/open.csv", "plain.csv"]
    assert extract({"open.csv": IN_DOUBT}, "--out", "accepted", "--accept").exit_code == 0
    assert written(tmp_path / "accepted") == ["open.csv"]
    assert extract({"open.csv": IN_DOUBT}, "--out", "answered", "--date-order", "mdy").exit_code == 0
    assert "2024-01-09" in (tmp_path / "answered/open.csv").read_text()


def test_a_bad_file_does_not_stop_the_rest(extract):
    result = extract({"empty.csv": "", "plain.csv": PLAIN}, "--out", "out", "--json", "missing.csv")
    empty, plain, missing = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 1
    assert (empty["cause"], plain["tables"][0]["row_count"]) == ("empty", 12)
    assert "error" in missing
