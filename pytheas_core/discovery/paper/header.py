"""Header discovery (section 3.3.5)."""

from collections.abc import Sequence

from pytheas_core.discovery.paper.lines import FileLines

# λ: the most lines that are scanned for a header.
LAMBDA = 5


def find_header(file: FileLines, start: int, first: int, columns: list[int], *, relaxed: bool) -> range:
    """Return the header lines of a body that has values in `columns`, between the lines `start` and `first`.

    If no header is valid and the search is `relaxed`, the nearest line of several values is taken.
    """
    bottom = first
    while bottom > start and is_subheader(file, bottom - 1, columns):
        bottom -= 1
    scanned = range(bottom - 1, max(start, bottom - LAMBDA) - 1, -1)
    top = _top_of_valid_header(file, scanned, columns)
    if top is None and relaxed:
        top = next((line for line in scanned if file.value_count[line] > 1), None)
    if top is None:
        return range(0)
    return range(_top_of_upper_levels(file, start, top, columns), bottom)


def is_subheader(file: FileLines, line: int, columns: list[int]) -> bool:
    """Return whether a line in or just above a body has nothing but a label in the leftmost column."""
    return bool(file.one_value[line] and file.cells.filled[line, : columns[0] + 1].any())


def _top_of_valid_header(file: FileLines, scanned: range, columns: list[int]) -> int | None:
    lines: list[list[str]] = []
    for top in scanned:
        text = file.text(top)
        line = [text[column] for column in columns]
        if not is_metadata(line):
            lines.insert(0, line)
            if is_valid(merge(lines)):
                return top
    return None


def _top_of_upper_levels(file: FileLines, start: int, top: int, columns: list[int]) -> int:
    """Return the header's top line, once it takes in the lines above it up to a title or a sparse line set apart."""
    for line in range(top - 1, max(start, top - LAMBDA) - 1, -1):
        one_text = len(set(file.text(line)) - {""}) <= 1
        is_title = one_text and file.cells.filled[line, : columns[0] + 1].any()
        is_sparse = one_text or 2 * file.value_count[line] <= len(columns)
        if is_title or (is_sparse and file.after_blank[line + 1]):
            break
        top = line
    return top


def is_metadata(line: Sequence[str]) -> bool:
    """Return whether a line belongs to a header but names no column, as "(in thousands)" does."""
    return all(value[0] + value[-1] == "()" for value in line if value) or (len(line) > 1 and not any(line[1:]))


def merge(lines: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    """Return the parts of each column's name, from the lines of a header (figure 6).

    Each value is put before those below it and to its right, as far as the next value of its line.
    """
    names: list[tuple[str, ...]] = [(value,) if value else () for value in lines[-1]]
    for line in reversed(lines[:-1]):
        spanning = ""
        for column, value in enumerate(line):
            spanning = value or spanning
            if value or (spanning and names[column]):
                names[column] = (spanning, *names[column])
    return names


def is_valid(names: Sequence[tuple[str, ...]]) -> bool:
    """Return whether every column has a name of its own. Index columns and comment columns may have none."""
    named = [column for column, name in enumerate(names) if name]
    if not named or len({names[column] for column in named}) < len(named):
        return False
    index_columns = 2 if len(names) > 2 else 1
    comment_columns = 2 if len(names) > 4 else 0
    no_gap = named[-1] - named[0] + 1 == len(named)
    return no_gap and named[0] <= index_columns and len(names) - 1 - named[-1] <= comment_columns
