"""PostgreSQL as teams run it: replicated, pooled, with narrow roles and with timeouts."""

import time
import uuid

import pytest

from pytheas_core.pipeline.loading import feed_loads
from pytheas_core.warehouse import LoadError
from tests.servers import running_pgbouncer
from tests.site import query, sales
from tests.warehouse.test_contract import COUNT, column, put, rows


def load_and_correct(site, url):
    site.configure(catalog=url, warehouse=url)
    for numbers in (range(8), range(9)):
        site.ingest({"shop/sales.csv": sales(numbers)})
        assert (site.report.errors, site.orders()) == ([], list(numbers))


def test_a_publication_of_all_tables_does_not_stop_a_load(site, postgres_url):
    query(postgres_url, "CREATE PUBLICATION everything FOR ALL TABLES")
    load_and_correct(site, postgres_url)


def test_a_publication_may_come_after_the_tables(postgres_url):
    put(postgres_url, [COUNT], {"a": rows([COUNT], [1])})
    query(postgres_url, "CREATE PUBLICATION everything FOR ALL TABLES")
    assert put(postgres_url, [flag := column("n", "boolean")], {"b": rows([flag], [True])}).row_count == 1


def test_nothing_leaks_through_a_pooler(site, postgres, postgres_url):
    with running_pgbouncer(postgres) as port:
        pooled = postgres_url.replace(f":{postgres.port}/", f":{port}/")
        load_and_correct(site, pooled)
        settings = "SELECT current_setting('search_path'), current_setting('lock_timeout')"
        assert {query(pooled, settings)[0] for _ in range(8)} == {('"$user", public', "0")}


def test_a_role_needs_only_to_own_its_schemas(site, postgres_url):
    role = f"loader_{uuid.uuid4().hex}"
    query(postgres_url, f"CREATE ROLE {role} LOGIN PASSWORD 'narrow'")
    narrow = f"postgresql://{role}:narrow@{postgres_url.partition('@')[2]}"
    with pytest.raises(LoadError, match="may not create the schema _pytheas") as raised:
        put(narrow, [COUNT], {})
    query(postgres_url, str(raised.value).partition("run: ")[2])
    for schema in ("pytheas_catalog", "shop"):
        query(postgres_url, f"CREATE SCHEMA {schema} AUTHORIZATION {role}")
    load_and_correct(site, narrow)


def test_a_load_may_idle_for_longer_than_the_server_allows(site, postgres_url, monkeypatch):
    database, available = postgres_url.rpartition("/")[2], feed_loads.FeedLoads.available
    query(postgres_url, f"ALTER DATABASE {database} SET idle_in_transaction_session_timeout = '1s'")
    monkeypatch.setattr(feed_loads.FeedLoads, "available", lambda *given: time.sleep(1.2) or available(*given))
    load_and_correct(site, postgres_url)
