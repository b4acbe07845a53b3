"""Generate the blocks of text on a page: tables, prose and lists. Their words are nonsense."""

from dataclasses import dataclass
from random import Random
from typing import Any

from reportlab.lib.colors import Color, black, white
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, Paragraph, Table

FONTS = {"Helvetica": "Helvetica-Bold", "Times-Roman": "Times-Bold", "Courier": "Courier-Bold"}
_SYLLABLES = ("a", "an", "be", "co", "den", "e", "for", "gi", "in", "la", "ment", "o", "pro", "ri", "st", "ty", "ul")


@dataclass(frozen=True)
class BlockWriter:
    """Makes random blocks in one font and size."""

    random: Random
    font: str
    size: float

    def words(self, fewest: int, most: int) -> str:
        """Return between `fewest` and `most` nonsense words."""
        count = self.random.randint(fewest, most)
        return " ".join("".join(self.random.choices(_SYLLABLES, k=self.random.randint(1, 3))) for _ in range(count))

    def label(self, most: int = 3) -> str:
        """Return a capitalised phrase of at most this many words."""
        return self.words(1, most).capitalize()

    def shade(self) -> Color:
        """Return a light grey."""
        return Color(*[self.random.uniform(0.55, 0.93)] * 3)

    def paragraph(self, text: str, bullet: str | None = None, **style: Any) -> Flowable:
        """Return a paragraph in this writer's font, with any other ReportLab style settings."""
        style = {"fontName": self.font, "fontSize": self.size, "leading": 1.2 * self.size} | style
        return Paragraph(text, ParagraphStyle("", bulletFontSize=self.size, **style), bullet)

    def prose(self, width: float) -> Flowable:
        """Return a paragraph of several lines at this width."""
        text = self.words(int(width / 25), int(width / 4)).capitalize() + "."
        leading = self.size * self.random.choice([1.15, 1.2, 1.3, 1.8])
        return self.paragraph(text, alignment=self.random.choice([0, 4]), leading=leading)

    def columns(self, width: float) -> Flowable:
        """Return two or three columns of prose, which look somewhat like a table."""
        count = self.random.choice([2, 2, 3])
        style: list[tuple[Any, ...]] = [
            ("VALIGN", (0, 0), (-1, -1), "TOP"),
            ("RIGHTPADDING", (0, 0), (-1, -1), self.random.randint(6, 24)),
        ]
        if self.random.random() < 0.2:
            style.append((self.random.choice(["BOX", "LINEAFTER"]), (0, 0), (-1, -1), 0.5, black))
        return Table([[self.prose(width / 1.5) for _ in range(count)]], width / count, style=style)

    def heading(self, width: float) -> Flowable:
        """Return a bold heading."""
        return self.paragraph(self.label(7), fontName=FONTS[self.font], alignment=self.random.choice([0, 1]))

    def items(self, width: float) -> Flowable:
        """Return a bulleted or numbered list."""
        mark, longest = self.random.choice(["•", "{}.", "({})", "2.{}"]), self.random.choice([4, 12, 30])
        indent = self.random.randint(16, 40)
        count = self.random.randint(3, 8)
        rows = [[self.paragraph(self.label(longest), mark.format(n + 1), leftIndent=indent)] for n in range(count)]
        return Table(rows, width)

    def table(self, width: float) -> Flowable:
        """Return a table with a random size, alignment, ruling and format of numbers."""
        random = self.random
        wordy = random.random() < 0.25
        count = random.randint(2, 4 if wordy else max(2, int(width / 42)))
        width = min(width, random.uniform(70, 260) * count)
        stub = width / count if wordy else min(width / count * random.uniform(1.2, 3.5), width - 32 * (count - 1))
        formats = [self._format(wordy and random.random() < 0.8) for _ in range(count - 1)]
        gaps, groups, banners = (random.choice(shares) for shares in ([0, 0, 0.05, 0.3], [0, 0, 0.2], [0, 0, 0, 0.25]))
        rows: list[list[Any]] = [[self.paragraph(self.label(2), fontName=FONTS[self.font]) for _ in range(count)]]
        longest = random.choice([1, 2, 4, int(stub / 25) + 1])
        for _ in range(random.choice([2, 3, 4, 5, 7, 10, 16, 28, 45]) // (1 + wordy) + 1):
            empty = 1 if random.random() < groups else gaps
            cells = ["" if random.random() < empty else self._cell(*each) for each in formats]
            rows.append([self.paragraph(self.label(longest)), *cells])
            if random.random() < banners:
                rows.append([""] * (count // 2) + [self.label(5)] + [""] * (count - count // 2 - 1))
        padding = random.choice([0, 0, 1, 2, 4, 7])
        everything = (0, 0), (-1, -1)
        style = [
            ("FONT", *everything, self.font, self.size),
            ("ALIGN", *everything, random.choice(["RIGHT", "RIGHT", "CENTER", "LEFT"])),
            ("VALIGN", *everything, random.choice(["TOP", "MIDDLE", "BOTTOM"])),
            ("TOPPADDING", *everything, padding),
            ("BOTTOMPADDING", *everything, padding + 1),
            *self._ruling(),
        ]
        return Table(rows, [stub] + [(width - stub) / (count - 1)] * (count - 1), style=style)

    def _format(self, wordy: bool) -> tuple[str, int]:
        if wordy:
            return "", self.random.choice([1, 3, 8, 25])
        return self.random.choice(["{:,.0f}", "{:.1f}", "{:.2f}", "{:.1f}%", "({:.0f})"]), self.random.randint(1, 4)

    def _cell(self, spelling: str, length: int) -> Any:
        return spelling.format(self.random.uniform(0, 10**length)) if spelling else self.paragraph(self.label(length))

    def _ruling(self) -> list[tuple[Any, ...]]:
        everything, head, foot = ((0, 0), (-1, -1)), ((0, 0), (-1, 0)), ((0, -1), (-1, -1))
        three = [("LINEABOVE", *head, 1, black), ("LINEBELOW", *head, 0.5, black), ("LINEBELOW", *foot, 1, black)]
        looks: list[list[tuple[Any, ...]]] = [
            [],
            three,
            [("GRID", *everything, 0.5, black)],
            [("GRID", *everything, 0.5, black), ("BACKGROUND", *head, self.shade())],
            [("LINEBELOW", *everything, 0.5, black)],
            [*three, ("BOX", *everything, 1, black), ("LINEAFTER", *everything, 0.5, black)],
            [("ROWBACKGROUNDS", *everything, [self.shade(), white])],
            [("GRID", *head, 0.5, black)],
        ]
        return self.random.choice(looks)
