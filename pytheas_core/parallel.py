"""Work with every core: on many files in processes, and on the batches of one file in threads."""

import atexit
import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Starting the workers costs about as much as reading this many small files.
WORTH_A_POOL = 64
# Each thread holds a batch or two, so this bounds memory as well.
THREADS = min(os.cpu_count() or 1, 4)


def on_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int = THREADS) -> Iterator[Result]:
    """`map`, in order and only a few items ahead. Arrow and NumPy let the threads run at once."""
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
    """`map`, in order, on `workers` processes or on one for each core. `work` and `items` must pickle."""
    return _in_pool(work, items, workers) if _is_worth_a_pool(len(items), workers) else map(work, items)


def each_in_runs(
    work: Callable[[Sequence[Item]], Iterable[Result]], runs: Sequence[Sequence[Item]]
) -> Iterator[Result]:
    """As `each`, for work that takes a run of items and gives a result for each."""
    items = sum(map(len, runs))
    if _is_worth_a_pool(items, None):
        from joblib import cpu_count

        if (cores := cpu_count()) > 1:
            # With several runs each, the workers end at about one time.
            longest = items // (4 * cores) + 1
            runs = [run[start : start + longest] for run in runs for start in range(0, len(run), longest)]
            return chain.from_iterable(_in_pool(partial(_listed, work), runs, None))
    return chain.from_iterable(map(work, runs))


@contextmanager
def starting_workers(module: str, items: int, workers: int | None = None) -> Iterator[None]:
    """Meanwhile, have the processes that `each` will use for so many items import the module of their work."""
    modules = [module] * (workers or THREADS)
    started = _in_pool(_prepare_worker, modules, workers) if _is_worth_a_pool(items, workers) else ()
    try:
        yield
    finally:
        deque(started, maxlen=0)


@contextmanager
def meanwhile(work: Callable[[], object]) -> Iterator[None]:
    """Do on another thread what only saves time later. If it fails, it will fail again where it is needed."""
    with ThreadPoolExecutor(1) as thread:
        thread.submit(work)
        yield


def apart(work: Callable[[Item], Result], item: Item) -> Result:
    """Do the work in another process. Raises `BrokenExecutor` if that process dies."""
    from joblib import Parallel, delayed

    result: Result = Parallel(2)([delayed(work)(item)])[0]
    return result


def _is_worth_a_pool(items: int, workers: int | None) -> bool:
    return items >= WORTH_A_POOL and workers != 1


def _in_pool(work: Callable[[Item], Result], items: Sequence[Item], workers: int | None) -> Iterator[Result]:
    from joblib import Parallel, delayed

    pool = Parallel(workers or -1, return_as="generator", initializer=collect_seldom)
    results: Iterator[Result] = pool(delayed(work)(item) for item in items)
    return results


def _listed(work: Callable[[Item], Iterable[Result]], item: Item) -> list[Result]:
    return list(work(item))


def collect_seldom() -> None:
    """For a process of our own. Imports and catalog rows are nearly all the objects that it has, and searching them
    for cycles, as they pile up and again on the way out, takes a fifth of a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _prepare_worker(module: str) -> None:
    import_module(module)
    # The pool has its workers search for cycles every second.
    gc.freeze()
