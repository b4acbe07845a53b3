"""The Arrow type of each column type."""

import pyarrow as pa

from pytheas_core.model import DECIMAL_DIGITS, INTEGER_DIGITS, Column

_ARROW_TYPES = {
    None: pa.null(),
    "integer": pa.int64(),
    "float": pa.float64(),
    "date": pa.date32(),
    "time": pa.time64("us"),
    "timestamp": pa.timestamp("us"),
    "timestamptz": pa.timestamp("us", "UTC"),
    "boolean": pa.bool_(),
    "text": pa.string(),
}


def arrow_type(column: Column) -> pa.DataType:
    """Return the Arrow type that holds a column's values."""
    if column.type != "decimal":
        return _ARROW_TYPES[column.type]
    # Warehouses are much quicker with decimals that fit in 64 bits.
    narrow = column.digits + column.decimals <= INTEGER_DIGITS
    return pa.decimal128(INTEGER_DIGITS if narrow else DECIMAL_DIGITS, column.decimals)
