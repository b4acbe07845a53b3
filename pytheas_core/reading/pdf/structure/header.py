"""Find how many lines a table's header takes, and arrange its labels by level."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from pytheas_core.reading.pdf.lines import Phrase
from pytheas_core.reading.pdf.page import bounding_box
from pytheas_core.reading.pdf.patterns import is_number, is_year
from pytheas_core.reading.pdf.structure.area import RowCells, TableArea

# A rule along this share of a table's width runs across the whole table.
FULL_RULE = 0.85
_MAX_HEADER_LINES = 10
# In font sizes: a gap this wide between words over different columns divides two labels.
_LABEL_GAP = 0.4
# In font sizes: how far below a label the rule that shows its span may be.
_UNDERLINE_REACH = 1.2
# In font sizes: how far a centred label may be from the centre of its columns.
_OFF_CENTRE = 1.5


@dataclass
class _HeaderLabel:
    span: range
    level: int
    phrases: list[Phrase]


def count_header_lines(area: TableArea) -> int:
    """Return how many of the table's first lines are its header."""
    count = len(area.lines)
    ruled = [index for index in range(1, min(count, _MAX_HEADER_LINES + 1)) if area.ruled_above[index] > FULL_RULE]
    data = next((index for index in range(min(count, _MAX_HEADER_LINES + 1)) if _is_data(area, index)), None)
    if data is None:
        below_labels = [index for index in ruled if any(len(cells) > 1 for cells in area.cells[:index])]
        return below_labels[0] if below_labels else 1
    # Labels may be numbers themselves. Then the one rule near the top is under them.
    if ruled[:1] == [data + 1] and data + 2 not in ruled and count > data + 3:
        return data + 1
    above = [index for index in ruled if index <= data]
    if above and (area.cells[above[-1] - 1].keys() != {0} or len(above) == 1) and _has_labels(area, above[-1]):
        return above[-1]
    while data and (area.cells[data - 1].keys() == {0} or _overlaps_next(area, data - 1)):
        data -= 1
    return data


def header_rows(area: TableArea, count: int) -> list[RowCells]:
    """Return the first `count` lines as one row for each level of labels.

    Each label is in the first column that it spans.
    """
    lines = [_pieces(area, index, count) for index in range(count)]
    labels: list[_HeaderLabel] = []
    lowest: dict[int, _HeaderLabel] = {}
    for index, phrases in enumerate(lines):
        for phrase in phrases:
            span = _span(area, phrase, phrases, lines[index + 1 :])
            over = [lowest[column] for column in span if column in lowest]
            if (
                over
                and all(label is over[0] for label in over)
                and _continues_label(area, over[0], phrase, span, lines)
            ):
                label = over[0]
                label.phrases.append(phrase)
            else:
                label = _HeaderLabel(span, max((label.level + 1 for label in over), default=0), [phrase])
                labels.append(label)
            lowest |= dict.fromkeys(span, label)
    rows: list[RowCells] = [{} for _ in range(max((label.level + 1 for label in labels), default=0))]
    for label in labels:
        rows[label.level].setdefault(label.span[0], []).extend(label.phrases)
    return rows


def _is_data(area: TableArea, index: int) -> bool:
    values = area.values(index).values()
    labels = len(area.cells[index].keys() & area.value_columns) - len(values)
    if len(values) <= labels or (index < len(area.lines) - 1 and all(map(is_year, values))):
        return False
    # A line of numbers with no label of its own may be the end of the labels above it.
    return 0 in area.cells[index] or _overlaps_next(area, index - 1) or area.ruled_above[index] > FULL_RULE


def _has_labels(area: TableArea, count: int) -> bool:
    """Return whether the first `count` lines have labels for about half of the columns or more."""
    return len({column for cells in area.cells[:count] for column in cells}) * 2 >= len(area.columns) - 1


def _overlaps_next(area: TableArea, index: int) -> bool:
    return index >= 0 and area.cells[index].keys() == {0} and area.lines[index].y_overlap(area.lines[index + 1]) > 1


def _pieces(area: TableArea, index: int, count: int) -> list[Phrase]:
    """Return a line's phrases, with labels that only happen to be close together taken apart."""
    pieces: list[Phrase] = []
    next_to = [phrase for at in (index - 1, index + 1) if 0 <= at < count for phrase in area.lines[at].phrases]
    for phrase in area.lines[index].phrases:
        parts = area.columns.split(phrase)
        fit = all(len(area.columns.span(part)) == 1 for part in parts)
        wide = all(right.x0 - left.x1 > _LABEL_GAP * area.size for left, right in pairwise(parts))
        numbers = all(is_number(part.text) for part in parts[1:])
        stacked = all(any(_in_line(part, other) for other in next_to) for part in parts)
        apart = fit and (wide or numbers or stacked or index == count - 1) and len(area.lines[index].phrases) > 1
        pieces += parts if apart and not _cell_span(area, phrase) else [phrase]
    return pieces


def _in_line(one: Phrase, other: Phrase) -> bool:
    aligned = min(abs(one.x0 - other.x0), abs(one.x - other.x), abs(one.x1 - other.x1)) < 1.5
    return aligned and one.width < 2 * other.width + one.height


def _span(area: TableArea, phrase: Phrase, beside: list[Phrase], below: list[list[Phrase]]) -> range:
    """Return the columns that a label applies to."""
    columns = area.columns
    span = columns.span(phrase)
    if not below:
        return span
    if walled := _cell_span(area, phrase):
        return walled
    others = [other for other in beside if other is not phrase]
    for rule in area.horizontals:
        under = (
            phrase.y < rule.y < phrase.bottom + _UNDERLINE_REACH * area.size and rule.x0 - 2 < phrase.x < rule.x1 + 2
        )
        between = any(other.y < rule.y and other.x_overlap(phrase) > 0 for line in below for other in line)
        if under and not between and not any(rule.x0 < other.x < rule.x1 for other in others):
            covered = [index for index, box in enumerate(columns.boxes) if rule.x0 < box.x < rule.x1]
            if covered and covered[0]:
                return range(covered[0], covered[-1] + 1)
    in_gap = all(box.x_overlap(phrase) < phrase.width / 2 for box in columns.boxes)
    if len(span) == 1 and not in_gap and not _heads_group(area, beside, below[0]):
        return span
    return _centred(area, phrase, others) or span


def _cell_span(area: TableArea, phrase: Phrase) -> range | None:
    """Return the columns of the ruled cell that the phrase is alone in, or None if there is no such cell."""
    walls = [rule.x for rule in area.verticals if rule.top < phrase.y < rule.bottom]
    if not any(area.box.x0 < wall < area.box.x1 for wall in walls):
        return None
    left = max((wall for wall in walls if wall < phrase.x), default=area.box.x0)
    right = min((wall for wall in walls if wall > phrase.x), default=area.box.x1)
    level = [word for word in area.words if left < word.x < right and word.y_overlap(phrase) > phrase.height / 2]
    inside = [index for index, box in enumerate(area.columns.boxes) if left < box.x < right]
    return range(inside[0], inside[-1] + 1) if inside and len(level) == len(phrase.words) else None


def _heads_group(area: TableArea, line: list[Phrase], below: list[Phrase]) -> bool:
    """Return whether the labels below repeat once for each label of this line, as in Men, Women, Men, Women."""
    rounds = Counter(phrase.text for phrase in below)
    groups = [phrase.text for phrase in line if area.columns.span(phrase)[0]]
    return len(groups) == len(set(groups)) > 1 and sum(count == len(groups) for count in rounds.values()) > 1


def _centred(area: TableArea, phrase: Phrase, others: list[Phrase]) -> range | None:
    """Return the widest range of columns that the phrase is centred over and that leaves its neighbours theirs."""
    boxes = area.columns.boxes
    left = max(
        ((other.x + phrase.x) / 2 for other in others if other.x < phrase.x and other.x0 > boxes[0].x1), default=0
    )
    right = min(((other.x + phrase.x) / 2 for other in others if other.x > phrase.x), default=area.box.x1)
    taken = {column for other in others for column in area.columns.span(other)}
    own = area.columns.span(phrase)
    free = [i for i, box in enumerate(boxes) if i in own or (i and i not in taken and left < box.x < right)]
    spans = [range(first, last + 1) for first in free for last in free if first <= own[0] and last >= own[-1]]
    centred = [
        span
        for span in spans
        if abs(bounding_box([boxes[span[0]], boxes[span[-1]]]).x - phrase.x) < _OFF_CENTRE * area.size
    ]
    return max(centred, key=len, default=None)


def _continues_label(
    area: TableArea, label: _HeaderLabel, phrase: Phrase, span: range, lines: list[list[Phrase]]
) -> bool:
    """Return whether the phrase is one more line of the label above it."""
    last = label.phrases[-1]
    if last.y_overlap(phrase) > phrase.height / 2:
        return True
    if any(rule.x0 < phrase.x < rule.x1 and rule.width > last.width + 3 for rule in area.rules_between(last, phrase)):
        return False
    own, other = (next(line for line in lines if each in line) for each in (last, phrase))
    # Only the last line of a spanning label has the rule under it that says how far it reaches.
    spanning = len(span) > 1 and len(label.span) > 1 and abs(last.x - phrase.x) < area.size
    if spanning and sum(last.x_overlap(each) > 0 for each in other) == 1:
        label.span = span
    return span == label.span and not _heads_group(area, own, other)
