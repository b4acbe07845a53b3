"""Invented text above a table, below it, and in place of one."""

from pytheas_core.discovery.line_classes import LineClass
from pytheas_core.learning.synthetic.drafts import Draft, Line, Row
from pytheas_core.learning.synthetic.values import Inventor


def context(inventor: Inventor) -> list[Row]:
    random = inventor.random
    colon, comment = random.choice([":", ":", "", "", " -"]), random.choice(["# ", "#", "// ", "% "])

    gap = [""] * inventor.chance(0.25)

    def setting() -> Row:
        return [inventor.phrase(1, 2, known=0.6).capitalize() + colon, *gap, inventor.value()]

    def title() -> Row:
        words = inventor.phrase(2, 8, "title", "column_name", known=0.3).capitalize()
        words = random.choice([words, words, words.title(), words.upper()])
        return [f"{words} {random.choice(['', inventor.date(), inventor.date('%B %Y')])}"]

    def stamp() -> str:
        opener = random.choice(["Created", "Exported", "Generated", "Sample", "Run", "Report", inventor.word().title()])
        moment = inventor.date(random.choice(["%B %d %Y", "%A", "%d %b %Y %H:%M", "%j"]))
        return f"{opener} {inventor.phrase(1, 3, 'note', 'link', known=0.4)} {moment * inventor.chance(0.6)}".strip()

    count = random.choice([1, 2, 2, 3, 3, 4, 6, 12, 25])
    glossary = [
        [inventor.word(known=0.6), inventor.phrase(4, 12, "note", known=0.3).capitalize()] for _ in range(count + 1)
    ]
    page = random.choice(["Page 1", f"Page 1 of {count + 1}", f"Printed {inventor.date()}"])
    choices = [
        [title() for _ in range(min(count, 3))],
        [[inventor.phrase(1, 2, known=0.3).capitalize()]],
        [title()] * random.randint(0, 1) + [setting() for _ in range(count)],
        [[comment + random.choice([" ".join(setting()), *title()])] for _ in range(count)],
        [[random.choice([" = ", "=", ": "]).join(setting())] for _ in range(count)],
        [[random.choice(["Glossary", "Definitions", "Key", "Notes:", *title()])], *glossary],
        [[random.choice(["HDR", "H", "HEADER"]), inventor.word().upper(), inventor.date("%Y%m%d")]],
        # Lines of text that are broken into cells at their commas.
        [[stamp(), *(" " + stamp() for _ in range(random.randint(1, 2)))] for _ in range(min(count, 2))],
        [
            [comment + " ".join(setting()), *(inventor.value() for _ in range(random.choice([0, 0, 1, 3])))]
            for _ in range(count)
        ],
        [[inventor.phrase(1, 4, known=0.4).capitalize(), *[""] * random.randint(0, 5), page]],
        [title(), *([*setting(), *setting()] for _ in range(min(count, 3)))],
        [title(), *([subtitle(inventor)] for _ in range(min(count, 3)))],
    ]
    return random.choices(choices, [5, 2, 6, 1.5, 1, 1, 0.4, 1.5, 1, 1.5, 1, 3])[0]


def subtitle(inventor: Inventor) -> str:
    """What stands between a title and its table: a unit, a period, a place or a link."""
    random = inventor.random
    unit, year = inventor.phrase(1, 2, "unit", known=1), random.randint(1980, 2030)
    choices = [
        random.choice([unit.capitalize(), f"({unit})", f"[In {unit}]", f"{unit.capitalize()}, {year}"]),
        random.choice(
            [f"{year} to {year + 4}", f"Year ending {inventor.date('%B %Y')}", inventor.date("As at %d %B %Y")]
        ),
        inventor.phrase(1, 2, "place", known=1).title(),
        random.choice(["Back to contents", "Contents", "Return to index", "See notes", "Main menu"]),
        f"by {inventor.phrase(1, 4, known=0.7)}",
    ]
    return random.choice(choices)


def footnotes(inventor: Inventor) -> list[Row]:
    random, count = inventor.random, str(inventor.random.randint(2, 5000))
    openers = ["Source: ", "Note: ", "* ", "1. ", "(a) ", "# ", "", "", "Generated ", "Quelle: "]
    notes = [[random.choice(openers) + inventor.sentence()] for _ in range(random.randint(1, 3))]
    controls = [
        [random.choice(["TRAILER", "TRL", "EOF", "END", "FOOTER", "T", "Record count", "Total records:"]), count],
        [random.choice(["TRAILER", "TRL", "CONTROL"]), count, inventor.number_column()()],
        [random.choice(["EOF", "END", "End of report", "*** END OF FILE ***"])],
        [random.choice(["({} rows affected)", "{} rows selected.", "({} rows)", "Records: {}"]).format(count)],
    ]
    stray = [[*[""] * random.randint(0, 4), random.choice("`'.\\~\x1a")]]
    closing = [
        [random.choice(["", inventor.word().upper()[:3]]), f"Page {count[:2]}"][random.randint(0, 1) :],
        [f"https://{inventor.word()}.example/{inventor.word()}"],
    ]
    signed = random.choice([closing[:1], [*notes, [inventor.phrase(1, 2).upper()], closing[1]]])
    settings = [
        [inventor.phrase(1, 2, known=0.6).capitalize() + ":", inventor.value()] for _ in range(random.randint(1, 2))
    ]
    return random.choices([notes, [random.choice(controls)], settings, stray, signed], [6, 3, 1, 0.5, 1])[0]


def prose(inventor: Inventor) -> Draft:
    """A letter or a read-me, broken into cells at its commas."""
    random = inventor.random
    rows = [context(inventor)[0][:1]] * random.randint(0, 1)
    for _ in range(random.choice([1, 2, 3, 5, 9, 15])):
        rows.append(
            [inventor.sentence(), *(" " + inventor.sentence().lower() for _ in range(random.choice([0, 0, 0, 1, 2])))]
        )
    return [Line(LineClass.CONTEXT, row, random.choice([0, 0, 1])) for row in rows]
