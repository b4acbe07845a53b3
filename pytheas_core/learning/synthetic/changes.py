"""Augmentations that add to a labelled table or reformat it, and keep its labels true.

Each returns a changed copy, or the table itself if the change does not suit it.
"""

from dataclasses import replace
from itertools import count, pairwise
from random import Random

from pytheas_core.discovery import LineClass
from pytheas_core.learning.synthetic import notes
from pytheas_core.learning.synthetic.cuts import drop_notes
from pytheas_core.learning.synthetic.lines import (
    CONTEXT,
    DATA,
    FOOTNOTE,
    HEADER,
    SUBHEADER,
    LabelledLine,
    Row,
    TableLines,
    has_text,
    lines_of,
    row_of_one_value,
    unpad,
    values,
)
from pytheas_core.learning.synthetic.values import ValueGenerator


def add_context(table: TableLines, random: Random) -> TableLines:
    """Replace the lines above the table with synthetic titles, settings or comments."""
    generator = ValueGenerator(random)
    lines = [line for line in table if line.kind != CONTEXT]
    for _ in range(random.choice([1, 1, 1, 1, 2, 3])):
        rows = notes.context(generator)
        # With no gap, a preamble as wide as its table could as well be part of it.
        alike = max(map(len, rows)) == values(lines[-1]) and not rows[0][0].startswith(("#", "%", "/"))
        gap = 1 if alike or values(lines[-1]) == 1 else random.choice([0, 0, 1])
        if len(rows[0]) == 1 and len(rows[0][0]) > 25 and random.random() < 0.35:
            rows[0] = [*[""] * random.randint(0, len(lines[-1].cells) // 2), *rows[0]]
        lines = [*(LabelledLine(CONTEXT, row) for row in rows), replace(lines[0], blanks_above=gap), *lines[1:]]
    return lines


def add_footnotes(table: TableLines, random: Random) -> TableLines:
    """Replace the table's footnotes with synthetic ones."""
    rows, lines = notes.footnotes(ValueGenerator(random)), [line for line in table if line.kind != FOOTNOTE]
    gap = 1 if max(map(values, lines)) == 1 or rows[0][0].endswith(":") else random.choice([0, 1])
    return [*lines, *(LabelledLine(FOOTNOTE, row, 0 if at else gap) for at, row in enumerate(rows))]


def add_blanks(table: TableLines, random: Random) -> TableLines:
    """Put blank rows above some records."""
    share = random.choice([0.05, 0.1, 0.3])
    return [replace(line, blanks_above=1) if line.kind == DATA and random.random() < share else line for line in table]


def damage(table: TableLines, random: Random) -> TableLines:
    """Give one record a delimiter too many or too few, or cut it short. Such a row is still data."""
    data = [at for at, line in enumerate(table) if line.kind == DATA and values(line) > 3]
    if not data:
        return table
    at = random.choice([*data, data[0], data[-1]])
    cells = table[at].cells
    cut = min(random.randrange(1, len(cells)), random.randrange(1, len(cells)))
    damaged = [
        [*cells[: cut - 1], "", *cells[cut - 1 :]],
        [*cells[: cut - 1], cells[cut - 1] + cells[cut], *cells[cut + 1 :]],
        [*cells[:cut], *cells[cut - 1 :]],
        cells[: max(cut, 3)],
    ]
    return [*table[:at], replace(table[at], cells=random.choice(list(filter(has_text, damaged)))), *table[at + 1 :]]


def empty_records(table: TableLines, random: Random) -> TableLines:
    """Leave a few records with nothing but their date or code. They are still data, and not subheaders."""
    keyed = [at for at, line in enumerate(table) if line.kind == DATA and line.cells[0][-1:].isdigit()]
    chosen = random.sample(keyed, random.randint(1, 2)) if len(keyed) > 4 else []
    return [
        replace(line, cells=row_of_one_value(line.cells[0], line)) if at in chosen else line
        for at, line in enumerate(table)
    ]


def nil_records(table: TableLines, random: Random) -> TableLines:
    """Leave some records, often the first and the last, with only their name and a value such as "No data"."""
    nil, data = (
        random.choice(["Nil return", "NIL return", "Nil", "None", "No data", "n/a", "Not held"]),
        lines_of(table, DATA),
    )
    chosen = random.sample([data[0], data[-1], *data[:8]], 3) if len(data) > 4 and values(data[0]) > 3 else []
    return [
        replace(line, cells=[line.cells[0], *row_of_one_value(nil, line)[:-1]])
        if line in chosen and line.cells[0]
        else line
        for line in table
    ]


def lower_first_heading(table: TableLines, random: Random) -> TableLines:
    """Move the first column's heading to a row of its own, as a cell that spans the header's rows may be written."""
    header = [at for at, line in enumerate(table) if line.kind == HEADER]
    first_headings = [at for at in header if has_text(table[at].cells[:1])]
    if len(first_headings) != 1 or values(table[first_headings[0]]) < 3:
        return table
    table, line = list(table), table[first_headings[0]]
    table[first_headings[0]] = replace(line, cells=["", *line.cells[1:]])
    # In a table with subheaders it would look like one of them, so there the heading is only removed.
    if not lines_of(table, SUBHEADER) and len(line.cells[0].split()) < 4:
        table.insert(
            header[-1] + 1, LabelledLine(HEADER, row_of_one_value(line.cells[0], line), random.choice([0, 0, 0, 1]))
        )
    return table


def suppress(table: TableLines, random: Random) -> TableLines:
    """Put a marker in place of the figures of a few rows, most often the first and the last."""
    data = [at for at, line in enumerate(table) if line.kind == DATA]
    marker = random.choice(["-", "-", "..", "x", "NA", "n/a", "*", "0", "(D)", "DNR", "c", "ND", "#N/A"])
    chosen = random.sample([data[0], data[0], data[-1], *random.choices(data, k=2)], 2) if len(data) > 3 else []

    def suppress(line: LabelledLine) -> LabelledLine:
        cells = (marker if cell.strip(" %)")[-1:].isdigit() else cell for cell in line.cells[1:])
        return replace(line, cells=[line.cells[0], *cells])

    return [suppress(line) if at in chosen else line for at, line in enumerate(table)]


def wrap_labels(table: TableLines, random: Random) -> TableLines:
    """Break long row labels over two rows. The half that has no figures is still data, and not a subheader."""
    wrapped = []
    for line in table:
        words = line.cells[0].split()
        if line.kind == DATA and len(words) > 3 and words[-2].islower() and values(line) > 2 and random.random() < 0.4:
            first, second = " ".join(words[:-2]), random.choice(["", " ", "  "]) + " ".join(words[-2:])
            figures_first = line is not table[-1] and random.random() < 0.3
            wrapped.append(
                replace(line, cells=[first, *line.cells[1:]] if figures_first else row_of_one_value(first, line))
            )
            line = LabelledLine(DATA, row_of_one_value(second, line) if figures_first else [second, *line.cells[1:]])
        wrapped.append(line)
    return wrapped


def add_subheaders(table: TableLines, random: Random) -> TableLines:
    """Group the rows, under names taken from the table's own labels and headings."""
    data = [at for at, line in enumerate(table) if line.kind == DATA]
    names = [cell for line in lines_of(table, HEADER, DATA) for cell in line.cells[:3] if cell[:2].isalpha()]
    if len(data) < 4 or not names or lines_of(table, SUBHEADER) or min(values(table[at]) for at in data) < 2:
        return table
    starts = {*random.sample(data[2:], min(random.randint(1, 4), len(data) // 3)), *data[: random.random() < 0.7]}
    upper, blanks = random.random() < 0.3, random.choice([0, 0, 1])
    # Where codes come before the labels, the names stand over either.
    labels = next((at for at, cell in enumerate(table[data[0]].cells[:3]) if cell[:2].isalpha()), 0)
    indent, grouped = [""] * random.choice([0, labels, labels]), []
    for at, line in enumerate(table):
        if at in starts:
            name = random.choice(names)
            cells = indent + row_of_one_value(name.upper() if upper else name, line)
            grouped.append(LabelledLine(SUBHEADER, cells[: len(line.cells)], blanks))
        grouped.append(line)
    return grouped


def borrow_notes(table: TableLines, other: TableLines) -> TableLines:
    """Replace the table's context and footnotes with those of another table."""
    return [*lines_of(other, CONTEXT), *drop_notes(table), *lines_of(other, FOOTNOTE)]


def recase(table: TableLines, random: Random) -> TableLines:
    """Put the header, or every line, in upper or lower case."""
    case, kinds = random.choice([str.upper, str.lower]), random.choice([[HEADER], list(LineClass)])
    return [replace(line, cells=list(map(case, line.cells))) if line.kind in kinds else line for line in table]


def add_subtitles(table: TableLines, random: Random) -> TableLines:
    """Add lines under the title. The last may stand at the table's right edge, or at both edges."""
    top, width = len(lines_of(table, CONTEXT)), max(len(unpad(line.cells)) for line in lines_of(table, DATA))
    rows = [[notes.subtitle(ValueGenerator(random))] for _ in range(random.randint(1, 2) if top else 0)]
    if rows and width > 4 and random.random() < 0.5:
        rows[-1] = [random.choice(["", notes.subtitle(ValueGenerator(random))]), *[""] * (width - 2), *rows[-1]]
    return [*table[:top], *(LabelledLine(CONTEXT, row) for row in rows), *table[top:]]


def number_columns(table: TableLines, random: Random) -> TableLines:
    """End the header with a row that numbers the columns, or dates them as a spreadsheet stores dates."""
    header = [at for at, line in enumerate(table) if line.kind == HEADER]
    last = lines_of(table, DATA)[-1].cells
    if not header or sum(cell[-1:].isdigit() for cell in last) < 4:
        return table
    if random.random() < 0.5:
        form = random.choice(["{}", "{}.0", "({})", "Col. {}"])
        cells = [form.format(at + 1) for at in range(len(unpad(last)))]
    else:
        days, form = (
            count(random.randint(33000, 46000), random.choice([7, 30, 91, 365, -91, -365])),
            random.choice(["{}", "{}.0"]),
        )
        cells = [form.format(next(days)) if at and cell[-1:].isdigit() else "" for at, cell in enumerate(last)]
    return [*table[: header[-1] + 1], LabelledLine(HEADER, cells), *table[header[-1] + 1 :]]


def continue_text(table: TableLines, random: Random) -> TableLines:
    """Let a late column of text run on over rows of its own, as the codes in a data dictionary do."""
    data = lines_of(table, DATA)
    columns = [at for at, cell in enumerate(data[0].cells) if at > 1 and cell[:1].isalpha()]
    if not columns or len(data) < 4:
        return table
    generator, longer = ValueGenerator(random), []
    form, make = random.choice(["{1}", "{0}={1}", "{0} - {1}"]), generator.text_column()
    for line in table:
        longer.append(line)
        if line.kind == DATA and line is not data[-1] and random.random() < 0.3:
            texts = (form.format(at, make()) for at in range(random.choice([1, 1, 2, 6])))
            longer += (LabelledLine(DATA, [*[""] * columns[-1], text]) for text in texts)
    return longer


def add_remarks(table: TableLines, random: Random) -> TableLines:
    """Put a remark under some records. It is about the record above, so it is data and not a subheader."""
    generator, remarked = ValueGenerator(random), table[:1]
    opener, indent = generator.word("aside", known=1), random.choice([0, 1])
    form = random.choice([f"{opener.capitalize()} {{}}", f"({opener} {{}})", f"{opener} {{}}"])
    for above, line in pairwise(table):
        if above.kind == line.kind == DATA and random.random() < 0.2:
            remarked.append(LabelledLine(DATA, [*[""] * indent, form.format(generator.phrase(1, 6).title())]))
        remarked.append(line)
    return remarked


def shuffle(table: TableLines, random: Random) -> TableLines:
    """Change the order of the full rows, so that any of them may come first or last."""
    most = max(map(values, lines_of(table, DATA)))
    full = [at for at, line in enumerate(table) if line.kind == DATA and values(line) * 2 > most > 1]
    moved = dict(zip(full, random.sample(full, len(full)), strict=True))
    return [replace(line, cells=table[moved.get(at, at)].cells) for at, line in enumerate(table)]


def unmerge(table: TableLines, random: Random) -> TableLines:
    """Write a heading that spans several columns once, where the file repeats it, or else repeat it."""
    upper = lines_of(table, HEADER)[:-1]

    def respell(cells: Row) -> Row:
        once = [cell if cell != left else "" for left, cell in pairwise(["", *cells])]
        repeated = cells[:2]
        for cell in cells[2:]:
            repeated.append(cell or repeated[-1])
        return once if once != cells else repeated

    return [replace(line, cells=respell(line.cells)) if line in upper else line for line in table]
