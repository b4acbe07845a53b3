"""Table discovery (section 3.3): find a body, then its header, then go on with the lines that remain."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pytheas_core.discovery.paper.boundaries import bottom_boundary, first_data_line, first_data_line_confidence
from pytheas_core.discovery.paper.confidence import Weights, provisional_classes
from pytheas_core.discovery.paper.header import find_header
from pytheas_core.discovery.paper.page import Page
from pytheas_core.discovery.words import Keyword
from pytheas_core.layout import Finding, Layout


@dataclass
class _Table:
    header: range
    body: range
    columns: list[int]
    confidence: float


def search(rows: Sequence[Sequence[str]], weights: Weights) -> list[Finding]:
    """The tables in some rows of text, which count from 1. With no table, every line is of the class OTHER."""
    return search_page(Page.of(rows), weights)


def search_page(page: Page, weights: Weights) -> list[Finding]:
    return list(_classify_lines(page, _discover_tables(page, weights)))


def _discover_tables(page: Page, weights: Weights) -> list[_Table]:
    is_data, confidence = provisional_classes(page.firings, weights)
    votes = np.where(is_data, confidence, -confidence)
    tables: list[_Table] = []
    start = 0
    while (offset := first_data_line(votes[start:])) is not None:
        first = start + offset
        end = bottom_boundary(page, first, weights)
        columns = np.flatnonzero(page.cells.filled[first:end].any(axis=0)).tolist()
        header = find_header(page, start, first, columns, relaxed=not tables)
        if tables and not header and len(columns) == len(tables[-1].columns):
            tables[-1].body = range(tables[-1].body.start, end)
        else:
            body = range(header.stop if header else first, end)
            tables.append(_Table(header, body, columns, first_data_line_confidence(votes[start:], offset)))
        start = end
    return tables


def _classify_lines(page: Page, tables: list[_Table]) -> Iterator[Finding]:
    """Section 3.3.6: the lines next to a table's bottom are its footnotes, and the rest are the next one's context."""

    def rows(lines: Iterable[int]) -> tuple[int, ...]:
        return tuple(int(page.rows[line]) for line in lines)

    tops = [(table.header or table.body).start for table in tables]
    start = 0
    for number, table in enumerate(tables):
        end = _end_of_footnotes(page, table.body.stop, tops[number + 1]) if table is not tables[-1] else len(page)
        first, last = rows((table.body[0], table.body[-1]))
        layout = Layout(
            context=rows(range(start, tops[number])),
            header=rows(table.header),
            first=first,
            last=last,
            subheaders=rows(
                line
                for line in table.body
                if len(table.columns) > 1 and page.value_count[line] == 1 and page.cells.filled[line, table.columns[0]]
            ),
            footnotes=rows(range(table.body.stop, end)),
        )
        yield Finding(layout, table.confidence)
        start = end


def _end_of_footnotes(page: Page, line: int, next_table: int) -> int:
    marked = page.cells[line:next_table].has(Keyword.FOOTNOTE).any(axis=1)
    for is_marked in marked:
        if page.after_blank[line] and not is_marked:
            break
        line += 1
    return line
