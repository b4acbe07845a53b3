"""Generate the everyday kinds of table that a corpus of statistical tables lacks."""

from collections.abc import Callable

from pytheas_core.discovery import LineClass
from pytheas_core.learning.synthetic.lines import LabelledLine, Row, TableLines
from pytheas_core.learning.synthetic.values import ValueGenerator

_UNITS = ["kg", "%", "m", "s", "°C", "mm", "m/s", "£000", "$", "EUR", "mg/L", "count", "hPa", "kWh", "-", "thousands"]
_SYMBOLS = [
    "x",
    "y",
    "z",
    "t",
    "T",
    "X",
    "Y",
    "A",
    "I",
    "V",
    "E",
    "f",
    "p",
    "q",
    "nm",
    "cm-1",
    "%T",
    "Hz",
    "mV",
    "eV",
    "2theta",
    "pH",
    "OD",
    "a.u.",
    "time",
    "Time",
    "depth",
    "Intensity",
    "counts",
]


def any_table(generator: ValueGenerator) -> TableLines:
    """Return a table of a kind chosen at random."""
    kinds: list[Callable[[ValueGenerator], TableLines]] = [records, readings, series, tiers, glossary, ledger]
    return generator.random.choices(kinds, [72, 10, 5, 6, 4, 3])[0](generator)


def records(generator: ValueGenerator, width: int = 0) -> TableLines:
    """Return an ordinary table of records, with columns of mixed types. A `width` of 0 is chosen at random."""
    random = generator.random
    width = width or random.choice([1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10, 12, 16, 30])
    height = random.choice([1, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 40])
    text_share = random.choice([0, 0, 0.3, 0.5, 0.5, 0.7, 1])
    makers = [generator.column(text_share + 0.3 if at == 0 else text_share, at == 0) for at in range(width)]
    names = generator.names(width)
    if width > 2 and generator.chance(0.1):
        start, step = random.randint(1970, 2025), random.choice([1, 1, 1, -1, 5])
        form = random.choice(["{}", "{}", "{}", "FY{}", "{}-01", "Mar {}"])
        makers[1:] = [generator.number_column()] * (width - 1)
        names[1:] = [form.format(start + step * at) for at in range(width - 1)]
    gaps = [random.choice([0] * 8 + [0.1, 0.3, 0.7, 1]) if at > 1 else 0 for at in range(width)]
    marker = random.choice(["", "", "", "", "NA", "-", "n/a", "NULL", "..", "x"])
    body = [
        [marker if generator.chance(gap) else make() for make, gap in zip(makers, gaps, strict=True)]
        for _ in range(height)
    ]
    lines = _body(generator, body)
    grouped = lines[0].kind == LineClass.SUBHEADER
    if width > 2 and generator.chance(0.3 if grouped else 0.05):
        names[0] = ""
    return [*_header(generator, names, grouped), *lines]


def readings(generator: ValueGenerator) -> TableLines:
    """Return a table such as an instrument or a program writes, with a few short headings over many figures."""
    random = generator.random
    width = random.choice([2, 2, 2, 3, 4, 8, 30])
    makers = [generator.axis(), *(generator.signal() for _ in range(width - 1))]
    form = random.choice(["{0}", "{0}", "{0} ({1})", "{0}/{1}", "{0} [{1}]", "{2} ({1})"])
    names = [form.format(random.choice(_SYMBOLS), random.choice(_UNITS), generator.word().title()) for _ in makers]
    if width > 4 and generator.chance(0.6):
        ones = random.random()
        makers = [generator.text_column(), *[lambda: str(int(generator.chance(ones)))] * (width - 1)]
        names = random.choice([generator.names(width), [random.choice("xxXVy")] * width])
    rows = [[make() for make in makers] for _ in range(random.choice([8, 20, 30, 120 // width + 30]))]
    return _table([names], rows)


def series(generator: ValueGenerator) -> TableLines:
    """Return a table of named series side by side under the same headings. Some end before others."""
    random = generator.random
    names = random.choice(
        [["X", "Y"], ["x", "y"], ["t", "value"], ["Mean", "SD"], generator.names(random.randint(2, 3))]
    )
    heights = [random.randint(6, 16) for _ in range(random.choice([2, 2, 3, 5]))]
    name, makers = generator.text_column(), [generator.signal() for _ in names]
    top = [cell for _ in heights for cell in (name(), *[""] * (len(names) - 1))]
    rows = [[make() if row < height else "" for height in heights for make in makers] for row in range(max(heights))]
    return _table([top, names * len(heights)], rows)


def tiers(generator: ValueGenerator) -> TableLines:
    """Return a table with two or three tiers of headings, each of which spans several of the tier below."""
    random = generator.random
    stubs, spans = generator.names(random.randint(1, 3)), [random.randint(2, 3) for _ in range(random.randint(2, 3))]
    filled, header, width = generator.chance(0.2), [[""]], 1
    for span in spans:
        names = [generator.phrase(1, 3, "column_name", "unit", known=0.4).capitalize() for _ in range(span)]
        header = [[each for cell in row for each in (cell, *[cell * filled] * (span - 1))] for row in header]
        header.append(names * width)
        width *= span
    named = random.choice([0, len(spans) - 1])
    header = [[stub * (at == named) for stub in stubs] + row for at, row in enumerate(header[1:])]
    makers = [generator.text_column() for _ in stubs] + [generator.number_column() for _ in range(width)]
    return [*_table(header, []), *_body(generator, [[make() for make in makers] for _ in range(random.randint(2, 14))])]


def glossary(generator: ValueGenerator) -> TableLines:
    """Return a table of terms and their meanings. A meaning may continue over several rows, or be missing."""
    random = generator.random
    bullet, runs_on, missing = (
        random.choice(["", "", "- ", "• ", "·   "]),
        random.choice([0, 0.4]),
        random.choice([0, 0.2]),
    )
    rows: list[Row] = []
    for _ in range(random.choice([8, 15, 30])):
        term = "" if rows and generator.chance(runs_on) else generator.phrase(1, 6).capitalize()
        rows.append([term, "" if rows and term and generator.chance(missing) else bullet + generator.sentence()])
    return _table([[generator.phrase(1, 4, known=0.7).title() for _ in range(2)]], rows)


def roster(generator: ValueGenerator, width: int) -> TableLines:
    """Return a table of nothing but names, whose header differs from its records only in its words."""
    random = generator.random
    columns = [
        [generator.phrase(1, most, known=0.01).title() for _ in range(random.choice([3, 6, 40]))]
        for most in random.choices([1, 1, 2], k=width)
    ]
    rows = [[random.choice(column) for column in columns] for _ in range(random.choice([5, 10, 30]))]
    return _table([[generator.phrase(1, random.choice([1, 1, 2]), known=0.9).title() for _ in columns]], rows)


def typed_records(generator: ValueGenerator) -> TableLines:
    """Return records that each start with their type, between two control records and with no header."""
    random = generator.random
    opener, kind, closer = random.choice([("H", "D", "T"), ("HDR", "DTL", "TRL"), ("HEADER", "DETAIL", "TRAILER")])
    makers = [generator.column(0.4, first=False) for _ in range(random.randint(3, 9))]
    rows = [[kind, *(make() for make in makers)] for _ in range(random.randint(3, 30))]
    return [
        LabelledLine(LineClass.CONTEXT, [opener, generator.word().upper(), generator.date("%Y%m%d")]),
        *_table([], rows),
        LabelledLine(
            LineClass.FOOTNOTE, [closer, str(len(rows)), f"{random.randrange(10**7):012}"][: random.randint(2, 3)]
        ),
    ]


def ledger(generator: ValueGenerator) -> TableLines:
    """Return a table of entries under their accounts, with totals. Only accounts and totals use the first column."""
    random = generator.random
    makers = [generator.column(0.5, first=not at) for at in range(random.randint(1, 5))]
    amount, numbered, sides = generator.number_column(), generator.chance(0.5), random.randint(1, 2)
    lines = _table([[random.choice(["", "Account"]), *generator.names(len(makers) + sides)]], [])
    for _ in range(random.randint(2, 4)):
        account = f"{random.randrange(1000, 9000)} " * numbered + generator.phrase(1, 3).title()
        entries = [
            ["", *(make() for make in makers), *random.sample([amount(), ""][:sides], sides)]
            for _ in range(random.randint(1, 7))
        ]
        total = [f"Total {account}", *[""] * len(makers), *(amount() for _ in range(sides))]
        lines += [LabelledLine(LineClass.SUBHEADER, [account]), *_table([], [*entries, total])]
    return lines


def _table(header: list[Row], rows: list[Row]) -> TableLines:
    return [
        *(LabelledLine(LineClass.HEADER, row) for row in header),
        *(LabelledLine(LineClass.DATA, row) for row in rows),
    ]


def _header(generator: ValueGenerator, names: Row, grouped: bool) -> TableLines:
    random, rows = generator.random, [names]
    if len(names) > 1 and generator.chance(0.07):
        form = random.choice(["{}", "({})", "[{}]"])
        rows.append(
            [form.format(random.choice(_UNITS)) if at or generator.chance(0.3) else "" for at in range(len(names))]
        )
    elif len(names) > 3 and generator.chance(0.4 if grouped else 0.1):
        span, stub = random.randint(2, len(names) // 2), int(len(names) > 4 and generator.chance(0.8))
        rows = [[generator.phrase(1, 2).title() if at % span == stub else "" for at in range(len(names))], names]
        repeated = names[stub:] if generator.chance(0.7) else [str(2015 + at) for at in range(span)]
        if generator.chance(0.75):
            rows[1] = names[:stub] + [repeated[at % span] for at in range(len(names) - stub)]
        if stub and generator.chance(0.4):
            rows = [[names[0], *rows[0][1:]], ["", *rows[1][1:]]]
    elif len(names) > 3 and generator.chance(0.04):
        # A long heading or two, broken over two rows.
        broken = random.sample(range(1, len(names)), random.choice([1, 1, 2]))
        rows = [[generator.word(known=0.7).capitalize() if at in broken else "" for at in range(len(names))]]
        rows.append([generator.word(known=0.7) if at in broken else name for at, name in enumerate(names)])
    elif len(names) > 2 and generator.chance(0.03):
        rows += [random.choice([names, generator.names(len(names))])] * random.randint(1, 2)
    return [LabelledLine(LineClass.HEADER, row) for row in rows]


def _body(generator: ValueGenerator, rows: list[Row]) -> TableLines:
    random, width = generator.random, len(rows[0])
    lines = [LabelledLine(LineClass.DATA, row) for row in rows]
    if width > 1 and len(rows) > 4 and generator.chance(0.2):
        blanks = random.choice([0, 0, 1])
        for at in reversed(
            range(0, len(rows) - 1, random.choice([random.randint(2, len(rows) // 2), (len(rows) + 1) // 2]))
        ):
            title = [generator.phrase(1, 3).capitalize(), *[""] * (width - 1)]
            lines.insert(at, LabelledLine(LineClass.SUBHEADER, title, blanks if at else 0))
    amounts = [at for at, cell in enumerate(rows[-1]) if at and cell[-1:].isdigit() and not set(cell) & set("/:-")]
    if amounts and len(rows) > 2 and generator.chance(0.15):
        summed = random.choice([amounts, amounts[-1:]])
        total = [random.choice(rows)[at] + "0" if at in summed else "" for at in range(width)]
        total[random.choice([0, 0, summed[0] - 1])] = random.choice(["Total", "TOTAL", "Grand Total", "Total:", ""])
        lines.append(LabelledLine(LineClass.DATA, total, random.choice([0, 0, 1])))
    return lines
