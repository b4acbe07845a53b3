"""The array types of this package, and a few operations on arrays whose first index is the line."""

from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
# The networks compute in single precision.
Matrix = NDArray[np.float32]

Value = TypeVar("Value", bound=np.generic)


def count_cells(tests: Bools) -> Ints:
    """Return the number of true values along the last index."""
    # Where rows are short, a product is several times quicker than a sum.
    return (tests @ ones(tests.shape[-1])).astype(np.int64)


@lru_cache(maxsize=128)
def ones(length: int) -> Matrix:
    """Return a cached vector of ones, which the caller must not change."""
    return np.ones(length, np.float32)


def of_line_above(values: NDArray[Value], edge: int = 0) -> NDArray[Value]:
    """Return, for each line, the value of the line above it. The first line gets `edge`."""
    shifted = np.empty(values.shape, values.dtype)
    shifted[:1], shifted[1:] = edge, values[:-1]
    return shifted


def of_line_below(values: NDArray[Value], edge: int = 0) -> NDArray[Value]:
    """Return, for each line, the value of the line below it. The last line gets `edge`."""
    shifted = np.empty(values.shape, values.dtype)
    shifted[:-1], shifted[-1:] = values[1:], edge
    return shifted


def running_sum(values: NDArray[Any], window: int | None = None) -> Ints:
    """Return, for each line, the sum of its value and those above it, over at most `window` lines."""
    sums: Ints = np.add.accumulate(values, dtype=np.int64)
    if window is not None:
        sums[window:] = sums[window:] - sums[:-window]
    return sums
