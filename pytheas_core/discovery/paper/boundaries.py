"""The top and bottom of a table body (section 3.3.4)."""

import numpy as np

from pytheas_core.discovery.paper.confidence import Firings, Weights, provisional_classes
from pytheas_core.discovery.paper.page import Page
from pytheas_core.discovery.patterns import lines_above
from pytheas_core.discovery.signatures import Bools, Floats

# θ: the search for the first data line stops after so many consecutive lines of data.
THETA = 2
# The most lines before (α) and after (β) the first data line that count towards its confidence.
ALPHA = BETA = 4
# The bottom is sought in a span that grows by this factor, so that many short tables take linear time too.
FIRST_SPAN, SPAN_GROWTH = 64, 4


def first_data_line(votes: Floats) -> int | None:
    """Equation 5: the start of the best match among the sequences N…ND…D, or None if that is all N.

    A line's vote is its confidence z, positive for data and negative otherwise.
    """
    run = searched = 0
    while searched < len(votes) and run < THETA:
        run = run + 1 if votes[searched] > 0 else 0
        searched += 1
    before = np.concatenate([[0], votes[:searched].cumsum()])
    match = (before[-1] - before) - before
    best = int(match.argmax())
    return best if best < searched else None


def first_data_line_confidence(votes: Floats, first: int) -> float:
    """Equation 6: how firmly the lines before the boundary are not data, and those after it are."""
    alpha = min(ALPHA, first)
    beta = min(BETA, alpha or BETA, len(votes) - first)
    agreement = votes[first : first + beta].sum() - votes[first - alpha : first].sum()
    return max(0.0, float(agreement) / (alpha + beta))


def bottom_boundary(page: Page, first: int, weights: Weights) -> int:
    """The line after the last data line of the body that starts at `first`."""
    span = FIRST_SPAN
    while True:
        lines = slice(first, first + span)
        lone = page.value_count[lines] == 1
        lone &= ~lone[0]
        coherent = _coheres_with_lines_above(page, lines, ~lone, weights)
        coherent[0] = True
        breaks = np.flatnonzero(~coherent & ~lone)
        if len(breaks) or lines.stop >= len(page):
            end = breaks[0] if len(breaks) else len(lone)
            return first + int(np.flatnonzero(~lone[:end])[-1]) + 1
        span *= SPAN_GROWTH


def _coheres_with_lines_above(page: Page, lines: slice, data: Bools, weights: Weights) -> Bools:
    firings = Firings.of(lines_above(page.cells[lines], data), page.firings.line[:, lines])
    return provisional_classes(firings, weights)[0]
