"""The text around a table: its caption, its notes, and the prose before and after."""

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

# In sizes of the type: how far a caption or a note may stand from its table or from the one before it.
_NEAR = 3.0
_MOST_TITLES, _MOST_PARAGRAPHS = 4, 2

Paragraph = list[TextLine]


@dataclass(frozen=True)
class SurroundingText:
    captions: list[str]
    notes: list[str]
    # The paragraphs beyond those, in the page's order.
    before: list[str]
    after: list[str]


def find_surrounding_text(area: TableArea, tables: Sequence[TableArea]) -> SurroundingText:
    """`tables` are all those of the page."""
    box = area.box
    column = [other.box for other in tables if other is not area and other.box.x_overlap(box) > 0]
    ceiling = max((other.bottom for other in column if other.y < box.y), default=0.0)
    floor = min((other.top for other in column if other.y > box.y), default=area.page.height)
    taken = {word for table in tables for word in table.words}
    words = [word for word in area.page.words if word not in taken and word.text and ceiling < word.y < floor]
    lines = [
        line for line in lines_above_and_below(words, box.padded(2 * area.size, 0)) if not _is_furniture(line, area)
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
    rest = [[each for each in some if each not in (*captions, *notes)][:_MOST_PARAGRAPHS] for some in (above, below)]
    return SurroundingText(
        *([_text(each) for each in some] for some in (captions[::-1], notes, rest[0][::-1], rest[1]))
    )


def _text(paragraph: Paragraph) -> str:
    return " ".join(line.text for line in paragraph)


def _is_furniture(line: TextLine, area: TableArea) -> bool:
    """A page's number, or a running head or foot that is outside any usual margin."""
    from_edge = min(line.y, area.page.height - line.y)
    return from_edge < 36 or (from_edge < 85 and (has_page_number(line.text) or line.text.strip("-– ").isdecimal()))


def _paragraphs(lines: list[TextLine]) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    for line in lines:
        last = paragraphs[-1][-1] if paragraphs else None
        close = last and line.top - last.bottom < 0.55 * line.height and abs(line.height / last.height - 1) < 0.15
        if close and not is_caption_or_note(line.text) and not starts_note(line.text):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _near(paragraphs: list[Paragraph], box: Box, size: float) -> list[Paragraph]:
    """The paragraphs that follow one another away from the box without a wide gap."""
    for index, paragraph in enumerate(paragraphs):
        if -bounding_box(paragraph).y_overlap(box) > _NEAR * max(size, paragraph[0].height):
            return paragraphs[:index]
        box = bounding_box(paragraph)
    return paragraphs


def _captions(above: list[Paragraph], ceiling: float) -> list[Paragraph]:
    """Nearest first: all up to one that names the table, or else the headings."""
    for index, paragraph in enumerate(above[:_MOST_TITLES]):
        if names_table(paragraph[0].text) and paragraph[0].top - ceiling > above[0][-1].height:
            return above[: index + 1]
    headings: list[Paragraph] = []
    for paragraph in above[: _MOST_TITLES - 1]:
        text = _text(paragraph)
        if len(paragraph) > 3 or len(text) > 160 or text.endswith(".") or is_caption_or_note(text) or starts_note(text):
            break
        # What stands nearer to the table above is a note to that one.
        if headings and ceiling and paragraph[0].top - ceiling < headings[-1][0].top - paragraph[-1].bottom:
            break
        headings.append(paragraph)
    return headings


def _notes(below: list[Paragraph], area: TableArea) -> list[Paragraph]:
    """Those that open as notes do, or are in smaller type than the table."""
    for index, paragraph in enumerate(below):
        text = paragraph[0].text
        small = font_size(paragraph) < 0.95 * area.size
        if names_table(text) or names_figure(text) or not (small or starts_note(text)):
            return below[:index]
    return below
