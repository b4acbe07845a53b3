"""The plain data that all layers share. Importing it imports neither Arrow nor NumPy.

`Hints` go into `interpret`, and a `Reading` comes out. A reading has a `TableReading` for each table, with its layout,
columns and doubts. The catalog stores these as JSON, so fields may be added but never renamed or removed.
"""

from pytheas_core.model.declaration import (
    Conformance,
    Declaration,
    DeclaredColumn,
    MatchEvidence,
    OnInvalid,
    SourceColumn,
    ValueSource,
    match_key,
)
from pytheas_core.model.doubts import DEFAULT_THRESHOLD, DOUBTFUL_CONFIDENCE, Doubt, Option
from pytheas_core.model.hints import NO_HINTS, ColumnHint, Hints, parse_delimiter
from pytheas_core.model.layout import Alternative, Finding, Layout
from pytheas_core.model.names import MAX_NAME_BYTES, safe_name, unique_names
from pytheas_core.model.notes import IN_FULL_NOTE, SHOWN_PERCENT_NOTE, SHOWN_SCALE_NOTE
from pytheas_core.model.origin import SPACES, Dialect, Region
from pytheas_core.model.reading import Column, Meaning, PartReading, Reading, RowClass, TableReading, Total
from pytheas_core.model.types import (
    DATE_TYPES,
    DECIMAL_DIGITS,
    INTEGER_DIGITS,
    NUMERIC_TYPES,
    ColumnType,
    DateOrder,
    DecimalMark,
    Shape,
    Spans,
)

__all__ = [
    "DATE_TYPES",
    "DECIMAL_DIGITS",
    "DEFAULT_THRESHOLD",
    "DOUBTFUL_CONFIDENCE",
    "INTEGER_DIGITS",
    "IN_FULL_NOTE",
    "MAX_NAME_BYTES",
    "NO_HINTS",
    "NUMERIC_TYPES",
    "SHOWN_PERCENT_NOTE",
    "SHOWN_SCALE_NOTE",
    "SPACES",
    "Alternative",
    "Column",
    "ColumnHint",
    "ColumnType",
    "Conformance",
    "DateOrder",
    "DecimalMark",
    "Declaration",
    "DeclaredColumn",
    "Dialect",
    "Doubt",
    "Finding",
    "Hints",
    "Layout",
    "MatchEvidence",
    "Meaning",
    "OnInvalid",
    "Option",
    "PartReading",
    "Reading",
    "Region",
    "RowClass",
    "Shape",
    "SourceColumn",
    "Spans",
    "TableReading",
    "Total",
    "ValueSource",
    "match_key",
    "parse_delimiter",
    "safe_name",
    "unique_names",
]
