"""Run work on every core: many files in processes, and the batches of one file in threads."""

import atexit
import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Starting the workers costs about as much as reading this many small files.
MIN_ITEMS_FOR_POOL = 64
# Each thread holds a batch or two, so this bounds memory as well.
THREADS = min(os.cpu_count() or 1, 4)


def on_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int = THREADS) -> Iterator[Result]:
    """Yield `work(item)` for each item, in order, computing only a few ahead.

    The threads run at once while they are in Arrow or NumPy, which release the GIL.
    """
    items = iter(items)
    # Most files are one batch, which is not worth a thread.
    if len(first := list(islice(items, 2))) < 2:
        yield from map(work, first)
        return
    with ThreadPoolExecutor(threads) as pool:
        ahead: deque[Future[Result]] = deque()
        for item in chain(first, items):
            ahead.append(pool.submit(work, item))
            if len(ahead) > threads + 1:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()


def each(work: Callable[[Item], Result], items: Sequence[Item], workers: int | None = None) -> Iterator[Result]:
    """Yield `work(item)` for each item, in order, using worker processes if there are enough items.

    `workers` defaults to one for each core. `work` and `items` must pickle.
    """
    return _in_pool(work, items, workers) if _is_worth_a_pool(len(items), workers) else map(work, items)


def apart(work: Callable[[Item], Result], item: Item) -> Result:
    """Return `work(item)`, computed in another process. Raises `BrokenExecutor` if that process dies."""
    from joblib import Parallel, delayed

    result: Result = Parallel(2)([delayed(work)(item)])[0]
    return result


def _is_worth_a_pool(items: int, workers: int | None) -> bool:
    return items >= MIN_ITEMS_FOR_POOL and workers != 1


def _in_pool(work: Callable[[Item], Result], items: Sequence[Item], workers: int | None) -> Iterator[Result]:
    from joblib import Parallel, delayed

    pool = Parallel(workers or -1, return_as="generator", initializer=reduce_garbage_collection)
    results: Iterator[Result] = pool(delayed(work)(item) for item in items)
    return results


def reduce_garbage_collection() -> None:
    """Make the garbage collector run rarely. Call this only in a process that Pytheas owns.

    Nearly all objects are long-lived modules and catalog rows. Searching them for cycles, during the run and again at
    exit, takes a fifth of a short run.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
