"""Find the tables on a page.

`locate_tables` gathers candidates from ruling lines (`ruled`), from text in columns (`aligned`, `gutters`) and from
clusters of lines (`fragments`). `classify` keeps those that are tables, with the help of a small CNN (`network`).
"""

from pytheas_core.reading.pdf.detect.aligned import aligned_candidates
from pytheas_core.reading.pdf.detect.classify import LocatedTable
from pytheas_core.reading.pdf.detect.fragments import find_fragments, merged_fragments
from pytheas_core.reading.pdf.detect.locate import locate_tables
from pytheas_core.reading.pdf.detect.network import (
    CONVOLUTIONS,
    HEIGHT,
    LAYERS,
    WIDTH,
    Network,
    score,
    sketches,
    table_probability,
)
from pytheas_core.reading.pdf.detect.ruled import ruled_candidates

__all__ = [
    "CONVOLUTIONS",
    "HEIGHT",
    "LAYERS",
    "WIDTH",
    "LocatedTable",
    "Network",
    "aligned_candidates",
    "find_fragments",
    "locate_tables",
    "merged_fragments",
    "ruled_candidates",
    "score",
    "sketches",
    "table_probability",
]
