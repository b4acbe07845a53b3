"""Whether a candidate is a table, or a chart, a list or prose."""

from itertools import pairwise
from typing import Literal, NamedTuple

from pytheas_core.reading.pdf.detect.network import table_probability
from pytheas_core.reading.pdf.lines import lines_above_and_below
from pytheas_core.reading.pdf.patterns import is_bullet, is_item_number, is_year, names_figure, names_table
from pytheas_core.reading.pdf.structure import FULL_RULE, TableArea, count_header_lines, text_of

CandidateSource = Literal["rules", "alignment", "fragments"]

# With more of its area in ink that is neither text nor rule, a box is likely a figure.
_ART = 0.01


class LocatedTable(NamedTuple):
    area: TableArea
    # False where it may be a chart, a form or a list.
    sure: bool


def classify_candidate(area: TableArea, source: CandidateSource) -> LocatedTable | None:
    """To miss a table is worse than to ask about a chart, so either the network or a regular shape is enough."""
    rows = [cells for cells in area.cells if len(cells) > 1]
    width = len(area.columns)
    if width < 2 or len(rows) < (2 if source == "rules" or width > 2 else 3) or _is_list(area):
        return None
    [probability] = table_probability(area.page, [area.box])
    filled = sum(map(len, rows)) / (len(rows) * width)
    crossed = sum(len(area.columns.span(p)) > 1 for cells in rows for some in cells.values() for p in some)
    clean = crossed < len(rows) and area.page.art[area.box.pixels].mean() / 255 < _ART
    regular = clean and filled > 0.55
    ruled = any(rule.x_overlap(area.box) > FULL_RULE * area.box.width for rule in area.horizontals)
    if area.value_columns:
        regular &= not _is_axis(area)
        evident = regular and len(rows) > 2 and _is_labelled(area)
        sure = (regular and probability > 0.5 and (len(rows) > 2 or source == "rules")) or (evident and len(rows) > 3)
        likely = sure or evident or (clean and probability > 0.5) or (regular and len(rows) > 3 and filled > 0.8)
    elif source == "rules":
        sure = regular and ruled and probability > 0.5
        likely = ruled and (probability > 0.5 or (regular and len(rows) > 2 and filled > 0.9))
    else:
        sure = regular and probability > 0.9 and len(rows) > 3 and width > 2
        likely = regular and probability > 0.5 and len(rows) > 2 and (ruled or width > 2)
    caption = _caption(area)
    sure &= probability > 0.9 or not names_figure(caption)
    # In a scan, the texture of a photograph or a chart comes out as illegible words.
    illegible = 3 * sum(bool(word.text) and not word.sure for word in area.words) > len(area.words)
    if sure or (likely and not illegible and not names_figure(caption)) or (clean and names_table(caption)):
        return LocatedTable(area, sure and source != "fragments")
    return None


def _is_labelled(area: TableArea) -> bool:
    """Whether every column of values has a label over it, and most rows have one too."""
    header = count_header_lines(area)
    body = [cells for cells in area.cells[header:] if len(cells) > 1]
    labelled = {column for cells in area.cells[:header] for column in cells}
    return area.value_columns <= labelled and 3 * sum(0 in cells for cells in body) > 2 * len(body)


def _is_axis(area: TableArea) -> bool:
    """Whether the first column counts down in even steps, as a chart's scale does."""
    texts = [text_of(cells[0]).replace(",", "").rstrip("%") for cells in area.cells if 0 in cells]
    ticks = [int(text) for text in texts if text.removeprefix("-").isdecimal() and not is_year(text)]
    steps = {upper - lower for upper, lower in pairwise(ticks)}
    return len(ticks) > 3 and len(steps) == 1 and min(steps) > 1


def _is_list(area: TableArea) -> bool:
    """Bullets with their items, or a table of contents."""
    if len(area.columns) > 3:
        return False
    first, last = ([text_of(cells[at]) for cells in area.cells if at in cells] for at in (0, len(area.columns) - 1))
    marked = all(is_bullet(text) or (is_item_number(text) and text[-1] in ".)") for text in first)
    if marked and len(area.columns) == 2:
        return not area.value_columns
    pages = [int(text) for text in last if text.isdecimal() and len(text) < 4]
    contents = len(pages) == len(last) > 3 and pages == sorted(pages)
    return contents and area.value_columns <= {len(area.columns) - 1} and not area.verticals


def _caption(area: TableArea) -> str:
    """The nearest of the few lines above that names a table or a figure, or else of those below."""
    near = area.box.padded(area.size, 7 * area.size)
    lines = lines_above_and_below(
        (word for word in area.page.words if word.y_overlap(near) > 0), near.padded(0, -7 * area.size)
    )
    lines.sort(key=lambda line: (line.y > area.box.y, -line.y_overlap(area.box)))
    return next((line.text for line in lines if names_table(line.text) or names_figure(line.text)), "")
