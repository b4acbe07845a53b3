"""Generate the text above a table, below it, and in place of one."""

from pytheas_core.discovery import LineClass
from pytheas_core.learning.synthetic.lines import LabelledLine, Row, TableLines
from pytheas_core.learning.synthetic.values import ValueGenerator


def context(generator: ValueGenerator) -> list[Row]:
    """Return rows to put above a table: titles, settings, comments, a glossary or an opening control record."""
    random = generator.random
    colon, comment = random.choice([":", ":", "", "", " -"]), random.choice(["# ", "#", "// ", "% "])

    gap = [""] * generator.chance(0.25)

    def setting() -> Row:
        return [generator.phrase(1, 2, known=0.6).capitalize() + colon, *gap, generator.value()]

    def title() -> Row:
        words = generator.phrase(2, 8, "title", "column_name", known=0.3).capitalize()
        words = random.choice([words, words, words.title(), words.upper()])
        return [f"{words} {random.choice(['', generator.date(), generator.date('%B %Y')])}"]

    def stamp() -> str:
        opener = random.choice(
            ["Created", "Exported", "Generated", "Sample", "Run", "Report", generator.word().title()]
        )
        moment = generator.date(random.choice(["%B %d %Y", "%A", "%d %b %Y %H:%M", "%j"]))
        return f"{opener} {generator.phrase(1, 3, 'note', 'link', known=0.4)} {moment * generator.chance(0.6)}".strip()

    count = random.choice([1, 2, 2, 3, 3, 4, 6, 12, 25])
    glossary = [
        [generator.word(known=0.6), generator.phrase(4, 12, "note", known=0.3).capitalize()] for _ in range(count + 1)
    ]
    page = random.choice(["Page 1", f"Page 1 of {count + 1}", f"Printed {generator.date()}"])
    choices = [
        [title() for _ in range(min(count, 3))],
        [[generator.phrase(1, 2, known=0.3).capitalize()]],
        [title()] * random.randint(0, 1) + [setting() for _ in range(count)],
        [[comment + random.choice([" ".join(setting()), *title()])] for _ in range(count)],
        [[random.choice([" = ", "=", ": "]).join(setting())] for _ in range(count)],
        [[random.choice(["Glossary", "Definitions", "Key", "Notes:", *title()])], *glossary],
        [[random.choice(["HDR", "H", "HEADER"]), generator.word().upper(), generator.date("%Y%m%d")]],
        # Lines of text that are broken into cells at their commas.
        [[stamp(), *(" " + stamp() for _ in range(random.randint(1, 2)))] for _ in range(min(count, 2))],
        [
            [comment + " ".join(setting()), *(generator.value() for _ in range(random.choice([0, 0, 1, 3])))]
            for _ in range(count)
        ],
        [[generator.phrase(1, 4, known=0.4).capitalize(), *[""] * random.randint(0, 5), page]],
        [title(), *([*setting(), *setting()] for _ in range(min(count, 3)))],
        [title(), *([subtitle(generator)] for _ in range(min(count, 3)))],
    ]
    return random.choices(choices, [5, 2, 6, 1.5, 1, 1, 0.4, 1.5, 1, 1.5, 1, 3])[0]


def subtitle(generator: ValueGenerator) -> str:
    """Return a text to put between a title and its table: a unit, a period, a place or a link."""
    random = generator.random
    unit, year = generator.phrase(1, 2, "unit", known=1), random.randint(1980, 2030)
    choices = [
        random.choice([unit.capitalize(), f"({unit})", f"[In {unit}]", f"{unit.capitalize()}, {year}"]),
        random.choice(
            [f"{year} to {year + 4}", f"Year ending {generator.date('%B %Y')}", generator.date("As at %d %B %Y")]
        ),
        generator.phrase(1, 2, "place", known=1).title(),
        random.choice(["Back to contents", "Contents", "Return to index", "See notes", "Main menu"]),
        f"by {generator.phrase(1, 4, known=0.7)}",
    ]
    return random.choice(choices)


def footnotes(generator: ValueGenerator) -> list[Row]:
    """Return rows to put below a table: notes, a control record, settings, a stray mark or a page number."""
    random, count = generator.random, str(generator.random.randint(2, 5000))
    openers = ["Source: ", "Note: ", "* ", "1. ", "(a) ", "# ", "", "", "Generated ", "Quelle: "]
    notes = [[random.choice(openers) + generator.sentence()] for _ in range(random.randint(1, 3))]
    controls = [
        [random.choice(["TRAILER", "TRL", "EOF", "END", "FOOTER", "T", "Record count", "Total records:"]), count],
        [random.choice(["TRAILER", "TRL", "CONTROL"]), count, generator.number_column()()],
        [random.choice(["EOF", "END", "End of report", "*** END OF FILE ***"])],
        [random.choice(["({} rows affected)", "{} rows selected.", "({} rows)", "Records: {}"]).format(count)],
    ]
    stray = [[*[""] * random.randint(0, 4), random.choice("`'.\\~\x1a")]]
    closing = [
        [random.choice(["", generator.word().upper()[:3]]), f"Page {count[:2]}"][random.randint(0, 1) :],
        [f"https://{generator.word()}.example/{generator.word()}"],
    ]
    signed = random.choice([closing[:1], [*notes, [generator.phrase(1, 2).upper()], closing[1]]])
    settings = [
        [generator.phrase(1, 2, known=0.6).capitalize() + ":", generator.value()] for _ in range(random.randint(1, 2))
    ]
    return random.choices([notes, [random.choice(controls)], settings, stray, signed], [6, 3, 1, 0.5, 1])[0]


def prose(generator: ValueGenerator) -> TableLines:
    """Return the lines of a letter or a read-me, broken into cells at its commas."""
    random = generator.random
    rows = [context(generator)[0][:1]] * random.randint(0, 1)
    for _ in range(random.choice([1, 2, 3, 5, 9, 15])):
        rows.append(
            [generator.sentence(), *(" " + generator.sentence().lower() for _ in range(random.choice([0, 0, 0, 1, 2])))]
        )
    return [LabelledLine(LineClass.CONTEXT, row, random.choice([0, 0, 1])) for row in rows]
