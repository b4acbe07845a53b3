"""How well findings match true layouts."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass

from pytheas_core.layout import Finding, Layout

GATE = 0.95


def shape(layout: Layout) -> tuple[tuple[int, ...], int, int]:
    """A table is right if its header rows and its first and last body rows are."""
    return layout.header, layout.first, layout.last


@dataclass(frozen=True)
class Score:
    files: int = 0
    # Counts of tables.
    true: int = 0
    found: int = 0
    right: int = 0
    passed: int = 0
    passed_right: int = 0
    # The files that have or get subheaders, and the sum of their F1 scores.
    subheader_files: int = 0
    subheader_sum: float = 0

    @classmethod
    def of(cls, truth: Sequence[Layout], findings: Sequence[Finding]) -> "Score":
        true, found = set(map(shape, truth)), {shape(finding.layout) for finding in findings}
        passed = {shape(finding.layout) for finding in findings if finding.confidence >= GATE}
        wanted = {row for layout in truth for row in layout.subheaders}
        given = {row for finding in findings for row in finding.layout.subheaders}
        subheaders = int(bool(wanted or given)), 2 * len(wanted & given) / max(len(wanted) + len(given), 1)
        return cls(1, len(true), len(found), len(true & found), len(passed), len(true & passed), *subheaders)

    @classmethod
    def total(cls, scores: Iterable["Score"]) -> "Score":
        return cls(*map(sum, zip(*map(astuple, scores), strict=True)))

    def percentages(self) -> dict[str, float]:
        shares = {
            "table precision": (self.right, self.found),
            "table recall": (self.right, self.true),
            "table F1": (2 * self.right, self.found + self.true),
            "subheader F1": (self.subheader_sum, self.subheader_files),
            "gate precision": (self.passed_right, self.passed),
            "gate coverage": (self.passed_right, self.true),
        }
        return {name: round(100 * part / whole, 1) if whole else 0.0 for name, (part, whole) in shares.items()}
