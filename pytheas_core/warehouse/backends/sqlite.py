"""SQLite, which has no schemas, would round decimals to floats, and casts times to numbers when it changes a column."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import TypeEngine

from pytheas_core.errors import PytheasError
from pytheas_core.model import Column
from pytheas_core.urls import public
from pytheas_core.warehouse.backends._sqlalchemy import AnyDatabase, Statements
from pytheas_core.warehouse.capabilities import Capabilities


def connect(url: str, wait_seconds: float) -> AnyDatabase:
    """The SQLite file at `sqlite:///path`."""
    if url.endswith((":memory:", "://")):
        raise PytheasError(f"The warehouse {public(url)} would forget every load. Name a file.")
    return AnyDatabase(url, wait_seconds, SQLiteStatements)


class AsText(sa.TypeDecorator[Any]):
    """Stores a decimal, date or time as its exact text."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        if value is None:
            return None
        return value.isoformat() if hasattr(value, "isoformat") else f"{value:f}"


class SQLiteStatements(Statements):
    """A `Transaction` on SQLite."""

    capabilities = Capabilities(
        commits="anything", has_schemas=False, lacks_types=("decimal", "date", "time", "timestamp", "timestamptz")
    )
    rows_in_json = "SELECT loads.key, numbers.value FROM json_each(:rows) AS loads, json_each(loads.value) AS numbers"

    def type(self, column: Column) -> TypeEngine[Any]:
        return AsText() if column.type in self.capabilities.lacks_types else super().type(column)
