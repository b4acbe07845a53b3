"""Generate words, figures and columns at random."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache
from itertools import count
from random import Random

from pytheas_core.discovery.words import VOCABULARY
from pytheas_core.learning.synthetic.lines import Row

# A function that returns the next cell of a column each time that it is called.
Maker = Callable[[], str]

_DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%b-%y", "%Y-%m-%d %H:%M:%S", "%H:%M", "%Y%m%d"]
_DATES += ["%Y-%m-%dT%H:%M:%SZ", "%d %B %Y", "%Y", "%B"]
_FLAGS = [["true", "false"], ["Y", "N"], ["Yes", "No"], ["0", "1"], ["M", "F"], ["A", "B", "C"], ["TRUE", "FALSE"]]
_ALPHABETS = ["bcdfghklmnprstvw aeiou"] * 30 + ["бвгдклмнпрст аеиоу", "bcdfglmnrst aéèüöi"]


@cache
def _words(alphabet: str) -> list[str]:
    random, (consonants, vowels) = Random(alphabet), alphabet.split()
    syllables = [consonant + vowel for consonant in consonants for vowel in vowels]
    return ["".join(random.choices(syllables, k=random.randint(2, 4)))[: random.randint(3, 9)] for _ in range(3000)]


class ValueGenerator:
    """Generates the text of one file, in one made-up language."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.words = _words(random.choice(_ALPHABETS))

    def chance(self, probability: float) -> bool:
        """Return True with this probability."""
        return self.random.random() < probability

    def word(self, *roles: str, known: float = 0.1) -> str:
        """Return a made-up word or, with the probability `known`, a real word that has one of the roles."""
        random = self.random
        if self.chance(known):
            return random.choice(VOCABULARY[random.choice(roles or ("column_name",))])
        return self.words[int(random.random() * len(self.words))]

    def phrase(self, least: int, most: int, *roles: str, known: float = 0.1) -> str:
        """Return between `least` and `most` words, each chosen as `word` does."""
        return " ".join(self.word(*roles, known=known) for _ in range(self.random.randint(least, most)))

    def date(self, form: str = "") -> str:
        """Return a date in this `strftime` format, or in a random one."""
        moment = datetime(1995, 1, 1) + timedelta(seconds=self.random.randrange(10**9))
        return moment.strftime(form or self.random.choice(_DATES))

    def text_column(self) -> Maker:
        """Return a maker of phrases, categories, codes, flags, email addresses or URLs."""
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
        """Return a maker of numbers that have one format and about one size."""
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
        """Return a maker of text with the probability `text_share`, or else of dates, serial numbers or amounts."""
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

    def signal(self) -> Maker:
        """Return a maker of an instrument's readings: a drifting value, which may rest at zero or cross it."""
        random = self.random
        size, digits = 10 ** random.uniform(-2, 3), random.choice([0, 2, 3, 4, 6, 15])
        form = random.choice([f"{{:.{digits}f}}", f"{{:.{digits}f}}", "{:.12g}", "{:.12g}", "{:.5e}"])
        level, pace = random.choice([0, 0, size]), size * random.choice([0.002, 0.02, 0.3])
        resting = random.choice([0, 0, 0, 1, 3, 15])

        def make() -> str:
            nonlocal level, resting
            resting -= 1
            level += random.gauss(0, pace) * (resting < 0)
            return form.format(round(level, digits))

        return make

    def axis(self) -> Maker:
        """Return a maker of times, depths or wavelengths, in equal steps."""
        start, step = self.random.choice([(0, 1), (0, 1), (1, 1), (400, 1), (4000, -1), (1900, 1), (-5, 1)])
        steps, size = count(), self.random.choice([1, 1, 2, 10, 0.5, 0.1, 0.01, 0.004])
        form = self.random.choice(["{:.10g}", "{:.10g}", "{:.2f}", "{:.4f}"])
        return lambda: form.format(start + step * size * next(steps))

    def names(self, width: int) -> Row:
        """Return this many column names, all in one style."""
        random = self.random
        known, joint = random.choice([0, 0.4, 0.6, 0.8, 0.9]), random.choice([" ", " ", " ", "_", "_", ""])
        style = random.choice([str.title, str.title, str.capitalize, str.lower, str.lower, str.upper])
        if self.chance(0.05):
            stem = random.choice(["c", "col", "col_", "x", "V", "Q", "field", "Column ", self.word()])
            return [f"{stem}{number + 1}" for number in range(width)]
        if width > 2 and self.chance(0.04):
            return [random.choice(["x", "x", "X", "y", "value", "n", "V", "col", self.word()])] * width
        if self.chance(0.03):
            return list(random.choice(["abcdefghijklmnopqrstuvwxyz" * 2, "xyztuvw" * 8])[:width])
        most = random.choice([1, 2, 2, 3])
        names = [style(self.phrase(1, most, known=known)).replace(" ", joint) for _ in range(width)]
        # Forms explain a heading in brackets, and databases name its table.
        forms = random.choice([["{0}"]] * 8 + [["{0}", "{0}", "{0} ({1})", "{0} (£)", "{0}?"], ["{2}.{0}", "{0}"]])
        return [random.choice(forms).format(name, self.phrase(1, 6), self.word()[:3].upper()) for name in names]

    def value(self) -> str:
        """Return one date, number or text."""
        return self.random.choice([self.date, self.number_column(), self.text_column(), self.text_column()])()

    def sentence(self) -> str:
        """Return a sentence such as a note might have."""
        return self.phrase(3, self.random.choice([8, 16, 50]), "note", known=0.3).capitalize() + self.random.choice(
            [".", ".", ""]
        )
