"""The documented rules of Snowflake and BigQuery that their emulators do not enforce, checked on what is sent."""

import re
from decimal import Decimal

import pytest
import sqlglot
from sqlglot import exp

from tests.warehouse.test_contract import COUNT, column, put, rows

AWKWARD = "It's \\n 100%\n"


def change_in_every_way(url, many=3000):
    """Create, append, trim, retype and delete."""
    wide = [column("n", "decimal", digits=30, decimals=2, title=AWKWARD + "x" * 2000), column("select", "text")]
    loads = {"a": rows([COUNT], list(range(many)))}
    put(url, [COUNT], loads)
    loads["b"] = rows([COUNT], [1])
    put(url, [COUNT], loads, {"a": list(range(0, many, 2))})
    put(url, wide, {"a": loads["a"], "c": rows(wide, [Decimal("1.5")], ["x"])}, {"a": list(range(many - 1))})


@pytest.mark.parametrize("warehouse_url", ["snowflake"], indirect=True)
def test_snowflake(warehouse_url, monkeypatch):
    from pytheas_core.warehouse.backends.snowflake import SnowflakeStatements

    sent, run = [], SnowflakeStatements.run
    monkeypatch.setattr(SnowflakeStatements, "run", lambda self, query: sent.append(query) or run(self, query))
    change_in_every_way(warehouse_url)

    # DDL commits the open transaction, and a write outside one commits alone.
    is_open = False
    for statement in sent:
        verb = statement.split()[0]
        is_open = verb == "BEGIN" or (is_open and verb not in ("COMMIT", "ROLLBACK"))
        assert not (is_open and verb in ("CREATE", "ALTER", "DROP", "COMMENT")), statement
        assert is_open or verb not in ("INSERT", "DELETE", "COPY"), statement
    # An unquoted name means the upper-case one, so no quoted name may differ from that.
    quoted = {name for statement in sent for name in re.findall(r'"(\w+)"', statement)}
    assert {"SHOP", "SALES", "_LOAD", "SELECT"} <= quoted == set(map(str.upper, quoted))
    # ALTER cannot change a number's scale, and a replaced table keeps its grants only if asked to.
    assert not [each for each in sent if re.search(r"ALTER .* TYPE", each)]
    assert ["COPY GRANTS" in each for each in sent if each.startswith("CREATE OR REPLACE TABLE")] == [True]
    # COPY skips a path that it has loaded before, reads \N as null, and by default ignores Parquet's logical types.
    copies = [each for each in sent if each.startswith("COPY")]
    assert len({re.search(r"@\S+", each)[0] for each in copies}) == len(copies)
    assert all("USE_LOGICAL_TYPE = TRUE" in each and "NULL_IF = ()" in each for each in copies)
    # A backslash in a constant is an escape.
    (comment,) = (each for each in sent if '"N" COMMENT' in each)
    assert sqlglot.parse_one(comment, "snowflake").find(exp.Literal).this.startswith(AWKWARD)
    assert not [each for each in sent if " VALUES " in each] and max(map(len, sent)) < 3000


@pytest.mark.parametrize("warehouse_url", ["bigquery"], indirect=True)
def test_bigquery(warehouse_url, monkeypatch):
    from google.cloud.bigquery._http import Connection

    sent, request = [], Connection.api_request
    monkeypatch.setattr(
        Connection, "api_request", lambda self, *given, **how: sent.append(how) or request(self, *given, **how)
    )
    change_in_every_way(warehouse_url)
    bodies = [each["data"] for each in sent if each.get("data")]

    # A job's id can be used once.
    jobs = [body["jobReference"]["jobId"] for body in bodies if "jobReference" in body]
    assert len(set(jobs)) == len(jobs) > 0
    # NUMERIC has at most 29 digits before the point, some prefixes are reserved, and descriptions are limited.
    fields = [field for body in bodies for field in body.get("schema", {}).get("fields", ())]
    created = [field for body in bodies if "tableReference" in body for field in body["schema"]["fields"]]
    assert {field["type"] for field in created if field["name"] == "n"} == {"INT64", "BIGNUMERIC"}
    reserved = "_TABLE_", "_FILE_", "_PARTITION", "_ROW_TIMESTAMP", "__ROOT__", "_COLIDENTIFIER"
    assert not [field for field in fields if field["name"].upper().startswith(reserved)]
    assert max(len(field.get("description") or "") for field in fields) == 1024
    # A transaction takes no DDL, a DELETE needs a WHERE, and each table takes a limited number of statements a day.
    queries = [query["query"] for body in bodies if (query := body.get("configuration", {}).get("query"))]
    scripts = [sqlglot.parse(query, "bigquery") for query in queries if not query.startswith(("SELECT", "CREATE"))]
    assert scripts and len(scripts) < 12 and max(map(len, queries)) < 3000
    for begin, *writes, commit in scripts:
        assert (type(begin), type(commit)) == (exp.Transaction, exp.Commit)
        assert all(
            isinstance(each, exp.Insert) or (isinstance(each, exp.Delete) and each.args["where"]) for each in writes
        )
    # Double quotes make a string, not a name.
    assert not [query for query in queries if '"' in query]
