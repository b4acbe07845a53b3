"""Work on the batches of one file in threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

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
