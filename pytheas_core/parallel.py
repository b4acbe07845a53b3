"""Work on many files with every core."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Starting the workers costs about as much as reading this many small files.
WORTH_A_POOL = 64


def each(work: Callable[[Item], Result], items: Sequence[Item], workers: int | None = None) -> Iterator[Result]:
    """`map`, in order, on `workers` processes or on one for each core. `work` and `items` must pickle."""
    if len(items) < WORTH_A_POOL or workers == 1:
        return map(work, items)
    from joblib import Parallel, delayed

    results: Iterator[Result] = Parallel(workers or -1, return_as="generator")(delayed(work)(item) for item in items)
    return results


def apart(work: Callable[[Item], Result], item: Item) -> Result:
    """Do the work in another process. Raises `BrokenExecutor` if that process dies."""
    from joblib import Parallel, delayed

    result: Result = Parallel(2)([delayed(work)(item)])[0]
    return result
