"""Whether a candidate is a table, or a chart, a list or prose."""

from itertools import pairwise
from typing import Literal, NamedTuple

from pytheas_core.reading.pdf.header import FULL_RULE, header_lines
from pytheas_core.reading.pdf.lines import lines_beside
from pytheas_core.reading.pdf.network import table_likeness
from pytheas_core.reading.pdf.sheet import Sheet, text_of
from pytheas_core.reading.pdf.wording import is_bullet, is_item_number, is_year, names_figure, names_table

Source = Literal["rules", "alignment", "fragments"]

# With more of its area in ink that is neither text nor rule, a box is likely a figure.
_ART = 0.01


class Located(NamedTuple):
    sheet: Sheet
    # False where it may be a chart, a form or a list.
    sure: bool


def judged(sheet: Sheet, source: Source) -> Located | None:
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
    ruled = any(rule.across(sheet.box) > FULL_RULE * sheet.box.width for rule in sheet.horizontals)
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
    marked = all(is_bullet(text) or (is_item_number(text) and text[-1] in ".)") for text in first)
    if marked and len(sheet.columns) == 2:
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
