"""Fit a file's tables to the table that a user has declared.

`matching` pairs the file's columns with the declared ones, by their `headers` and by what their `sources` hold.
`rows` makes the declared rows from `fields` and `labels`, `validation` checks them against the rules, and `layouts`
takes the result as evidence about the layout. `fitting` does these in turn, and `questions` words what is in doubt.
"""

from pytheas_core.tables.conform.fitting import conform_tables
from pytheas_core.tables.conform.headers import header_words, name_odds
from pytheas_core.tables.conform.labels import LabelledTable, with_labels
from pytheas_core.tables.conform.rows import EXTRA_COLUMN, ConformedTable
from pytheas_core.tables.conform.validation import REJECT_COLUMNS, rejected_rows

__all__ = [
    "EXTRA_COLUMN",
    "REJECT_COLUMNS",
    "ConformedTable",
    "LabelledTable",
    "conform_tables",
    "header_words",
    "name_odds",
    "rejected_rows",
    "with_labels",
]
