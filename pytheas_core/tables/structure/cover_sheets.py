"""Recognise a cover sheet, a list of contents or a read-me: a part that has notes on the file and no table."""

import re
from collections.abc import Sequence

from pytheas_core.model import DEFAULT_THRESHOLD
from pytheas_core.reading import Grid
from pytheas_core.tables.labels import line_of
from pytheas_core.tables.structure.placement import Placement

# A longer part is taken for data, whatever its name.
_MAX_ROWS = 200
# A part that is named as a cover may have a few figures, such as dates and page numbers: two, or one in five rows.
_ALLOWED_FIGURES, _ROWS_PER_FIGURE = 2, 5
_NAME = re.compile(
    r"(?i)(?:^|/)[\W\d_]*(?:cover|front|title|(?:table of )?contents|index|notes|about|read[ _]?me|info(?:rmation)?"
    r"|intro(?:duction)?|instructions|guidance|disclaimer|licen[cs]e|deckblatt|inhalt|hinweise|sommaire"
    r"|lisez[ -]?moi|notas)(?:[ _]?(?:sheet|page))?(?:\.\w+)?$"
)


def cover_sheet_lines(grid: Grid, places: Sequence[Placement]) -> tuple[str, ...]:
    """Return the grid's lines if it is a cover sheet, and otherwise nothing.

    A grid with many figures, or with a table that discovery is sure of, is not a cover sheet.
    """
    # Two lines of keys and values look just like a header and one record.
    few = grid.row_count <= 2 and _NAME.search(grid.part)
    sure = not few and any(place.finding.confidence >= DEFAULT_THRESHOLD for place in places)
    if grid.pdf or grid.row_count > _MAX_ROWS or sure:
        return ()
    rows = [filled for row in grid.rows() if (filled := [cell for cell in row if cell.strip()])]
    # Commas cut the sentences of a text file into cells.
    gap = (grid.dialect and grid.dialect.delimiter.strip(" +")) or " "
    lines = tuple(line_of([gap.join(cells)]) for cells in rows)
    figures = sum(not any(map(str.isalpha, cell)) for cells in rows for cell in cells[len(cells) > 1 :])
    if _NAME.search(grid.part):
        return lines if figures <= max(_ALLOWED_FIGURES, len(rows) // _ROWS_PER_FIGURE) else ()
    alone = all(len(cells) == 1 for cells in rows) or (grid.dialect and not places)
    records = sum(place.finding.layout.last + 1 - place.finding.layout.first for place in places)
    return lines if alone and not figures and records <= 1 else ()
