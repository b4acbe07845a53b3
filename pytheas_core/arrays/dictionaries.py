"""Dictionary-encode long columns that repeat their values, and function on columns whether or not they are encoded.

Most columns of a large file repeat their values. Once encoded, each distinct value is checked and converted only once,
and the rows take about a tenth of the memory.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pytheas_core.arrays.buffers import Integers, to_arrow, to_numpy

# A shorter batch is quicker to process as it is.
MIN_ENCODED_ROWS = 4096
# A column is encoded if a sample suggests that each of its values occurs this often.
_MIN_REPEATS = 8
_SAMPLE_ROWS = 1024


def encode_batch(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Return the batch with its repetitive columns dictionary-encoded. A short batch is returned unchanged."""
    if len(batch) < MIN_ENCODED_ROWS:
        return batch
    return pa.RecordBatch.from_arrays(list(map(_encode_column, batch.columns)), batch.schema.names)


def _encode_column(column: pa.Array) -> pa.Array:
    max_distinct = len(column) / _MIN_REPEATS
    # How many distinct values the sample would hold if the column had `max_distinct`, evenly spread.
    expected_in_sample = -max_distinct * math.expm1(-_SAMPLE_ROWS / max_distinct)
    if column.null_count or len(column[:_SAMPLE_ROWS].unique()) > expected_in_sample:
        return column
    encoded = column.dictionary_encode()
    if 2 * len(encoded.dictionary) > len(column):
        return column
    return dictionary_array(encoded.dictionary, to_numpy(encoded.indices, np.int32))


def decode_batch(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Return the batch with no dictionary-encoded columns."""
    if not any(map(pa.types.is_dictionary, batch.schema.types)):
        return batch
    return pa.RecordBatch.from_arrays(list(map(decode_column, batch.columns)), batch.schema.names)


def slice_batch(batch: pa.RecordBatch, start: int, count: int) -> pa.RecordBatch:
    """Return `count` rows from `start`. A short slice is decoded, so that it does not carry the whole dictionary."""
    part = batch if count >= len(batch) and not start else batch.slice(start, count)
    return decode_batch(part) if len(part) < MIN_ENCODED_ROWS <= len(batch) else part


def concat_columns(columns: Iterable[pa.Array]) -> pa.Array:
    """Return the cells of all the columns as one decoded array, one column after another."""
    return pa.concat_arrays(list(map(decode_column, columns)))


def decode_column(column: pa.Array) -> pa.Array:
    """Return the column's values in full, whether or not it is dictionary-encoded."""
    return column.dictionary_decode() if isinstance(column, pa.DictionaryArray) else column


def values_and_indices(column: pa.Array) -> tuple[pa.Array, Integers | None]:
    """Return a column's dictionary and indices, or the column itself and None if it is not encoded.

    After a slice or a filter, the dictionary may hold values that no row uses.
    """
    if not isinstance(column, pa.DictionaryArray):
        return column, None
    return column.dictionary, to_numpy(column.indices, np.dtype(f"i{column.type.bit_width // 8}").type)


def dictionary_array(values: pa.Array, indices: Integers) -> pa.Array:
    """Return a dictionary-encoded array, with its indices in the narrowest integer type that fits."""
    narrow = indices.astype(np.min_scalar_type(-len(values) - 1), copy=False)
    return pa.DictionaryArray.from_arrays(to_arrow(narrow), values, safe=False)


def map_distinct(function: Callable[[pa.Array], NDArray[Any]], column: pa.Array) -> NDArray[Any]:
    """Return the result of `function` for each row. For an encoded column it sees only the dictionary."""
    values, indices = values_and_indices(column)
    return function(values) if indices is None else function(values).take(indices)
