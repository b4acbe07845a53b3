"""Invented tables, for the everyday shapes that a corpus of statistical tables lacks."""

from collections.abc import Callable
from datetime import datetime, timedelta
from random import Random

from pytheas_core.discovery.decoder.vocabulary import VOCABULARY
from pytheas_core.discovery.line_classes import LineClass
from pytheas_core.learning.drafts import Draft, Line, Row

Maker = Callable[[], str]

_DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%b-%y", "%Y-%m-%d %H:%M:%S", "%H:%M", "%Y%m%d"]
_DATES += ["%Y-%m-%dT%H:%M:%SZ", "%d %B %Y", "%Y", "%B"]
_UNITS = ["kg", "%", "m", "s", "°C", "mm", "m/s", "£000", "$", "EUR", "mg/L", "count", "hPa", "kWh", "-", "thousands"]
_FLAGS = [["true", "false"], ["Y", "N"], ["Yes", "No"], ["0", "1"], ["M", "F"], ["A", "B", "C"], ["TRUE", "FALSE"]]
_ALPHABETS = ["bcdfghklmnprstvw aeiou"] * 30 + ["бвгдклмнпрст аеиоу", "bcdfglmnrst aéèüöi"]


class Inventor:
    """Makes up one file's tables and notes."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.consonants, _, self.vowels = random.choice(_ALPHABETS).partition(" ")

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def word(self, *roles: str, known: float = 0.1) -> str:
        random = self.random
        if self.chance(known):
            return random.choice(VOCABULARY[random.choice(roles or ("column_name",))])
        syllables = (random.choice(self.consonants) + random.choice(self.vowels) for _ in range(random.randint(2, 4)))
        return "".join(syllables)[: random.randint(3, 9)]

    def phrase(self, least: int, most: int, *roles: str, known: float = 0.1) -> str:
        return " ".join(self.word(*roles, known=known) for _ in range(self.random.randint(least, most)))

    def date(self, form: str = "") -> str:
        moment = datetime(1995, 1, 1) + timedelta(seconds=self.random.randrange(10**9))
        return moment.strftime(form or self.random.choice(_DATES))

    def text_column(self) -> Maker:
        random = self.random
        style = random.choice([str.title, str.title, str.capitalize, str.capitalize, str.lower, str.upper])
        least, most = random.choice([(1, 1), (1, 1), (1, 2), (2, 2), (1, 4), (3, 9), (8, 30)])
        prefix, digits = (
            self.word().upper()[: random.randint(1, 3)] + random.choice(["", "-", "_"]),
            random.randint(1, 6),
        )
        levels = [style(self.phrase(least, most)) for _ in range(random.choice([1, 2, 3, 5, 8]))]
        flags = random.choice(_FLAGS)
        makers: list[Maker] = [
            lambda: style(self.phrase(least, most)),
            lambda: random.choice(levels),
            lambda: f"{prefix}{random.randrange(10**digits):0{digits}}",
            lambda: random.choice(flags),
            lambda: f"{self.word()}@{self.word()}.example",
            lambda: f"https://{prefix.lower()}.example/{self.word()}",
        ]
        return random.choices(makers, [8, 6, 3, 1.5, 0.5, 0.5])[0]

    def number_column(self) -> Maker:
        random = self.random
        size, spread = random.uniform(0, 5), random.choice([0.1, 0.3, 1])
        form = random.choice(["{:.0f}"] * 4 + ["{:.2f}"] * 3 + ["{:.1f}", "{:,.2f}", "{:,.0f}", "£{:,.2f}", "${:.2f}"])
        form = random.choice([form] * 6 + ["{:.1f}%", "{:.6f}", "{:.3e}", "{:.3g}", "{:.12g}", "{:05.0f}"])
        if self.chance(0.1):
            # Readings that start from rest, or are mostly nothing.
            rest = iter(range(random.choice([1, 1, 3, 99]), -(10**6), -1))
            return lambda: "0" if next(rest) > 0 and self.chance(0.9) else f"{random.gauss(0, 10 ** (size - 2)):.4g}"
        negative = random.choice([0, 0, 0, 0.05, 0.5])
        return lambda: form.format(10 ** random.gauss(size, spread) * (-1 if self.chance(negative) else 1))

    def column(self, text_share: float, first: bool) -> Maker:
        if self.chance(text_share):
            return self.text_column()
        if self.chance(0.4 if first else 0.15):
            form = self.random.choice(_DATES)
            return lambda: self.date(form)
        if first and self.chance(0.6):
            counter = iter(range(self.random.choice([0, 0, 1, 1, 1, 101, 1990, 50001]), 10**6))
            step = self.random.choice([1] * 6 + [10, 0.5, 0.01])
            return lambda: f"{next(counter) * step:g}"
        return self.number_column()

    def names(self, width: int) -> Row:
        random = self.random
        known, joint = random.choice([0, 0.4, 0.6, 0.8, 0.9]), random.choice([" ", " ", " ", "_", "_", ""])
        style = random.choice([str.title, str.title, str.capitalize, str.lower, str.lower, str.upper])
        if self.chance(0.05):
            stem = random.choice(["c", "col", "col_", "x", "V", "Q", "field", "Column ", self.word()])
            return [f"{stem}{number + 1}" for number in range(width)]
        if width > 2 and self.chance(0.02):
            return [random.choice(["x", "y", "value", "n"])] * width
        if self.chance(0.03):
            return list(random.choice(["abcdefghijklmnopqrstuvwxyz" * 2, "xyztuvw" * 8])[:width])
        most = random.choice([1, 2, 2, 3])
        return [style(self.phrase(1, most, known=known)).replace(" ", joint) for _ in range(width)]

    def table(self) -> Draft:
        random = self.random
        width = random.choice([1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10, 12, 16, 30])
        height = random.choice([1, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 40])
        text_share = random.choice([0, 0, 0.3, 0.5, 0.5, 0.7, 1])
        makers = [self.column(text_share + 0.3 if at == 0 else text_share, at == 0) for at in range(width)]
        names = self.names(width)
        if width > 2 and self.chance(0.1):
            start, step = random.randint(1970, 2025), random.choice([1, 1, 1, -1, 5])
            form = random.choice(["{}", "{}", "{}", "FY{}", "{}-01", "Mar {}"])
            makers[1:] = [self.number_column()] * (width - 1)
            names[1:] = [form.format(start + step * at) for at in range(width - 1)]
        gaps = [random.choice([0] * 8 + [0.1, 0.3, 0.7, 1]) if at > 1 else 0 for at in range(width)]
        marker = random.choice(["", "", "", "", "NA", "-", "n/a", "NULL", "..", "x"])
        body = [
            [marker if self.chance(gap) else make() for make, gap in zip(makers, gaps, strict=True)]
            for _ in range(height)
        ]
        lines = self.body(body)
        grouped = lines[0].kind == LineClass.SUBHEADER
        if width > 2 and self.chance(0.3 if grouped else 0.05):
            names[0] = ""
        return [*self.header(names, grouped), *lines]

    def header(self, names: Row, grouped: bool) -> Draft:
        random, rows = self.random, [names]
        if len(names) > 1 and self.chance(0.07):
            form = random.choice(["{}", "({})", "[{}]"])
            rows.append(
                [form.format(random.choice(_UNITS)) if at or self.chance(0.3) else "" for at in range(len(names))]
            )
        elif len(names) > 3 and self.chance(0.4 if grouped else 0.1):
            span, stub = random.randint(2, len(names) // 2), int(len(names) > 4 and self.chance(0.8))
            rows = [[self.phrase(1, 2).title() if at % span == stub else "" for at in range(len(names))], names]
            repeated = names[stub:] if self.chance(0.7) else [str(2015 + at) for at in range(span)]
            if self.chance(0.75):
                rows[1] = names[:stub] + [repeated[at % span] for at in range(len(names) - stub)]
            if stub and self.chance(0.4):
                rows = [[names[0], *rows[0][1:]], ["", *rows[1][1:]]]
        elif len(names) > 2 and self.chance(0.03):
            rows += [random.choice([names, self.names(len(names))])] * random.randint(1, 2)
        return [Line(LineClass.HEADER, row) for row in rows]

    def body(self, rows: list[Row]) -> Draft:
        random, width = self.random, len(rows[0])
        lines = [Line(LineClass.DATA, row) for row in rows]
        if width > 1 and len(rows) > 4 and self.chance(0.15):
            blanks = random.choice([0, 0, 1])
            for at in reversed(range(0, len(rows) - 1, random.randint(2, len(rows) // 2))):
                title = [self.phrase(1, 3).capitalize(), *[""] * (width - 1)]
                lines.insert(at, Line(LineClass.SUBHEADER, title, blanks if at else 0))
        amounts = [at for at, cell in enumerate(rows[-1]) if at and cell[-1:].isdigit() and not set(cell) & set("/:-")]
        if amounts and len(rows) > 2 and self.chance(0.15):
            summed = random.choice([amounts, amounts[-1:]])
            total = [random.choice(rows)[at] + "0" if at in summed else "" for at in range(width)]
            total[random.choice([0, 0, summed[0] - 1])] = random.choice(["Total", "TOTAL", "Grand Total", "Total:", ""])
            lines.append(Line(LineClass.DATA, total, random.choice([0, 0, 1])))
        return lines

    def context(self) -> list[Row]:
        random = self.random
        colon, comment = random.choice([":", ":", "", "", " -"]), random.choice(["# ", "#", "// ", "% "])

        gap = [""] * self.chance(0.25)

        def setting() -> Row:
            return [self.phrase(1, 2, known=0.6).capitalize() + colon, *gap, self.value()]

        def title() -> Row:
            words = self.phrase(2, 8, "title", "column_name", known=0.3).capitalize()
            return [f"{words} {random.choice(['', self.date()])}"]

        count = random.choice([1, 2, 2, 3, 3, 4, 6, 12, 25])
        glossary = [
            [self.word(known=0.6), self.phrase(4, 12, "note", known=0.3).capitalize()] for _ in range(count + 1)
        ]
        choices = [
            [title() for _ in range(min(count, 3))],
            [[self.phrase(1, 2, known=0.3).capitalize()]],
            [title()] * random.randint(0, 1) + [setting() for _ in range(count)],
            [[comment + random.choice([" ".join(setting()), *title()])] for _ in range(count)],
            [[random.choice([" = ", "=", ": "]).join(setting())] for _ in range(count)],
            [[random.choice(["Glossary", "Definitions", "Key", "Notes:", *title()])], *glossary],
            [[random.choice(["HDR", "H", "HEADER"]), self.word().upper(), self.date("%Y%m%d")]],
        ]
        return random.choices(choices, [5, 2, 4, 2, 1, 1, 0.4])[0]

    def footnotes(self) -> list[Row]:
        random, count = self.random, str(self.random.randint(2, 5000))
        openers = ["Source: ", "Note: ", "* ", "1. ", "(a) ", "# ", "", "", "Generated ", "Quelle: "]
        notes = [[random.choice(openers) + self.sentence()] for _ in range(random.randint(1, 3))]
        controls = [
            [random.choice(["TRAILER", "TRL", "EOF", "END", "FOOTER", "T", "Record count", "Total records:"]), count],
            [random.choice(["TRAILER", "TRL", "CONTROL"]), count, self.number_column()()],
            [random.choice(["EOF", "END", "End of report", "*** END OF FILE ***"])],
            [random.choice(["({} rows affected)", "{} rows selected.", "({} rows)", "Records: {}"]).format(count)],
        ]
        settings = [
            [self.phrase(1, 2, known=0.6).capitalize() + ":", self.value()] for _ in range(random.randint(1, 2))
        ]
        return random.choices([notes, [random.choice(controls)], settings], [6, 3, 1])[0]

    def value(self) -> str:
        return self.random.choice([self.date, self.number_column(), self.text_column(), self.text_column()])()

    def sentence(self) -> str:
        return self.phrase(3, self.random.choice([8, 16, 50]), "note", known=0.3).capitalize() + self.random.choice(
            [".", ".", ""]
        )

    def prose(self) -> Draft:
        """A letter or a read-me, broken into cells at its commas."""
        random = self.random
        rows = [self.context()[0][:1]] * random.randint(0, 1)
        for _ in range(random.choice([1, 2, 3, 5, 9, 15])):
            rows.append(
                [self.sentence(), *(" " + self.sentence().lower() for _ in range(random.choice([0, 0, 0, 1, 2])))]
            )
        return [Line(LineClass.CONTEXT, row, random.choice([0, 0, 1])) for row in rows]
