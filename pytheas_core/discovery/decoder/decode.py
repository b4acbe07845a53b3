"""An outline to its tables, each with a calibrated confidence and its rivals."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from pytheas_core.discovery.decoder.chain import allowed_steps, tables_in
from pytheas_core.discovery.decoder.features import Evidence
from pytheas_core.discovery.decoder.lattice import Lattice
from pytheas_core.discovery.decoder.network import Network, step_scores
from pytheas_core.discovery.decoder.rivals import alternatives, difference
from pytheas_core.discovery.decoder.skipped import repeated_headers, with_skipped
from pytheas_core.discovery.outline import Outline
from pytheas_core.discovery.paper.confidence import Weights
from pytheas_core.discovery.signatures import Floats, Ints
from pytheas_core.layout import Finding, Layout, Rival

# A table this sure gets no rivals. Each rival lists every table, so only so many tables of a file get any.
BEYOND_DOUBT, MOST_RIVALLED = 0.98, 20


@dataclass(frozen=True)
class Decoder:
    # Several networks, stacked. Their scores are averaged.
    networks: Network
    # The log-odds of being right, as a weighted sum of `signs`.
    calibration: tuple[float, ...]

    def lattice(self, evidence: Evidence, weights: Weights) -> Lattice:
        scores = step_scores(self.networks, evidence.matrix(weights)).mean(axis=0, dtype=np.float64)
        return Lattice(scores, allowed_steps(evidence), (evidence.value_count > 1) | evidence.merged)

    def confidence(self, signs: Floats) -> float:
        return round(float(1 / (1 + np.exp(-signs @ self.calibration))), 4)


def signs(probability: float, layout: Layout, tables: int) -> Floats:
    """What confidence is calibrated on. Past a point, surer networks are no likelier to be right."""
    log_odds = np.log((probability + 0.003) / (1.003 - probability))
    long_header = len(layout.header) > 1
    plain = tables == 1 and not (long_header or layout.context or layout.subheaders or layout.footnotes)
    return np.array([1, log_odds, long_header, plain])


def decode(outline: Outline, decoder: Decoder, weights: Weights, repeats: Collection[int] = ()) -> list[Finding]:
    """Rows count within the outline. `repeats` are rows known to repeat a header."""
    evidence = Evidence.of(outline, repeats)
    if not len(evidence):
        return []
    lattice, rows = decoder.lattice(evidence, weights), evidence.rows.tolist()
    tables = list(tables_in(lattice.best, rows))
    if not repeats and (found := repeated_headers(outline.rows, [layout for _, layout in tables])):
        return decode(outline, decoder, weights, found)

    lone = evidence.rows[evidence.value_count == 1]

    def layouts(states: list[int]) -> tuple[Layout, ...]:
        found = [_keep_sparse_records(layout, lone) for _, layout in tables_in(states, rows)]
        return with_skipped(found, outline.rows, repeats)

    claims = [lattice.claim(lattice.best, lines) for lines, _ in tables]
    probabilities = [lattice.probability(*claim) for claim in claims]
    findings = [
        Finding(layout, decoder.confidence(signs(probability, layout, len(tables))))
        for layout, probability in zip(layouts(lattice.best), probabilities, strict=True)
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


def _keep_sparse_records(layout: Layout, lone: Ints) -> Layout:
    """Where most rows of one value are records, the rest are kept as records too: that loses nothing."""
    count = lone.searchsorted(layout.last, "right") - lone.searchsorted(layout.first)
    return replace(layout, subheaders=()) if count > 2 * len(layout.subheaders) else layout
