"""A long column that repeats itself is kept as its distinct values, and for each row the id of one.

Most columns of a large file are such. Whatever is worked out from a value is then worked out once, and the rows take a
tenth of the room. A batch that may have such columns is called coded. They are Arrow's dictionary arrays.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pytheas_core.arrays.buffers import Integers, to_arrow, to_numpy

MIN_ENCODED_ROWS = 4096
# Coding is tried where a sample suggests that each value comes this often.
_REPEATS = 8
_SAMPLE = 1024


def encode_batch(batch: pa.RecordBatch) -> pa.RecordBatch:
    if len(batch) < MIN_ENCODED_ROWS:
        return batch
    return pa.RecordBatch.from_arrays(list(map(_encoded, batch.columns)), batch.schema.names)


def _encoded(column: pa.Array) -> pa.Array:
    most = len(column) / _REPEATS
    in_sample = -most * math.expm1(-_SAMPLE / most)
    if column.null_count or len(column[:_SAMPLE].unique()) > in_sample:
        return column
    coded = column.dictionary_encode()
    if 2 * len(coded.dictionary) > len(column):
        return column
    return dictionary_array(coded.dictionary, to_numpy(coded.indices, np.int32))


def decode_batch(batch: pa.RecordBatch) -> pa.RecordBatch:
    if not any(map(pa.types.is_dictionary, batch.schema.types)):
        return batch
    return pa.RecordBatch.from_arrays(list(map(decode_column, batch.columns)), batch.schema.names)


def slice_batch(batch: pa.RecordBatch, start: int, count: int) -> pa.RecordBatch:
    """A few rows are quicker to deal with as they are than with the values of all the others."""
    some = batch if count >= len(batch) and not start else batch.slice(start, count)
    return decode_batch(some) if len(some) < MIN_ENCODED_ROWS <= len(batch) else some


def concat_columns(columns: Iterable[pa.Array]) -> pa.Array:
    """All the cells, a column after another."""
    return pa.concat_arrays(list(map(decode_column, columns)))


def decode_column(column: pa.Array) -> pa.Array:
    return column.dictionary_decode() if isinstance(column, pa.DictionaryArray) else column


def values_and_indices(column: pa.Array) -> tuple[pa.Array, Integers | None]:
    """A plain column has no ids. After a slice or a filter, some of the values may be no row's."""
    if not isinstance(column, pa.DictionaryArray):
        return column, None
    return column.dictionary, to_numpy(column.indices, np.dtype(f"i{column.type.bit_width // 8}").type)


def dictionary_array(values: pa.Array, ids: Integers) -> pa.Array:
    narrow = ids.astype(np.min_scalar_type(-len(values) - 1), copy=False)
    return pa.DictionaryArray.from_arrays(to_arrow(narrow), values, safe=False)


def map_distinct(work: Callable[[pa.Array], NDArray[Any]], column: pa.Array) -> NDArray[Any]:
    """What `work` gives for each row."""
    values, ids = values_and_indices(column)
    return work(values) if ids is None else work(values).take(ids)
