"""Decide which rows of a body are subheaders. They are judged together, since a table is either grouped or not."""

from dataclasses import replace

from pytheas_core.discovery.arrays import Floats
from pytheas_core.discovery.decoder.evidence import LineEvidence
from pytheas_core.model import Layout

# If a subheader is missed, its rows get the name of the group above. So in a table that has subheaders, a row of one
# value needs only this probability to be another.
MIN_PROBABILITY = 0.25


def choose_subheaders(layout: Layout, evidence: LineEvidence, probabilities: Floats) -> Layout:
    """Return the layout with its final subheaders, given the probability that each line is one."""
    if not layout.subheaders:
        return layout
    body = slice(*evidence.rows.searchsorted([layout.first, layout.last + 1]))
    one_value = evidence.value_count[body] == 1
    likely = evidence.rows[body][one_value & (probabilities[body] > MIN_PROBABILITY)]
    subheaders = sorted({*layout.subheaders, *likely.tolist()} - {layout.last})
    # If most rows of one value are records, all are kept as records, which loses nothing. A subheader at the top of the
    # body overrules that.
    grouped = subheaders[0] == layout.first or one_value.sum() <= 2 * len(subheaders)
    return replace(layout, subheaders=tuple(subheaders) if grouped else ())
