"""Look up which of a feed's tables have each of some rows."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from pytheas_core.feeds.fingerprints import Fingerprints, Hashes

Ids = NDArray[np.int64]


class RowIndex:
    """Sorted runs that merge as they grow, so that a batch of files takes n log n time and not n squared."""

    def __init__(self, tables: Mapping[int, Fingerprints]) -> None:
        self._runs: list[tuple[Hashes, Ids]] = []
        # Of the tables that only a sample stands for.
        self.thinning: dict[int, int] = {}
        self.add(tables)

    def add(self, tables: Mapping[int, Fingerprints]) -> None:
        self.thinning.update({table: rows.thinning for table, rows in tables.items() if rows.thinning})
        parts = [(rows.hashes, np.full(len(rows.hashes), table)) for table, rows in tables.items()]
        size = sum(len(hashes) for hashes, _ in parts)
        while self._runs and len(self._runs[-1][0]) <= size:
            parts.append(self._runs.pop())
            size += len(parts[-1][0])
        if size:
            hashes, owners = (np.concatenate(side) for side in zip(*parts, strict=True))
            order = np.argsort(hashes)
            self._runs.append((hashes[order], owners[order]))

    def remove(self, table: int) -> None:
        self.thinning.pop(table, None)
        self._runs = [(hashes[owners != table], owners[owners != table]) for hashes, owners in self._runs]

    def find(self, wanted: Hashes) -> tuple[Ids, Ids]:
        """Every match, as the place in `wanted` and the table that has the row."""
        places, tables = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for hashes, owners in self._runs:
            first = np.searchsorted(hashes, wanted)
            if len(hashes) and (hashes.take(first, mode="clip") == wanted).any():
                counts = np.searchsorted(hashes, wanted, "right") - first
                places.append(np.repeat(np.arange(len(wanted)), counts))
                tables.append(owners[np.repeat(first - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())])
        return np.concatenate(places), np.concatenate(tables)
