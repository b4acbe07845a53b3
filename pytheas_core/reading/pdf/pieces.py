"""A table as printed on one page, and how such pieces continue one another."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from pytheas_core.reading.pdf.body import Body
from pytheas_core.reading.pdf.checks import suspect_rows, unread_marks
from pytheas_core.reading.pdf.header import header_lines, header_rows
from pytheas_core.reading.pdf.judge import Located
from pytheas_core.reading.pdf.lines import lines_of
from pytheas_core.reading.pdf.locate import locate
from pytheas_core.reading.pdf.page import Box, Page
from pytheas_core.reading.pdf.sheet import Cells, Sheet, text_of
from pytheas_core.reading.pdf.surroundings import Surroundings, surroundings
from pytheas_core.reading.pdf.wording import UNKNOWN, names_table, says_continued

# A table that a page's end cut off stops within this share of the page's foot, and resumes within it of the head.
_MARGIN = 0.25


@dataclass(frozen=True, kw_only=True)
class Piece:
    """It keeps nothing of its page, so that a long document takes little memory."""

    page: int
    # On the page as shown.
    box: Box
    rows: list[list[str]]
    header: int
    around: Surroundings
    # False where this may be no table.
    sure: bool
    # By their place in `rows`: those whose lines or cells could be grouped otherwise, and words perhaps misread.
    guessed: list[int]
    misread: dict[int, list[str]]


class Tables:
    """The tables of a document, each a list of pieces, gathered page by page."""

    def __init__(self) -> None:
        self.found: list[list[Piece]] = []
        # The last table of the page before.
        self._open: Sheet | None = None

    def may_resume(self) -> bool:
        """Whether a table ran to the foot of the last page."""
        return self._open is not None and _ends_page(self._open)

    def add(self, page: Page) -> bool:
        """Returns whether the page has any table."""
        located = locate(page)
        before = self._open if self._open and self._open.page.number == page.number - 1 else None
        if before and _ends_page(before) and (spill := _spill(before, page, located)):
            located.insert(0, Located(spill, True))
        sheets = [table.sheet for table in located]
        for index, (sheet, sure) in enumerate(located):
            around = surroundings(sheet, sheets)
            if before and index == 0 and (piece := self._continuation(before, sheet, around)):
                self.found[-1].append(piece)
                if len(sheet.columns) < len(before.columns):
                    sheets[0] = Sheet(sheet.page, sheet.words, before.columns)
            else:
                self.found.append([_piece(sheet, header_lines(sheet), around, sure)])
        self._open = sheets[-1] if sheets else None
        return bool(sheets)

    def _continuation(self, before: Sheet, sheet: Sheet, around: Surroundings) -> Piece | None:
        first, last = self.found[-1][0], self.found[-1][-1]
        # Running heads come round again. Any other heading opens a new table, even one with the same columns.
        headings = [text for text in around.captions if text not in (*first.around.captions, *last.around.before)]
        said = any(map(says_continued, around.captions))
        if not said and (headings or not _ends_page(before) or sheet.box.top > _MARGIN * sheet.page.height):
            return None
        rows = [line for line in sheet.lines if len(line.phrases) > 1]
        if len(sheet.columns) < len(before.columns) and all(map(before.fits, rows)):
            sheet = Sheet(sheet.page, sheet.words, before.columns)
        if len(sheet.columns) != len(before.columns):
            return None
        piece = _piece(sheet, header_lines(sheet), around, True)
        if piece.header and piece.rows[: piece.header] == first.rows[: first.header]:
            return piece
        if any(map(names_table, around.captions)) and not said:
            return None
        if before.value_columns:
            return _piece(sheet, 0, around, True) if piece.header == 0 or before.fits_values(rows[0]) else None
        # In a table of words, nothing but its place says that the first line is a row and not a new header.
        return _piece(sheet, 0, around, True, guessed=[0]) if all(map(before.fits, rows)) else None


def _ends_page(sheet: Sheet) -> bool:
    return sheet.box.bottom > (1 - _MARGIN) * sheet.page.height


def _spill(before: Sheet, page: Page, located: list[Located]) -> Sheet | None:
    """A table's last row or two, alone at the head of the next page, where they are too few to be found."""
    floor = min((table.sheet.box.top for table in located), default=page.height)
    lines = lines_of((word for word in page.words if word.y < min(floor, _MARGIN * page.height)), page.verticals)
    is_row = before.fits_row
    rows = list(takewhile(is_row, dropwhile(lambda line: not is_row(line), lines[:8])))
    if not rows or lines.index(rows[0]) > 4 or floor - rows[-1].bottom < 2 * before.size:
        return None
    start = lines.index(rows[0])
    header = [line for line in lines[:start] if before.fits(line)]
    return Sheet(page, [word for line in (*header, *rows) for word in line.words], before.columns)


def _piece(sheet: Sheet, header: int, around: Surroundings, sure: bool, guessed: Sequence[int] = ()) -> Piece:
    labels, body = header_rows(sheet, header), Body(sheet, header)
    rows = labels + body.rows
    misread = {index: [UNKNOWN] for index in unread_marks(sheet, rows) if index >= len(labels)}
    misread |= {index: words for index, row in enumerate(rows) if (words := _misread(row))}
    suspects = suspect_rows(sheet, rows, len(labels))
    return Piece(
        page=sheet.page.number,
        box=sheet.box.moved(sheet.page.to_shown),
        rows=[[text_of(row.get(column, [])) for column in range(len(sheet.columns))] for row in rows],
        header=len(labels),
        around=around,
        sure=sure,
        guessed=sorted({*guessed, *suspects, *(len(labels) + index for index in body.guessed)}),
        misread=dict(sorted(misread.items())),
    )


def _misread(row: Cells) -> list[str]:
    return [word.text for phrases in row.values() for phrase in phrases for word in phrase.words if not word.sure]
