"""Group words into lines, and each line into phrases: runs of words that are close enough to be in one cell."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from pytheas_core.reading.pdf.page import Box, Word, bounding_box
from pytheas_core.reading.pdf.patterns import is_number, is_spaced_number, is_value

# Gaps, as shares of the font size. A space is about 0.28, and 0.6 in a monospaced font.
_SPACE, _WIDE_SPACE = 0.42, 0.75
_CURRENCY = re.compile(r"[$€£¥]")
# Two numbers are one phrase only if they are no further apart than a narrow space.
_NUMBER_GAP = 0.33
# Accounts print the currency sign at the far left of its column, up to this many font sizes from its amount.
_CURRENCY_GAP = 8
# Words are on one line if their centres differ by less than this share of the font size.
_SAME_LINE = 0.4


@dataclass(slots=True, eq=False)
class Phrase(Box):
    """Neighbouring words on one line."""

    words: Sequence[Word]
    text: str

    @classmethod
    def of(cls, words: Sequence[Word]) -> "Phrase":
        """Return the phrase that these words make."""
        return cls(*bounding_box(words).edges, words, " ".join(word.text for word in words if word.text))


@dataclass(slots=True, eq=False)
class TextLine(Box):
    """The phrases of one line, from left to right."""

    phrases: Sequence[Phrase]

    @classmethod
    def of(cls, phrases: Sequence[Phrase]) -> "TextLine":
        """Return the line that these phrases make.

        Its top and bottom are medians, so one tall phrase does not move them.
        """
        box = bounding_box(phrases)
        return cls(box.x0, median(p.top for p in phrases), box.x1, median(p.bottom for p in phrases), phrases)

    @property
    def text(self) -> str:
        """The text of the phrases, joined with spaces."""
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def words(self) -> list[Word]:
        """The words of all the phrases."""
        return [word for phrase in self.phrases for word in phrase.words]


def group_lines(words: Iterable[Word], verticals: Sequence[Box] = ()) -> list[TextLine]:
    """Return the lines that the words make, from the top. No phrase crosses one of the vertical rules."""
    return [TextLine.of(_phrases(row, verticals)) for row in _rows(words)]


def lines_above_and_below(words: Iterable[Word], box: Box) -> list[TextLine]:
    """Return the lines above and below a box, without the text of the page's other columns."""
    lines = ([phrase for phrase in line.phrases if phrase.x_overlap(box) > 0] for line in group_lines(words))
    return [
        line for line in (TextLine.of(phrases) for phrases in lines if phrases) if not box.top < line.y < box.bottom
    ]


def font_size(boxes: Iterable[Box]) -> float:
    """Return the median height of some words or lines."""
    return median(box.height for box in boxes)


def _rows(words: Iterable[Word]) -> list[list[Word]]:
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.y):
        middle = rows[-1][len(rows[-1]) // 2] if rows else None
        if middle and word.y - middle.y < _SAME_LINE * max(min(word.height, middle.height), 0.7 * word.height):
            rows[-1].append(word)
        else:
            rows.append([word])
    return [sorted(row, key=lambda word: word.x0) for row in rows]


def _phrases(row: list[Word], verticals: Sequence[Box]) -> list[Phrase]:
    walls = [rule.x for rule in verticals if rule.top < row[0].y < rule.bottom]
    groups = [[row[0]]]
    for word in row[1:]:
        last = groups[-1][-1]
        if _in_one_phrase(last, word) and not any(last.x1 - 1 < wall < word.x0 + 1 for wall in walls):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [Phrase.of(group) for group in groups]


def _in_one_phrase(left: Word, right: Word) -> bool:
    gap = (right.x0 - left.x1) / max(left.height, right.height)
    if _CURRENCY.fullmatch(left.text) and is_value(right.text) and gap < _CURRENCY_GAP:
        return True
    if is_number(left.text) and is_number(right.text):
        return gap < (_SPACE if is_spaced_number(f"{left.text} {right.text}") or right.text[0] == "(" else _NUMBER_GAP)
    return gap < (_SPACE if is_number(left.text) and _CURRENCY.fullmatch(right.text) else _WIDE_SPACE)
