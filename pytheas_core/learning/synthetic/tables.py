"""Invented tables, for the everyday shapes that a corpus of statistical tables lacks."""

from collections.abc import Callable

from pytheas_core.discovery.line_classes import LineClass
from pytheas_core.learning.synthetic.drafts import Draft, Line, Row
from pytheas_core.learning.synthetic.values import Inventor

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


def table(inventor: Inventor) -> Draft:
    kinds: list[Callable[[Inventor], Draft]] = [records, readings, series, tiers, glossary, ledger]
    return inventor.random.choices(kinds, [72, 10, 5, 6, 4, 3])[0](inventor)


def records(inventor: Inventor, width: int = 0) -> Draft:
    random = inventor.random
    width = width or random.choice([1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10, 12, 16, 30])
    height = random.choice([1, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 40])
    text_share = random.choice([0, 0, 0.3, 0.5, 0.5, 0.7, 1])
    makers = [inventor.column(text_share + 0.3 if at == 0 else text_share, at == 0) for at in range(width)]
    names = inventor.names(width)
    if width > 2 and inventor.chance(0.1):
        start, step = random.randint(1970, 2025), random.choice([1, 1, 1, -1, 5])
        form = random.choice(["{}", "{}", "{}", "FY{}", "{}-01", "Mar {}"])
        makers[1:] = [inventor.number_column()] * (width - 1)
        names[1:] = [form.format(start + step * at) for at in range(width - 1)]
    gaps = [random.choice([0] * 8 + [0.1, 0.3, 0.7, 1]) if at > 1 else 0 for at in range(width)]
    marker = random.choice(["", "", "", "", "NA", "-", "n/a", "NULL", "..", "x"])
    body = [
        [marker if inventor.chance(gap) else make() for make, gap in zip(makers, gaps, strict=True)]
        for _ in range(height)
    ]
    lines = _body(inventor, body)
    grouped = lines[0].kind == LineClass.SUBHEADER
    if width > 2 and inventor.chance(0.3 if grouped else 0.05):
        names[0] = ""
    return [*_header(inventor, names, grouped), *lines]


def readings(inventor: Inventor) -> Draft:
    """What an instrument or a program writes: a few short headings over many figures."""
    random = inventor.random
    width = random.choice([2, 2, 2, 3, 4, 8, 30])
    makers = [inventor.axis(), *(inventor.signal() for _ in range(width - 1))]
    form = random.choice(["{0}", "{0}", "{0} ({1})", "{0}/{1}", "{0} [{1}]", "{2} ({1})"])
    names = [form.format(random.choice(_SYMBOLS), random.choice(_UNITS), inventor.word().title()) for _ in makers]
    if width > 4 and inventor.chance(0.6):
        ones = random.random()
        makers = [inventor.text_column(), *[lambda: str(int(inventor.chance(ones)))] * (width - 1)]
        names = random.choice([inventor.names(width), [random.choice("xxXVy")] * width])
    rows = [[make() for make in makers] for _ in range(random.choice([8, 20, 30, 120 // width + 30]))]
    return _table([names], rows)


def series(inventor: Inventor) -> Draft:
    """Named series side by side under the same headings. Some end before others."""
    random = inventor.random
    names = random.choice(
        [["X", "Y"], ["x", "y"], ["t", "value"], ["Mean", "SD"], inventor.names(random.randint(2, 3))]
    )
    heights = [random.randint(6, 16) for _ in range(random.choice([2, 2, 3, 5]))]
    name, makers = inventor.text_column(), [inventor.signal() for _ in names]
    top = [cell for _ in heights for cell in (name(), *[""] * (len(names) - 1))]
    rows = [[make() if row < height else "" for height in heights for make in makers] for row in range(max(heights))]
    return _table([top, names * len(heights)], rows)


def tiers(inventor: Inventor) -> Draft:
    """Headings in two or three tiers, each spanning several of the tier below."""
    random = inventor.random
    stubs, spans = inventor.names(random.randint(1, 3)), [random.randint(2, 3) for _ in range(random.randint(2, 3))]
    filled, header, width = inventor.chance(0.2), [[""]], 1
    for span in spans:
        names = [inventor.phrase(1, 3, "column_name", "unit", known=0.4).capitalize() for _ in range(span)]
        header = [[each for cell in row for each in (cell, *[cell * filled] * (span - 1))] for row in header]
        header.append(names * width)
        width *= span
    named = random.choice([0, len(spans) - 1])
    header = [[stub * (at == named) for stub in stubs] + row for at, row in enumerate(header[1:])]
    makers = [inventor.text_column() for _ in stubs] + [inventor.number_column() for _ in range(width)]
    return [*_table(header, []), *_body(inventor, [[make() for make in makers] for _ in range(random.randint(2, 14))])]


def glossary(inventor: Inventor) -> Draft:
    """Terms and what they mean, under headings. A meaning may run on over several rows, or be missing."""
    random = inventor.random
    bullet, runs_on, missing = (
        random.choice(["", "", "- ", "• ", "·   "]),
        random.choice([0, 0.4]),
        random.choice([0, 0.2]),
    )
    rows: list[Row] = []
    for _ in range(random.choice([8, 15, 30])):
        term = "" if rows and inventor.chance(runs_on) else inventor.phrase(1, 6).capitalize()
        rows.append([term, "" if rows and term and inventor.chance(missing) else bullet + inventor.sentence()])
    return _table([[inventor.phrase(1, 4, known=0.7).title() for _ in range(2)]], rows)


def roster(inventor: Inventor, width: int) -> Draft:
    """Nothing but names, which only the words of the headings tell from them."""
    random = inventor.random
    columns = [
        [inventor.phrase(1, most, known=0.01).title() for _ in range(random.choice([3, 6, 40]))]
        for most in random.choices([1, 1, 2], k=width)
    ]
    rows = [[random.choice(column) for column in columns] for _ in range(random.choice([5, 10, 30]))]
    return _table([[inventor.phrase(1, random.choice([1, 1, 2]), known=0.9).title() for _ in columns]], rows)


def batch(inventor: Inventor) -> Draft:
    """Records that each open with their type, between an opening record and a closing one. No row names the columns."""
    random = inventor.random
    opener, kind, closer = random.choice([("H", "D", "T"), ("HDR", "DTL", "TRL"), ("HEADER", "DETAIL", "TRAILER")])
    makers = [inventor.column(0.4, first=False) for _ in range(random.randint(3, 9))]
    rows = [[kind, *(make() for make in makers)] for _ in range(random.randint(3, 30))]
    return [
        Line(LineClass.CONTEXT, [opener, inventor.word().upper(), inventor.date("%Y%m%d")]),
        *_table([], rows),
        Line(LineClass.FOOTNOTE, [closer, str(len(rows)), f"{random.randrange(10**7):012}"][: random.randint(2, 3)]),
    ]


def ledger(inventor: Inventor) -> Draft:
    """Entries under their accounts, each with its total. Only accounts and totals use the first column."""
    random = inventor.random
    makers = [inventor.column(0.5, first=not at) for at in range(random.randint(1, 5))]
    amount, numbered, sides = inventor.number_column(), inventor.chance(0.5), random.randint(1, 2)
    lines = _table([[random.choice(["", "Account"]), *inventor.names(len(makers) + sides)]], [])
    for _ in range(random.randint(2, 4)):
        account = f"{random.randrange(1000, 9000)} " * numbered + inventor.phrase(1, 3).title()
        entries = [
            ["", *(make() for make in makers), *random.sample([amount(), ""][:sides], sides)]
            for _ in range(random.randint(1, 7))
        ]
        total = [f"Total {account}", *[""] * len(makers), *(amount() for _ in range(sides))]
        lines += [Line(LineClass.SUBHEADER, [account]), *_table([], [*entries, total])]
    return lines


def _table(header: list[Row], rows: list[Row]) -> Draft:
    return [*(Line(LineClass.HEADER, row) for row in header), *(Line(LineClass.DATA, row) for row in rows)]


def _header(inventor: Inventor, names: Row, grouped: bool) -> Draft:
    random, rows = inventor.random, [names]
    if len(names) > 1 and inventor.chance(0.07):
        form = random.choice(["{}", "({})", "[{}]"])
        rows.append(
            [form.format(random.choice(_UNITS)) if at or inventor.chance(0.3) else "" for at in range(len(names))]
        )
    elif len(names) > 3 and inventor.chance(0.4 if grouped else 0.1):
        span, stub = random.randint(2, len(names) // 2), int(len(names) > 4 and inventor.chance(0.8))
        rows = [[inventor.phrase(1, 2).title() if at % span == stub else "" for at in range(len(names))], names]
        repeated = names[stub:] if inventor.chance(0.7) else [str(2015 + at) for at in range(span)]
        if inventor.chance(0.75):
            rows[1] = names[:stub] + [repeated[at % span] for at in range(len(names) - stub)]
        if stub and inventor.chance(0.4):
            rows = [[names[0], *rows[0][1:]], ["", *rows[1][1:]]]
    elif len(names) > 3 and inventor.chance(0.04):
        # A long heading or two, broken over two rows.
        broken = random.sample(range(1, len(names)), random.choice([1, 1, 2]))
        rows = [[inventor.word(known=0.7).capitalize() if at in broken else "" for at in range(len(names))]]
        rows.append([inventor.word(known=0.7) if at in broken else name for at, name in enumerate(names)])
    elif len(names) > 2 and inventor.chance(0.03):
        rows += [random.choice([names, inventor.names(len(names))])] * random.randint(1, 2)
    return [Line(LineClass.HEADER, row) for row in rows]


def _body(inventor: Inventor, rows: list[Row]) -> Draft:
    random, width = inventor.random, len(rows[0])
    lines = [Line(LineClass.DATA, row) for row in rows]
    if width > 1 and len(rows) > 4 and inventor.chance(0.2):
        blanks = random.choice([0, 0, 1])
        for at in reversed(
            range(0, len(rows) - 1, random.choice([random.randint(2, len(rows) // 2), (len(rows) + 1) // 2]))
        ):
            title = [inventor.phrase(1, 3).capitalize(), *[""] * (width - 1)]
            lines.insert(at, Line(LineClass.SUBHEADER, title, blanks if at else 0))
    amounts = [at for at, cell in enumerate(rows[-1]) if at and cell[-1:].isdigit() and not set(cell) & set("/:-")]
    if amounts and len(rows) > 2 and inventor.chance(0.15):
        summed = random.choice([amounts, amounts[-1:]])
        total = [random.choice(rows)[at] + "0" if at in summed else "" for at in range(width)]
        total[random.choice([0, 0, summed[0] - 1])] = random.choice(["Total", "TOTAL", "Grand Total", "Total:", ""])
        lines.append(Line(LineClass.DATA, total, random.choice([0, 0, 1])))
    return lines
