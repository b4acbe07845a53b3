"""Where a page's tables are. Rules, alignment and fragments each propose some, and the network helps to choose."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Literal, NamedTuple

from pytheas_core.reading.pdf.aligned import aligned_candidates
from pytheas_core.reading.pdf.fragments import merged_fragments
from pytheas_core.reading.pdf.header import header_lines
from pytheas_core.reading.pdf.lines import lines_beside
from pytheas_core.reading.pdf.network import table_likeness
from pytheas_core.reading.pdf.page import Page, Word, hull
from pytheas_core.reading.pdf.ruled import ruled_candidates
from pytheas_core.reading.pdf.sheet import Sheet, text_of
from pytheas_core.reading.pdf.wording import is_bullet, is_item_number, names_figure, names_table

Source = Literal["rules", "alignment", "fragments"]

# With more of its area in ink that is neither text nor rule, a box is likely a figure.
_ART = 0.01


class Located(NamedTuple):
    sheet: Sheet
    # False where it may be a chart, a form or a list.
    sure: bool


def locate(page: Page) -> list[Located]:
    found: list[Located] = []
    used: set[Word] = set()
    for source, words in _candidates(page, found, used):
        if words and used.isdisjoint(words) and (table := _judged(Sheet(page, words), source)):
            found.append(table._replace(sheet=_grown(table.sheet, used) if source == "rules" else table.sheet))
            used.update(found[-1].sheet.words)
    return _rejoined(sorted(found, key=lambda table: (table.sheet.box.top, table.sheet.box.x0)))


def _candidates(page: Page, found: list[Located], used: set[Word]) -> Iterator[tuple[Source, list[Word]]]:
    """Each search sees only the words that the tables found so far have left."""

    def rest() -> list[Word]:
        return [word for word in page.words if word not in used]

    for words in ruled_candidates(page):
        yield "rules", words
    for words in aligned_candidates(page, rest(), [table.sheet.box for table in found]):
        yield "alignment", words
    for box in merged_fragments(page, rest(), 0.9):
        for words in aligned_candidates(page, page.words_in(box), (), with_prose=True):
            yield "fragments", words


def _judged(sheet: Sheet, source: Source) -> Located | None:
    rows = [cells for cells in sheet.cells if len(cells) > 1]
    width = len(sheet.columns)
    if width < 2 or len(rows) < (2 if source == "rules" or width > 2 else 3) or _is_list(sheet):
        return None
    [likeness] = table_likeness(sheet.page, [sheet.box])
    filled = sum(map(len, rows)) / (len(rows) * width)
    drawn = sheet.page.art[sheet.box.pixels].mean() / 255 > _ART
    crossed = sum(len(sheet.columns.span(p)) > 1 for cells in rows for some in cells.values() for p in some)
    regular = filled > 0.6 and crossed < len(rows) and not drawn
    caption = _caption(sheet)
    if source == "rules":
        sure = regular and likeness > 0.5
        likely = likeness > 0.5 or (regular and len(rows) > 2 and not names_figure(caption))
    elif sheet.value_columns:
        sure = regular and likeness > 0.5 and len(rows) > 2
        likely = (likeness > 0.5 and not drawn) or (regular and len(rows) > 3 and filled > 0.8)
    else:
        ruled = max(sheet.ruled_above) > 0.85
        sure = regular and likeness > 0.9 and len(rows) > 3 and width > 2
        likely = regular and likeness > 0.5 and len(rows) > 2 and (ruled or sure)
    likely |= names_table(caption) and not drawn and crossed < len(rows)
    return Located(sheet, sure and source != "fragments") if likely else None


def _is_list(sheet: Sheet) -> bool:
    """Bullets with their items, or a table of contents."""
    if len(sheet.columns) > 3:
        return False
    first, last = ([text_of(cells[at]) for cells in sheet.cells if at in cells] for at in (0, len(sheet.columns) - 1))
    if len(sheet.columns) == 2 and all(
        is_bullet(text) or (is_item_number(text) and text[-1] in ".)") for text in first
    ):
        return not sheet.value_columns
    pages = [int(text) for text in last if text.isdecimal() and len(text) < 4]
    contents = len(pages) == len(last) > 3 and pages == sorted(pages)
    return contents and sheet.value_columns <= {len(sheet.columns) - 1} and not sheet.verticals


def _caption(sheet: Sheet) -> str:
    """The nearest of the few lines above that names a table or a figure, or else of those below."""
    near = sheet.box.padded(sheet.size, 7 * sheet.size)
    lines = lines_beside((word for word in sheet.page.words if word.down(near) > 0), near.padded(0, -7 * sheet.size))
    lines.sort(key=lambda line: (line.y > sheet.box.y, -line.down(sheet.box)))
    return next((line.text for line in lines if names_table(line.text) or names_figure(line.text)), "")


def _grown(sheet: Sheet, used: set[Word]) -> Sheet:
    """A header or a total may stand just outside the rules."""
    lines = lines_beside((word for word in sheet.page.words if word not in used), sheet.box)
    words, box = list(sheet.words), sheet.box
    above = [line for line in reversed(lines) if line.y < box.top] if header_lines(sheet) == 0 else []
    below = [line for line in lines if line.y > box.bottom]
    for line in (*takewhile(sheet.fits, above), *takewhile(sheet.fits_values, below)):
        if -line.down(box) < 2 * sheet.size:
            words, box = words + line.words, hull([box, line])
    return Sheet(sheet.page, words) if len(words) > len(sheet.words) else sheet


def _rejoined(tables: list[Located]) -> list[Located]:
    """Rows with no header of their own, under a table that they fit, are more of that table."""
    joined: list[Located] = []
    for table in tables:
        upper, lower = joined[-1].sheet if joined else None, table.sheet
        if upper and 0 < lower.box.top - upper.box.bottom < 7 * lower.size and header_lines(lower) == 0:
            whole = hull([upper.box, lower.box])
            between = lines_beside(upper.page.words_in(whole), upper.box)
            labels = [line for line in between if line.y < lower.box.top]
            rows = [line for line in lower.lines if len(line.phrases) > 1]
            if 2 * sum(map(upper.fits_values, rows)) > len(rows) and all(map(upper.fits_label, labels)):
                joined[-1] = joined[-1]._replace(sheet=Sheet(upper.page, upper.page.words_in(whole)))
                continue
        joined.append(table)
    return joined
