"""Group the lines of a table's body into rows."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from pytheas_core.reading.pdf.page import bounding_box
from pytheas_core.reading.pdf.patterns import continues_text, is_number
from pytheas_core.reading.pdf.structure.area import RowCells, TableArea, text_of

# A rule along this share of the table's width separates two rows.
_ROW_RULE = 0.45
# In font sizes: a gap this wide is more than the spacing of the lines within a cell.
_BLANK_LINE = 0.7
# In font sizes: lines that overlap by this much are cells of different heights, centred in one row.
_CENTRED_OVERLAP = 0.25
# In font sizes: lines are in one cell if their gap is this much under the usual gap between rows, and this small.
_TIGHTER_BY, _TIGHT_GAP = 0.2, 0.45
# Shares of its column that a label must fill to have wrapped: if its wording runs on, and if it does not.
_NEARLY_FULL, _FULL = 0.6, 1.0


class BodyRows:
    """The rows of a table from line `first` on.

    `rows` has each row's phrases by column. `guessed` has the indices of the rows whose lines could be grouped another
    way.
    """

    def __init__(self, area: TableArea, first: int) -> None:
        self._area = area
        self._lines = range(first, len(area.lines))
        self._unsure: set[int] = set()
        bands = self._bands()
        self._ruled = self._rules_part_rows(bands)
        groups = [group for band in bands for group in self._groups(band)]
        self.rows = [self._cells(group) for group in groups]
        self.guessed = [number for number, group in enumerate(groups) if self._unsure.intersection(group)]
        if self._ruled:
            self._lift_merged_cells()

    def _bands(self) -> list[list[int]]:
        """Return the lines in groups, divided wherever a rule runs between two of them."""
        bands: list[list[int]] = []
        for index in self._lines:
            if not bands or self._area.ruled_above[index] > _ROW_RULE:
                bands.append([])
            bands[-1].append(index)
        return bands

    def _rules_part_rows(self, bands: list[list[int]]) -> bool:
        single = sum(len(self._records(band)) <= 1 for band in bands)
        if self._area.value_columns:
            return len(bands) > 1 and 2 * single > len(bands)
        return len(bands) > 2 or (len(bands) == 2 and bool(self._area.verticals))

    def _records(self, band: Sequence[int]) -> list[int]:
        """Return the lines that have values, and so cannot be the rest of the line above."""
        return [index for index in band if self._area.values(index)]

    def _groups(self, band: list[int]) -> list[list[int]]:
        """Return the lines of a band, grouped into rows."""
        area = self._area
        records = self._records(band)
        if self._ruled and sum(0 in area.cells[index] for index in records) <= 1 and not self._stacked(records):
            return self._paragraphs(band)
        anchors = self._anchors(band)
        groups = [[band[0]]]
        for above, below in pairwise(band):
            has_anchor = not anchors.isdisjoint(groups[-1])
            if not (has_anchor and below in anchors) and self._joins(above, below, anchors, groups[-1]):
                groups[-1].append(below)
            else:
                groups.append([below])
        return groups

    def _paragraphs(self, band: list[int]) -> list[list[int]]:
        """Return the lines between two rules as one row, unless blank lines divide them into labelled rows."""
        groups = [[band[0]]]
        for index in band[1:]:
            groups += [[]] if self._gap(index) > _BLANK_LINE * self._area.size else []
            groups[-1].append(index)
        columns = [{column for index in group for column in self._area.cells[index]} for group in groups]
        whole = all(0 in some for some in columns) and sum(len(some) > 1 for some in columns) > 1
        return groups if whole else [band]

    def _stacked(self, records: list[int]) -> bool:
        """Return whether values are one above another, so that joining them in one cell would make a false number."""
        values = [self._area.values(index) for index in records]
        return any(
            upper.keys() & lower.keys()
            and all(text[0] not in "([" and upper.get(at, " ")[-1] not in "-–" for at, text in lower.items())
            for upper, lower in pairwise(values)
        )

    def _anchors(self, band: list[int]) -> set[int]:
        """Return one line of each row: that with its values or, in a table of words, that where most cells start."""
        area = self._area
        if area.value_columns:
            full = {index for index in band if len(area.cells[index].keys() & area.value_columns) > 1}
            return {*self._records(band), *(index for index in full if 0 in area.cells[index])}
        return {
            index
            for index in band
            if 0 in area.cells[index]
            and len(area.cells[index]) > 1
            and not (index > band[0] and (self._is_tight(index) or self._label_runs_on(index - 1, index)))
        }

    def _joins(self, above: int, below: int, anchors: set[int], group: list[int]) -> bool:
        """Return whether line `below` continues the row that `group` has so far. A close call is recorded as unsure."""
        area = self._area
        lower = area.cells[below]
        if self._interleave(above, below):
            return True
        if self._gap(below) > max(1.5 * self._usual_gap(), _BLANK_LINE * area.size):
            return False
        if lower.keys() == {0} and self._is_outdented(below, group):
            return False
        anchored = not anchors.isdisjoint(group)
        if anchored and below + 1 in anchors and self._interleave(below, below + 1):
            return False
        if self._is_tight(below):
            return True
        if self._label_runs_on(above, below):
            # Where rows are padded, a line as far down as a row would be may be one, whatever its words say.
            if self._gap(below) > max(0.9 * self._usual_gap(), _BLANK_LINE * area.size):
                self._unsure.add(below)
            return True
        if not anchored and below in anchors and 0 not in lower:
            return True
        if below not in anchors and lower.keys() != {0}:
            nearer_next = below + 1 in anchors and self._gap(below + 1) < self._gap(below) - 1
            wraps = all(any(column in area.cells[index] for index in group) for column in lower)
            if 0 in lower or not wraps:
                self._unsure.add(below)
            return wraps and not nearer_next and not (0 in lower and area.value_columns)
        return self._label_wraps(above, below, anchors)

    def _interleave(self, above: int, below: int) -> bool:
        """Return whether the lines overlap, as those of cells that are centred in one row do."""
        lines, cells = self._area.lines, self._area.cells
        overlap = lines[above].y_overlap(lines[below])
        return overlap > _CENTRED_OVERLAP * self._area.size and cells[above].keys().isdisjoint(cells[below])

    def _is_outdented(self, index: int, group: list[int]) -> bool:
        label = bounding_box(self._area.cells[index][0])
        above = [phrase for line in group for phrase in self._area.cells[line].get(0, [])]
        return bool(above) and label.x0 < above[0].x0 - 2 and abs(label.x - above[-1].x) > 2

    def _label_runs_on(self, above: int, below: int) -> bool:
        upper, lower = self._area.cells[above].get(0), self._area.cells[below].get(0)
        return bool(
            upper
            and lower
            and continues_text(text_of(upper), text_of(lower))
            and self._is_full(above, below, _NEARLY_FULL)
        )

    def _label_wraps(self, above: int, below: int, anchors: set[int]) -> bool:
        """Return whether a label that fills its column continues below, where a group's heading or member could also
        be.
        """
        cells = self._area.cells
        if 0 not in cells[above] or 0 not in cells[below] or not self._is_full(above, below, _FULL):
            return False
        if len(cells[above][0][0].words) == 1 and is_number(text_of(cells[below][0])):
            return False
        upper, lower = bounding_box(cells[above][0]), bounding_box(cells[below][0])
        if text_of(cells[above][0]).endswith(":") or lower.x0 < upper.x0 - 2 or abs(upper.height - lower.height) > 1:
            return False
        after = cells[below + 1].get(0) if below + 1 in self._lines else None
        returns = after is None or after[0].x0 < lower.x0 - 2
        if lower.x0 > upper.x0 + 2:
            return returns
        if after and after[0].x0 > lower.x0 + 2:
            return above not in anchors and below not in anchors
        self._unsure.add(below)
        return below + 1 not in self._lines

    def _is_full(self, above: int, below: int, share: float) -> bool:
        """Return whether the first word of the lower label would not have fitted after the upper one."""
        cells, column = self._area.cells, self._area.columns.boxes[0]
        reach = cells[above][0][-1].x1 + 0.3 * self._area.size + cells[below][0][0].words[0].width
        return reach - column.x0 > share * column.width

    def _gap(self, index: int) -> float:
        return self._area.lines[index].top - self._area.lines[index - 1].bottom

    def _usual_gap(self) -> float:
        """Return the median gap above a line that opens a row."""
        cells = self._area.cells
        opening = [index for index in self._lines[1:] if 0 in cells[index] and len(cells[index]) > 1]
        return median(map(self._gap, opening)) if opening else 0.0

    def _is_tight(self, index: int) -> bool:
        """Return whether a line is closer to the one above than rows are, as the lines of one cell are in a padded
        table.
        """
        return self._gap(index) < min(self._usual_gap() - _TIGHTER_BY * self._area.size, _TIGHT_GAP * self._area.size)

    def _cells(self, group: list[int]) -> RowCells:
        cells: RowCells = {}
        for index in group:
            for column, phrases in self._area.cells[index].items():
                cells.setdefault(column, []).extend(phrases)
        phrases = [phrase for some in cells.values() for phrase in some]
        spanning = [phrase for phrase in phrases if len(self._area.columns.span(phrase)) > 1]
        if spanning and len(cells) == 1:
            return {0: phrases}
        if spanning:
            self._unsure.update(group)
        return cells

    def _lift_merged_cells(self) -> None:
        """Move the text of each ruled cell that spans rows to the first of them, as in a spreadsheet."""
        boxes = [bounding_box(phrase for phrases in row.values() for phrase in phrases) for row in self.rows]
        for column, box in enumerate(self._area.columns.boxes):
            spans = [[0]]
            for number, pair in enumerate(pairwise(boxes), 1):
                rules = self._area.rules_between(*pair)
                if not rules or any(rule.x0 < box.x < rule.x1 for rule in rules):
                    spans.append([])
                spans[-1].append(number)
            for span in spans if len(spans) > 1 else ():
                phrases = [phrase for number in span for phrase in self.rows[number].get(column, [])]
                one_text = all(lower.top - upper.bottom < 0.5 * upper.height for upper, lower in pairwise(phrases))
                if phrases and one_text and (len(phrases) == 1 or column not in self._area.value_columns):
                    for number in span:
                        self.rows[number].pop(column, None)
                    self.rows[span[0]][column] = phrases
        emptied = [number for number, row in enumerate(self.rows) if not row]
        self.guessed = [n - sum(each < n for each in emptied) for n in self.guessed if n not in emptied]
        self.rows = [row for row in self.rows if row]
