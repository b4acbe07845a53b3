"""Set operations on fingerprints. NumPy's own take many seconds on a few million distinct values."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from pytheas_core.arrays import to_arrow, to_mask, to_numpy

Mask = NDArray[np.bool_]
Places = NDArray[np.intp]
Codes = NDArray[np.uint64] | NDArray[np.int64]


def is_in(values: Codes, others: Codes) -> Mask:
    """Which of the values are among the others."""
    if not (len(values) and len(others)):
        return np.zeros(len(values), bool)
    return to_mask(pc.is_in(to_arrow(values), to_arrow(others)))


def pairs(one: Codes, other: Codes) -> tuple[Places, Places]:
    """The places of the values that both sides have, in the order of the first. Neither side has a value twice."""
    if not (len(one) and len(other)):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    found = pc.index_in(to_arrow(one), to_arrow(other))
    places = np.flatnonzero(to_mask(found.is_valid()))
    return places, to_numpy(found, np.int32)[places].astype(np.intp)


def distinct(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Each value once, in order."""
    ordered = np.sort(values)
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first]


def count_repeats(values: NDArray[np.uint64]) -> int:
    """How many of the values have come before."""
    return len(values) - len(distinct(values))
