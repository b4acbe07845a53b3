"""Changes to one labelled table that keep its labels true."""

from dataclasses import replace
from itertools import pairwise
from random import Random

from pytheas_core.discovery.line_classes import LineClass
from pytheas_core.learning.drafts import Draft, Line, Row, has_text, lines_of
from pytheas_core.learning.invent import Inventor

CONTEXT, HEADER, SUBHEADER, DATA, FOOTNOTE, _ = LineClass


def unpad(row: Row) -> Row:
    return row[: max((at + 1 for at, cell in enumerate(row) if cell), default=0)]


def _values(line: Line) -> int:
    return sum(map(bool, map(str.strip, line.cells)))


def is_simple(draft: Draft) -> bool:
    header, data = lines_of(draft, HEADER), lines_of(draft, DATA)
    return (
        len(header) == 1 and bool(data) and not lines_of(draft, SUBHEADER) and _values(data[0]) * 2 > _values(header[0])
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

    if any(_values(cut(line)) < min(_values(line), 2) for line in table):
        return draft
    return [cut(line) for line in draft]


def drop_context(draft: Draft, random: Random) -> Draft:
    share = random.choice([1, 1, 0.5])
    return [line for line in draft if line.kind != CONTEXT or random.random() > share]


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
    if _values(kept[-1]) < 3:
        return draft
    return [*kept, Line(FOOTNOTE, [nil], random.choice([0, 1]))] if random.random() < 0.4 else kept


def add_context(draft: Draft, random: Random) -> Draft:
    inventor = Inventor(random)
    table = [line for line in draft if line.kind != CONTEXT]
    for _ in range(random.choice([1, 1, 1, 1, 2, 3])):
        rows = inventor.context()
        # With no gap, a preamble as wide as its table could as well be part of it.
        gap = 1 if max(map(len, rows)) >= _values(table[-1]) else random.choice([0, 1])
        table = [*(Line(CONTEXT, row) for row in rows), replace(table[0], blanks_above=gap), *table[1:]]
    return table


def add_footnotes(draft: Draft, random: Random) -> Draft:
    rows, table = Inventor(random).footnotes(), [line for line in draft if line.kind != FOOTNOTE]
    gap = 1 if max(map(_values, table)) == 1 or rows[0][0].endswith(":") else random.choice([0, 1])
    return [*table, *(Line(FOOTNOTE, row, 0 if at else gap) for at, row in enumerate(rows))]


def add_blanks(draft: Draft, random: Random) -> Draft:
    share = random.choice([0.05, 0.1, 0.3])
    return [replace(line, blanks_above=1) if line.kind == DATA and random.random() < share else line for line in draft]


def damage(draft: Draft, random: Random) -> Draft:
    """A separator too many or too few, or a row cut short. Such a row is still data."""
    data = [at for at, line in enumerate(draft) if line.kind == DATA and _values(line) > 3]
    if not data:
        return draft
    at = random.choice([*data, data[0], data[-1]])
    cells = draft[at].cells
    cut = min(random.randrange(1, len(cells)), random.randrange(1, len(cells)))
    damaged = [
        [*cells[: cut - 1], "", *cells[cut - 1 :]],
        [*cells[: cut - 1], cells[cut - 1] + cells[cut], *cells[cut + 1 :]],
        [*cells[:cut], *cells[cut - 1 :]],
        cells[: max(cut, 3)],
    ]
    return [*draft[:at], replace(draft[at], cells=random.choice(list(filter(has_text, damaged)))), *draft[at + 1 :]]


def empty_records(draft: Draft, random: Random) -> Draft:
    """Leave a few records with nothing but their date or code, which names no group."""
    keyed = [at for at, line in enumerate(draft) if line.kind == DATA and line.cells[0][-1:].isdigit()]
    chosen = random.sample(keyed, random.randint(1, 2)) if len(keyed) > 4 else []
    return [replace(line, cells=_alone(line.cells[0], line)) if at in chosen else line for at, line in enumerate(draft)]


def lower_stub(draft: Draft, random: Random) -> Draft:
    """Move the first column's heading to a row of its own, as a cell that spans the header's rows may be written."""
    header = [at for at, line in enumerate(draft) if line.kind == HEADER]
    stubs = [at for at in header if has_text(draft[at].cells[:1])]
    if len(stubs) != 1 or _values(draft[stubs[0]]) < 3:
        return draft
    draft, line = list(draft), draft[stubs[0]]
    draft[stubs[0]] = replace(line, cells=["", *line.cells[1:]])
    # Among group rows it would look like one of them. There the heading just goes.
    if not lines_of(draft, SUBHEADER) and len(line.cells[0].split()) < 4:
        draft.insert(header[-1] + 1, Line(HEADER, _alone(line.cells[0], line), random.choice([0, 0, 0, 1])))
    return draft


def _alone(text: str, like: Line) -> Row:
    return [text, *[""] * (len(like.cells) - 1)]


def suppress(draft: Draft, random: Random) -> Draft:
    """Put a marker in place of the figures of a few rows, the first and the last above all."""
    data = [at for at, line in enumerate(draft) if line.kind == DATA]
    marker = random.choice(["-", "-", "..", "x", "NA", "n/a", "*", "0", "(D)", "DNR", "c", "ND", "#N/A"])
    chosen = random.sample([data[0], data[0], data[-1], *random.choices(data, k=2)], 2) if len(data) > 3 else []

    def suppress(line: Line) -> Line:
        cells = (marker if cell.strip(" %)")[-1:].isdigit() else cell for cell in line.cells[1:])
        return replace(line, cells=[line.cells[0], *cells])

    return [suppress(line) if at in chosen else line for at, line in enumerate(draft)]


def wrap_labels(draft: Draft, random: Random) -> Draft:
    """Break long row labels over two rows. The first half names no group."""
    wrapped = []
    for line in draft:
        words = line.cells[0].split()
        if line.kind == DATA and len(words) > 3 and words[-2].islower() and _values(line) > 2 and random.random() < 0.4:
            wrapped.append(replace(line, cells=_alone(" ".join(words[:-2]), line)))
            line = Line(DATA, [random.choice(["", " ", "  "]) + " ".join(words[-2:]), *line.cells[1:]])
        wrapped.append(line)
    return wrapped


def add_rules(draft: Draft, random: Random) -> Draft:
    """Draw lines of dashes within the body, as printed reports do."""
    rule, ruled = random.choice("--=_") * random.randint(3, 30), draft[:1]
    for above, line in pairwise(draft):
        if above.kind == line.kind == DATA and random.random() < 0.15:
            ruled.append(Line(DATA, [rule if cell else "" for cell in above.cells]))
        ruled.append(line)
    return ruled


def add_subheaders(draft: Draft, random: Random) -> Draft:
    """Group the rows, under names taken from the table's own labels and headings."""
    data = [at for at, line in enumerate(draft) if line.kind == DATA]
    names = [cell for line in lines_of(draft, HEADER, DATA) for cell in line.cells[:3] if cell[:2].isalpha()]
    if len(data) < 4 or not names or lines_of(draft, SUBHEADER) or min(_values(draft[at]) for at in data) < 2:
        return draft
    starts = {*random.sample(data[2:], min(random.randint(1, 4), len(data) // 3)), *data[: random.random() < 0.7]}
    upper, blanks = random.random() < 0.3, random.choice([0, 0, 1])
    grouped = []
    for at, line in enumerate(draft):
        if at in starts:
            name = random.choice(names)
            grouped.append(Line(SUBHEADER, _alone(name.upper() if upper else name, line), blanks))
        grouped.append(line)
    return grouped


def drop_subheaders(draft: Draft, random: Random) -> Draft:
    return [line for line in draft if line.kind != SUBHEADER]


def drop_notes(draft: Draft) -> Draft:
    return lines_of(draft, HEADER, SUBHEADER, DATA)


def borrow_notes(draft: Draft, other: Draft) -> Draft:
    return [*lines_of(other, CONTEXT), *drop_notes(draft), *lines_of(other, FOOTNOTE)]


def recase(draft: Draft, random: Random) -> Draft:
    case, kinds = random.choice([str.upper, str.lower]), random.choice([[HEADER], list(LineClass)])
    return [replace(line, cells=list(map(case, line.cells))) if line.kind in kinds else line for line in draft]
