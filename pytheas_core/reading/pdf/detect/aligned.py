"""Propose tables from alignment: runs of lines that break into several phrases, away from the page's prose."""

from collections.abc import Iterator, Sequence

from pytheas_core.reading.pdf.lines import Phrase, TextLine, font_size, group_lines
from pytheas_core.reading.pdf.page import Box, PageContent, Word, bounding_box
from pytheas_core.reading.pdf.patterns import has_page_number, is_bullet, is_caption_or_note, is_item_number, is_value
from pytheas_core.reading.pdf.structure import FULL_RULE, find_columns, ruled_share

# In font sizes: the widest gap between two rows, and the narrowest column of prose.
_ROW_GAP, _PROSE_WIDTH = 2.8, 11
_MAX_LONE_LINES = 5
# Prose is at least this many lines in a row that each fill this share of their column.
_FULL_LINE, _MIN_PROSE_LINES = 0.75, 5
# A single phrase across this share of a table's width is prose, which ends the table.
_PROSE_ACROSS = 0.6
# In font sizes: a line of labels after a gap this wide is the header of another table.
_HEADER_GAP = 1.2


def aligned_candidates(
    page: PageContent, words: Sequence[Word], taken: Sequence[Box], *, with_prose: bool = False
) -> Iterator[list[Word]]:
    """Yield the words of each candidate. None reaches across a `taken` box. `with_prose` allows paragraphs as cells."""
    prose = [] if with_prose else _prose([phrase for line in group_lines(words) for phrase in line.phrases])
    in_prose = {word for phrase in prose for word in phrase.words}
    rest = group_lines((word for word in words if word not in in_prose), page.verticals)
    rest = [line for index, line in enumerate(rest) if 0 < index < len(rest) - 1 or not has_page_number(line.text)]
    for run in _runs([_unlisted(line) for line in rest], [*prose, *taken]):
        for lines in _stacked(run):
            if table := _trimmed(lines, page):
                box = _ruled_width(table, page)
                yield [word for word in words if box.contains_centre(word)]


def _ruled_width(table: list[TextLine], page: PageContent) -> Box:
    """Return the table's box, widened to any cells that were taken for prose if the table's rules reach them."""
    box = bounding_box(phrase for line in table for phrase in line.phrases)
    rules = [
        rule for rule in page.horizontals if box.top < rule.y < box.bottom and rule.x_overlap(box) > 0.9 * box.width
    ]
    return bounding_box([box, *rules])


def _prose(phrases: list[Phrase]) -> list[Phrase]:
    """Return the phrases that are in columns of running text. Those may be beside a table, and are not part of it."""
    blocks: list[list[Phrase]] = []
    for phrase in phrases:
        size = phrase.height
        for block in reversed(blocks[-6:]):
            last = block[-1]
            if -0.3 * size < phrase.top - last.bottom < 1.2 * size and abs(phrase.x0 - last.x0) < 3 * size:
                block.append(phrase)
                break
        else:
            if phrase.width > _PROSE_WIDTH * size:
                blocks.append([phrase])
    return [phrase for block in blocks for phrase in _running(block)]


def _running(block: list[Phrase]) -> list[Phrase]:
    """Return the stretches of a block in which line after line is full, and most start in the middle of a sentence."""
    width = max(phrase.width for phrase in block)
    found: list[Phrase] = []
    stretch: list[Phrase] = []
    for phrase in (*block, None):
        stretch += [phrase] if phrase else []
        if phrase is None or phrase.width < _FULL_LINE * width:
            resumed = sum(each.text[:1].islower() or not each.text for each in stretch[1:])
            if len(stretch) >= _MIN_PROSE_LINES and 2 * resumed >= len(stretch) - 1:
                found += stretch
            stretch = []
    return found


def _unlisted(line: TextLine) -> TextLine:
    """Return the line as one phrase if it is a caption, or a list item with its bullet or number."""
    first, *rest = line.phrases
    item = len(rest) == 1 and not is_value(rest[0].text)
    numbered = is_item_number(first.text) and (not first.text.isalnum() or (item and len(rest[0].words) > 5))
    if is_caption_or_note(line.text) or (item and (is_bullet(first.text) or numbered)):
        return TextLine.of([Phrase.of(line.words)])
    return line


def _runs(lines: list[TextLine], obstacles: Sequence[Box]) -> Iterator[list[TextLine]]:
    run: list[TextLine] = []
    for line in lines:
        if run and _breaks(run, line, obstacles):
            yield run
            run = []
        if not is_caption_or_note(line.text):
            run.append(line)
    yield run


def _breaks(run: list[TextLine], line: TextLine, obstacles: Sequence[Box]) -> bool:
    last = run[-1]
    if is_caption_or_note(line.text) or line.top - last.bottom > _ROW_GAP * max(line.height, last.height):
        return True
    both = bounding_box([last, line])
    if any(last.y < each.y < line.y and each.x_overlap(both) > 0.3 * min(each.width, both.width) for each in obstacles):
        return True
    rows = [each for each in run[-12:] if len(each.phrases) > 1]
    if not rows or len(line.phrases) > 1:
        return False
    table = bounding_box(rows)
    crossed = sum(line.x_overlap(phrase) > 0 for phrase in rows[-1].phrases)
    if line.width > _PROSE_ACROSS * table.width and line.x0 < rows[-1].phrases[0].x1 and crossed > 1:
        return True
    recent = [*run[-_MAX_LONE_LINES:], line]
    return all(len(each.phrases) == 1 and each.x0 < rows[-1].phrases[0].x1 for each in recent)


def _stacked(run: list[TextLine]) -> Iterator[list[TextLine]]:
    """Split a run into tables. A new one begins at a line of labels that is set apart and follows rows of values."""
    start, values = 0, 0
    for index, line in enumerate(run):
        cells = [phrase.text for phrase in line.phrases[1:]]
        if values >= 2:
            gap = line.top - run[index - 1].bottom
            again = line.text in (each.text for each in run[start : start + 2]) and line.text.strip()
            labels = len(cells) > 1 and all(cells) and not any(map(is_value, cells)) and gap > _HEADER_GAP * line.height
            if again or labels:
                while len(run[index - 1].phrases) == 1:
                    index -= 1
                yield run[start:index]
                start, values = index, 0
        values += 2 * sum(map(is_value, cells)) > len(cells)
    yield run[start:]


def _trimmed(lines: list[TextLine], page: PageContent) -> list[TextLine]:
    """Return the lines of the table itself, without the text above and below it, or none if there is no table."""
    rows = [index for index, line in enumerate(lines) if len(line.phrases) > 1]
    if len(rows) < 2:
        return []
    columns = find_columns([lines[index] for index in rows])
    size = font_size(lines[index] for index in rows)

    def is_text(index: int) -> bool:
        """Justified prose, or a page's running head, which falls across the columns."""
        phrases = lines[index].phrases
        across = [phrase for phrase in phrases if len(columns.span(phrase)) > 1]
        return any(columns.span(phrase)[0] == 0 and len(phrase.words) > 3 for phrase in across)

    while rows and is_text(rows[0]):
        rows.pop(0)
    while rows and is_text(rows[-1]) and not is_value(lines[rows[-1]].phrases[-1].text):
        rows.pop()
    if len(rows) < 2 or len(columns) < 2:
        return []
    first, last = rows[0], rows[-1]
    box = bounding_box(lines[first : last + 1])

    def ruled(top: float, bottom: float) -> bool:
        return ruled_share([rule for rule in page.horizontals if top < rule.y < bottom], box) > FULL_RULE

    def heads(line: TextLine, below: TextLine) -> bool:
        if below.top - line.bottom > 1.5 * size or line.x0 < box.x0 - size or line.x1 > box.x1 + 2 * size:
            return False
        over_values = line.x0 > columns.boxes[0].x1
        if ruled(line.y, below.y):
            return over_values and ruled(line.top - 1.2 * size, line.y)
        return over_values or (
            line.x1 < columns.cuts[0] and (line.y_overlap(below) > 0 or ruled(line.top - size, line.y))
        )

    def ends(line: TextLine, above: TextLine) -> bool:
        close = line.top - above.bottom < 0.5 * size and not ruled(above.y, line.y)
        wrapped = line.x0 > above.x0 + 2 or line.text[:1].islower() or line.y_overlap(above) > 0
        in_cell = len(columns.span(line)) == 1 and abs(line.height - size) < 0.1 * size
        return close and in_cell and (wrapped or ruled(line.y, line.bottom + size))

    while first and heads(lines[first - 1], lines[first]):
        first -= 1
    while last + 1 < len(lines) and ends(lines[last + 1], lines[last]):
        last += 1
    return lines[first : last + 1]
