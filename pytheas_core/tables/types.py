"""The types of columns, and their forms in Arrow."""

import pyarrow as pa

from pytheas_core.tables.reading import Column

NUMBERS = ("integer", "decimal", "float")
DATES = ("date", "timestamp", "timestamptz")
INTEGER_DIGITS, DECIMAL_DIGITS = 18, 38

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
    if column.type != "decimal":
        return _ARROW_TYPES[column.type]
    # Warehouses are much quicker with decimals that fit in 64 bits.
    narrow = column.digits + column.decimals <= INTEGER_DIGITS
    return pa.decimal128(INTEGER_DIGITS if narrow else DECIMAL_DIGITS, column.decimals)
