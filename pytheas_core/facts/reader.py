"""A table's rows as passages.

It goes by the cells as well as by the layout, so that a row of numbers counts even if it was taken for a header, and
"(in millions)" even if it was taken for data.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from pytheas_core.facts.cues import cues_of, names_units
from pytheas_core.facts.labels import names_something
from pytheas_core.facts.lexicon import tokens_of
from pytheas_core.facts.passage import Cell, Passage, Prose, Row, span_of
from pytheas_core.hints import NO_HINTS, Hints
from pytheas_core.reading.arrays import strings
from pytheas_core.reading.grid import Grid
from pytheas_core.tables.body import positions_of, read_rows
from pytheas_core.tables.cells import Cells
from pytheas_core.tables.headings import header_paths, line_of
from pytheas_core.tables.reading import Column, TableReading
from pytheas_core.tables.types import NUMBERS
from pytheas_core.tables.values.numbers import DROP, Number
from pytheas_core.tables.values.spellings import Spelling, legend_of, read_shape

# Rows are read this many at a time.
WINDOW = 400
_HEADINGS_KEPT = 6
_YEAR = re.compile(r"(?:19|20)\d\d(?:\.0|\s?\(\w\)|\*+| \\\d\d?)?")
_CODE = re.compile(r"\d+(?:\.0)?")
_WITH_WORD = re.compile(r"(.{0,24}\d\)?) ?([^\W\d]{1,10})")


def passages(
    grid: Grid, table: TableReading, prose: Prose, window: int = WINDOW, hints: Hints = NO_HINTS
) -> Iterator[Passage]:
    """The table, `window` rows at a time. A cell that the file's `hints` call missing has no number."""
    reader = _Reader(grid, table, prose, hints.for_part(table.part).for_table(table.number))
    top, bottom = span_of(table)
    for start in range(table.layout.first, max(bottom, table.layout.first) + 1, window):
        first, last = (top if start == table.layout.first else start), min(start + window - 1, bottom)
        # A last row or two of numbers may have been taken for notes.
        yield reader.read(range(first, last + 1), [row for row in table.layout.footnotes[:2] if last == bottom])


class _Reader:
    """Carries the header and the subheaders from one window to the next."""

    def __init__(self, grid: Grid, table: TableReading, prose: Prose, hints: Hints) -> None:
        self._grid, self._layout, self._prose = grid, table.layout, prose
        self._positions = positions_of(grid, table.layout)
        self._columns = {column.position: column for column in table.columns}
        self._missing = {
            (column.position, line_of([text]))
            for column in table.columns
            if column.key in hints.columns
            for text in hints.columns[column.key].missing or ()
        }
        self._of_units = {column.position for column in table.columns if names_units(column.title)}
        self._legend = legend_of(table.context + table.footnotes)
        self._not_data = {*table.layout.header, *table.layout.subheaders, *table.layout.skipped}
        self._header: dict[int, tuple[str, ...]] = dict.fromkeys(self._positions, ())
        self._inner = dict(self._header)
        self._headings: tuple[str, ...] = ()
        self._spanning: tuple[str, ...] = ()
        # Whether each column holds values, from the first window in which it has numbers.
        self._valued: dict[int, bool] = {}

    def read(self, span: range, notes: Sequence[int]) -> Passage:
        texts = {
            row: {at: text for at, cell in zip(self._positions, cells, strict=True) if (text := line_of([cell]))}
            for row, cells in read_rows(self._grid, [*span, *notes], self._positions).items()
        }
        spelled = self._spell({text for cells in texts.values() for text in cells.values()})
        numbers = {
            row: {at: cell for at, text in cells.items() if (cell := self._cell(row, at, text, spelled))}
            for row, cells in texts.items()
        }
        for row, cells in texts.items():
            markers = sum(spelled[text].kind == "marker" for text in cells.values())
            words = [text for at, text in cells.items() if at not in numbers[row]]
            if self._is_heading(row, [cells[at] for at in numbers[row]], words, markers):
                numbers[row] = {}
        new = {at for cells in numbers.values() for at in cells} - self._valued.keys()
        self._valued |= {at: self._holds_values(at, texts, numbers) for at in new}
        valued = {at for at, holds in self._valued.items() if holds}

        rows: list[Row] = []
        waiting: list[dict[int, str]] = []
        for row, cells in texts.items():
            if values := [cell for at, cell in numbers[row].items() if at in valued]:
                self._take_headings(waiting, valued)
                waiting = []
                labels = tuple(dict.fromkeys(self._label(at, text) for at, text in cells.items() if at not in valued))
                placed = (cell._replace(header=self._header[cell.column] + self._inner[cell.column]) for cell in values)
                rows.append(Row(row, labels, self._headings, tuple(placed)))
            elif cells and self._heads(row, cells, valued, spelled):
                waiting.append(cells)
        self._take_headings(waiting, valued)
        corner = (label for at, path in self._header.items() if at not in valued for label in path)
        return Passage(
            prose=self._prose, corner=tuple(dict.fromkeys(corner)), spanning=self._spanning, rows=tuple(rows)
        )

    def _label(self, at: int, text: str) -> str:
        """A column of units says of its row what brackets after the label would."""
        return f"({text})" if at in self._of_units else text

    def _heads(self, row: int, cells: dict[int, str], valued: set[int], spelled: dict[str, Spelling]) -> bool:
        """Whether a row without numbers heads those below. A record that lacks its numbers does not."""
        if row not in self._layout.header and any(spelled[text].kind == "marker" for text in cells.values()):
            return False
        return row in self._not_data or len({text for at, text in cells.items() if at not in valued}) <= 1

    def _spell(self, texts: set[str]) -> dict[str, Spelling]:
        every = [*texts, *(match[1] for text in texts if (match := _WITH_WORD.fullmatch(text)))]
        cells = Cells(strings(every))
        spellings = [read_shape(shape, self._legend) for shape in cells.shapes]
        return {text: spellings[shape] for text, shape in zip(every, cells.shape_ids.tolist(), strict=True)}

    def _cell(self, row: int, at: int, text: str, spelled: dict[str, Spelling]) -> Cell | None:
        if (at, text) in self._missing:
            return None
        figure, word = text, ""
        if not spelled[text].number and (match := _WITH_WORD.fullmatch(text)):
            figure, word = match.groups()
        number = spelled[figure].number
        if not number or number.padded or number.address or number.exponent.lower().lstrip("+-").startswith("inf"):
            return None
        sign = f"{number.unit} {word}".strip()
        if word and not (cues_of(f"({sign})").statements or cues_of(word).physical or word in ("x", "years")):
            return None
        mark = spelled[figure].mark
        value = _value(figure, number, self._columns.get(at))
        mark = figure[-len(mark) :] if mark and not figure.startswith(mark) else mark
        return Cell(row, at, value, max(0, -int(value.as_tuple().exponent)), sign, mark, ())

    def _is_heading(self, row: int, figures: list[str], words: list[str], markers: int) -> bool:
        """Whether a row's numbers are labels: years, "$000", or the numbers of its columns."""
        if row in self._not_data:
            plain = all(re.fullmatch(r"\(?\d\d?\)?|\d{1,4}", text) for text in figures) and not words
            named = sum(bool(_YEAR.fullmatch(text) or cues_of(f"({text})").statements) for text in figures)
            return plain or named > 0 or len(words) > 1 + markers
        years = row <= self._layout.first + 1 and all(map(_YEAR.fullmatch, figures))
        return years and not any(map(names_something, words))

    def _holds_values(self, at: int, texts: dict[int, dict[int, str]], numbers: dict[int, dict[int, Cell]]) -> bool:
        """Years, codes and the numbers that name the rows are labels."""
        column = self._columns.get(at)
        figures = [texts[row][at] for row, cells in numbers.items() if at in cells]
        if not column or column.type not in (*NUMBERS, "text", None) or at in self._of_units:
            return False
        words = sum(at in cells and any(map(str.isalpha, cells[at])) for row, cells in texts.items() if numbers[row])
        if column.type == "text" and words > len(figures):
            return False
        years = sum(bool(_YEAR.fullmatch(text)) for text in figures) > 0.8 * len(figures)
        said = cues_of(next((label for label in reversed(column.path) if any(map(str.isalpha, label))), ""))
        names_rows = [token.entry for token in tokens_of(said.text) if token.text.isalpha()][-1:] == ["identifier"]
        names_rows &= "per" not in said.words
        if not (years or all(_CODE.fullmatch(text) for text in figures)):
            return not (names_rows and column.type == "text")
        if at == self._positions.start and len(self._positions) > 1:
            return not years and bool(said.words.keys() & {"money", "tally", "count", "currency", "physical"})
        return not (names_rows or (years and len(figures) > 2 and not said.words))

    def _take_headings(self, rows: list[dict[int, str]], valued: set[int]) -> None:
        """Rows with no numbers are the header, a further header within the body, or subheaders."""
        over = [index for index, cells in enumerate(rows) if cells.keys() & valued]
        if over:
            levels = [[cells.get(at, "") for at in self._positions] for cells in rows[: over[-1] + 1]]
            paths = dict(zip(self._positions, header_paths(levels, len(self._positions)), strict=True))
            alone = [said[0] for cells in rows if len(said := [cells[at] for at in cells.keys() & valued]) == 1]
            if any(self._header.values()):
                # Within the body, one label over the numbers heads them all.
                repeated = any(len(set(path) & set(self._header[at])) for at, path in paths.items())
                self._inner = dict.fromkeys(paths, tuple(alone)) if len(alone) == len(over) and not repeated else paths
            else:
                self._header, self._spanning = paths, tuple(label for label in alone if cues_of(label).statements)
        inner = any(self._inner.values())
        for index, cells in enumerate(rows):
            text = line_of([*dict.fromkeys(text for at, text in cells.items() if at not in valued)])
            if text and (inner or not over or index > over[-1]):
                self._headings = (text, *self._headings)[:_HEADINGS_KEPT]


def _value(text: str, number: Number, column: Column | None) -> Decimal:
    mark = column.decimal if column else None
    if mark not in number.forms:
        # The reading does not name a mark that it only guessed, but its count of decimals shows it.
        fitting = [each for each, form in number.forms.items() if column and form.decimals == column.decimals]
        mark = (fitting or list(number.forms))[0] if column and column.type in NUMBERS else next(iter(number.forms))
    assert mark
    template = number.forms[mark].template
    kept = (chr(byte) if edit in "09" else edit for byte, edit in zip(text.encode(), template, strict=False))
    value = Decimal("".join(kept).replace(DROP, ""))
    return value.copy_negate() if number.negate else value
