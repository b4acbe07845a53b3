"""Run work on every core: many files on `workers`, each a child `process`, and one file's batches on `threads`."""

from pytheas_core.parallel.process import reduce_garbage_collection
from pytheas_core.parallel.threads import THREADS, on_threads
from pytheas_core.parallel.workers import MIN_ITEMS_FOR_POOL, Workers, each

__all__ = ["MIN_ITEMS_FOR_POOL", "THREADS", "Workers", "each", "on_threads", "reduce_garbage_collection"]
