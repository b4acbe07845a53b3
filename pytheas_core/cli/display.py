"""Show a file in a terminal: its rows coloured by class, and what is unsure about each table."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, zip_longest

from rich.cells import cell_len
from rich.console import Group
from rich.text import Text

from pytheas_core.discovery import listed_classes
from pytheas_core.errors import Refused
from pytheas_core.model import PartReading, Reading, TableReading
from pytheas_core.phrases import counted, rounded_down
from pytheas_core.reading import Grid

STYLES = {
    "context": "blue",
    "header": "bold cyan",
    "subheader": "magenta",
    "data": "green",
    "total": "bold green",
    "footnote": "yellow",
    "skipped": "dim",
    "other": "red",
    "blank": "dim",
}
# A long run of rows shows EDGE rows at each end. A gap of up to GAP rows is shown in full.
EDGE, GAP = 4, 6
CELL_WIDTH = 24
# No terminal has room for more columns, or for more of one text.
MAX_COLUMNS, MAX_TEXT = 60, 400
# A runner-up less likely than this is not worth a reader's time.
MIN_SHOWN_PROBABILITY = 0.005


def display(name: str, reading: Reading, grids: Mapping[str, Grid], table: int | None = None) -> Group:
    """Return the lines that show a whole file, or only the table with the number `table`."""
    lines = []
    for part in reading.parts:
        tables = [found for found in reading.tables if found.part == part.name and table in (None, found.number)]
        if table is not None and not tables:
            continue
        grid = grids[part.name]
        lines.append(_heading(name, part))
        for found in tables:
            lines += [Text(), _summary(found), *_table_rows(grid, found), *_doubt_lines(found)]
        if not tables:
            rows = _edges(range(1, grid.row_count + 1))
            lines += [Text(), Text("No table found", "bold"), *_rows(grid, dict.fromkeys(rows, "other"))]
        lines.append(Text())
    return Group(*lines)


def display_refusal(name: str, refusal: Refused) -> Group:
    """Return the lines that say why a file was refused."""
    reason = Text.assemble(("Refused: ", "bold red"), printable(refusal.message))
    return Group(Text(printable(name), "bold underline"), reason, Text())


def printable(text: str) -> str:
    """Return the text on one line, with control characters escaped so that a terminal does not obey them."""
    text = " ".join(text.replace("\n", " ↵ ").split())
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def _heading(name: str, part: PartReading) -> Text:
    facts = [f"{count:,} {row_class}" for row_class, count in part.accounting.items() if count]
    about = f"{counted(part.row_count, 'row')}: {', '.join(facts)}"
    if part.dialect:
        separator = f"separated by {part.dialect.delimiter!r}" if part.dialect.delimiter else "one column"
        separator = "columns of fixed width" if part.dialect.widths else separator
        about = f"{part.dialect.encoding}, {separator}, {about}"
    title = f"{name} [{part.name}]" if part.name else name
    return Text.assemble((printable(title), "bold underline"), "\n", (about, "dim"))


def _summary(table: TableReading) -> Text:
    columns = sum(column.position is not None for column in table.columns)
    size = f"{counted(table.row_count, 'row')}, {counted(columns, 'column')}"
    return Text.assemble((f"Table {table.number}", "bold"), f": {size}, confidence {rounded_down(table.confidence)}")


def _doubt_lines(table: TableReading) -> Iterator[Text]:
    for place, doubt in enumerate(table.doubts, 1):
        yield Text.assemble((f"Doubt {place}: ", "bold red"), printable(doubt.message))
        for number, option in enumerate(doubt.options, 1):
            yield Text(f"  {number}. {printable(option.label)}")
    for number, alternative in enumerate(table.rivals, 1):
        if alternative.probability >= MIN_SHOWN_PROBABILITY:
            label = f"Runner-up {number} ({alternative.probability:.2f}): "
            yield Text.assemble((label, "bold yellow"), printable(alternative.reason))


def _table_rows(grid: Grid, table: TableReading) -> Iterator[Text]:
    """Yield the lines for a table's rows: both ends of each run of one class, and the rows in doubt."""
    layout = table.layout
    body = range(layout.first, layout.last + 1)
    totals = [total.row for total in table.totals]
    classes: dict[int, str] = {**listed_classes(layout), **dict.fromkeys(totals, "total")}
    unsure = [doubt.rows for doubt in table.doubts] + [
        r.rows for r in table.rivals if r.probability >= MIN_SHOWN_PROBABILITY
    ]
    runs = [layout.context, layout.header, body, layout.subheaders, layout.footnotes, layout.skipped, totals, *unsure]
    shown = {row for run in runs for row in _edges(run) if 1 <= row <= grid.row_count}
    shown |= {
        row for above, below in pairwise(sorted(shown)) if below - above <= GAP + 1 for row in range(above, below)
    }
    labels = {row: classes.get(row, "data" if row in body else "other") for row in sorted(shown)}
    return _rows(grid, labels, frozenset(row for rows in unsure for row in rows), layout.columns)


def _rows(
    grid: Grid, labels: Mapping[int, str], unsure: frozenset[int] = frozenset(), columns: tuple[int, int] | None = None
) -> Iterator[Text]:
    """Yield one aligned line for each row in `labels`, and a line that counts the rows in each gap."""
    left, right = columns or (1, grid.width)
    cells = {row: _cells(grid.rows(row, row)[0][left - 1 : right]) for row in labels}
    # A row of one value, such as a title, runs on over the columns and does not widen the first.
    aligned = zip_longest(*(row for row in cells.values() if len(row) > 1), fillvalue="")
    widths = [min(CELL_WIDTH, max(map(cell_len, column))) for column in aligned]
    margin = len(str(grid.row_count)) + 2
    previous = None
    for row, label in labels.items():
        if previous is not None and row > previous + 1:
            yield Text(f"{'⋮':>{margin}}  {counted(row - previous - 1, 'more row')}", "dim")
        previous = row
        label = label if cells[row] else "blank"
        line = Text(no_wrap=True, overflow="ellipsis")
        line.append(f"{row:>{margin}}", "dim").append("? " if row in unsure else "  ", "bold red")
        line.append(f"{label:<10}", STYLES[label]).append(_aligned(cells[row], widths, STYLES[label]))
        line.rstrip()
        yield line


def _cells(row: Sequence[str]) -> list[str]:
    cells = [printable(cell[:MAX_TEXT]) for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells[:MAX_COLUMNS]


def _aligned(cells: Sequence[str], widths: Sequence[int], style: str) -> Text:
    texts = [Text(cell, style) for cell in cells]
    for text, width in zip(texts[:-1], widths, strict=False):
        text.truncate(width, overflow="ellipsis", pad=True)
    return Text().join(part for text in texts for part in (Text(" │ ", "dim"), text))[3:]


def _edges(rows: Sequence[int]) -> list[int]:
    return list(rows) if len(rows) <= 3 * EDGE else [*rows[:EDGE], *rows[-EDGE:]]
