"""Build the piece of a table that is printed on one page, and join the pieces that continue one another."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from pytheas_core.reading.pdf.detect import LocatedTable, locate_tables
from pytheas_core.reading.pdf.lines import group_lines
from pytheas_core.reading.pdf.page import Box, PageContent
from pytheas_core.reading.pdf.patterns import UNKNOWN, names_table, says_continued
from pytheas_core.reading.pdf.structure import (
    BodyRows,
    RowCells,
    SurroundingText,
    TableArea,
    count_header_lines,
    find_surrounding_text,
    header_rows,
    suspect_rows,
    text_of,
    unread_marks,
)

# A table that a page's end cut off stops within this share of the page's foot, and resumes within it of the head.
_MARGIN = 0.25


@dataclass(frozen=True, kw_only=True)
class TablePiece:
    """The part of a table that is on one page.

    It does not refer to the page, so a long document takes little memory.
    """

    page: int
    # On the page as shown.
    box: Box
    rows: list[list[str]]
    header: int
    around: SurroundingText
    # False if this may not be a table.
    sure: bool
    # By index in `rows`: the rows whose lines or cells could be grouped otherwise, and words that may be misread.
    guessed: list[int]
    misread: dict[int, list[str]]


class TableCollector:
    """Collects the tables of a document page by page. Each table in `found` is a list of pieces."""

    def __init__(self) -> None:
        self.found: list[list[TablePiece]] = []
        # The last table of the page before.
        self._open: TableArea | None = None

    def may_resume(self) -> bool:
        """Return whether a table ran to the foot of the last page."""
        return self._open is not None and _ends_page(self._open)

    def add(self, page: PageContent) -> bool:
        """Find the tables on the next page, and return whether it has any."""
        located = locate_tables(page)
        before = self._open if self._open and self._open.page.number == page.number - 1 else None
        if before and _ends_page(before) and (leftover := _leftover_rows(before, page, located)):
            located.insert(0, LocatedTable(leftover, True))
        areas = [table.area for table in located]
        for index, (area, sure) in enumerate(located):
            around = find_surrounding_text(area, areas)
            if before and index == 0 and (piece := self._continuation(before, area, around)):
                self.found[-1].append(piece)
                if len(area.columns) < len(before.columns):
                    areas[0] = TableArea(area.page, area.words, before.columns)
            else:
                self.found.append([_piece(area, count_header_lines(area), around, sure)])
        self._open = areas[-1] if areas else None
        return bool(areas)

    def _continuation(self, before: TableArea, area: TableArea, around: SurroundingText) -> TablePiece | None:
        """Return `area` as the next piece of the table that ended the page before, or None if it is a new table."""
        first, last = self.found[-1][0], self.found[-1][-1]
        # Page headers repeat. Any other heading opens a new table, even one with the same columns.
        headings = [text for text in around.captions if text not in (*first.around.captions, *last.around.before)]
        said = any(map(says_continued, around.captions))
        if not said and (headings or not _ends_page(before) or area.box.top > _MARGIN * area.page.height):
            return None
        rows = [line for line in area.lines if len(line.phrases) > 1]
        if len(area.columns) < len(before.columns) and all(map(before.fits, rows)):
            area = TableArea(area.page, area.words, before.columns)
        if len(area.columns) != len(before.columns):
            return None
        piece = _piece(area, count_header_lines(area), around, True)
        if piece.header and piece.rows[: piece.header] == first.rows[: first.header]:
            return piece
        if any(map(names_table, around.captions)) and not said:
            return None
        if before.value_columns:
            return _piece(area, 0, around, True) if piece.header == 0 or before.fits_values(rows[0]) else None
        # In a table of words, nothing but its place says that the first line is a row and not a new header.
        return _piece(area, 0, around, True, guessed=[0]) if all(map(before.fits, rows)) else None


def _ends_page(area: TableArea) -> bool:
    return area.box.bottom > (1 - _MARGIN) * area.page.height


def _leftover_rows(before: TableArea, page: PageContent, located: list[LocatedTable]) -> TableArea | None:
    """Return a table's last row or two at the top of the next page, where they are too few to be detected."""
    floor = min((table.area.box.top for table in located), default=page.height)
    lines = group_lines((word for word in page.words if word.y < min(floor, _MARGIN * page.height)), page.verticals)
    is_row = before.fits_row
    rows = list(takewhile(is_row, dropwhile(lambda line: not is_row(line), lines[:8])))
    if not rows or lines.index(rows[0]) > 4 or floor - rows[-1].bottom < 2 * before.size:
        return None
    start = lines.index(rows[0])
    header = [line for line in lines[:start] if before.fits(line)]
    return TableArea(page, [word for line in (*header, *rows) for word in line.words], before.columns)


def _piece(
    area: TableArea, header: int, around: SurroundingText, sure: bool, guessed: Sequence[int] = ()
) -> TablePiece:
    labels, body = header_rows(area, header), BodyRows(area, header)
    rows = labels + body.rows
    misread = {index: [UNKNOWN] for index in unread_marks(area, rows) if index >= len(labels)}
    misread |= {index: words for index, row in enumerate(rows) if (words := _misread(row))}
    suspects = suspect_rows(area, rows, len(labels))
    return TablePiece(
        page=area.page.number,
        box=area.box.transformed(area.page.to_display),
        rows=[[text_of(row.get(column, [])) for column in range(len(area.columns))] for row in rows],
        header=len(labels),
        around=around,
        sure=sure,
        guessed=sorted({*guessed, *suspects, *(len(labels) + index for index in body.guessed)}),
        misread=dict(sorted(misread.items())),
    )


def _misread(row: RowCells) -> list[str]:
    return [word.text for phrases in row.values() for phrase in phrases for word in phrase.words if not word.sure]
