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
# The vote of a line that is data by its figures alone.
FAINT = 0.01
# The bottom is sought in a span that grows by this factor, so that many short tables take linear time too.
FIRST_SPAN, SPAN_GROWTH = 128, 4


def line_votes(page: Page, weights: Weights) -> Floats:
    """Each line's confidence z, positive if it is provisionally data and negative if not."""
    is_data, confidence = provisional_classes(page.firings, weights)
    votes = np.where(is_data, confidence, -confidence)
    # Notes agree with each other as well as data does, and the last line of a table has nothing below to agree with.
    votes[page.lone] = np.minimum(votes[page.lone], 0)
    votes[page.has_figures] = np.maximum(votes[page.has_figures], FAINT)
    # Most files have a header, though no rule may notice one that lies over figures of mixed forms.
    top = np.flatnonzero(~page.lone)[:2]
    if page.has_figures[top].tolist() == [False, True]:
        votes[top[0]] = min(votes[top[0]], 0)
    return votes


def first_data_line(votes: Floats) -> int | None:
    """Equation 5: where the data starts in the best match among the sequences N…ND…D, or None if that is all N."""
    run = searched = 0
    while searched < len(votes) and run < THETA:
        run = run + 1 if votes[searched] > 0 else 0
        searched += 1
    before = np.concatenate([[0], votes[:searched].cumsum()])
    match = (before[-1] - before) - before
    # Of equal matches take the last: a line on which no rule fired is no start of a body.
    best = searched - int(match[::-1].argmax())
    return best if best < searched else None


def first_data_line_confidence(votes: Floats, first: int) -> float:
    """Equation 6: how firmly the lines before the boundary are not data, and those after it are."""
    alpha = min(ALPHA, first)
    beta = min(BETA, alpha or BETA, len(votes) - first)
    agreement = votes[first : first + beta].sum() - votes[first - alpha : first].sum()
    return max(0.0, float(agreement) / (alpha + beta))


def bottom_boundary(page: Page, first: int, weights: Weights) -> int:
    """The line after the last data line of the body that starts at `first`.

    Lines of one value never end the search: those with data below them are subheaders, and the rest are footnotes.
    """
    span = FIRST_SPAN
    while True:
        lines = slice(first, first + span)
        lone = page.lone[lines]
        coherent = _coheres_with_lines_above(page, lines, ~lone, weights) | page.has_figures[lines]
        coherent[0] = True
        breaks = np.flatnonzero(~coherent & ~lone)
        if len(breaks) or lines.stop >= len(page):
            end = breaks[0] if len(breaks) else len(lone)
            return first + int(np.flatnonzero(~lone[:end])[-1]) + 1
        span *= SPAN_GROWTH


def _coheres_with_lines_above(page: Page, lines: slice, data: Bools, weights: Weights) -> Bools:
    firings = Firings.of(lines_above(page.cells[lines], data), page.firings.line[:, lines])
    return provisional_classes(firings, weights)[0]
