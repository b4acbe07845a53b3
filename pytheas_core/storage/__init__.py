"""Where bytes are kept: the drop locations that files arrive in, and the store of their copies and staged rows."""

from pytheas_core.storage.connectors import Entry
from pytheas_core.storage.copying import copy_drops
from pytheas_core.storage.locations import Location, NoSuchLocation
from pytheas_core.storage.staged_rows import (
    NewlyStaged,
    RowsGone,
    compute_vectors,
    id_hashes,
    profile_staged,
    stage,
    staged_batches,
)
from pytheas_core.storage.store import Store

__all__ = [
    "Entry",
    "Location",
    "NewlyStaged",
    "NoSuchLocation",
    "RowsGone",
    "Store",
    "compute_vectors",
    "copy_drops",
    "id_hashes",
    "profile_staged",
    "stage",
    "staged_batches",
]
