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
from pytheas_core.discovery.paper.confidence import RuleWeights
from pytheas_core.discovery.paper.header import find_header, is_subheader
from pytheas_core.discovery.paper.lines import FileLines
from pytheas_core.model import Finding, Layout


@dataclass
class _TableExtent:
    """A table that the search has found, as ranges of lines, with the columns in which its body has values."""

    header: range
    body: range
    columns: list[int]
    confidence: float

    @property
    def top(self) -> int:
        """The first line of the header, or of the body if there is no header."""
        return (self.header or self.body).start

    def extend_to(self, end: int) -> None:
        """Make the body run up to the line `end`."""
        self.body = range(self.body.start, end)


def search_by_rules(rows: Sequence[Sequence[str]], weights: RuleWeights) -> list[Finding]:
    """Return the tables in some rows of text. Rows count from 1."""
    file = FileLines.of(rows)
    return list(_classify_lines(file, _discover_tables(file, weights)))


def _discover_tables(file: FileLines, weights: RuleWeights) -> list[_TableExtent]:
    votes = line_votes(file, weights)
    tables: list[_TableExtent] = []
    start = 0
    while (offset := first_data_line(votes[start:])) is not None:
        first = start + offset
        end = bottom_boundary(file, first, weights)
        columns = np.flatnonzero(file.cells.filled[first:end].any(axis=0)).tolist()
        header = find_header(file, start, first, columns, relaxed=not tables)
        body = range(header.stop if header else first, end)
        table = _TableExtent(header, body, columns, first_data_line_confidence(votes[start:], offset))
        if not tables or _has_own_header(file, table, tables[-1]):
            tables.append(table)
        elif _continues(file, table, tables[-1]):
            tables[-1].extend_to(end)
        start = end
    for table, limit in zip(tables, _limits(file, tables), strict=True):
        table.extend_to(_end_of_adjoining_lines(file, table.body.stop, limit))
    return tables


def _has_own_header(file: FileLines, table: _TableExtent, previous: _TableExtent) -> bool:
    """Return whether a later table has a header that stands out from the body above.

    A valid header is not enough, because any odd line of data passes for one.
    """
    header = table.header
    if not header or file.has_figures[header].any() or file.opens_like_a_footnote[header].any():
        return False
    set_apart = file.after_blank[header.start] or file.one_value[header.start - 1]
    return bool(set_apart or file.has_figures[previous.body[-1]])


def _continues(file: FileLines, table: _TableExtent, previous: _TableExtent) -> bool:
    """Return whether a table with no header is more of the previous one. If it is not, it is notes."""
    if file.opens_like_a_footnote[table.body].all():
        return False
    adjacent = not file.after_blank[previous.body.stop : table.body.start + 1].any()
    return adjacent or 2 * len(table.columns) > len(previous.columns) or bool(file.has_figures[table.body].any())


def _end_of_adjoining_lines(file: FileLines, line: int, limit: int) -> int:
    """Return the end of a body, once it takes in the lines of several values directly below it.

    The rules miss a last line of data that breaks a pattern, because it has no lines below to agree with.
    """
    while line < limit and not (file.one_value[line] or file.after_blank[line] or file.opens_like_a_footnote[line]):
        line += 1
    return line


def _limits(file: FileLines, tables: list[_TableExtent]) -> list[int]:
    """Return, for each table, the top of the next one or the end of the file."""
    return [*(table.top for table in tables), len(file)][1:]


def _classify_lines(file: FileLines, tables: list[_TableExtent]) -> Iterator[Finding]:
    """Yield a finding for each table, with the lines between the tables shared out (section 3.3.6).

    The lines next to a table's bottom are its footnotes, and the rest are the context of the next table.
    """

    def rows(lines: Iterable[int]) -> tuple[int, ...]:
        return tuple(int(file.rows[line]) for line in lines)

    start = 0
    for table, limit in zip(tables, _limits(file, tables), strict=True):
        end = limit if table is tables[-1] else _end_of_footnotes(file, table.body.stop, limit)
        first, last = rows((table.body[0], table.body[-1]))
        layout = Layout(
            context=rows(range(start, table.top)),
            header=rows(table.header),
            first=first,
            last=last,
            subheaders=rows(line for line in table.body if is_subheader(file, line, table.columns)),
            footnotes=rows(range(table.body.stop, end)),
        )
        yield Finding(layout, table.confidence)
        start = end


def _end_of_footnotes(file: FileLines, line: int, limit: int) -> int:
    while line < limit and (file.opens_like_a_footnote[line] or not file.after_blank[line]):
        line += 1
    return line
