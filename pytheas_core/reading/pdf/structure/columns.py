"""Find a table's columns, from its vertical rules and from the channels of white space that run down its text."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pytheas_core.reading.pdf.lines import Phrase, TextLine
from pytheas_core.reading.pdf.page import Box, Image, bounding_box
from pytheas_core.reading.pdf.patterns import is_value

_STEPS_PER_POINT = 2


@dataclass(frozen=True)
class TableColumns:
    """The columns of a table, numbered from 0."""

    # Where one column gives way to the next.
    cuts: list[float]
    # The box of each column's text, without the text that spans several.
    boxes: list[Box]

    def __len__(self) -> int:
        return len(self.boxes)

    def at(self, x: float) -> int:
        """Return the column at a horizontal position."""
        return bisect(self.cuts, x)

    def span(self, phrase: Box) -> range:
        """Return the columns whose text the phrase overlaps, or else the one that its centre is in."""
        first, last = self.at(phrase.x0), self.at(phrase.x1)
        over = [index for index in range(first, last + 1) if self.boxes[index].x_overlap(phrase) > 1]
        return range(over[0], over[-1] + 1) if over else range(self.at(phrase.x), self.at(phrase.x) + 1)

    def split(self, phrase: Phrase) -> list[Phrase]:
        """Return the phrase cut between its words, wherever those fall in different columns."""
        groups = [[phrase.words[0]]]
        for left, right in pairwise(phrase.words):
            if self.span(left)[-1] < self.span(right)[0]:
                groups.append([])
            groups[-1].append(right)
        return [Phrase.of(group) for group in groups]


def find_columns(lines: Sequence[TextLine], verticals: Sequence[Box] = ()) -> TableColumns:
    """Return the columns of a table's lines."""
    box = bounding_box(lines)
    walls = _walls(lines, verticals)
    split_lines = [line for line in lines if len(line.phrases) > 1] or lines
    depth = np.zeros(int(box.width * _STEPS_PER_POINT) + 2, int)

    def step(x: float) -> int:
        return int((x - box.x0) * _STEPS_PER_POINT)

    for phrase in (phrase for line in split_lines for phrase in line.phrases):
        depth[step(phrase.x0) : step(phrase.x1) + 1] += 1
    cuts = list(walls)
    for left, right in pairwise([box.x0, *walls, box.x1]):
        channels = [left + at / _STEPS_PER_POINT for at in _valleys(depth[step(left) : step(right) + 1])]
        cuts += _dividing_channels(
            channels, left, right, split_lines, ruled=len(walls) > 1 or len(walls) == len(channels)
        )
    return _with_boxes(sorted(cuts), split_lines, lines)


def _walls(lines: Sequence[TextLine], verticals: Sequence[Box]) -> list[float]:
    """Return the positions of the vertical rules that have text beside them, and that most lines do not cross."""
    walls: list[float] = []
    box = bounding_box(lines)
    for rule in sorted(verticals, key=lambda rule: rule.x):
        if not box.x0 < rule.x < box.x1 or (walls and rule.x - walls[-1] < 3):
            continue
        clear = [line for line in lines if not any(p.x0 + 1 < rule.x < p.x1 - 1 for p in line.phrases)]
        if 2 * len(clear) >= len(lines) and any(rule.top < line.y < rule.bottom for line in clear):
            walls.append(rule.x)
    return walls


def _valleys(depth: Image) -> list[float]:
    """Return the middle of each stretch that under half as many lines cross as have text on either side of it."""
    banks = np.minimum(np.maximum.accumulate(depth), np.maximum.accumulate(depth[::-1])[::-1])
    low = np.flatnonzero(2 * depth < banks)
    if not len(low):
        return []
    start = stop = int(low[depth[low].argmin()])
    while depth[stop] == depth[start]:
        stop += 1
    return [*_valleys(depth[:start]), (start + stop) / 2, *(stop + at for at in _valleys(depth[stop:]))]


def _dividing_channels(
    channels: list[float], left: float, right: float, lines: Sequence[TextLine], ruled: bool
) -> list[float]:
    """Return the channels that divide two columns, and not a heading from its values or the words of one cell."""
    kept: list[float] = []
    for cut, end in pairwise([*channels, right]):
        start = kept[-1] if kept else left
        sides = [
            {index: p.text for index, line in enumerate(lines) for p in line.phrases if low <= p.x <= high}
            for low, high in ((start, cut), (cut, end))
        ]
        both = sides[0].keys() & sides[1].keys()
        if ruled:
            values = sum(is_value(sides[1][index]) for index in both)
            parts = values >= max(3, len(sides[0]) / 2) and min(map(min, sides)) in both
        else:
            # Columns such as debit and credit share no line, but their entries are mixed.
            parts = bool(both) or (min(map(len, sides)) > 1 and max(map(min, sides)) < min(map(max, sides)))
        if parts:
            kept.append(cut)
    return kept


def _with_boxes(cuts: list[float], split_lines: Sequence[TextLine], lines: Sequence[TextLine]) -> TableColumns:
    """Return the columns between the cuts. One that holds nothing, as inside a double rule, is dropped."""
    inside: dict[int, list[Box]] = {}
    for some in (split_lines, lines):
        known = set(inside)
        for phrase in (phrase for line in some for phrase in line.phrases):
            index = bisect(cuts, phrase.x)
            if index not in known and bisect(cuts, phrase.x0 + 1) == bisect(cuts, phrase.x1 - 1):
                inside.setdefault(index, []).append(phrase)
    filled = sorted(inside)
    return TableColumns(
        [cuts[index] for index in filled[:-1]],
        [bounding_box(inside[index]) for index in filled] or [bounding_box(lines)],
    )
