"""A merge needs every row to have a key of its own."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from pytheas_core.doubts import Doubt, Option
from pytheas_core.feeds.fingerprints import row_hashes, thinned
from pytheas_core.hints import Hints
from pytheas_core.tables.reading import TableReading


def key_doubt(table: TableReading, batches: Iterable[pa.RecordBatch], key: Sequence[str]) -> Doubt | None:
    names = [column.name for column in table.columns]
    if missing := [name for name in key if name not in names]:
        return _doubt(f"The merge key needs the column {missing[0]}, but this table has {', '.join(names[:20])}.")
    hashes = []
    for batch in batches:
        for name in key:
            if batch[name].null_count:
                rows = batch["_row"].filter(batch[name].is_null()).to_pylist()
                return _doubt(f"Row {rows[0]} has no {name}, which is part of the merge key.", tuple(rows[:20]))
        hashes.append(row_hashes(batch, key))
    if repeats := table.row_count - len(np.unique(thinned(hashes, 0))):
        return _doubt(f"The merge key ({', '.join(key)}) is not unique: {repeats:,} of its values come again.")
    return None


def _doubt(message: str, rows: tuple[int, ...] = ()) -> Doubt:
    answer = Option("Load every row as it is", Hints(answers={"merge_key": "load"}))
    return Doubt(kind="merge_key", message=message, rows=rows, options=(answer,))
