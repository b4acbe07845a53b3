"""Where a page's tables are. Rules, alignment and fragments each propose some, and the network helps to choose."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from pytheas_core.reading.pdf.aligned import aligned_candidates
from pytheas_core.reading.pdf.fragments import merged_fragments
from pytheas_core.reading.pdf.gutters import page_columns
from pytheas_core.reading.pdf.header import header_lines
from pytheas_core.reading.pdf.judge import Located, Source, judged
from pytheas_core.reading.pdf.lines import Line, lines_beside
from pytheas_core.reading.pdf.page import Page, Word, hull, inverse, then
from pytheas_core.reading.pdf.ruled import ruled_candidates
from pytheas_core.reading.pdf.sheet import Sheet

# In sizes of the type: the widest gap that may come between the rows of one table.
_LONGEST_BREAK = 7


def locate(page: Page) -> list[Located]:
    found: list[Located] = []
    used: set[Word] = set()
    for source, words in _candidates(page, found, used):
        for table in _tables_in(Sheet(page, words), source) if words and used.isdisjoint(words) else ():
            found.append(table)
            used.update(table.sheet.words)
    found.sort(key=lambda table: (table.sheet.box.top, table.sheet.box.x0))
    found = _rejoined([table._replace(sheet=_grown(table.sheet, used)) for table in found])
    if pasted := page.pasted and list(_pasted(page, page.pasted, found)):
        return sorted(found + pasted, key=lambda table: table.sheet.box.top)
    return found


def _tables_in(sheet: Sheet, source: Source) -> list[Located]:
    """A table and a chart that stand close make one candidate, which is neither. So it is cut at its widest gap."""
    if table := judged(sheet, source):
        return [table]
    gap, cut = max(
        ((-upper.down(lower), (upper.y + lower.y) / 2) for upper, lower in pairwise(sheet.lines)), default=(0, 0)
    )
    if source != "alignment" or gap < 1.5 * sheet.size:
        return []
    halves = ([word for word in sheet.words if (word.y < cut) == upper] for upper in (True, False))
    tables = (judged(Sheet(sheet.page, words), source) for words in halves if words)
    return [table for table in tables if table and table.sure and table.sheet.value_columns]


def _pasted(page: Page, scan: Page, typeset: list[Located]) -> Iterator[Located]:
    """The tables in a page's pictures. Their captions and notes are among the page's own words."""
    to_scan = then(page.to_shown, inverse(scan.to_shown))
    upright = to_scan[0, 0] > abs(to_scan[0, 1])
    words = [Word(*word.moved(to_scan).edges, word.text, word.sure) for word in page.words if upright]
    taken = [table.sheet.box.moved(to_scan) for table in typeset]
    for sheet, sure in locate(scan):
        # Most pictures are charts, whose scales and legends stand in rows too but are read far worse.
        unclear = sum(not word.sure for word in sheet.words) / len(sheet.words)
        has_values = sum(bool(sheet.values(index)) for index in range(len(sheet.lines))) > 1
        is_table = (sure or unclear < 0.3) if has_values else unclear < 0.1
        if is_table and all(sheet.box.share_in(box) < 0.5 for box in taken):
            around = [word for word in words if not any(box.holds(word) for box in (sheet.box, *taken))]
            yield Located(Sheet(replace(scan, words=[*scan.words, *around]), sheet.words), sure)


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


def _grown(sheet: Sheet, used: set[Word]) -> Sheet:
    """A header may stand outside the rules, and so may the last rows, or after a gap."""
    lines = lines_beside((word for word in sheet.page.words if word not in used), sheet.box)
    above = [] if header_lines(sheet) else [line for line in lines if line.y < sheet.box.top][-1:]
    added = [line for line in above if sheet.fits(line) and -line.down(sheet.box) < 2 * sheet.size]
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
            if 2 * sum(map(upper.fits_row, rows)) > len(rows) and all(map(upper.fits_label, labels)):
                joined[-1] = joined[-1]._replace(sheet=Sheet(upper.page, upper.page.words_in(whole)))
                continue
        joined.append(table)
    return joined
