"""Ways to take part of a labelled table away that keep its labels true."""

from dataclasses import replace
from random import Random

from pytheas_core.learning.synthetic.drafts import (
    CONTEXT,
    DATA,
    FOOTNOTE,
    HEADER,
    SUBHEADER,
    Draft,
    Line,
    has_text,
    is_simple,
    lines_of,
    unpad,
    values,
)


def shorten(draft: Draft, random: Random) -> Draft:
    """Cut a stretch out of the body, or the end off it."""
    data = [at for at, line in enumerate(draft) if line.kind == DATA]
    if len(data) < 5:
        return draft
    kept = random.randint(1, min(len(data) - 2, 14))
    resume = data[-random.randint(1, min(len(data) - kept, 6))] if random.random() < 0.7 else data[-1] + 1
    return draft[: data[kept - 1] + 1] + draft[resume:]


def start_later(draft: Draft, random: Random) -> Draft:
    body = [at for at, line in enumerate(draft) if line.kind in (DATA, SUBHEADER)]
    if len(body) < 6:
        return draft
    start = random.choice(body[: len(body) // 2])
    return [*draft[: body[0]], replace(draft[start], blanks_above=draft[body[0]].blanks_above), *draft[start + 1 :]]


def choose_columns(draft: Draft, random: Random) -> Draft:
    """Keep the first column and some of the others, unless a line would lose what shows its class."""
    table = lines_of(draft, HEADER, DATA)
    width = max(len(line.cells) for line in table)
    if width < 4:
        return draft
    count = random.randint(2, min(width - 1, 12))
    columns = range(count) if random.random() < 0.5 else [0, *sorted(random.sample(range(1, width), count - 1))]
    if random.random() < 0.3 and is_simple(draft):
        sample = table[-1].cells
        columns = [at for at, cell in enumerate(sample) if cell[:1].isalpha()]
        columns = columns if len(columns) > 1 else range(count)

    def cut(line: Line) -> Line:
        cells = [line.cells[at] for at in columns if at < len(line.cells)]
        return replace(line, cells=cells if line.kind in (HEADER, DATA) or has_text(cells) else unpad(line.cells))

    if any(values(cut(line)) < min(values(line), 2) for line in table):
        return draft
    return [cut(line) for line in draft]


def drop_context(draft: Draft, random: Random) -> Draft:
    """All of it, or some of what follows the title."""
    if random.random() < 0.6:
        return [line for line in draft if line.kind != CONTEXT]
    return [line for line in draft if line.kind != CONTEXT or line is draft[0] or random.random() < 0.5]


def drop_footnotes(draft: Draft, random: Random) -> Draft:
    share = random.choice([1, 1, 0.5])
    return [line for line in draft if line.kind != FOOTNOTE or random.random() > share]


def drop_header(draft: Draft, random: Random) -> Draft:
    data = lines_of(draft, DATA)
    # A file of one line of words is a header.
    if len(data) == 1 and not any(cell[:1].isdigit() for cell in data[0].cells):
        return draft
    return lines_of(draft, DATA) if random.random() < 0.8 else lines_of(draft, CONTEXT, DATA, FOOTNOTE)


def drop_body(draft: Draft, random: Random) -> Draft:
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
    kept = lines_of(draft, CONTEXT, HEADER)
    if values(kept[-1]) < 3:
        return draft
    return [*kept, Line(FOOTNOTE, [nil], random.choice([0, 1]))] if random.random() < 0.4 else kept


def drop_subheaders(draft: Draft, random: Random) -> Draft:
    return [line for line in draft if line.kind != SUBHEADER]


def drop_notes(draft: Draft) -> Draft:
    return lines_of(draft, HEADER, SUBHEADER, DATA)
