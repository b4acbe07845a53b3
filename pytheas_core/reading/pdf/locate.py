"""Where a page's tables are. Rules, alignment and fragments each propose some, and the network helps to choose."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from pytheas_core.reading.pdf.aligned import aligned_candidates
from pytheas_core.reading.pdf.fragments import merged_fragments
from pytheas_core.reading.pdf.gutters import page_columns
from pytheas_core.reading.pdf.header import FULL_RULE, header_lines
from pytheas_core.reading.pdf.lines import Line, lines_beside
from pytheas_core.reading.pdf.network import table_likeness
from pytheas_core.reading.pdf.page import Page, Word, hull
from pytheas_core.reading.pdf.ruled import ruled_candidates
from pytheas_core.reading.pdf.sheet import Sheet, text_of
from pytheas_core.reading.pdf.wording import is_bullet, is_item_number, is_year, names_figure, names_table

Source = Literal["rules", "alignment", "fragments"]

# With more of its area in ink that is neither text nor rule, a box is likely a figure.
_ART = 0.01
# In sizes of the type: the widest gap that may come between the rows of one table.
_LONGEST_BREAK = 7


class Located(NamedTuple):
    sheet: Sheet
    # False where it may be a chart, a form or a list.
    sure: bool


def locate(page: Page) -> list[Located]:
    found: list[Located] = []
    used: set[Word] = set()
    for source, words in _candidates(page, found, used):
        if words and used.isdisjoint(words) and (table := _judged(Sheet(page, words), source)):
            found.append(table)
            used.update(words)
    found.sort(key=lambda table: (table.sheet.box.top, table.sheet.box.x0))
    return _rejoined([table._replace(sheet=_grown(table.sheet, used)) for table in found])


def _candidates(page: Page, found: list[Located], used: set[Word]) -> Iterator[tuple[Source, list[Word]]]:
    """Each search sees only the words that the tables found so far have left."""

    def rest() -> list[Word]:
        return [word for word in page.words if word not in used]

    for words in ruled_candidates(page):
        yield "rules", words
    for column in page_columns(page, rest()):
        for words in aligned_candidates(page, column, [table.sheet.box for table in found]):
            yield "alignment", words
    for box in merged_fragments(page, rest(), 0.9):
        for words in aligned_candidates(page, page.words_in(box), (), with_prose=True):
            yield "fragments", words


def _judged(sheet: Sheet, source: Source) -> Located | None:
    """To miss a table is worse than to ask about a chart, so either the network or a regular shape is enough."""
    rows = [cells for cells in sheet.cells if len(cells) > 1]
    width = len(sheet.columns)
    if width < 2 or len(rows) < (2 if source == "rules" or width > 2 else 3) or _is_list(sheet):
        return None
    [likeness] = table_likeness(sheet.page, [sheet.box])
    filled = sum(map(len, rows)) / (len(rows) * width)
    crossed = sum(len(sheet.columns.span(p)) > 1 for cells in rows for some in cells.values() for p in some)
    clean = crossed < len(rows) and sheet.page.art[sheet.box.pixels].mean() / 255 < _ART
    regular = clean and filled > 0.55
    ruled = max(sheet.ruled_above) > FULL_RULE
    if sheet.value_columns:
        regular &= not _is_axis(sheet)
        evident = regular and len(rows) > 2 and _is_labelled(sheet)
        sure = (regular and likeness > 0.5 and (len(rows) > 2 or source == "rules")) or (evident and len(rows) > 3)
        likely = sure or evident or (clean and likeness > 0.5) or (regular and len(rows) > 3 and filled > 0.8)
    elif source == "rules":
        sure = regular and ruled and likeness > 0.5
        likely = ruled and (likeness > 0.5 or (regular and len(rows) > 2 and filled > 0.9))
    else:
        sure = regular and likeness > 0.9 and len(rows) > 3 and width > 2
        likely = regular and likeness > 0.5 and len(rows) > 2 and (ruled or width > 2)
    caption = _caption(sheet)
    sure &= likeness > 0.9 or not names_figure(caption)
    # In a scan, the texture of a photograph or a chart comes out as illegible words.
    illegible = 3 * sum(bool(word.text) and not word.sure for word in sheet.words) > len(sheet.words)
    if sure or (likely and not illegible and not names_figure(caption)) or (clean and names_table(caption)):
        return Located(sheet, sure and source != "fragments")
    return None


def _is_labelled(sheet: Sheet) -> bool:
    """Whether every column of values has a label over it, and most rows have one too."""
    header = header_lines(sheet)
    body = [cells for cells in sheet.cells[header:] if len(cells) > 1]
    labelled = {column for cells in sheet.cells[:header] for column in cells}
    return sheet.value_columns <= labelled and 3 * sum(0 in cells for cells in body) > 2 * len(body)


def _is_axis(sheet: Sheet) -> bool:
    """Whether the first column counts down in even steps, as a chart's scale does."""
    texts = [text_of(cells[0]).replace(",", "").rstrip("%") for cells in sheet.cells if 0 in cells]
    ticks = [int(text) for text in texts if text.removeprefix("-").isdecimal() and not is_year(text)]
    steps = {upper - lower for upper, lower in pairwise(ticks)}
    return len(ticks) > 3 and len(steps) == 1 and min(steps) > 1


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
    """A header may stand outside the rules, and so may the last rows, or after a gap."""
    lines = lines_beside((word for word in sheet.page.words if word not in used), sheet.box)
    above = [line for line in lines if line.y < sheet.box.top][-1:]
    added = [line for line in above if sheet.fits(line) and -line.down(sheet.box) < 2 * sheet.size]
    added *= header_lines(sheet) == 0
    bottom = sheet.box.bottom
    labels: list[Line] = []
    for line in (line for line in lines if line.y > sheet.box.bottom):
        if line.top - bottom > _LONGEST_BREAK * sheet.size:
            break
        if sheet.fits_values(line) and (line.top - bottom < 2 * sheet.size or sheet.columns.span(line)[0] == 0):
            added, labels, bottom = [*added, *labels, line], [], line.bottom
        elif sheet.fits_label(line):
            labels.append(line)
        else:
            break
    words = [word for line in added for word in line.words]
    used.update(words)
    return Sheet(sheet.page, [*sheet.words, *words]) if words else sheet


def _rejoined(tables: list[Located]) -> list[Located]:
    """Rows with no header of their own, under a table that they fit, are more of that table."""
    joined: list[Located] = []
    for table in tables:
        upper, lower = joined[-1].sheet if joined else None, table.sheet
        if upper and 0 < lower.box.top - upper.box.bottom < _LONGEST_BREAK * lower.size and header_lines(lower) == 0:
            whole = hull([upper.box, lower.box])
            between = lines_beside(upper.page.words_in(whole), upper.box)
            labels = [line for line in between if line.y < lower.box.top]
            rows = [line for line in lower.lines if len(line.phrases) > 1]
            if 2 * sum(map(upper.fits_values if upper.value_columns else upper.fits, rows)) > len(rows) and all(
                map(upper.fits_label, labels)
            ):
                joined[-1] = joined[-1]._replace(sheet=Sheet(upper.page, upper.page.words_in(whole)))
                continue
        joined.append(table)
    return joined
