"""Find the top and the bottom of a table's body (section 3.3.4)."""

import numpy as np

from pytheas_core.discovery.arrays import Bools, Floats
from pytheas_core.discovery.paper.confidence import RuleFirings, RuleWeights, provisional_classes
from pytheas_core.discovery.paper.lines import FileLines
from pytheas_core.discovery.paper.patterns import lines_above

# θ: the search for the first data line stops after this many consecutive lines of data.
THETA = 2
# The most lines before (α) and after (β) the first data line that count towards its confidence.
ALPHA = BETA = 4
# The vote of a line that counts as data only because it has figures. It is just enough to be positive.
WEAKEST_VOTE = 0.01
# The bottom is sought in a span of lines that starts small and grows, so that many short tables take linear time.
FIRST_SPAN, SPAN_GROWTH = 128, 4


def line_votes(file: FileLines, weights: RuleWeights) -> Floats:
    """Return each line's confidence z, which is positive if the line is provisionally data and negative if not."""
    is_data, confidence = provisional_classes(file.firings, weights)
    votes = np.where(is_data, confidence, -confidence)
    # Notes agree with each other as well as data does, and the last line of a table has nothing below to agree with.
    votes[file.one_value] = np.minimum(votes[file.one_value], 0)
    votes[file.has_figures] = np.maximum(votes[file.has_figures], WEAKEST_VOTE)
    # Most files have a header, though no rule may notice one that lies over figures of mixed forms.
    top = np.flatnonzero(~file.one_value)[:2]
    if file.has_figures[top].tolist() == [False, True]:
        votes[top[0]] = min(votes[top[0]], 0)
    return votes


def first_data_line(votes: Floats) -> int | None:
    """Return the first data line, or None if there is none (equation 5).

    It is the first D of the sequence N…ND…D that best matches the votes, where D is data and N is not.
    """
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
    """Return how firmly the lines before `first` are not data and those from it on are (equation 6)."""
    alpha = min(ALPHA, first)
    beta = min(BETA, alpha or BETA, len(votes) - first)
    agreement = votes[first : first + beta].sum() - votes[first - alpha : first].sum()
    return max(0.0, float(agreement) / (alpha + beta))


def bottom_boundary(file: FileLines, first: int, weights: RuleWeights) -> int:
    """Return the line after the last data line of the body that starts at `first`.

    Lines of one value never end the search: those with data below them are subheaders, and the rest are footnotes.
    """
    span = FIRST_SPAN
    while True:
        lines = slice(first, first + span)
        one_value = file.one_value[lines]
        coherent = _coheres_with_lines_above(file, lines, ~one_value, weights) | file.has_figures[lines]
        coherent[0] = True
        breaks = np.flatnonzero(~coherent & ~one_value)
        if len(breaks) or lines.stop >= len(file):
            end = breaks[0] if len(breaks) else len(one_value)
            return first + int(np.flatnonzero(~one_value[:end])[-1]) + 1
        span *= SPAN_GROWTH


def _coheres_with_lines_above(file: FileLines, lines: slice, data: Bools, weights: RuleWeights) -> Bools:
    firings = RuleFirings.of(lines_above(file.cells[lines], data), file.firings.line[:, lines])
    return provisional_classes(firings, weights)[0]
