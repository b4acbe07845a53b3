"""Split a page into its own columns, so that a table in one is not read across into the other."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from pytheas_core.reading.pdf.lines import Phrase, TextLine, group_lines
from pytheas_core.reading.pdf.page import Box, PageContent, Word
from pytheas_core.reading.pdf.patterns import is_value

# In points: the least width and height of a gutter.
_NARROWEST, _SHORTEST = 8, 50
# A gutter is looked for between these shares of the page's width.
_LEFTMOST, _RIGHTMOST = 0.4, 0.6


def page_columns(page: PageContent, words: Sequence[Word]) -> list[Sequence[Word]]:
    """Return the words in groups: those on each side of a gutter, and those above and below it."""
    phrases = [phrase for line in group_lines(words) for phrase in line.phrases]
    if sum(is_value(phrase.text) for phrase in phrases) < 3:
        return [words]
    channels = sorted(_channels(page, phrases), key=lambda channel: (-channel.height, abs(channel.x - page.width / 2)))
    for channel in channels[:12]:
        beside = [word for word in words if channel.top < word.y < channel.bottom]
        left, right = [word for word in beside if word.x < channel.x], [word for word in beside if word.x > channel.x]
        if _are_apart(group_lines(left), group_lines(right)):
            above = [word for word in words if word.y <= channel.top]
            below = [word for word in words if word.y >= channel.bottom]
            return [*page_columns(page, above), left, right, *page_columns(page, below)]
    return [words]


def _channels(page: PageContent, phrases: Sequence[Phrase]) -> Iterator[Box]:
    """Yield the tall strips near the middle of the page that no text or rule crosses."""
    x0, top, x1, bottom = np.array([box.edges for box in (*phrases, *page.horizontals)]).T
    seen = set()
    for x in sorted(
        np.arange(_LEFTMOST * page.width, _RIGHTMOST * page.width, 3).tolist(), key=lambda x: abs(x - page.width / 2)
    ):
        crossing = (x0 < x + _NARROWEST / 2) & (x1 > x - _NARROWEST / 2)
        for start, stop in pairwise([0, *np.sort((top + bottom)[crossing] / 2).tolist(), page.height]):
            sides = start, stop, int(np.count_nonzero((top > start) & (bottom < stop) & (x1 < x)))
            if stop - start > _SHORTEST and sides not in seen:
                seen.add(sides)
                yield Box(x, start + 1, x, stop - 1)


def _are_apart(left: list[TextLine], right: list[TextLine]) -> bool:
    """Return whether one side is a table with its own labels, and the other's lines are not level with its rows."""

    def level_with(line: TextLine, others: list[TextLine]) -> list[TextLine]:
        return [other for other in others if abs(line.bottom - other.bottom) < 0.1 * line.height]

    runs_across = [any(is_value(other.phrases[0].text) for other in level_with(line, right)) for line in left]
    if any(map(all, pairwise(runs_across))):
        return False
    for own, other in ((left, right), (right, left)):
        rows = [line for line in own if not is_value(line.phrases[0].text) and is_value(line.phrases[-1].text)]
        level = sum(bool(level_with(row, other)) for row in rows)
        if len(rows) >= 3 and 2 * level < len(rows) and len(other) >= 3:
            return True
    return False
