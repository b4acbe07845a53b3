"""Look for signs that a table's text was put into the wrong cells. Each check gives the rows for a person to review."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from pytheas_core.reading.pdf.page import Box, bounding_box
from pytheas_core.reading.pdf.patterns import has_separator, is_two_numbers, is_value
from pytheas_core.reading.pdf.structure.area import RowCells, TableArea, text_of


def suspect_rows(area: TableArea, rows: Sequence[RowCells], header: int) -> set[int]:
    """Return the indices of the rows that fail any check. The first `header` rows are labels."""
    body = rows[header:]
    found = (*_odd_values(area, body), *_torn_sentences(body), *_crossed(area, body), *_stray_end(area, body))
    suspects = {header + index for index in found} | set(_scattered(area, rows, header))
    # A row of data that has few values can pass for the last line of the header.
    if header > 1 and 0 in (last := rows[header - 1]) and any(has_separator(text_of(last[at])) for at in last if at):
        suspects.add(header - 1)
    return suspects


def unread_marks(area: TableArea, rows: Sequence[RowCells]) -> Iterator[int]:
    """Yield the rows of a scan in which an empty cell has a mark that is too small to be read, such as `*` or `..`."""
    for index, row in enumerate(rows if area.page.marks else ()):
        band = _box(row).padded(0, 1)
        for mark in area.page.marks:
            column = area.columns.at(mark.x)
            in_cell = band.top < mark.y < band.bottom and area.columns.boxes[column].x_overlap(mark) > 0
            if in_cell and column not in row and band.x0 < mark.x and not _leads(mark, area):
                yield index
                break


def _leads(mark: Box, area: TableArea) -> bool:
    """Return whether a mark is one of a row of dots that leads from a label to its values."""
    return (
        len([other for other in area.page.marks if other.y_overlap(mark) > 0 and -other.x_overlap(mark) < area.size])
        > 2
    )


def _odd_values(area: TableArea, rows: Sequence[RowCells]) -> Iterator[int]:
    """Yield the rows with a cell that looks like two joined, or like a number with a misread letter in it."""
    for column in area.value_columns:
        texts = {index: text_of(row[column]) for index, row in enumerate(rows) if column in row}
        mixed = [index for index, text in texts.items() if not is_value(text) and any(map(str.isdigit, text))]
        yield from mixed if 2 * len(mixed) <= len(texts) else ()
        yield from (index for index, text in texts.items() if is_two_numbers(text))


def _torn_sentences(rows: Sequence[RowCells]) -> Iterator[int]:
    """Yield the rows with a cell that starts in lower case among capitals, since its first line may be in the row
    above.
    """
    for column in {column for row in rows for column in row if column}:
        texts = {index: text_of(row[column]) for index, row in enumerate(rows) if column in row}
        lower = [index for index, text in texts.items() if text[:1].islower() and not is_value(text)]
        wraps = any(len(row.get(column, ())) > 1 or row.keys() == {column} for row in rows)
        capitals = sum(any(each.text[:1].isupper() for each in row.get(column, ())) for row in rows)
        if wraps and len(lower) <= max(capitals, 2 * bool(capitals)):
            yield from lower


def _crossed(area: TableArea, rows: Sequence[RowCells]) -> Iterator[int]:
    """Yield the rows in which a vertical rule runs through a word, which has therefore overflowed its cell."""
    for index, row in enumerate(rows):
        walls = [rule.x for rule in area.verticals if rule.top < _box(row).y < rule.bottom]
        words = (word for phrases in row.values() for phrase in phrases for word in phrase.words)
        if len(row) > 1 and any(word.x0 + 2 < wall < word.x1 - 2 for word in words for wall in walls):
            yield index


def _scattered(area: TableArea, rows: Sequence[RowCells], header: int) -> Iterator[int]:
    """Yield the rows with a cell whose lines are not above one another, or with two labels in one column."""
    for index, row in enumerate(rows):
        for column, phrases in row.items():
            # The words of a longer cell may be spread by justification.
            for one, other in pairwise(phrases) if len(phrases) <= 3 else ():
                level = one.y_overlap(other) > one.height / 2
                if index == header - 1:
                    odd = level and column in area.value_columns and one.x_overlap(other) < -area.size
                else:
                    odd = index >= header and not level and one.x_overlap(other) < -2 * area.size
                if odd:
                    yield index


def _stray_end(area: TableArea, rows: Sequence[RowCells]) -> Iterator[int]:
    """Yield the last row if it is incomplete and far below the others, since it may belong to what follows."""
    gaps = [-upper.y_overlap(lower) for upper, lower in pairwise(map(_box, rows))]
    if len(gaps) > 1 and len(rows[-1]) < len(area.columns) and gaps[-1] > max(2 * max(gaps[:-1]), 2 * area.size):
        yield len(rows) - 1


def _box(row: RowCells) -> Box:
    return bounding_box(phrase for phrases in row.values() for phrase in phrases)
