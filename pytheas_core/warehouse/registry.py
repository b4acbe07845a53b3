"""Find the backend that a warehouse's URL names."""

import re
from importlib import import_module

from pytheas_core.errors import PytheasError
from pytheas_core.urls import public
from pytheas_core.warehouse.interface import Warehouse

# Each has passed the contract suite and the kill test, and has a module of its name in `backends`.
_BACKENDS = {
    "duckdb": "a DuckDB file",
    "postgresql": "postgresql://",
    "sqlite": "sqlite:///",
    "mysql": "mysql:// or mariadb://",
    "delta": "delta+URL",
    "iceberg": "iceberg+PATH or iceberg://CATALOG",
    "snowflake": "snowflake://",
    "bigquery": "bigquery://",
}
_OTHER_NAMES = {"postgres": "postgresql", "mariadb": "mysql"}
# A single letter before a colon is a drive.
_SCHEME = re.compile(r"(delta|iceberg)\+|([a-z]\w+)(?:[+-][\w+-]*)?:", re.IGNORECASE)


def warehouse_at(url: str, wait_seconds: float) -> Warehouse:
    """The warehouse at a URL, not yet open. A plain path is a DuckDB file, and only the one backend is imported."""
    # DuckDB's own prefixes, such as md: and ducklake:, name no file.
    match = _SCHEME.match(url.removeprefix("duckdb:///"))
    scheme = (match[1] or match[2]).lower() if match else "duckdb"
    if (name := _OTHER_NAMES.get(scheme, scheme)) not in _BACKENDS:
        raise PytheasError(
            f"Pytheas cannot load {public(url)}, since it has not been tested on {scheme}. "
            f"The warehouse can be {', '.join(_BACKENDS.values())}. For a local file of that name, start with ./"
        )
    try:
        backend = import_module(f"pytheas_core.warehouse.backends.{name}")
    except ModuleNotFoundError as error:
        raise PytheasError(f"Cannot load {public(url)}: {error}. Install pytheas-dagster[{name}].") from None
    warehouse: Warehouse = backend.connect(url, wait_seconds)
    return warehouse
