"""The types that a column can have, and the conventions for writing dates and numbers."""

from typing import Literal

ColumnType = Literal["integer", "decimal", "float", "date", "time", "timestamp", "timestamptz", "boolean", "text"]
DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]
# An upper label of a header covers the columns up to the next label, or the group of columns that it stands over.
Spans = Literal["right", "grouped"]
# "printed" is the table as the file has it, and "tidy" the likeliest of the other four.
Shape = Literal["printed", "tidy", "records", "unpivoted", "split", "transposed"]

NUMERIC_TYPES = ("integer", "decimal", "float")
DATE_TYPES = ("date", "timestamp", "timestamptz")
# The most digits that always fit in 64 bits and in 128 bits.
INTEGER_DIGITS, DECIMAL_DIGITS = 18, 38
