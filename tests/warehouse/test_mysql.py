"""What is particular to MariaDB and MySQL."""

import pytest

from pytheas_core.errors import PytheasError, Unavailable
from pytheas_core.warehouse import LoadError
from tests.warehouse.clients import query
from tests.warehouse.test_contract import COUNT, column, put, rows

WIDER = column("n", "decimal", digits=3, decimals=1)


@pytest.fixture
def url(mariadb):
    put(url := mariadb.new_database(), [COUNT], {"a": rows([COUNT], [1, 2])})
    return url


def test_every_table_is_in_the_urls_database_and_no_staging_table_stays(url):
    put(url.replace("mysql:", "mariadb+pymysql:"), [WIDER], {"a": []})
    ledger = {f"_pytheas__{name}" for name in ("feeds", "loads", "csvw", "pending")}
    assert {name for (name,) in query(url, "SHOW TABLES")} == {*ledger, "shop__sales"}
    with pytest.raises(PytheasError, match="Name a database"):
        put(url.rpartition("/")[0], [COUNT], {})


def test_a_users_column_and_view_outlast_a_change_of_type(url):
    query(url, "ALTER TABLE shop.sales ADD checked TEXT")
    query(url, "UPDATE shop__sales SET checked = 'yes' WHERE n = 2")
    query(url, "CREATE VIEW checked AS SELECT n FROM shop.sales WHERE checked = 'yes'")
    put(url, [WIDER], {"a": rows([COUNT], [1, 2])})
    assert [str(n) for (n,) in query(url, "SELECT n FROM checked")] == ["2.0"]


def test_a_trigger_is_never_lost(url):
    query(url, "CREATE TRIGGER audit AFTER INSERT ON shop__sales FOR EACH ROW SET @seen = 1")
    with pytest.raises(LoadError, match="trigger or foreign key audit"):
        put(url, [WIDER], {"a": []})


def test_a_row_that_the_server_would_skip_fails_the_load(url):
    query(url, "CREATE UNIQUE INDEX once ON shop__sales (n)")
    with pytest.raises(LoadError, match="Duplicate entry"):
        put(url, [COUNT], {"a": rows([COUNT], [1, 2]), "b": rows([COUNT], [3, 2])})
    assert query(url, "SELECT n FROM shop.sales ORDER BY 1") == [(1,), (2,)]


def test_a_table_that_is_too_wide_is_no_outage(url):
    columns = [column(f"n{at}", "integer") for at in range(1100)]
    with pytest.raises(LoadError, match="too wide"):
        put(url, columns, {"b": rows(columns, *[[1]] * 1100)})


def test_a_server_without_local_files_and_a_wrong_password_are_named(url, mariadb):
    with pytest.raises(Unavailable, match="Access denied") as raised:
        put(url.replace("kept-0ut", "kept-0ff"), [COUNT], {})
    assert "kept-0" not in str(raised.value)
    mariadb.run("SET GLOBAL local_infile = OFF")
    try:
        with pytest.raises(LoadError, match="local_infile"):
            put(url, [COUNT], {"b": rows([COUNT], [3])})
    finally:
        mariadb.run("SET GLOBAL local_infile = ON")
