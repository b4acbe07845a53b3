"""Where rows go.

`warehouse_at` finds the backend for a URL. `publish` makes one table hold the loads that it should, on any backend,
and keeps the `Ledger` of them in step with it.
"""

from pytheas_core.warehouse.capabilities import Name
from pytheas_core.warehouse.columns import LINEAGE, VISIBLE_NUL, widen
from pytheas_core.warehouse.interface import LoadError, TableChange, Transaction, Warehouse
from pytheas_core.warehouse.ledger import LOADS, Ledger, LedgerEntry, OwnedTable
from pytheas_core.warehouse.publishing import (
    Load,
    LoadSource,
    Published,
    UnreadableLoads,
    WantedLoad,
    WantedTable,
    publish,
)
from pytheas_core.warehouse.registry import warehouse_at
from pytheas_core.warehouse.rows import cast_to

__all__ = [
    "LINEAGE",
    "LOADS",
    "VISIBLE_NUL",
    "Ledger",
    "LedgerEntry",
    "Load",
    "LoadError",
    "LoadSource",
    "Name",
    "OwnedTable",
    "Published",
    "TableChange",
    "Transaction",
    "UnreadableLoads",
    "WantedLoad",
    "WantedTable",
    "Warehouse",
    "cast_to",
    "publish",
    "warehouse_at",
    "widen",
]
