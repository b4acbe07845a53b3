"""The area of a page that one table takes, with its lines set against its columns and rules."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from pytheas_core.reading.pdf.lines import Phrase, TextLine, font_size, group_lines
from pytheas_core.reading.pdf.page import Box, PageContent, Word, bounding_box
from pytheas_core.reading.pdf.patterns import is_caption_or_note, is_number, is_value
from pytheas_core.reading.pdf.structure.columns import TableColumns, find_columns

# The phrases of one line or row, by column from 0.
RowCells = dict[int, list[Phrase]]
# In font sizes: how far one more row may stick out at the side of a table.
_SIDE_MARGIN = 4


class TableArea:
    """The words of a table or a candidate, with their lines, columns and nearby rules. `size` is their font size."""

    def __init__(self, page: PageContent, words: Sequence[Word], columns: TableColumns | None = None) -> None:
        self.page = page
        self.words = words
        self.box = bounding_box(words)
        self.size = font_size(words)
        near = self.box.padded(2 * self.size, self.size)
        self.horizontals = [
            rule for rule in page.horizontals if rule.x_overlap(self.box) > 0 and rule.y_overlap(near) >= 0
        ]
        self.verticals = [rule for rule in page.verticals if rule.y_overlap(self.box) > 0 and rule.x_overlap(near) >= 0]
        self.lines = group_lines(words, self.verticals)
        self.columns = columns or find_columns(self.lines, self.verticals)

    @cached_property
    def cells(self) -> list[RowCells]:
        """Each line's phrases by column. One that spans columns is in the first."""
        return [self._by_column(line) for line in self.lines]

    @cached_property
    def value_columns(self) -> set[int]:
        """The columns past the first that hold mostly numbers, or the marks for missing ones."""
        texts: dict[int, list[str]] = {}
        for cells in self.cells[len(self.cells) // 3 :]:
            for column, phrases in cells.items():
                texts.setdefault(column, []).append(text_of(phrases))
        return {column for column, some in texts.items() if column and 2 * sum(map(is_value, some)) > len(some)}

    @cached_property
    def ruled_above(self) -> list[float]:
        """For each line, the share of the table's width along which a rule separates it from the line before."""
        return [0.0, *(ruled_share(self.rules_between(*pair), self.box) for pair in pairwise(self.lines))]

    def values(self, index: int) -> dict[int, str]:
        """Return the values that line `index` has in the value columns, by column."""
        texts = {column: text_of(phrases) for column, phrases in self.cells[index].items()}
        return {column: text for column, text in texts.items() if column in self.value_columns and is_value(text)}

    def rules_between(self, upper: Box, lower: Box) -> list[Box]:
        """Return the horizontal rules between the centres of two boxes."""
        return [rule for rule in self.horizontals if upper.y < rule.y < lower.y]

    def fits(self, line: TextLine) -> bool:
        """Return whether an outside line looks like one more row: a phrase for most columns, each within its own."""
        spans = [self.columns.span(phrase) for phrase in line.phrases]
        apart = all(len(span) == 1 for span in spans) and len({span[0] for span in spans}) == len(spans)
        within = line.x0 > self.box.x0 - _SIDE_MARGIN * self.size and line.x1 < self.box.x1 + _SIDE_MARGIN * self.size
        return apart and within and len(spans) >= max(2, len(self.columns) / 2) and not is_caption_or_note(line.text)

    def fits_values(self, line: TextLine) -> bool:
        """Return whether an outside line fits, and has mostly values in the value columns."""
        values = [p.text for p in line.phrases if self.columns.span(p)[0] in self.value_columns]
        return self.fits(line) and 2 * sum(map(is_value, values)) > len(values)

    def fits_row(self, line: TextLine) -> bool:
        """Return whether an outside line could be a row of the body."""
        return self.fits_values(line) if self.value_columns else self.fits(line)

    def fits_label(self, line: TextLine) -> bool:
        """Return whether an outside line could be a label that stays within one column."""
        return len(self.columns.span(line)) == 1 and not is_caption_or_note(line.text)

    def _by_column(self, line: TextLine) -> RowCells:
        cells: RowCells = {}
        for phrase in line.phrases:
            pieces = [phrase]
            if len(self.columns.span(phrase)) > 1 and len(line.phrases) > 1:
                pieces = self.columns.split(phrase)
                if not all(is_number(piece.text) and len(self.columns.span(piece)) == 1 for piece in pieces[1:]):
                    pieces = [phrase]
            for piece in pieces:
                cells.setdefault(self.columns.span(piece)[0], []).append(piece)
        return cells


def text_of(phrases: Sequence[Phrase]) -> str:
    """Return the text of a cell's phrases, joined with spaces."""
    return " ".join(phrase.text for phrase in phrases if phrase.text)


def ruled_share(rules: Sequence[Box], box: Box) -> float:
    """Return the share of the box's width that the rules cover between them."""
    covered, reached = 0.0, box.x0
    for rule in sorted(rules, key=lambda rule: rule.x0):
        start, stop = max(rule.x0, reached), min(rule.x1, box.x1)
        if stop > start:
            covered, reached = covered + stop - start, stop
    return covered / max(box.width, 1)
