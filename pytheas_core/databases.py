"""What the catalog and the warehouses share: SQLAlchemy engines, and a limit on the parameters of a statement."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from pytheas_core.errors import PytheasError, Unavailable
from pytheas_core.urls import explain, public

Value = TypeVar("Value")


def parse_url(location: str) -> URL:
    """The parts of a database's URL."""
    try:
        return make_url(location)
    except (ArgumentError, ValueError):
        raise PytheasError(f"Cannot read {public(location)} as scheme://user:password@host:port/database.") from None


def engine_for(location: str, wait_seconds: float, *, pooled: bool) -> Engine:
    """An engine for a URL or an SQLite file. On SQLite, the execution option `writing` takes the lock at once."""
    options: dict[str, Any] = {"hide_parameters": True} | (
        {"pool_pre_ping": True} if pooled else {"poolclass": NullPool}
    )
    try:
        url = parse_url(location) if "://" in location else URL.create("sqlite", database=location)
        # From SQLAlchemy 2.1, a URL that names no driver means psycopg 3.
        if url.drivername in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg2")
        if url.get_backend_name() == "postgresql":
            url = url.update_query_dict({"connect_timeout": "10", **url.query})
        if url.get_backend_name() != "sqlite":
            return create_engine(url, **options)
    except (ArgumentError, ImportError, ValueError) as error:
        raise PytheasError(
            f"Cannot use {public(location)}: {explain(error, location)}. Check the URL, and install its driver."
        ) from None

    folder = Path(url.database or "").parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Unavailable(f"Cannot create the folder {folder}: {error.strerror}. Choose another.") from None
    # Python's sqlite3 would otherwise leave schema changes and reads outside the transaction.
    engine = create_engine(url, connect_args={"timeout": wait_seconds, "isolation_level": None}, **options)

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writing") else "BEGIN")

    return engine


def in_groups(values: Iterable[Value], size: int = 500) -> Iterator[list[Value]]:
    """The values in lists of at most `size`, since databases limit the parameters of a statement."""
    remaining = iter(values)
    while group := list(islice(remaining, size)):
        yield group
