"""Find the text around a table: its caption, its notes, and the prose before and after."""

from collections.abc import Sequence
from dataclasses import dataclass

from pytheas_core.reading.pdf.lines import TextLine, font_size, lines_above_and_below
from pytheas_core.reading.pdf.page import Box, bounding_box
from pytheas_core.reading.pdf.patterns import (
    has_page_number,
    is_caption_or_note,
    names_figure,
    names_table,
    starts_note,
)
from pytheas_core.reading.pdf.structure.area import TableArea

# In font sizes: how far a caption or a note may be from its table or from the one before it.
_NEAR = 3.0
_MAX_TITLES, _MAX_PARAGRAPHS = 4, 2

Paragraph = list[TextLine]
# In points from the top or bottom of the page: no body text is in the first margin, and page numbers are in the second.
_MARGIN, _PAGE_NUMBER_MARGIN = 36, 85
# As shares of the font size: the widest gap between the lines of a paragraph, and how much their sizes may differ.
_LINE_GAP, _SIZE_TOLERANCE = 0.55, 0.15
# Anything longer is prose.
_MAX_HEADING_CHARACTERS = 160
# Text under this share of the table's font size is a note.
_SMALL_PRINT = 0.95


@dataclass(frozen=True)
class SurroundingText:
    """The paragraphs around a table."""

    captions: list[str]
    notes: list[str]
    # The paragraphs beyond those, in the page's order.
    before: list[str]
    after: list[str]


def find_surrounding_text(area: TableArea, tables: Sequence[TableArea]) -> SurroundingText:
    """Return the text around one table. `tables` are all those on its page."""
    box = area.box
    column = [other.box for other in tables if other is not area and other.box.x_overlap(box) > 0]
    ceiling = max((other.bottom for other in column if other.y < box.y), default=0.0)
    floor = min((other.top for other in column if other.y > box.y), default=area.page.height)
    taken = {word for table in tables for word in table.words}
    words = [word for word in area.page.words if word not in taken and word.text and ceiling < word.y < floor]
    lines = [
        line
        for line in lines_above_and_below(words, box.padded(2 * area.size, 0))
        if not _is_page_header_or_footer(line, area)
    ]
    above = _paragraphs([line for line in lines if line.y < box.y])[::-1]
    below = _paragraphs([line for line in lines if line.y > box.y])

    captions = _captions(_near(above, box, area.size), ceiling)
    under = _near(below, box, area.size)
    if under and names_table(under[0][0].text) and not any(names_table(each[0].text) for each in captions):
        # A caption under a table is its own, unless it stands nearer to the next.
        own = under[0][0].top - box.bottom < floor - under[0][-1].bottom
        notes = _notes(under[1:], area) if own else []
        captions += under[:own]
    else:
        notes = _notes(under, area)
    rest = [[each for each in some if each not in (*captions, *notes)][:_MAX_PARAGRAPHS] for some in (above, below)]
    return SurroundingText(
        *([_text(each) for each in some] for some in (captions[::-1], notes, rest[0][::-1], rest[1]))
    )


def _text(paragraph: Paragraph) -> str:
    return " ".join(line.text for line in paragraph)


def _is_page_header_or_footer(line: TextLine, area: TableArea) -> bool:
    """Return whether a line is a page number, or lies outside any usual margin."""
    from_edge = min(line.y, area.page.height - line.y)
    return from_edge < _MARGIN or (
        from_edge < _PAGE_NUMBER_MARGIN and (has_page_number(line.text) or line.text.strip("-– ").isdecimal())
    )


def _paragraphs(lines: list[TextLine]) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    for line in lines:
        last = paragraphs[-1][-1] if paragraphs else None
        close = (
            last
            and line.top - last.bottom < _LINE_GAP * line.height
            and abs(line.height / last.height - 1) < _SIZE_TOLERANCE
        )
        if close and not is_caption_or_note(line.text) and not starts_note(line.text):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _near(paragraphs: list[Paragraph], box: Box, size: float) -> list[Paragraph]:
    """Return the paragraphs that follow one another away from the box without a wide gap."""
    for index, paragraph in enumerate(paragraphs):
        if -bounding_box(paragraph).y_overlap(box) > _NEAR * max(size, paragraph[0].height):
            return paragraphs[:index]
        box = bounding_box(paragraph)
    return paragraphs


def _captions(above: list[Paragraph], ceiling: float) -> list[Paragraph]:
    """Return the captions, nearest first: all paragraphs up to one that names the table, or else the headings."""
    for index, paragraph in enumerate(above[:_MAX_TITLES]):
        if names_table(paragraph[0].text) and paragraph[0].top - ceiling > above[0][-1].height:
            return above[: index + 1]
    headings: list[Paragraph] = []
    for paragraph in above[: _MAX_TITLES - 1]:
        text = _text(paragraph)
        if (
            len(paragraph) > 3
            or len(text) > _MAX_HEADING_CHARACTERS
            or text.endswith(".")
            or is_caption_or_note(text)
            or starts_note(text)
        ):
            break
        # What stands nearer to the table above is a note to that one.
        if headings and ceiling and paragraph[0].top - ceiling < headings[-1][0].top - paragraph[-1].bottom:
            break
        headings.append(paragraph)
    return headings


def _notes(below: list[Paragraph], area: TableArea) -> list[Paragraph]:
    """Return the first paragraphs that start as notes do, or are in a smaller font than the table."""
    for index, paragraph in enumerate(below):
        text = paragraph[0].text
        small = font_size(paragraph) < _SMALL_PRINT * area.size
        if names_table(text) or names_figure(text) or not (small or starts_note(text)):
            return below[:index]
    return below
