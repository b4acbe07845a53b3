"""Locate a page's tables. Rules, alignment and fragments each propose candidates, and the classifier chooses."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from pytheas_core.reading.pdf.detect.aligned import aligned_candidates
from pytheas_core.reading.pdf.detect.classify import CandidateSource, LocatedTable, classify_candidate
from pytheas_core.reading.pdf.detect.fragments import merged_fragments
from pytheas_core.reading.pdf.detect.gutters import page_columns
from pytheas_core.reading.pdf.detect.ruled import ruled_candidates
from pytheas_core.reading.pdf.lines import TextLine, lines_above_and_below
from pytheas_core.reading.pdf.page import PageContent, Word, bounding_box, compose, inverse
from pytheas_core.reading.pdf.structure import TableArea, count_header_lines

# In font sizes: the widest gap that may come between the rows of one table.
_LONGEST_BREAK = 7
# In font sizes: a rejected candidate is tried again in two halves if it has a gap this wide.
_SPLIT_GAP = 1.5
# A picture is taken for a chart if OCR is unsure of this share of its words.
_MAX_UNCLEAR, _MAX_UNCLEAR_WITHOUT_VALUES = 0.3, 0.1
# Fragments are the last and least precise source of candidates, so the network must be nearly sure of them.
_FRAGMENT_PROBABILITY = 0.9


def locate_tables(page: PageContent) -> list[LocatedTable]:
    """Return the tables on a page, from the top, including those in its pictures."""
    found: list[LocatedTable] = []
    used: set[Word] = set()
    for source, words in _candidates(page, found, used):
        for table in _tables_in(TableArea(page, words), source) if words and used.isdisjoint(words) else ():
            found.append(table)
            used.update(table.area.words)
    found.sort(key=lambda table: (table.area.box.top, table.area.box.x0))
    found = _rejoined([table._replace(area=_grown(table.area, used)) for table in found])
    if pasted := page.pasted and list(_pasted(page, page.pasted, found)):
        return sorted(found + pasted, key=lambda table: table.area.box.top)
    return found


def _tables_in(area: TableArea, source: CandidateSource) -> list[LocatedTable]:
    """Return the tables in a candidate.

    If it is not one, it may be a table beside a chart, so it is cut at its widest gap.
    """
    if table := classify_candidate(area, source):
        return [table]
    gap, cut = max(
        ((-upper.y_overlap(lower), (upper.y + lower.y) / 2) for upper, lower in pairwise(area.lines)), default=(0, 0)
    )
    if source != "alignment" or gap < _SPLIT_GAP * area.size:
        return []
    halves = ([word for word in area.words if (word.y < cut) == upper] for upper in (True, False))
    tables = (classify_candidate(TableArea(area.page, words), source) for words in halves if words)
    return [table for table in tables if table and table.sure and table.area.value_columns]


def _pasted(page: PageContent, scan: PageContent, typeset: list[LocatedTable]) -> Iterator[LocatedTable]:
    """Yield the tables in a page's pictures. Their captions and notes are among the page's own words."""
    to_scan = compose(page.to_display, inverse(scan.to_display))
    upright = to_scan[0, 0] > abs(to_scan[0, 1])
    words = [Word(*word.transformed(to_scan).edges, word.text, word.sure) for word in page.words if upright]
    taken = [table.area.box.transformed(to_scan) for table in typeset]
    for area, sure in locate_tables(scan):
        # Most pictures are charts, whose scales and legends stand in rows too but are read far worse.
        unclear = sum(not word.sure for word in area.words) / len(area.words)
        has_values = sum(bool(area.values(index)) for index in range(len(area.lines))) > 1
        is_table = (sure or unclear < _MAX_UNCLEAR) if has_values else unclear < _MAX_UNCLEAR_WITHOUT_VALUES
        if is_table and all(area.box.overlap_share(box) < 0.5 for box in taken):
            around = [word for word in words if not any(box.contains_centre(word) for box in (area.box, *taken))]
            yield LocatedTable(TableArea(replace(scan, words=[*scan.words, *around]), area.words), sure)


def _candidates(
    page: PageContent, found: list[LocatedTable], used: set[Word]
) -> Iterator[tuple[CandidateSource, list[Word]]]:
    """Yield each candidate's source and words. Each search sees only the words that no table has taken so far."""

    def rest() -> list[Word]:
        return [word for word in page.words if word not in used]

    for words in ruled_candidates(page):
        yield "rules", words
    for column in page_columns(page, rest()):
        for words in aligned_candidates(page, column, [table.area.box for table in found]):
            yield "alignment", words
    for box in merged_fragments(page, rest(), _FRAGMENT_PROBABILITY):
        for words in aligned_candidates(page, page.words_in(box), (), with_prose=True):
            yield "fragments", words


def _grown(area: TableArea, used: set[Word]) -> TableArea:
    """Return the table with any header or last rows that lie outside its rules or after a gap."""
    lines = lines_above_and_below((word for word in area.page.words if word not in used), area.box)
    above = [] if count_header_lines(area) else [line for line in lines if line.y < area.box.top][-1:]
    added = [line for line in above if area.fits(line) and -line.y_overlap(area.box) < 2 * area.size]
    bottom = area.box.bottom
    labels: list[TextLine] = []
    for line in (line for line in lines if line.y > area.box.bottom):
        if line.top - bottom > _LONGEST_BREAK * area.size:
            break
        if area.fits_values(line) and (line.top - bottom < 2 * area.size or area.columns.span(line)[0] == 0):
            added, labels, bottom = [*added, *labels, line], [], line.bottom
        elif area.fits_label(line):
            labels.append(line)
        else:
            break
    words = [word for line in added for word in line.words]
    used.update(words)
    return TableArea(area.page, [*area.words, *words]) if words else area


def _rejoined(tables: list[LocatedTable]) -> list[LocatedTable]:
    """Return the tables, with each that has no header joined to the table above it if its rows fit that one."""
    joined: list[LocatedTable] = []
    for table in tables:
        upper, lower = joined[-1].area if joined else None, table.area
        if (
            upper
            and 0 < lower.box.top - upper.box.bottom < _LONGEST_BREAK * lower.size
            and count_header_lines(lower) == 0
        ):
            whole = bounding_box([upper.box, lower.box])
            between = lines_above_and_below(upper.page.words_in(whole), upper.box)
            labels = [line for line in between if line.y < lower.box.top]
            rows = [line for line in lower.lines if len(line.phrases) > 1]
            if 2 * sum(map(upper.fits_row, rows)) > len(rows) and all(map(upper.fits_label, labels)):
                joined[-1] = joined[-1]._replace(area=TableArea(upper.page, upper.page.words_in(whole)))
                continue
        joined.append(table)
    return joined
