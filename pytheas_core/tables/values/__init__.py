"""Turn a column's text into typed values, in four steps.

1. `profile` counts the column's shapes, which are its cells with the digits masked. `patterns` parses each shape, with
   `numbers`, `currencies` and `datetimes`.
2. `columns` makes a `ColumnPlan` from the profile. `type_inference` picks the type, helped by the header's `subjects`,
   and `conventions` resolves the date order and the decimal mark.
3. `doubts` asks about what is still unclear, `unlikely_dates` about dates far from the others, and
   `spreadsheet_damage` about what a spreadsheet may have changed.
4. `convert` applies the plan to each batch of cells.
"""

from pytheas_core.tables.values.columns import InferredColumn, ProfiledColumn
from pytheas_core.tables.values.conventions import ConventionContext, ConventionEvidence
from pytheas_core.tables.values.convert import ColumnPlan, ConvertedCells, join_marks
from pytheas_core.tables.values.doubts import MAX_DOUBT_ROWS, check_fit, convention_doubts
from pytheas_core.tables.values.numbers import DROP, NumberPattern
from pytheas_core.tables.values.patterns import CellPattern, Legend, legend_of, parse_boolean, parse_shape
from pytheas_core.tables.values.profile import ColumnProfile, profile_columns
from pytheas_core.tables.values.subjects import DATE_SUBJECTS, subject_of

__all__ = [
    "DATE_SUBJECTS",
    "DROP",
    "MAX_DOUBT_ROWS",
    "CellPattern",
    "ColumnPlan",
    "ColumnProfile",
    "ConventionContext",
    "ConventionEvidence",
    "ConvertedCells",
    "InferredColumn",
    "Legend",
    "NumberPattern",
    "ProfiledColumn",
    "check_fit",
    "convention_doubts",
    "join_marks",
    "legend_of",
    "parse_boolean",
    "parse_shape",
    "profile_columns",
    "subject_of",
]
