"""A cover sheet, a list of contents or a read-me: text beside a file's tables that is no table itself."""

import re
from collections.abc import Sequence

from pytheas_core.doubts import GATE
from pytheas_core.reading.grid import Grid
from pytheas_core.tables.headings import line_of
from pytheas_core.tables.placing import Place

_MOST_ROWS = 200
_NAME = re.compile(
    r"(?i)(?:^|/)[\W\d_]*(?:cover|front|title|(?:table of )?contents|index|notes|about|read[ _]?me|info(?:rmation)?"
    r"|intro(?:duction)?|instructions|guidance|disclaimer|licen[cs]e|deckblatt|inhalt|hinweise|sommaire"
    r"|lisez[ -]?moi|notas)(?:[ _]?(?:sheet|page))?(?:\.\w+)?$"
)


def cover_lines(grid: Grid, places: Sequence[Place]) -> tuple[str, ...]:
    """Its lines, if the grid is such a part. One with figures, or with a table that is sure, never is."""
    # Two lines of keys and values look just like a header and one record.
    few = grid.row_count <= 2 and _NAME.search(grid.part)
    sure = not few and any(place.finding.confidence >= GATE for place in places)
    if grid.printed or grid.row_count > _MOST_ROWS or sure:
        return ()
    rows = [filled for row in grid.rows() if (filled := [cell for cell in row if cell.strip()])]
    # Commas cut the sentences of a text file into cells.
    gap = (grid.dialect and grid.dialect.delimiter.strip(" +")) or " "
    lines = tuple(line_of([gap.join(cells)]) for cells in rows)
    figures = sum(not any(map(str.isalpha, cell)) for cells in rows for cell in cells[len(cells) > 1 :])
    if _NAME.search(grid.part):
        return lines if figures <= max(2, len(rows) // 5) else ()
    alone = all(len(cells) == 1 for cells in rows) or (grid.dialect and not places)
    records = sum(place.finding.layout.last + 1 - place.finding.layout.first for place in places)
    return lines if alone and not figures and records <= 1 else ()
