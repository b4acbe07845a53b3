"""A PDF's page has already said where its table is. Discovery classes the rows."""

from pytheas_core.doubts import DOUBTFUL_CONFIDENCE
from pytheas_core.layout import Finding, Rival
from pytheas_core.reading.grid import Grid


def as_printed(grid: Grid, findings: list[Finding]) -> list[Finding]:
    """Discovery's table if it found just one. Otherwise the page's, for a person to confirm."""
    layout = grid.printed and grid.printed.layout
    if layout is None:
        return []
    if len(findings) == 1:
        return findings
    reason = f"The rows may be {len(findings)} tables."
    rival = Rival(tuple(finding.layout for finding in findings), 1 - DOUBTFUL_CONFIDENCE, reason)
    return [Finding(layout, DOUBTFUL_CONFIDENCE, (rival,) if findings else ())]
