"""Decide whether a candidate is a table, and not a chart, a list or prose."""

from itertools import pairwise
from typing import Literal, NamedTuple

from pytheas_core.reading.pdf.detect.network import table_probability
from pytheas_core.reading.pdf.lines import lines_above_and_below
from pytheas_core.reading.pdf.patterns import is_bullet, is_item_number, is_year, names_figure, names_table
from pytheas_core.reading.pdf.structure import FULL_RULE, TableArea, count_header_lines, text_of

CandidateSource = Literal["rules", "alignment", "fragments"]

# With more of its area in ink that is neither text nor rule, a box is likely a figure.
_ART = 0.01
# Levels of the network's probability that a box is a table.
_LIKELY, _NEARLY_SURE = 0.5, 0.9
# Shares of the cells that are filled. The fuller a candidate is, the less it needs the network's support.
_REGULAR_FILL, _DENSE_FILL, _FULL_FILL = 0.55, 0.8, 0.9
# In font sizes: how far above or below a candidate its caption may be.
_CAPTION_REACH = 7


class LocatedTable(NamedTuple):
    """A table that was found on a page."""

    area: TableArea
    # False where it may be a chart, a form or a list.
    sure: bool


def classify_candidate(area: TableArea, source: CandidateSource) -> LocatedTable | None:
    """Return the candidate as a table, or None if it is not one.

    To miss a table is worse than to ask about a chart, so either the network or a regular shape is enough.
    """
    rows = [cells for cells in area.cells if len(cells) > 1]
    width = len(area.columns)
    if width < 2 or len(rows) < (2 if source == "rules" or width > 2 else 3) or _is_list(area):
        return None
    [probability] = table_probability(area.page, [area.box])
    filled = sum(map(len, rows)) / (len(rows) * width)
    crossed = sum(len(area.columns.span(p)) > 1 for cells in rows for some in cells.values() for p in some)
    clean = crossed < len(rows) and area.page.art[area.box.pixels].mean() / 255 < _ART
    regular = clean and filled > _REGULAR_FILL
    ruled = any(rule.x_overlap(area.box) > FULL_RULE * area.box.width for rule in area.horizontals)
    if area.value_columns:
        regular &= not _is_axis(area)
        evident = regular and len(rows) > 2 and _is_labelled(area)
        sure = (regular and probability > _LIKELY and (len(rows) > 2 or source == "rules")) or (
            evident and len(rows) > 3
        )
        likely = (
            sure or evident or (clean and probability > _LIKELY) or (regular and len(rows) > 3 and filled > _DENSE_FILL)
        )
    elif source == "rules":
        sure = regular and ruled and probability > _LIKELY
        likely = ruled and (probability > _LIKELY or (regular and len(rows) > 2 and filled > _FULL_FILL))
    else:
        sure = regular and probability > _NEARLY_SURE and len(rows) > 3 and width > 2
        likely = regular and probability > _LIKELY and len(rows) > 2 and (ruled or width > 2)
    caption = _caption(area)
    sure &= probability > _NEARLY_SURE or not names_figure(caption)
    # In a scan, the texture of a photograph or a chart comes out as illegible words.
    illegible = 3 * sum(bool(word.text) and not word.sure for word in area.words) > len(area.words)
    if sure or (likely and not illegible and not names_figure(caption)) or (clean and names_table(caption)):
        return LocatedTable(area, sure and source != "fragments")
    return None


def _is_labelled(area: TableArea) -> bool:
    """Return whether every column of values has a label over it, and most rows have one too."""
    header = count_header_lines(area)
    body = [cells for cells in area.cells[header:] if len(cells) > 1]
    labelled = {column for cells in area.cells[:header] for column in cells}
    return area.value_columns <= labelled and 3 * sum(0 in cells for cells in body) > 2 * len(body)


def _is_axis(area: TableArea) -> bool:
    """Return whether the first column counts down in even steps, as a chart's scale does."""
    texts = [text_of(cells[0]).replace(",", "").rstrip("%") for cells in area.cells if 0 in cells]
    ticks = [int(text) for text in texts if text.removeprefix("-").isdecimal() and not is_year(text)]
    steps = {upper - lower for upper, lower in pairwise(ticks)}
    return len(ticks) > 3 and len(steps) == 1 and min(steps) > 1


def _is_list(area: TableArea) -> bool:
    """Return whether the candidate is a bulleted list or a table of contents."""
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
    """Return the nearest line above that names a table or a figure, or else the nearest below, or ""."""
    near = area.box.padded(area.size, _CAPTION_REACH * area.size)
    lines = lines_above_and_below(
        (word for word in area.page.words if word.y_overlap(near) > 0), near.padded(0, -_CAPTION_REACH * area.size)
    )
    lines.sort(key=lambda line: (line.y > area.box.y, -line.y_overlap(area.box)))
    return next((line.text for line in lines if names_table(line.text) or names_figure(line.text)), "")
