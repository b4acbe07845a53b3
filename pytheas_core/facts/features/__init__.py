"""Turn a passage into the features that the model weighs.

The model answers three questions about each number: its kind (money, shares and so on), its scale and its year.
`kinds`, `scales` and `years` each cast the votes on one of them, from the texts that `sources` lists for the number.
`extract_features` runs all three, and links neighbouring cells.

The names of the features, such as "stated lead", are the keys of every saved weights file. Do not reword them.
"""

from pytheas_core.facts.features.extraction import LINK_FEATURES, CellLinks, PassageFeatures, extract_features
from pytheas_core.facts.features.scales import governing_statement
from pytheas_core.facts.features.sources import LABEL_PLACES, NEAR_PLACES, OWN_PLACES, CueSource, table_sources
from pytheas_core.facts.features.votes import KINDS, PRICE_DECIMALS, SCALED_KINDS, SCALES, CellFeatures, Vote

__all__ = [
    "KINDS",
    "LABEL_PLACES",
    "LINK_FEATURES",
    "NEAR_PLACES",
    "OWN_PLACES",
    "PRICE_DECIMALS",
    "SCALED_KINDS",
    "SCALES",
    "CellFeatures",
    "CellLinks",
    "CueSource",
    "PassageFeatures",
    "Vote",
    "extract_features",
    "governing_statement",
    "table_sources",
]
