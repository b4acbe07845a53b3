"""Table discovery (section 3.3): find a body, then its header, then go on with the lines that remain."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pytheas_core.discovery.paper.boundaries import (
    bottom_boundary,
    first_data_line,
    first_data_line_confidence,
    line_votes,
)
from pytheas_core.discovery.paper.confidence import Weights
from pytheas_core.discovery.paper.header import find_header, is_subheader
from pytheas_core.discovery.paper.page import Page
from pytheas_core.layout import Finding, Layout


@dataclass
class _Table:
    header: range
    body: range
    columns: list[int]
    confidence: float

    @property
    def top(self) -> int:
        return (self.header or self.body).start

    def extend_to(self, end: int) -> None:
        self.body = range(self.body.start, end)


def search(rows: Sequence[Sequence[str]], weights: Weights) -> list[Finding]:
    """The tables in some rows of text, which count from 1. With no table, every line is of the class OTHER."""
    page = Page.of(rows)
    return list(_classify_lines(page, _discover_tables(page, weights)))


def _discover_tables(page: Page, weights: Weights) -> list[_Table]:
    votes = line_votes(page, weights)
    tables: list[_Table] = []
    start = 0
    while (offset := first_data_line(votes[start:])) is not None:
        first = start + offset
        end = bottom_boundary(page, first, weights)
        columns = np.flatnonzero(page.cells.filled[first:end].any(axis=0)).tolist()
        header = find_header(page, start, first, columns, relaxed=not tables)
        body = range(header.stop if header else first, end)
        table = _Table(header, body, columns, first_data_line_confidence(votes[start:], offset))
        if not tables or _has_own_header(page, table, tables[-1]):
            tables.append(table)
        elif _continues(page, table, tables[-1]):
            tables[-1].extend_to(end)
        start = end
    for table, limit in zip(tables, _limits(page, tables), strict=True):
        table.extend_to(_end_of_adjoining_lines(page, table.body.stop, limit))
    return tables


def _has_own_header(page: Page, table: _Table, previous: _Table) -> bool:
    """Any odd line of data passes for a valid header, so a later table's must also stand out from the body above."""
    header = table.header
    if not header or page.has_figures[header].any() or page.opens_like_a_footnote[header].any():
        return False
    set_apart = page.after_blank[header.start] or page.lone[header.start - 1]
    return bool(set_apart or page.has_figures[previous.body[-1]])


def _continues(page: Page, table: _Table, previous: _Table) -> bool:
    """Whether a table with no header is more of the previous one. Otherwise it is notes."""
    if page.opens_like_a_footnote[table.body].all():
        return False
    adjacent = not page.after_blank[previous.body.stop : table.body.start + 1].any()
    return adjacent or 2 * len(table.columns) > len(previous.columns) or bool(page.has_figures[table.body].any())


def _end_of_adjoining_lines(page: Page, line: int, limit: int) -> int:
    """A last line of data that breaks a pattern has no lines below to vouch for it, yet is no footnote."""
    while line < limit and not (page.lone[line] or page.after_blank[line] or page.opens_like_a_footnote[line]):
        line += 1
    return line


def _limits(page: Page, tables: list[_Table]) -> list[int]:
    """For each table, the top of the next one or the end of the page."""
    return [*(table.top for table in tables), len(page)][1:]


def _classify_lines(page: Page, tables: list[_Table]) -> Iterator[Finding]:
    """Section 3.3.6: the lines next to a table's bottom are its footnotes, and the rest are the next one's context."""

    def rows(lines: Iterable[int]) -> tuple[int, ...]:
        return tuple(int(page.rows[line]) for line in lines)

    start = 0
    for table, limit in zip(tables, _limits(page, tables), strict=True):
        end = limit if table is tables[-1] else _end_of_footnotes(page, table.body.stop, limit)
        first, last = rows((table.body[0], table.body[-1]))
        layout = Layout(
            context=rows(range(start, table.top)),
            header=rows(table.header),
            first=first,
            last=last,
            subheaders=rows(line for line in table.body if is_subheader(page, line, table.columns)),
            footnotes=rows(range(table.body.stop, end)),
        )
        yield Finding(layout, table.confidence)
        start = end


def _end_of_footnotes(page: Page, line: int, limit: int) -> int:
    while line < limit and (page.opens_like_a_footnote[line] or not page.after_blank[line]):
        line += 1
    return line
