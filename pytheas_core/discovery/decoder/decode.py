"""An outline to its tables, each with a calibrated confidence and its rivals."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from pytheas_core.discovery.decoder.calibration import confidence, signs
from pytheas_core.discovery.decoder.chain import SUBHEADERS, mask, sensible_steps, tables_in
from pytheas_core.discovery.decoder.evidence import Evidence
from pytheas_core.discovery.decoder.lattice import Lattice
from pytheas_core.discovery.decoder.network import Network, step_scores
from pytheas_core.discovery.decoder.rivals import alternatives, difference
from pytheas_core.discovery.decoder.skipped import repeated_headers, ruled_lines, with_skipped
from pytheas_core.discovery.outline import Outline
from pytheas_core.discovery.paper.confidence import Weights
from pytheas_core.discovery.signatures import Ints
from pytheas_core.layout import Finding, Layout, Rival

# A table this sure gets no rivals. Each rival lists every table, so only so many tables of a file get any.
BEYOND_DOUBT, MOST_RIVALLED = 0.98, 20
# In a table that has subheaders, a row of one value needs only this probability to be another.
LIKELY_GROUP = 0.25


@dataclass(frozen=True)
class Decoder:
    # Several networks, stacked. Their scores are averaged.
    networks: Network
    # The log-odds of being right, as a weighted sum of `signs`.
    calibration: tuple[float, ...]

    def lattice(self, evidence: Evidence, weights: Weights) -> Lattice:
        scores = step_scores(self.networks, evidence.matrix(weights)).mean(axis=0, dtype=np.float64)
        return Lattice(scores, sensible_steps(evidence), (evidence.value_count > 1) | evidence.merged)


def decode(outline: Outline, decoder: Decoder, weights: Weights, repeats: Collection[int] = ()) -> list[Finding]:
    """Rows count within the outline. `repeats` are rows known to repeat a header."""
    passed_over = ruled_lines(outline).union(repeats)
    evidence = Evidence.of(outline, passed_over)
    if not len(evidence):
        return []
    lattice, rows = decoder.lattice(evidence, weights), evidence.rows.tolist()
    tables = list(tables_in(lattice.best, rows))
    if not repeats and (found := repeated_headers(outline, [layout for _, layout in tables], passed_over)):
        return decode(outline, decoder, weights, found)

    lone = evidence.value_count == 1
    sparse, likely = evidence.rows[lone], evidence.rows[lone & (lattice.marginals @ mask(SUBHEADERS) > LIKELY_GROUP)]

    def layouts(states: list[int]) -> tuple[Layout, ...]:
        found = [_settle_subheaders(layout, sparse, likely) for _, layout in tables_in(states, rows)]
        return with_skipped(found, outline.rows, passed_over)

    claims = [lattice.claim(lattice.best, lines) for lines, _ in tables]
    findings = [
        Finding(
            layout, confidence(signs(lattice.probability(*claim), evidence, lattice.best, lines), decoder.calibration)
        )
        for layout, claim, (lines, _) in zip(layouts(lattice.best), claims, tables, strict=True)
    ]
    numbers = outline.numbers[evidence.rows - 1]
    for table in np.argsort([finding.confidence for finding in findings])[:MOST_RIVALLED]:
        doubt = 1 - findings[table].confidence
        if doubt > 1 - BEYOND_DOUBT:
            rivals: dict[str, Rival] = {}
            for share, states in alternatives(lattice, *claims[table]):
                reason, lines = difference(lattice.best, states, tables[table][0], numbers)
                rival = Rival(layouts(states), round(share * doubt, 4), reason, tuple(rows[at] for at in lines))
                rivals.setdefault(reason, rival)
            findings[table] = replace(findings[table], rivals=tuple(rivals.values()))
    return findings


def _settle_subheaders(layout: Layout, sparse: Ints, likely: Ints) -> Layout:
    """Judge a table's rows of one value together. `likely` are those of the `sparse` rows that may name a group.

    A group whose name is missed would go under the name above, so one subheader speaks for the others. But where most
    such rows are records, the rest are kept as records too: that loses nothing.
    """
    if not layout.subheaders:
        return layout
    ends = [layout.first, layout.last]
    subheaders = sorted({*layout.subheaders, *likely[slice(*likely.searchsorted(ends))].tolist()})
    count = sparse.searchsorted(layout.last, "right") - sparse.searchsorted(layout.first)
    return replace(layout, subheaders=() if count > 2 * len(subheaders) else tuple(subheaders))
