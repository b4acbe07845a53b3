"""Helpers for Arrow arrays that every layer shares.

`buffers` converts between Arrow and NumPy, without a copy where it can. `dictionaries` works on columns that may be
dictionary-encoded.
"""

from pytheas_core.arrays.buffers import (
    Bytes,
    Integers,
    Mask,
    byte_windows,
    constant_array,
    offsets_and_bytes,
    offsets_from_lengths,
    string_array,
    strings_from_bytes,
    to_arrow,
    to_mask,
    to_numpy,
)
from pytheas_core.arrays.dictionaries import (
    MIN_ENCODED_ROWS,
    concat_columns,
    decode_batch,
    decode_column,
    dictionary_array,
    encode_batch,
    map_distinct,
    slice_batch,
    values_and_indices,
)

__all__ = [
    "MIN_ENCODED_ROWS",
    "Bytes",
    "Integers",
    "Mask",
    "byte_windows",
    "concat_columns",
    "constant_array",
    "decode_batch",
    "decode_column",
    "dictionary_array",
    "encode_batch",
    "map_distinct",
    "offsets_and_bytes",
    "offsets_from_lengths",
    "slice_batch",
    "string_array",
    "strings_from_bytes",
    "to_arrow",
    "to_mask",
    "to_numpy",
    "values_and_indices",
]
