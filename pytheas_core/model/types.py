"""The types that a column can have, and the conventions for writing dates and numbers."""

from typing import Literal

ColumnType = Literal["integer", "decimal", "float", "date", "time", "timestamp", "timestamptz", "boolean", "text"]
DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]

NUMERIC_TYPES = ("integer", "decimal", "float")
DATE_TYPES = ("date", "timestamp", "timestamptz")
# The most digits that always fit in 64 bits and in 128 bits.
INTEGER_DIGITS, DECIMAL_DIGITS = 18, 38
