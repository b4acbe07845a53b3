"""Ways to add to a labelled table, or respell it, that keep its labels true."""

from dataclasses import replace
from itertools import count, pairwise
from random import Random

from pytheas_core.discovery.line_classes import LineClass
from pytheas_core.learning.synthetic import notes
from pytheas_core.learning.synthetic.cuts import drop_notes
from pytheas_core.learning.synthetic.drafts import (
    CONTEXT,
    DATA,
    FOOTNOTE,
    HEADER,
    SUBHEADER,
    Draft,
    Line,
    Row,
    alone,
    has_text,
    lines_of,
    unpad,
    values,
)
from pytheas_core.learning.synthetic.values import Inventor


def add_context(draft: Draft, random: Random) -> Draft:
    inventor = Inventor(random)
    table = [line for line in draft if line.kind != CONTEXT]
    for _ in range(random.choice([1, 1, 1, 1, 2, 3])):
        rows = notes.context(inventor)
        # With no gap, a preamble as wide as its table could as well be part of it.
        alike = max(map(len, rows)) == values(table[-1]) and not rows[0][0].startswith(("#", "%", "/"))
        gap = 1 if alike or values(table[-1]) == 1 else random.choice([0, 0, 1])
        if len(rows[0]) == 1 and len(rows[0][0]) > 25 and random.random() < 0.35:
            rows[0] = [*[""] * random.randint(0, len(table[-1].cells) // 2), *rows[0]]
        table = [*(Line(CONTEXT, row) for row in rows), replace(table[0], blanks_above=gap), *table[1:]]
    return table


def add_footnotes(draft: Draft, random: Random) -> Draft:
    rows, table = notes.footnotes(Inventor(random)), [line for line in draft if line.kind != FOOTNOTE]
    gap = 1 if max(map(values, table)) == 1 or rows[0][0].endswith(":") else random.choice([0, 1])
    return [*table, *(Line(FOOTNOTE, row, 0 if at else gap) for at, row in enumerate(rows))]


def add_blanks(draft: Draft, random: Random) -> Draft:
    share = random.choice([0.05, 0.1, 0.3])
    return [replace(line, blanks_above=1) if line.kind == DATA and random.random() < share else line for line in draft]


def damage(draft: Draft, random: Random) -> Draft:
    """A separator too many or too few, or a row cut short. Such a row is still data."""
    data = [at for at, line in enumerate(draft) if line.kind == DATA and values(line) > 3]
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
    return [replace(line, cells=alone(line.cells[0], line)) if at in chosen else line for at, line in enumerate(draft)]


def nil_records(draft: Draft, random: Random) -> Draft:
    """Leave some records, the first and the last among them, with their name and a word that there is no more."""
    nil, data = (
        random.choice(["Nil return", "NIL return", "Nil", "None", "No data", "n/a", "Not held"]),
        lines_of(draft, DATA),
    )
    chosen = random.sample([data[0], data[-1], *data[:8]], 3) if len(data) > 4 and values(data[0]) > 3 else []
    return [
        replace(line, cells=[line.cells[0], *alone(nil, line)[:-1]]) if line in chosen and line.cells[0] else line
        for line in draft
    ]


def lower_stub(draft: Draft, random: Random) -> Draft:
    """Move the first column's heading to a row of its own, as a cell that spans the header's rows may be written."""
    header = [at for at, line in enumerate(draft) if line.kind == HEADER]
    stubs = [at for at in header if has_text(draft[at].cells[:1])]
    if len(stubs) != 1 or values(draft[stubs[0]]) < 3:
        return draft
    draft, line = list(draft), draft[stubs[0]]
    draft[stubs[0]] = replace(line, cells=["", *line.cells[1:]])
    # Among group rows it would look like one of them. There the heading just goes.
    if not lines_of(draft, SUBHEADER) and len(line.cells[0].split()) < 4:
        draft.insert(header[-1] + 1, Line(HEADER, alone(line.cells[0], line), random.choice([0, 0, 0, 1])))
    return draft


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
    """Break long row labels over two rows. The half that has no figures names no group."""
    wrapped = []
    for line in draft:
        words = line.cells[0].split()
        if line.kind == DATA and len(words) > 3 and words[-2].islower() and values(line) > 2 and random.random() < 0.4:
            first, second = " ".join(words[:-2]), random.choice(["", " ", "  "]) + " ".join(words[-2:])
            figures_first = line is not draft[-1] and random.random() < 0.3
            wrapped.append(replace(line, cells=[first, *line.cells[1:]] if figures_first else alone(first, line)))
            line = Line(DATA, alone(second, line) if figures_first else [second, *line.cells[1:]])
        wrapped.append(line)
    return wrapped


def add_subheaders(draft: Draft, random: Random) -> Draft:
    """Group the rows, under names taken from the table's own labels and headings."""
    data = [at for at, line in enumerate(draft) if line.kind == DATA]
    names = [cell for line in lines_of(draft, HEADER, DATA) for cell in line.cells[:3] if cell[:2].isalpha()]
    if len(data) < 4 or not names or lines_of(draft, SUBHEADER) or min(values(draft[at]) for at in data) < 2:
        return draft
    starts = {*random.sample(data[2:], min(random.randint(1, 4), len(data) // 3)), *data[: random.random() < 0.7]}
    upper, blanks = random.random() < 0.3, random.choice([0, 0, 1])
    # Where codes come before the labels, the names stand over either.
    labels = next((at for at, cell in enumerate(draft[data[0]].cells[:3]) if cell[:2].isalpha()), 0)
    indent, grouped = [""] * random.choice([0, labels, labels]), []
    for at, line in enumerate(draft):
        if at in starts:
            name = random.choice(names)
            cells = indent + alone(name.upper() if upper else name, line)
            grouped.append(Line(SUBHEADER, cells[: len(line.cells)], blanks))
        grouped.append(line)
    return grouped


def borrow_notes(draft: Draft, other: Draft) -> Draft:
    return [*lines_of(other, CONTEXT), *drop_notes(draft), *lines_of(other, FOOTNOTE)]


def recase(draft: Draft, random: Random) -> Draft:
    case, kinds = random.choice([str.upper, str.lower]), random.choice([[HEADER], list(LineClass)])
    return [replace(line, cells=list(map(case, line.cells))) if line.kind in kinds else line for line in draft]


def add_subtitles(draft: Draft, random: Random) -> Draft:
    """Lines under the title. The last may stand at the table's right edge, or at both."""
    top, width = len(lines_of(draft, CONTEXT)), max(len(unpad(line.cells)) for line in lines_of(draft, DATA))
    rows = [[notes.subtitle(Inventor(random))] for _ in range(random.randint(1, 2) if top else 0)]
    if rows and width > 4 and random.random() < 0.5:
        rows[-1] = [random.choice(["", notes.subtitle(Inventor(random))]), *[""] * (width - 2), *rows[-1]]
    return [*draft[:top], *(Line(CONTEXT, row) for row in rows), *draft[top:]]


def number_columns(draft: Draft, random: Random) -> Draft:
    """End the header with a row that numbers the columns, or dates them as a spreadsheet stores dates."""
    header = [at for at, line in enumerate(draft) if line.kind == HEADER]
    last = lines_of(draft, DATA)[-1].cells
    if not header or sum(cell[-1:].isdigit() for cell in last) < 4:
        return draft
    if random.random() < 0.5:
        form = random.choice(["{}", "{}.0", "({})", "Col. {}"])
        cells = [form.format(at + 1) for at in range(len(unpad(last)))]
    else:
        days, form = (
            count(random.randint(33000, 46000), random.choice([7, 30, 91, 365, -91, -365])),
            random.choice(["{}", "{}.0"]),
        )
        cells = [form.format(next(days)) if at and cell[-1:].isdigit() else "" for at, cell in enumerate(last)]
    return [*draft[: header[-1] + 1], Line(HEADER, cells), *draft[header[-1] + 1 :]]


def run_on(draft: Draft, random: Random) -> Draft:
    """Let a late column of text run on over rows of its own, as the codes in a data dictionary do."""
    data = lines_of(draft, DATA)
    columns = [at for at, cell in enumerate(data[0].cells) if at > 1 and cell[:1].isalpha()]
    if not columns or len(data) < 4:
        return draft
    inventor, longer = Inventor(random), []
    form, make = random.choice(["{1}", "{0}={1}", "{0} - {1}"]), inventor.text_column()
    for line in draft:
        longer.append(line)
        if line.kind == DATA and line is not data[-1] and random.random() < 0.3:
            texts = (form.format(at, make()) for at in range(random.choice([1, 1, 2, 6])))
            longer += (Line(DATA, [*[""] * columns[-1], text]) for text in texts)
    return longer


def add_remarks(draft: Draft, random: Random) -> Draft:
    """Put a remark under some rows. It speaks of the row above, and names no group."""
    inventor, remarked = Inventor(random), draft[:1]
    opener, indent = inventor.word("aside", known=1), random.choice([0, 1])
    form = random.choice([f"{opener.capitalize()} {{}}", f"({opener} {{}})", f"{opener} {{}}"])
    for above, line in pairwise(draft):
        if above.kind == line.kind == DATA and random.random() < 0.2:
            remarked.append(Line(DATA, [*[""] * indent, form.format(inventor.phrase(1, 6).title())]))
        remarked.append(line)
    return remarked


def shuffle(draft: Draft, random: Random) -> Draft:
    """Change the order of the full rows, so that any of them may come first or last."""
    most = max(map(values, lines_of(draft, DATA)))
    full = [at for at, line in enumerate(draft) if line.kind == DATA and values(line) * 2 > most > 1]
    moved = dict(zip(full, random.sample(full, len(full)), strict=True))
    return [replace(line, cells=draft[moved.get(at, at)].cells) for at, line in enumerate(draft)]


def unmerge(draft: Draft, random: Random) -> Draft:
    """Write a heading that spans several columns once, where the file repeats it, or else repeat it."""
    upper = lines_of(draft, HEADER)[:-1]

    def respell(cells: Row) -> Row:
        once = [cell if cell != left else "" for left, cell in pairwise(["", *cells])]
        repeated = cells[:2]
        for cell in cells[2:]:
            repeated.append(cell or repeated[-1])
        return once if once != cells else repeated

    return [replace(line, cells=respell(line.cells)) if line in upper else line for line in draft]
