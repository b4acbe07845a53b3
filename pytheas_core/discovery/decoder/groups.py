"""Which rows of a table's body name its groups. They are judged together, since a table is grouped or it is not."""

from dataclasses import replace

from pytheas_core.discovery.decoder.evidence import Evidence
from pytheas_core.discovery.signatures import Floats
from pytheas_core.layout import Layout

# A group whose name is missed goes under the name above. So in a table that has subheaders, a row of one value needs
# only this probability to be another.
LIKELY = 0.25


def settle_subheaders(layout: Layout, evidence: Evidence, probabilities: Floats) -> Layout:
    """`probabilities` are those of each line being a subheader."""
    if not layout.subheaders:
        return layout
    body = slice(*evidence.rows.searchsorted([layout.first, layout.last + 1]))
    lone = evidence.value_count[body] == 1
    likely = evidence.rows[body][lone & (probabilities[body] > LIKELY)]
    subheaders = sorted({*layout.subheaders, *likely.tolist()} - {layout.last})
    # Where most rows of one value are records, the rest stay records, which loses nothing, unless one opens the body.
    grouped = subheaders[0] == layout.first or lone.sum() <= 2 * len(subheaders)
    return replace(layout, subheaders=tuple(subheaders) if grouped else ())
