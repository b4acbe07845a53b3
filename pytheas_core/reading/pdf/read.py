"""Read a PDF into one grid for each table, with the table's caption and notes as rows around it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import IO

from pytheas_core.errors import Refused
from pytheas_core.model import Doubt, Hints, Layout, Option, Region
from pytheas_core.reading.grid import Grid, PdfContext, Repairs
from pytheas_core.reading.messages import describe_rows
from pytheas_core.reading.pdf.extract import open_pdf, read_scan, read_text_layer, with_pasted
from pytheas_core.reading.pdf.lines import TextLine, group_lines
from pytheas_core.reading.pdf.page import PageContent
from pytheas_core.reading.pdf.patterns import is_table_caption
from pytheas_core.reading.pdf.pieces import TableCollector, TablePiece

# If a document has no table, this many lines of its text are kept for a reviewer to look through.
_MAX_TEXT_LINES = 2_000
# A caption further down the page than this share of its height may belong to a table on the next page.
_LOWEST_CAPTION = 0.8


def read_pdf(file: IO[bytes], repairs_of: Callable[[str], Repairs]) -> list[Grid]:
    """Return a grid for each table, with a `part` such as "page 3 table 1".

    `repairs_of` gives the repairs for a part, and a row that has one is no longer in doubt. A page that has a table's
    caption and no table gives a grid of its text, as "page 3", so that the table cannot be missed silently.
    """
    tables = TableCollector()
    text: list[list[str]] = []
    missed: list[Grid] = []
    has_words = False
    for page in read_pages(file, tables.may_resume):
        resumes = tables.may_resume()
        has_words |= bool(page.words)
        if tables.add(page):
            continue
        lines = [line for line in group_lines(page.words) if line.text.strip()]
        if not tables.found and len(text) < _MAX_TEXT_LINES:
            text += _cells(lines)
        if not resumes and _promises_table(page, lines):
            missed.append(replace(Grid.of(_cells(lines), f"page {page.number}"), pdf=PdfContext()))
    if not has_words:
        raise Refused("empty", "is a PDF with no text on its pages. Check that the right file was sent.")
    if not tables.found:
        return [replace(Grid.of(text or [["(scanned text)"]], "text"), pdf=PdfContext())]
    on_page: Counter[int] = Counter()
    grids = []
    for pieces in tables.found:
        on_page[pieces[0].page] += 1
        part = f"page {pieces[0].page} table {on_page[pieces[0].page]}"
        grids.append(_grid(pieces, part, repairs_of(part)))
    return grids + missed


def _cells(lines: Sequence[TextLine]) -> list[list[str]]:
    return [[phrase.text for phrase in line.phrases] for line in lines]


def _promises_table(page: PageContent, lines: Sequence[TextLine]) -> bool:
    """Return whether a caption opens a paragraph, with room for a table under it.

    Three or more are a list of tables.
    """
    captions = [
        line
        for index, line in enumerate(lines)
        if is_table_caption(line.text) and (not index or line.top - lines[index - 1].bottom > line.height / 2)
    ]
    return 0 < len(captions) < 3 and captions[0].y < _LOWEST_CAPTION * page.height


def read_pages(file: IO[bytes], resumes: Callable[[], bool] = bool) -> Iterator[PageContent]:
    """Yield the content of each page. `resumes` says whether a table may continue on the page about to be read."""
    with open_pdf(file) as document:
        for index in range(len(document)):
            with closing(document[index]) as page:
                if typeset := read_text_layer(page, index + 1):
                    yield with_pasted(typeset, page)
                else:
                    yield read_scan(page, index + 1, resumes())


def _grid(pieces: Sequence[TablePiece], part: str, repairs: Repairs) -> Grid:
    captions = pieces[0].around.captions
    notes = list(dict.fromkeys(note for piece in pieces for note in piece.around.notes))
    rows = [[text] for text in captions] + [[""]] * bool(captions)
    regions = []
    for piece in pieces:
        x0, top, x1, bottom = (round(edge, 1) for edge in piece.box.edges)
        first, last = len(rows) + 1, len(rows) + len(piece.rows)
        regions.append(Region(page=piece.page, bbox=(x0, top, x1, bottom), first=first, last=last))
        rows += piece.rows
    rows += [[""]] * bool(notes) + [[text] for text in notes]
    width = len(pieces[0].rows[0])
    rows = [row + [""] * (width - len(row)) for row in rows]

    placed = list(zip(pieces, regions, strict=True))
    headers = [range(region.first, region.first + piece.header) for piece, region in placed]
    first, last = headers[0].stop, regions[-1].last
    skipped = {row for header in headers[1:] for row in header}
    layout = Layout(
        context=tuple(range(1, len(captions) + 1)),
        header=tuple(headers[0]),
        first=first,
        last=last,
        subheaders=tuple(row for row in range(first, last) if row not in skipped and not any(rows[row - 1][1:])),
        footnotes=tuple(range(last + 2, len(rows) + 1)),
        skipped=tuple(sorted(skipped)),
    )
    before, after = tuple(pieces[0].around.before), tuple(pieces[-1].around.after)
    context = PdfContext(regions=tuple(regions), layout=layout, prose=before, prose_after=after)
    return replace(Grid.of(rows, part), pdf=context, doubts=tuple(_doubts(placed, rows, repairs)))


def _doubts(placed: Sequence[tuple[TablePiece, Region]], rows: list[list[str]], repairs: Repairs) -> Iterator[Doubt]:
    """Yield a table's doubts. Each is answered by repairs that confirm its rows as they are, or that correct them."""

    def doubt(kind: str, numbers: Sequence[int], message: str, answer: str) -> Doubt:
        confirmed: dict[int, tuple[str, ...] | None] = {row: tuple(rows[row - 1]) for row in numbers}
        return Doubt(
            kind=kind, message=message, rows=tuple(numbers), options=(Option(answer, Hints(repairs=confirmed)),)
        )

    misread = {
        region.first + index: words
        for piece, region in placed
        for index, words in piece.misread.items()
        if region.first + index not in repairs
    }
    if misread:
        examples = ", ".join(f'"{words[0]}" in row {row}' for row, words in list(misread.items())[:5])
        message = (
            f"Characters in {describe_rows(list(misread))} may have been misread: {examples}. Check them on the page."
        )
        yield doubt("misread", list(misread), message, "The cells are right as they stand")
    guessed = [region.first + index for piece, region in placed for index in piece.guessed]
    if guessed := [row for row in guessed if row not in repairs]:
        message = (
            f"Cells in {describe_rows(guessed)} may have been split, run together or misread. Check them on the page."
        )
        yield doubt("unclear_cells", guessed, message, "The cells are right as they stand")
    piece, region = placed[0]
    if not piece.sure and region.last not in repairs:
        message = f"What stands on page {region.page} may be a chart, a form or a list, and not a table."
        yield doubt("unclear_table", [region.last], message, "It is a table")
