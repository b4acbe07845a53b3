"""The numbers that describe each line to the networks.

Each function takes a file's `LineCells`, and yields arrays whose last index is the line. A model depends on the meaning
and the order of the features. After changing one or its constants, raise `FORMAT` in model.py and train again.
"""

from pytheas_core.discovery.decoder.features.contents import first_value, line_contents, number_sequences, wording
from pytheas_core.discovery.decoder.features.neighbours import (
    agreement_if_shifted,
    agreement_with_neighbours,
    alignment_with_body,
    rule_firings,
)
from pytheas_core.discovery.decoder.features.whole_file import agreement_with_file, position_in_file, surroundings

__all__ = [
    "agreement_if_shifted",
    "agreement_with_file",
    "agreement_with_neighbours",
    "alignment_with_body",
    "first_value",
    "line_contents",
    "number_sequences",
    "position_in_file",
    "rule_firings",
    "surroundings",
    "wording",
]
