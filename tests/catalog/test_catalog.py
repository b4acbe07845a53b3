import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from pytheas_core.catalog.catalog import HEAD, MIGRATIONS, Catalog
from pytheas_core.catalog.models import Base
from pytheas_core.databases import engine_for
from pytheas_core.errors import PytheasError, Unavailable
from tests.site import query, sales


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else str(tmp_path / "a?b.sqlite")


def test_the_migrations_give_the_models(url):
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == HEAD
    with engine_for(url, 1, pooled=False).begin() as connection:
        alembic = Config(attributes={"connection": connection})
        alembic.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(alembic, "head")
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_new_catalog_is_as_the_last_migration_leaves_one(url):
    with Catalog(url).read() as session:
        assert MigrationContext.configure(session.connection()).get_current_revision() == HEAD
        assert compare_metadata(MigrationContext.configure(session.connection()), Base.metadata) == []


def test_a_catalog_from_a_newer_release_is_refused(url):
    with Catalog(url).write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(PytheasError, match="newer Pytheas"):
        Catalog(url)


def test_it_shares_a_database_with_other_users_of_alembic(postgres_url):
    query(postgres_url, "CREATE TABLE alembic_version AS SELECT 'theirs' AS version_num")
    Catalog(postgres_url)
    assert query(postgres_url, "SELECT * FROM public.alembic_version") == [("theirs",)]


def test_a_wrong_password_is_not_repeated(postgres, postgres_url):
    with pytest.raises(Unavailable, match="cannot be used") as refusal:
        Catalog(postgres_url.replace(postgres.password, "wr0ng-Secret"))
    assert "wr0ng" not in str(refusal.value)


def test_nul_in_a_cell_stops_neither_catalog_nor_warehouse(site, postgres_url):
    site.configure(catalog=postgres_url, warehouse=postgres_url)
    site.ingest({"shop/sales.csv": sales(range(400)).replace("Hinge", "Hin\0ge", 1).replace("399.25", "3\0x")})
    site.answer()
    assert site.query("SELECT item FROM shop.sales WHERE _row = 2") == [("Hin␀ge",)]
