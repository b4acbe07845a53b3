"""Find the tables in a grid of text: which rows are titles, headers, data and notes.

`find_tables(grid, load_model())` is the entry point. It goes through these parts in order:

- `sections` answers at once for a file whose rows are marked as headers and records.
- `outline` finds the rows that differ from their neighbours, and reduces a grid of any size to those rows.
- `plain` answers at once for a file that is one header over regular rows.
- `decoder` classifies the outline's lines with a trained network, and gives each table a confidence and alternatives.
- `side_by_side` splits tables that stand next to each other.

`paper` holds the published fuzzy rules. They are a method of their own, and also features for the decoder. `words`
holds the word lists. Only training needs to import from these subpackages.
"""

from pytheas_core.discovery.arrays import Bools, Floats, Ints, Matrix
from pytheas_core.discovery.find import find_by_paper, find_tables
from pytheas_core.discovery.line_classes import LineClass, listed_classes
from pytheas_core.discovery.model import SHIPPED_MODEL, Method, Model, load_model, save_model
from pytheas_core.discovery.plain import plain_layout
from pytheas_core.discovery.words import TOTAL_WORDS, fold, has_total_word, is_null_like

__all__ = [
    "SHIPPED_MODEL",
    "TOTAL_WORDS",
    "Bools",
    "Floats",
    "Ints",
    "LineClass",
    "Matrix",
    "Method",
    "Model",
    "find_by_paper",
    "find_tables",
    "fold",
    "has_total_word",
    "is_null_like",
    "listed_classes",
    "load_model",
    "plain_layout",
    "save_model",
]
