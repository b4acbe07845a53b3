"""Augmentations that take part of a labelled table away, and keep its labels true.

Each returns a changed copy, or the table itself if the change does not suit it.
"""

from dataclasses import replace
from random import Random

from pytheas_core.learning.synthetic.lines import (
    CONTEXT,
    DATA,
    FOOTNOTE,
    HEADER,
    SUBHEADER,
    LabelledLine,
    TableLines,
    has_text,
    is_simple,
    lines_of,
    unpad,
    values,
)


def shorten(table: TableLines, random: Random) -> TableLines:
    """Cut a stretch out of the body, or the end off it."""
    data = [at for at, line in enumerate(table) if line.kind == DATA]
    if len(data) < 5:
        return table
    kept = random.randint(1, min(len(data) - 2, 14))
    resume = data[-random.randint(1, min(len(data) - kept, 6))] if random.random() < 0.7 else data[-1] + 1
    return table[: data[kept - 1] + 1] + table[resume:]


def start_later(table: TableLines, random: Random) -> TableLines:
    """Cut some rows off the top of the body."""
    body = [at for at, line in enumerate(table) if line.kind in (DATA, SUBHEADER)]
    if len(body) < 6:
        return table
    start = random.choice(body[: len(body) // 2])
    return [*table[: body[0]], replace(table[start], blanks_above=table[body[0]].blanks_above), *table[start + 1 :]]


def choose_columns(table: TableLines, random: Random) -> TableLines:
    """Keep the first column and some of the others, unless a line would lose what shows its class."""
    lines = lines_of(table, HEADER, DATA)
    width = max(len(line.cells) for line in lines)
    if width < 4:
        return table
    count = random.randint(2, min(width - 1, 12))
    columns = range(count) if random.random() < 0.5 else [0, *sorted(random.sample(range(1, width), count - 1))]
    if random.random() < 0.3 and is_simple(table):
        sample = lines[-1].cells
        columns = [at for at, cell in enumerate(sample) if cell[:1].isalpha()]
        columns = columns if len(columns) > 1 else range(count)

    def cut(line: LabelledLine) -> LabelledLine:
        cells = [line.cells[at] for at in columns if at < len(line.cells)]
        return replace(line, cells=cells if line.kind in (HEADER, DATA) or has_text(cells) else unpad(line.cells))

    if any(values(cut(line)) < min(values(line), 2) for line in lines):
        return table
    return [cut(line) for line in table]


def drop_context(table: TableLines, random: Random) -> TableLines:
    """Remove all the context, or some of what follows the title."""
    if random.random() < 0.6:
        return [line for line in table if line.kind != CONTEXT]
    return [line for line in table if line.kind != CONTEXT or line is table[0] or random.random() < 0.5]


def drop_footnotes(table: TableLines, random: Random) -> TableLines:
    """Remove all the footnotes, or about half of them."""
    share = random.choice([1, 1, 0.5])
    return [line for line in table if line.kind != FOOTNOTE or random.random() > share]


def drop_header(table: TableLines, random: Random) -> TableLines:
    """Remove the header and the subheaders, and usually the notes too."""
    data = lines_of(table, DATA)
    # A file of one line of words is a header.
    if len(data) == 1 and not any(cell[:1].isdigit() for cell in data[0].cells):
        return table
    return lines_of(table, DATA) if random.random() < 0.8 else lines_of(table, CONTEXT, DATA, FOOTNOTE)


def drop_body(table: TableLines, random: Random) -> TableLines:
    """Remove the body and the footnotes, and sometimes add a line such as "No data"."""
    nil = random.choice(
        [
            "Nil return",
            "NIL",
            "NIL RETURN",
            "Nothing to report",
            "No transactions this month",
            "No data",
            "No records found.",
        ]
    )
    kept = lines_of(table, CONTEXT, HEADER)
    if values(kept[-1]) < 3:
        return table
    return [*kept, LabelledLine(FOOTNOTE, [nil], random.choice([0, 1]))] if random.random() < 0.4 else kept


def drop_subheaders(table: TableLines, random: Random) -> TableLines:
    """Remove the subheaders."""
    return [line for line in table if line.kind != SUBHEADER]


def drop_notes(table: TableLines) -> TableLines:
    """Remove the context and the footnotes."""
    return lines_of(table, HEADER, SUBHEADER, DATA)
