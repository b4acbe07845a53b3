"""Propose tables from ruling lines: the words inside each net of rules that touch."""

from collections.abc import Iterator

import numpy as np

from pytheas_core.reading.pdf.imaging import component_boxes
from pytheas_core.reading.pdf.lines import TextLine, group_lines
from pytheas_core.reading.pdf.page import Box, PageContent, Word
from pytheas_core.reading.pdf.patterns import is_caption_or_note

# Rules this many points apart count as touching.
_REACH = 2
# In points. A lower net has no room for two rows.
_MIN_HEIGHT = 20


def ruled_candidates(page: PageContent) -> Iterator[list[Word]]:
    """Yield the words of each candidate, smallest first, since a page's border may run round a table."""
    drawn = np.zeros(page.art.shape, np.uint8)
    for rule in (*page.horizontals, *page.verticals):
        drawn[rule.padded(_REACH, _REACH).pixels] = 255
    for net in sorted(component_boxes(drawn, 1), key=lambda net: net.width * net.height):
        if net.height < _MIN_HEIGHT or not (words := page.words_in(net)):
            continue
        inner = [rule for rule in page.verticals if net.padded(-4 * _REACH, 0).contains_centre(rule)]
        lines = _within_walls(group_lines(words, inner), inner)
        # A net of one band is a boxed header, whose table is found by alignment.
        if lines and any(net.x_overlap(rule) > 0 and lines[0].y < rule.y < lines[-1].y for rule in page.horizontals):
            yield [word for line in lines for word in line.words]


def _within_walls(lines: list[TextLine], inner: list[Box]) -> list[TextLine]:
    """Return the lines without any title or notes that share the table's frame."""
    walled = [
        index
        for index, line in enumerate(lines)
        if any(rule.top < line.y < rule.bottom and line.x0 < rule.x < line.x1 for rule in inner)
    ]
    if len(walled) < 2:
        return []

    def is_row(line: TextLine) -> bool:
        beside_wall = any(rule.top < line.y < rule.bottom for rule in inner)
        return beside_wall or (
            len(line.phrases) > 1 and not is_caption_or_note(line.text) and len(line.phrases[-1].words) < 6
        )

    first, last = walled[0], walled[-1]
    while first and is_row(lines[first - 1]):
        first -= 1
    while last + 1 < len(lines) and (is_row(lines[last + 1]) or any(map(is_row, lines[last + 2 : last + 3]))):
        last += 1
    return lines[first : last + 1]
