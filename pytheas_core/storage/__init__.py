"""Where bytes are kept: the drop locations that files arrive in, and the store of their copies and staged rows."""

from pytheas_core.storage.locations import Entry, Location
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
    "RowsGone",
    "Store",
    "compute_vectors",
    "id_hashes",
    "profile_staged",
    "stage",
    "staged_batches",
]
