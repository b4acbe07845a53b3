"""How DuckDB is set up for tables that are wide or have long rows."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from pytheas_core.warehouse.backends import duckdb
from tests.site import query
from tests.warehouse.test_contract import COUNT, column, put, rows


@pytest.fixture
def url(tmp_path):
    return str(tmp_path / "warehouse.duckdb")


def test_a_wide_table_gets_the_memory_that_it_needs(url, monkeypatch):
    monkeypatch.setattr(duckdb, "_MEGABYTES", 32)
    columns = [column(f"m{number}", "integer") for number in range(300)]
    batch = pa.record_batch(dict.fromkeys([*(each.name for each in columns), "_row"], pa.array(np.arange(40_000))))
    assert put(url, columns, {"a": [batch], "b": [batch]}).row_count == 80_000
    assert put(url, columns, {"b": []}).row_count == 40_000
    assert query(url, "SELECT DISTINCT _load FROM shop.sales WHERE m299 = _row") == [("b",)]


@pytest.mark.parametrize(("length", "count"), [(10, 300_000), (800, 130_000)])
def test_long_rows_all_arrive_and_short_ones_keep_their_order(url, length, count):
    whole = pa.table({"note": pa.repeat("x" * length, count), "_row": np.arange(count)})
    put(url, [column("note", "text")], {"a": [pa.concat_batches([each]) for each in whole.to_batches(10_000)]})
    found = [row for (row,) in query(url, f"SELECT _row FROM shop.sales WHERE length(note) = {length}")]
    assert (found if length == 10 else sorted(found)) == list(range(count))


def test_a_new_file_has_the_format_of_the_oldest_duckdb_that_is_allowed(url):
    for load in "ab":
        put(url, [COUNT], {load: rows([COUNT], [1])})
    # The file's header has its format's number. DuckDB 1.5 reads up to 68.
    assert int.from_bytes(Path(url).read_bytes()[12:20], "little") <= 68


def test_a_file_may_have_the_name_of_a_schema(tmp_path):
    url, wider = str(tmp_path / "Shop.duckdb"), column("n", "decimal", digits=3, decimals=1)
    for columns in ([COUNT], [wider]):
        put(url, columns, {"a": rows([COUNT], [1, 2])}, comment="Sales")
        assert query(url, "SELECT n FROM shop.sales") == [(1,), (2,)]


def test_such_a_schema_stays_in_use_where_there_is_one(url, tmp_path):
    put(url, [COUNT], {"a": rows([COUNT], [1])})
    renamed = str(Path(url).rename(tmp_path / "shop.duckdb"))
    assert put(renamed, [COUNT], {"a": rows([COUNT], [1]), "b": rows([COUNT], [2])}).added == ["b"]
    assert query(renamed, "SELECT n FROM shop.shop.sales") == [(1,), (2,)]
