"""Decode an outline into its tables, each with a calibrated confidence and its alternatives."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from pytheas_core.discovery.arrays import Floats
from pytheas_core.discovery.decoder.alternatives import describe_difference, find_alternatives
from pytheas_core.discovery.decoder.calibration import calibrated_confidence, calibration_inputs
from pytheas_core.discovery.decoder.emphasis import emphasis_scores
from pytheas_core.discovery.decoder.evidence import LineEvidence
from pytheas_core.discovery.decoder.grammar import IS_SUBHEADER, decoding_steps, tables_in
from pytheas_core.discovery.decoder.lattice import Lattice
from pytheas_core.discovery.decoder.network import NetworkWeights, step_scores
from pytheas_core.discovery.decoder.skipped import repeated_headers, ruled_lines, with_skipped, without_controls
from pytheas_core.discovery.decoder.subheaders import choose_subheaders
from pytheas_core.discovery.outline import Outline
from pytheas_core.discovery.paper import RuleWeights
from pytheas_core.model import Alternative, Finding, Layout
from pytheas_core.reading import Formatting

# A table with this confidence or more gets no alternatives.
SURE_CONFIDENCE = 0.98
# Each alternative lists every table of the file, so only this many of the least certain tables get any.
MAX_TABLES_WITH_ALTERNATIVES = 20
# An alternative has at most this share of the chosen layout's confidence.
_MAX_RUNNER_UP = 0.99


@dataclass(frozen=True)
class Decoder:
    """The trained networks and their calibration."""

    # Several networks, stacked. Their scores are averaged.
    networks: NetworkWeights
    # The weights of `calibration_inputs`, whose weighted sum is the log-odds that a table is right.
    calibration: tuple[float, ...]

    def lattice(self, evidence: LineEvidence, weights: RuleWeights, prior: Floats | None = None) -> Lattice:
        """Return all the sequences of states that these lines allow, scored by the networks.

        `prior` is added to the scores, by line and state.
        """
        each = step_scores(self.networks, evidence.matrix(weights))
        scores = np.add.reduce(each, dtype=np.float64) / len(each)
        if prior is not None:
            scores += prior[:, None, :]
        return Lattice(scores, decoding_steps(evidence), (evidence.value_count > 1) | evidence.merged)


def decode_tables(
    outline: Outline, decoder: Decoder, weights: RuleWeights, formatting: Formatting | None = None
) -> list[Finding]:
    """Return the tables of an outline. Their rows are numbered within the outline."""
    return _decode(outline, ruled_lines(outline), decoder, weights, formatting)


def _decode(
    outline: Outline,
    skipped: set[int],
    decoder: Decoder,
    weights: RuleWeights,
    formatting: Formatting | None,
    again: bool = False,
) -> list[Finding]:
    """Return the tables of an outline, decoded as if the rows in `skipped` were not in it.

    If the first result shows repeated headers, the outline is decoded `again` without them.
    """
    evidence = LineEvidence.of(outline, skipped)
    if not len(evidence):
        return []
    prior = emphasis_scores(outline, evidence, formatting) if formatting else None
    lattice, rows = decoder.lattice(evidence, weights, prior), evidence.rows.tolist()
    tables = list(tables_in(lattice.best, rows))
    if not again and (repeats := repeated_headers(outline, [layout for _, layout in tables], skipped)):
        return _decode(outline, skipped | repeats, decoder, weights, formatting, again=True)

    subheader_probabilities = lattice.marginals @ IS_SUBHEADER

    # An alternative shares most of its tables with the best sequence, so each finished layout is cached.
    finished: dict[Layout, Layout] = {}

    def layouts(found: Iterable[tuple[range, Layout]]) -> tuple[Layout, ...]:
        own = [layout for _, layout in found]
        for layout in set(own) - finished.keys():
            finished[layout] = without_controls(
                choose_subheaders(layout, evidence, subheader_probabilities), outline.rows
            )
        return with_skipped([finished[layout] for layout in own], skipped)

    best = lattice.best
    claims = [lattice.claim(best, lines) for lines, _ in tables]
    probabilities = [lattice.probability(*claim) for claim in claims]
    findings = [
        Finding(
            layout, calibrated_confidence(calibration_inputs(probability, evidence, best, lines), decoder.calibration)
        )
        for layout, probability, (lines, _) in zip(layouts(tables), probabilities, tables, strict=True)
    ]

    numbers = outline.numbers[evidence.rows - 1]
    least_certain_first: list[int] = np.array([finding.confidence for finding in findings]).argsort().tolist()
    for table in least_certain_first[:MAX_TABLES_WITH_ALTERNATIVES]:
        doubt = 1 - findings[table].confidence
        if doubt > 1 - SURE_CONFIDENCE:
            alternatives: dict[str, Alternative] = {}
            for share, states in find_alternatives(lattice, *claims[table], probabilities[table]):
                reason, lines = describe_difference(best, states, tables[table][0], numbers)
                if reason not in alternatives:
                    changed = tuple(rows[lines.start : lines.stop])
                    # Calibration adds doubt that no one alternative accounts for, and the best sequence stays the best.
                    probability = round(min(share * doubt, _MAX_RUNNER_UP * findings[table].confidence), 4)
                    alternatives[reason] = Alternative(layouts(tables_in(states, rows)), probability, reason, changed)
            findings[table] = replace(findings[table], rivals=tuple(alternatives.values()))
    return findings
