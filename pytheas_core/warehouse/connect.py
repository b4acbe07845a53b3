"""Choose the warehouse that a URL names."""

from pathlib import Path

from pytheas_core.errors import PytheasError
from pytheas_core.urls import public
from pytheas_core.warehouse.interface import Warehouse


def warehouse_at(url: str, wait_seconds: float) -> Warehouse:
    """A path or `duckdb:///path` is DuckDB. Anything else goes through SQLAlchemy."""
    scheme, _, rest = url.partition("://")
    if scheme == "duckdb" or not rest:
        from pytheas_core.warehouse.duckdb import DuckDB

        path = rest.removeprefix("/") if scheme == "duckdb" else url
        if not path or ":memory:" in path or " password=" in path:
            raise PytheasError("The warehouse must be a DuckDB file, or a URL such as postgresql://host/database.")
        return DuckDB(Path(path).expanduser().resolve(), wait_seconds)
    if scheme in ("postgres", "postgresql", "postgresql+psycopg2"):
        from pytheas_core.warehouse.postgresql import PostgreSQL

        return PostgreSQL(url, wait_seconds)
    if rest.endswith(":memory:"):
        raise PytheasError(f"The warehouse {public(url)} would forget every load. Name a file.")
    from pytheas_core.warehouse.sqlalchemy import AnyDatabase

    return AnyDatabase(url, wait_seconds)
