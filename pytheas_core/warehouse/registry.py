"""Find the backend that a warehouse's URL names."""

from importlib import import_module
from pkgutil import iter_modules

from pytheas_core.warehouse import backends
from pytheas_core.warehouse.interface import Warehouse

_OTHER_NAMES = {"postgres": "postgresql", "postgresql+psycopg2": "postgresql"}


def warehouse_at(url: str, wait_seconds: float) -> Warehouse:
    """The warehouse at a URL, not yet open. A plain path is a DuckDB file, and only the one backend is imported."""
    scheme = url.partition("://")[0] if "://" in url else "duckdb"
    name = _OTHER_NAMES.get(scheme, scheme)
    known = {module.name for module in iter_modules(backends.__path__) if not module.name.startswith("_")}
    backend = import_module(f"{backends.__name__}.{name if name in known else '_sqlalchemy'}")
    warehouse: Warehouse = backend.connect(url, wait_seconds)
    return warehouse
