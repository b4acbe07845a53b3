"""What every warehouse must do."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal
from itertools import count

import numpy as np
import pyarrow as pa
import pytest

from pytheas_core.errors import PytheasError
from pytheas_core.model import Column
from pytheas_core.tables import arrow_type
from pytheas_core.warehouse import (
    Ledger,
    Load,
    LoadError,
    Name,
    UnreadableLoads,
    WantedLoad,
    WantedTable,
    publish,
    warehouse_at,
)
from tests.warehouse.clients import KINDS, comments, query

NAME = Name("shop", "sales")
AS_TEXT = {"sqlite": ("decimal", "date", "time", "timestamp", "timestamptz"), "delta": ("time",)}


def column(name, type, **more):
    return Column(name=name, key=name, type=type, **more)


COUNT = column("n", "integer", digits=3)


def rows(columns, *values):
    arrays = {each.name: pa.array(cells, arrow_type(each)) for each, cells in zip(columns, values, strict=True)}
    return [pa.record_batch({**arrays, "_row": pa.array(range(len(values[0])), pa.int64())})]


class Source:
    """Loads by id, less the `_row` numbers that `omitted` gives for each. Those that are `gone` cannot be read."""

    def __init__(self, loads, omitted, gone, name):
        self.loads, self.omitted, self.gone, self.name = loads, omitted, gone, name
        self.wanted = {id: WantedLoad(f"-{omitted[id]}" if id in omitted else None, self.count(id)) for id in loads}

    def count(self, id):
        batches = self.loads[id]
        return sum(map(len, batches)) - len(self.omitted.get(id, ())) if isinstance(batches, list) else 0

    def available(self, ids):
        return set(ids) - set(self.gone)

    def fetch(self, ids):
        entry = {"feed": str(self.name), "file": "sales.csv", "file_key": "key", "document": "{}"}
        return [Load({"load": id, **entry, **self.wanted[id]._asdict()}, self.batches(id)) for id in ids]

    def batches(self, id):
        for batch in self.loads[id]:
            yield batch.filter([row not in self.omitted.get(id, ()) for row in batch["_row"].to_pylist()])

    def omitted_rows(self, id):
        return np.array(self.omitted[id], np.int64) if id in self.omitted else None


def failing_after(batches):
    yield from batches
    raise LoadError("the store went away")


def put(url, columns, loads, omitted=None, gone=(), name=NAME, **table):
    source = Source(loads, omitted or {}, gone, name)
    with warehouse_at(url, 1) as warehouse, warehouse.transaction() as sql:
        Ledger(sql).set_up()
        return publish(
            sql, WantedTable(name=name, revision="r", columns=columns, loads=source.wanted, source=source, **table)
        )


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (column("select", "text"), ['a,"b"\r\n\\N', "", "\\.", "日本語🙂", "NULL", '"', " a\\", None]),
        (column("количество", "integer"), [-(2**63), 2**63 - 1, None]),
        (column("v", "decimal", digits=28, decimals=10), [Decimal("1" * 28 + ".0000000001"), Decimal("-1E-10"), None]),
        (column("v", "float"), [0.1 + 0.2, 1e-300, None]),
        (column("v", "boolean"), [True, False, None]),
        (column("v", "date"), [date(1, 1, 1), date(9999, 12, 31), None]),
        (column("v", "time"), [time(23, 59, 59, 1), None]),
        (column("v", "timestamp"), [datetime(2026, 3, 29, 1, 30, 0, 5), None]),
        (column("v", "timestamptz"), [datetime(2026, 3, 29, 1, 30, tzinfo=UTC), None]),
    ],
    ids=lambda each: getattr(each, "type", ""),
)
def test_values_come_back_unchanged(warehouse_url, kind, values):
    put(warehouse_url, [kind], {"a": rows([kind], values)})
    found = [value for (value,) in query(warehouse_url, f'SELECT "{kind.name}" FROM shop.sales ORDER BY _row')]
    if kind.type in AS_TEXT.get(re.match(r"\w+", warehouse_url)[0], ()):
        parse = getattr(type(values[0]), "fromisoformat", type(values[0]))
        found = [value if value is None else parse(value) for value in found]
    if kind.type == "timestamptz" and warehouse_url.startswith("mysql"):
        found = [value and value.replace(tzinfo=UTC) for value in found]
    assert found == values


def test_publishing_twice_changes_nothing_and_removal_takes_the_metadata_too(warehouse_url):
    loads = {"a": rows([COUNT], [1, 2]), "b": rows([COUNT], [3])}
    assert put(warehouse_url, [COUNT], loads).added == ["a", "b"]
    again = put(warehouse_url, [COUNT], loads)
    assert (again.added, again.row_count) == ([], 3)
    put(warehouse_url, [COUNT], {"b": loads["b"]})
    for table, name in (("shop.sales", "_load"), ("_pytheas.loads", "load"), ("_pytheas.csvw", "load")):
        assert query(warehouse_url, f"SELECT {name} FROM {table}") == [("b",)]


def test_a_failed_load_leaves_everything_as_it_was(warehouse_url):
    put(warehouse_url, [COUNT], {"a": rows([COUNT], [1, 2])})
    wider = [column("n", "decimal", digits=3, decimals=1), column("note", "text")]
    with pytest.raises(PytheasError, match="the store went away"):
        put(warehouse_url, wider, {"b": failing_after(rows(wider, [Decimal("1.5")] * 130_000, ["x"] * 130_000))})
    assert sorted(query(warehouse_url, "SELECT * FROM shop.sales")) == [
        (1, "sales.csv", 0, "a"),
        (2, "sales.csv", 1, "a"),
    ]
    assert query(warehouse_url, "SELECT load FROM _pytheas.loads") == [("a",)]


def test_a_failed_load_with_the_same_columns_leaves_everything_as_it_was(warehouse_url):
    put(warehouse_url, [COUNT], {"a": rows([COUNT], [1])})
    with pytest.raises(LoadError, match="the store went away"):
        put(warehouse_url, [COUNT], {"b": failing_after(rows([COUNT], [2] * 130_000))})
    assert query(warehouse_url, "SELECT n, _load FROM shop.sales") == [(1, "a")]
    assert query(warehouse_url, "SELECT load FROM _pytheas.loads") == [("a",)]


def test_a_failed_first_load_leaves_no_table_and_does_not_block_the_next(warehouse_url):
    with pytest.raises(LoadError, match="the store went away"):
        put(warehouse_url, [COUNT], {"a": failing_after(rows([COUNT], [1]))})
    with warehouse_at(warehouse_url, 1) as warehouse, warehouse.transaction() as sql:
        assert sql.existing([NAME]) == set()
    assert put(warehouse_url, [COUNT], {"a": rows([COUNT], [1])}).row_count == 1


def test_a_crash_between_any_two_writes_is_finished_by_the_next_run(warehouse_url, monkeypatch):
    """Each round changes the table's columns, swaps a load and trims another, and stops one write later."""
    with warehouse_at(warehouse_url, 1) as warehouse, warehouse.transaction() as sql:
        backend, apply = type(sql), type(sql).apply
    first, writes_left = rows([COUNT], list(range(20))), [-1]

    def apply_then_crash(self, change, announce):
        apply(self, change, announce)
        writes_left[0] -= 1
        if not writes_left[0]:
            raise KeyboardInterrupt

    monkeypatch.setattr(backend, "apply", apply_then_crash)
    put(warehouse_url, [COUNT], {"a": first})
    for number in count(1):
        columns = [column("n", "decimal", digits=3, decimals=number), column(f"note_{number}", "text")]
        loads = {"a": first, f"b{number}": rows(columns, [Decimal("0.5")], ["x"])}
        wanted = {"omitted": {"a": list(range(number))}, "gone": ["a"]}
        writes_left[0] = number
        with suppress(KeyboardInterrupt):
            put(warehouse_url, columns, loads, **wanted)
        crashed, writes_left[0] = writes_left[0] == 0, -1
        assert not put(warehouse_url, columns, loads, **wanted).missing
        found = sorted(
            (Decimal(n), *more) for n, *more in query(warehouse_url, f"SELECT n, note_{number} FROM shop.sales")
        )
        assert found == [(Decimal("0.5"), "x"), *((n, None) for n in range(number, 20))]
        ledger = query(warehouse_url, "SELECT load, row_count FROM _pytheas.loads JOIN _pytheas.csvw USING (load)")
        assert sorted(ledger) == [("a", 20 - number), (f"b{number}", 1)]
        if not crashed:
            break
    assert number > 4


@pytest.mark.parametrize(
    ("old", "value", "new", "wanted"),
    [
        (COUNT, 7, column("n", "decimal", digits=30, decimals=2), Decimal(7)),
        (COUNT, -7, column("n", "text"), "-7"),
        (column("n", "decimal", digits=3, decimals=2), Decimal("1.15"), column("n", "float"), 1.15),
        (column("n", "date"), date(2026, 1, 2), column("n", "text"), "2026-01-02"),
        (column("n", "date"), date(2026, 1, 2), column("n", "timestamp"), datetime(2026, 1, 2)),
    ],
    ids=lambda each: getattr(each, "type", ""),
)
def test_a_column_widens_without_reading_its_loads_again(warehouse_url, old, value, new, wanted):
    loads = {"a": rows([old], [value])}
    put(warehouse_url, [old], loads)
    put(warehouse_url, [new], loads, gone=["a"])
    ((found,),) = query(warehouse_url, "SELECT n FROM shop.sales")
    if warehouse_url.startswith("sqlite"):
        found = getattr(type(wanted), "fromisoformat", type(wanted))(found)
    assert (found, type(found)) == (wanted, type(wanted))


def test_a_change_of_type_that_needs_lost_rows_changes_nothing(warehouse_url):
    loads = {"a": rows([amount := column("n", "float")], [1.5])}
    put(warehouse_url, [amount], loads)
    with pytest.raises(UnreadableLoads, match="column n changes") as raised:
        put(warehouse_url, [column("n", "text")], loads, gone=["a"])
    assert (raised.value.loads, query(warehouse_url, "SELECT n FROM shop.sales")) == (["a"], [(1.5,)])


def test_a_column_that_is_added_is_null_in_the_rows_that_stay(warehouse_url):
    wider, moment = [COUNT, column("at", "timestamp")], datetime(2026, 1, 2, 10, 0, 10, 750_000)
    loads = {"a": rows([COUNT], [1]), "b": rows([COUNT], [2])}
    put(warehouse_url, [COUNT], loads)
    change = put(warehouse_url, wider, {"a": loads["a"], "c": rows(wider, [3], [moment])}, gone=["a"])
    assert (change.rows_added, change.rows_removed, change.row_count) == (1, 1, 2)
    found = query(warehouse_url, 'SELECT n, "at" FROM shop.sales ORDER BY 1')
    assert found == [(1, None), (3, moment.isoformat() if warehouse_url.startswith("sqlite") else moment)]


def test_long_names_in_any_alphabet_stay_apart(warehouse_url):
    names = [Name("s" * 63, "t" * 62 + end) for end in "12"] + [Name("склад", "остатки")]
    if warehouse_url.startswith("bigquery"):
        # BigQuery takes any letters in a table's name, but its emulator does not.
        names[-1] = Name("склад", "stock")
    for number, name in enumerate(names):
        put(warehouse_url, [COUNT], {f"load {number}": rows([COUNT], [1] * (number + 1))}, name=name)
    with warehouse_at(warehouse_url, 1) as warehouse, warehouse.transaction() as sql:
        assert ([sql.count(name) for name in names], sql.existing(names)) == ([1, 2, 3], set(names))


def test_a_column_can_go_back_from_text_and_an_unused_one_goes(warehouse_url):
    text = [column("n", "text"), column("junk", "text")]
    loads = {"a": rows([COUNT], [1, 2])}
    put(warehouse_url, text, {**loads, "b": rows(text, ["x"], ["y"])})
    put(warehouse_url, [COUNT], loads)
    assert sorted(query(warehouse_url, "SELECT * FROM shop.sales")) == [
        (1, "sales.csv", 0, "a"),
        (2, "sales.csv", 1, "a"),
    ]


def test_a_dropped_table_leaves_the_ledger_and_can_be_made_again(warehouse_url):
    other = Name("shop", "fees")
    put(warehouse_url, [COUNT], {"a": rows([COUNT], [1])})
    put(warehouse_url, [COUNT], {"b": rows([COUNT], [2])}, name=other)
    with warehouse_at(warehouse_url, 1) as warehouse:
        for _ in range(2):
            with warehouse.transaction() as sql:
                Ledger(sql).drop(NAME)
                assert sql.existing([NAME, other]) == {other}
    for table, name, kept in (("loads", "load", "b"), ("csvw", "load", "b"), ("feeds", "feed", "shop.fees")):
        assert query(warehouse_url, f"SELECT {name} FROM _pytheas.{table}") == [(kept,)]
    assert put(warehouse_url, [COUNT], {"a": rows([COUNT], [1, 2])}).row_count == 2


def test_a_table_that_somebody_else_made_is_left_alone(warehouse_url):
    query(warehouse_url, "CREATE SCHEMA shop")
    query(warehouse_url, "CREATE TABLE shop.sales AS SELECT 7 AS n")
    with pytest.raises(LoadError, match="left alone"):
        put(warehouse_url, [COUNT], {"a": rows([COUNT], [1])})
    with warehouse_at(warehouse_url, 1) as warehouse, warehouse.transaction() as sql:
        Ledger(sql).set_up()
        Ledger(sql).drop(NAME)
    assert query(warehouse_url, "SELECT * FROM shop.sales") == [(7,)]


def test_a_load_loses_rows_without_being_read_and_gets_them_back_by_being_read(warehouse_url):
    loads = {"a": rows([COUNT], list(range(1200)))}
    put(warehouse_url, [COUNT], loads)
    change = put(warehouse_url, [COUNT], loads, {"a": list(range(2, 1200))}, gone=["a"])
    assert (change.rows_removed, change.missing, query(warehouse_url, "SELECT n FROM shop.sales ORDER BY 1")) == (
        1198,
        set(),
        [(0,), (1,)],
    )
    assert query(warehouse_url, "SELECT row_count FROM _pytheas.loads") == [(2,)]
    put(warehouse_url, [COUNT], loads, {"a": list(range(1, 1199))})
    assert query(warehouse_url, "SELECT n FROM shop.sales ORDER BY 1") == [(0,), (1199,)]


def test_rows_that_were_deleted_by_hand_come_back_if_they_can(warehouse_url):
    loads = {"a": rows([COUNT], [1, 2]), "b": rows([COUNT], [3, 4]), "c": rows([COUNT], [5])}
    put(warehouse_url, [COUNT], loads)
    query(warehouse_url, "DELETE FROM shop.sales WHERE n IN (2, 3)")
    change = put(warehouse_url, [COUNT], loads, gone=["b"])
    assert (change.repaired, change.missing) == ({"a"}, {"b"})
    assert query(warehouse_url, "SELECT n FROM shop.sales ORDER BY 1") == [(1,), (2,), (4,), (5,)]


@pytest.mark.parametrize("warehouse_url", ["duckdb", "postgresql", "sqlite", "mysql"], indirect=True)
def test_a_users_index_outlasts_a_change_of_type(warehouse_url):
    loads, wider = {"a": rows([COUNT], [1, 2])}, column("n", "decimal", digits=3, decimals=1)
    put(warehouse_url, [COUNT], loads)
    table = "shop__sales" if warehouse_url.startswith(("sqlite", "mysql")) else "shop.sales"
    query(warehouse_url, f"CREATE INDEX by_file ON {table} (_file)")
    put(warehouse_url, [wider], {"b": rows([wider], [Decimal("1.5")])})
    assert [Decimal(n) for (n,) in query(warehouse_url, "SELECT n FROM shop.sales")] == [Decimal("1.5")]
    with pytest.raises(Exception, match=r"already exists|Duplicate key"):
        query(warehouse_url, f"CREATE INDEX by_file ON {table} (_file)")


# SQLite has no comments, and Snowflake's emulator keeps none: see test_vendor_rules.py.
@pytest.mark.parametrize(
    "warehouse_url", [kind for kind in KINDS if kind not in ("sqlite", "snowflake")], indirect=True
)
def test_titles_and_notes_become_comments(warehouse_url):
    put(warehouse_url, [column("n", "integer", title="It's 100%", unit="£")], {"a": []}, comment="Sales'; --\\\0")
    assert comments(warehouse_url) == ("Sales'; --\\␀", "It's 100%. Unit: £")
    put(warehouse_url, [column("n", "integer", title="Units")], {"a": [], "b": []}, comment="Line\nbreak")
    assert comments(warehouse_url) == ("Line\nbreak", "Units")
    put(warehouse_url, [column("n", "text", title="Units " * 3000)], {"a": []}, comment="Notes 🙂" * 3000)
    assert [text[:6] for text in comments(warehouse_url)] == ["Notes ", "Units "]


def test_a_wide_duckdb_table_gets_its_comments_over_several_loads(tmp_path, monkeypatch):
    monkeypatch.setattr("pytheas_core.warehouse.backends.duckdb._COPIED_FOR_COMMENTS", 4 * 7)
    url, columns = f"duckdb:///{tmp_path}/w.duckdb", [column(name, "integer", title=name.upper()) for name in "abcd"]
    counted = "SELECT count(comment) FROM duckdb_columns() WHERE NOT internal"
    put(url, columns, {"a": []})
    assert query(url, counted) == [(4,)]
    put(url, columns, {"a": [], "b": []})
    assert query(url, counted) == [(7,)]


@pytest.mark.parametrize("width", [1_200, 2_100])
def test_a_table_too_wide_for_postgresql_is_no_outage(postgres_url, width):
    columns = [column(f"n{at}", "integer", digits=3) for at in range(width)]
    with pytest.raises(LoadError, match="too wide"):
        put(postgres_url, columns, {"a": rows(columns, *[[1]] * width)})
