"""Score the tables that were found against the true layouts."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass

from pytheas_core.model import Finding, Layout

# The default confidence at which a table is loaded without review.
GATE = 0.95


def boundaries(layout: Layout) -> tuple[tuple[int, ...], int, int]:
    """Return what must match for a table to be right: its header rows, and its first and last body rows."""
    return layout.header, layout.first, layout.last


@dataclass(frozen=True)
class DiscoveryScore:
    """The counts from which precision, recall and the other measures are computed."""

    files: int = 0
    # The tables in the labels, those found, those found right, those that pass the gate, and those that pass rightly.
    true: int = 0
    found: int = 0
    right: int = 0
    passed: int = 0
    passed_right: int = 0
    # The files that have or get subheaders, and the sum of their F1 scores.
    subheader_files: int = 0
    subheader_sum: float = 0

    @classmethod
    def of(cls, truth: Sequence[Layout], findings: Sequence[Finding]) -> "DiscoveryScore":
        """Return the score of one file."""
        true, found = set(map(boundaries, truth)), {boundaries(finding.layout) for finding in findings}
        passed = {boundaries(finding.layout) for finding in findings if finding.confidence >= GATE}
        wanted = {row for layout in truth for row in layout.subheaders}
        given = {row for finding in findings for row in finding.layout.subheaders}
        subheaders = int(bool(wanted or given)), 2 * len(wanted & given) / max(len(wanted) + len(given), 1)
        return cls(1, len(true), len(found), len(true & found), len(passed), len(true & passed), *subheaders)

    @classmethod
    def total(cls, scores: Iterable["DiscoveryScore"]) -> "DiscoveryScore":
        """Return the sum of several scores."""
        return cls(*map(sum, zip(*map(astuple, scores), strict=True)))

    def percentages(self) -> dict[str, float]:
        """Return each measure as a percentage, by its name."""
        shares = {
            "table precision": (self.right, self.found),
            "table recall": (self.right, self.true),
            "table F1": (2 * self.right, self.found + self.true),
            "subheader F1": (self.subheader_sum, self.subheader_files),
            "gate precision": (self.passed_right, self.passed),
            "gate coverage": (self.passed_right, self.true),
        }
        return {name: round(100 * part / whole, 1) if whole else 0.0 for name, (part, whole) in shares.items()}
