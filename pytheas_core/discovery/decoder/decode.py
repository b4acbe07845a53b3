"""An outline to its tables, each with a calibrated confidence and its rivals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pytheas_core.discovery.decoder.calibration import confidence, signs
from pytheas_core.discovery.decoder.chain import IS_SUBHEADER, sensible_steps, tables_in
from pytheas_core.discovery.decoder.evidence import Evidence
from pytheas_core.discovery.decoder.groups import settle_subheaders
from pytheas_core.discovery.decoder.lattice import Lattice
from pytheas_core.discovery.decoder.network import Network, step_scores
from pytheas_core.discovery.decoder.rivals import alternatives, difference
from pytheas_core.discovery.decoder.sheet import Sheet
from pytheas_core.discovery.decoder.skipped import repeated_headers, ruled_lines, with_skipped, without_controls
from pytheas_core.discovery.outline import Outline
from pytheas_core.discovery.paper.confidence import Weights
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
        each = step_scores(self.networks, evidence.matrix(weights))
        scores = np.add.reduce(each, dtype=np.float64) / len(each)
        return Lattice(scores, sensible_steps(evidence), (evidence.value_count > 1) | evidence.merged)


def decode(outline: Outline, decoder: Decoder, weights: Weights) -> list[Finding]:
    """Rows count within the outline."""
    return decode_each([outline], decoder, weights)[0]


def decode_each(outlines: Sequence[Outline], decoder: Decoder, weights: Weights) -> list[list[Finding]]:
    ruled = list(map(ruled_lines, outlines))
    evidence = Evidence.of_each(list(map(Sheet.of, outlines, ruled)))
    return [_decode(*each, decoder, weights) for each in zip(outlines, evidence, ruled, strict=True)]


def _decode(
    outline: Outline, evidence: Evidence, passed_over: set[int], decoder: Decoder, weights: Weights, again: bool = False
) -> list[Finding]:
    """`again` says that the repeats of headers are among the rows passed over."""
    if not len(evidence):
        return []
    lattice, rows = decoder.lattice(evidence, weights), evidence.rows.tolist()
    tables = list(tables_in(lattice.best, rows))
    if not again and (repeats := repeated_headers(outline, [layout for _, layout in tables], passed_over)):
        passed_over = passed_over | repeats
        return _decode(outline, Evidence.of(outline, passed_over), passed_over, decoder, weights, again=True)

    naming = lattice.marginals @ IS_SUBHEADER

    # Most tables of a rival are those of the best sequence.
    settled: dict[Layout, Layout] = {}

    def layouts(found: Iterable[tuple[range, Layout]]) -> tuple[Layout, ...]:
        own = [layout for _, layout in found]
        for layout in set(own) - settled.keys():
            settled[layout] = without_controls(settle_subheaders(layout, evidence, naming), outline.rows)
        return with_skipped([settled[layout] for layout in own], passed_over)

    best = lattice.best
    claims = [lattice.claim(best, lines) for lines, _ in tables]
    probabilities = [lattice.probability(*claim) for claim in claims]
    findings = [
        Finding(layout, confidence(signs(probability, evidence, best, lines), decoder.calibration))
        for layout, probability, (lines, _) in zip(layouts(tables), probabilities, tables, strict=True)
    ]
    numbers = outline.numbers[evidence.rows - 1]
    by_doubt: list[int] = np.array([finding.confidence for finding in findings]).argsort().tolist()
    for table in by_doubt[:MOST_RIVALLED]:
        doubt = 1 - findings[table].confidence
        if doubt > 1 - BEYOND_DOUBT:
            rivals: dict[str, Rival] = {}
            for share, states in alternatives(lattice, *claims[table], probabilities[table]):
                reason, lines = difference(best, states, tables[table][0], numbers)
                if reason not in rivals:
                    changed = tuple(rows[lines.start : lines.stop])
                    rivals[reason] = Rival(layouts(tables_in(states, rows)), round(share * doubt, 4), reason, changed)
            findings[table] = replace(findings[table], rivals=tuple(rivals.values()))
    return findings
