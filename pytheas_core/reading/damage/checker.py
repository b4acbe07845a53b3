"""Find the broken rows of one table: a field too many or too few, or a file that stops part of the way through.

A row of an unusual width is no doubt by itself. It is one if it holds more than the table has columns, or if its cells
would fit the columns about as well with a delimiter put in or taken out.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from pytheas_core.errors import Refused
from pytheas_core.reading.damage.alignment import RowRepair, align, padded
from pytheas_core.reading.damage.shape import MAX_SLIP, TableShape
from pytheas_core.reading.grid import Repairs
from pytheas_core.reading.limits import MAX_BROKEN_ROWS
from pytheas_core.reading.messages import quote_cell

# By how much a repair must fit better than the row as it stands, in the units of `Profile.cost`. A lone short row gets
# no benefit of the doubt. One in a file that often leaves off empty fields gets much, unless few end where it does.
_LONE_SHORT_ROW, _TRIMMED_ROW, _RARELY_TRIMMED, _TRAILING_DELIMITER = -1.5, 4.0, 0.0, 0.0
_SLIGHT = 2.0
# A row beside the body belongs to it if, once repaired, its cells are on average no more surprising than this.
_BELONGS = 2.5
# The cost of a cell past the last column, such as a remark in the margin.
_UNNAMED_CELL = 4.0


@dataclass(frozen=True)
class BrokenRow:
    row: int
    kind: str
    message: str
    # Each answer's label and its repairs, likeliest first.
    answers: Sequence[tuple[str, Repairs]]


@dataclass(frozen=True)
class RowChecker:
    body: TableShape
    delimiter: str

    def broken_rows(self) -> Iterator[BrokenRow]:
        settled = set(self.body.grid.repairs)
        for broken in chain(self._header(), self._cut_off(), self._within(settled), self._beside()):
            if broken.row not in settled:
                settled.update(broken.answers[0][1])
                yield broken

    def _within(self, settled: set[int]) -> Iterator[BrokenRow]:
        if self.body.overfull > MAX_BROKEN_ROWS:
            raise self._hopeless()
        sound: set[int] = set()
        count = 0
        for row, cells, pattern in self.body.odd_rows(skip=sound):
            if row in settled:
                continue
            if broken := self._judge(row, cells):
                if (count := count + 1) > MAX_BROKEN_ROWS:
                    raise self._hopeless()
                yield broken
            elif pattern is not None:
                sound.add(pattern)

    def _judge(self, row: int, cells: list[str]) -> BrokenRow | None:
        body, width, count = self.body, self.body.width, len(cells)
        if "".join(cells[width:]).strip():
            cost = body.profile.row_cost(cells, width) + _UNNAMED_CELL * (count - width)
            widened = RowRepair(
                tuple(cells), cost, "Keep the cells where they are, with the extra in a column of no name"
            )
            return self._broken(row, cells, [widened, *self._repairs(cells)])
        # Many short rows, or a difference greater than a slip, speak of empty fields left off at the end.
        trimmed = count <= width and (body.often_short or abs(count - body.usual) > MAX_SLIP)
        judged = body.usual if count > body.usual + MAX_SLIP else count
        ordinary = trimmed and body.profile.is_ordinary(cells, range(judged))
        could_go_on = not ordinary or not body.profile.is_ordinary(cells, [count])
        if count < body.usual and could_go_on and (halves := self._cut_in_two(row, cells)):
            return halves
        if not trimmed:
            margin = _LONE_SHORT_ROW if count < body.usual else _TRAILING_DELIMITER
        elif body.likely_full_widths(count):
            margin = _RARELY_TRIMMED
        elif ordinary:
            return None
        else:
            margin = _TRIMMED_ROW
        standing = RowRepair(padded(cells, width), body.profile.row_cost(cells, width), "Keep the cells where they are")
        repairs = self._repairs(cells)
        if repairs and standing.cost - repairs[0].cost > margin:
            # Where rows leave off fields, a repair that fits only a little better is not the likeliest answer.
            return self._broken(
                row, cells, [replace(standing, cost=standing.cost - (_SLIGHT if trimmed else 0)), *repairs]
            )
        return None

    def _repairs(self, cells: list[str]) -> list[RowRepair]:
        """To the usual width, or to another that is common where rows leave off their last columns."""
        body = self.body
        targets = (
            {body.usual, body.width} if len(cells) > body.width else {body.usual, *body.likely_full_widths(len(cells))}
        )
        found: dict[tuple[str, ...], RowRepair] = {}
        for target in sorted(targets):
            for repair in align(cells, target, self.delimiter, body.profile):
                if not "".join(repair.cells[body.width :]).strip():
                    rest = sum(body.profile.cost(column, "") for column in range(target, body.width))
                    full = padded(repair.cells, body.width)
                    found.setdefault(full, RowRepair(full, repair.cost + rest, repair.label))
        return sorted(found.values(), key=lambda repair: repair.cost)[:3]

    def _cut_in_two(self, row: int, cells: list[str]) -> BrokenRow | None:
        body = self.body
        below = body.row(row + 1)
        if len(cells) + len(below) - 1 != body.usual or row + 1 in body.grid.repairs or not "".join(below).strip():
            return None
        apart = body.profile.row_cost(below, len(below))
        together = sum(body.profile.cost(column, cell) for column, cell in enumerate(below, len(cells) - 1))
        if apart - together <= _TRIMMED_ROW:
            return None
        joined = padded([*cells[:-1], f"{cells[-1]}\n{below[0]}", *below[1:]], body.width)
        answers: list[tuple[str, Repairs]] = [
            ("Join them into one row", {row: joined, row + 1: None}),
            (
                "Keep them as two rows",
                {row: padded(cells, body.width), row + 1: padded(below, max(body.width, len(below)))},
            ),
            ("Leave out both rows", {row: None, row + 1: None}),
        ]
        message = f"Rows {row} and {row + 1} look like one row that a line break without quotes cut in two."
        return BrokenRow(row, "missing_field", message, answers)

    def _beside(self) -> Iterator[BrokenRow]:
        """Rows that discovery did not take for data, perhaps only because they are broken."""
        body, layout = self.body, self.body.layout
        for row in sorted(
            {layout.first - 1, layout.last + 1, *layout.subheaders, *layout.skipped} - {*layout.header[:1]}
        ):
            cells = body.row(row)
            if not 0 < abs(len(cells) - body.usual) <= MAX_SLIP or 2 * sum(map(bool, cells)) <= max(body.usual, 4):
                continue
            repairs = self._repairs(cells)
            standing = body.profile.row_cost(cells, body.width)
            if not repairs or repairs[0].cost >= min(_BELONGS * body.width, standing - _TRIMMED_ROW):
                continue
            if body.profile.is_ordinary(repairs[0].cells, range(body.width)):
                keep = RowRepair(padded(cells, max(len(cells), body.usual)), standing, "Keep the cells where they are")
                yield self._broken(row, cells, [*repairs, keep])

    def _header(self) -> Iterator[BrokenRow]:
        """With fewer names than the rows have values, any name may stand over the wrong column."""
        body = self.body
        if not body.header_is_short:
            return
        row = body.layout.header[-1]
        cells = body.row(row)
        lacking = body.width - len(cells)
        answers = [
            ("The last columns have no name", {row: padded(cells, body.width)}),
            ("The first columns have no name", {row: (*[""] * lacking, *cells)}),
        ]
        message = f"The header in row {row} has {len(cells)} fields, but the rows below it fill {body.width}."
        yield BrokenRow(row, "short_header", message, answers)

    def _cut_off(self) -> Iterator[BrokenRow]:
        body, row = self.body, self.body.grid.row_count
        if not body.grid.open_ended or row not in (body.layout.last, body.layout.last + 1) or row == body.layout.first:
            return
        cells = body.row(row)
        if not "".join(cells).strip() or len(cells) > body.usual:
            return
        if row > body.layout.last and not self._begins_a_record(cells):
            return
        lacking = sum(body.profile.cost(column, "") for column in range(len(cells), body.width))
        is_short = len(cells) < body.usual and (not body.often_short or lacking > _TRIMMED_ROW)
        if is_short or _is_cut_short(cells[-1], body.others(row, len(cells) - 1)):
            message = f"The file stops in row {row} at {quote_cell(cells[-1])}, with no line end. It may be cut off."
            keep = ("The row is whole: keep it", {row: padded(cells, body.width)})
            yield BrokenRow(row, "cut_off", message, [keep, (f"Leave out row {row}", {row: None})])

    def _begins_a_record(self, cells: list[str]) -> bool:
        """As opposed to a footnote: its whole cells fit, or its only one starts as those above it do."""
        if len(cells) > 1:
            return self.body.profile.row_cost(cells, len(cells) - 1) < _BELONGS * (len(cells) - 1)
        start = re.sub(r"\d", "9", cells[0].strip())
        above = self.body.others(0, 0)
        return 2 * sum(re.sub(r"\d", "9", cell).startswith(start) for cell in above) > len(above)

    def _broken(self, row: int, cells: list[str], repairs: list[RowRepair]) -> BrokenRow:
        answers = [(repair.label, {row: repair.cells}) for repair in sorted(repairs, key=lambda each: each.cost)]
        usual = (
            self.body.usual
            if len(cells) < self.body.usual
            else [self.body.usual, *self.body.likely_full_widths(len(cells))][-1]
        )
        kind = "missing_field" if len(cells) < usual else "extra_field"
        message = f"Row {row} has {len(cells)} fields, where the table's rows have {usual}."
        return BrokenRow(row, kind, message, [*answers, (f"Leave out row {row}", {row: None})])

    def _hopeless(self) -> Refused:
        message = (
            f"Over {MAX_BROKEN_ROWS:,} rows below row {self.body.layout.first} have a field too many or too few, "
            "which is the limit for repairs. Export the file again with its cells in quotes."
        )
        return Refused("too_broken", message)


def _is_cut_short(cell: str, others: list[str]) -> bool:
    """Whether the others all end one way, such as `-99-99` or `.99`, and this cell stops before that end."""
    endings = {re.sub(r"\d", "9", other).lstrip("-9,") if other else "" for other in others}
    ending = re.sub(r"\d", "9", cell.strip()).lstrip("-9,")
    return len(others) >= 5 and len(endings) == 1 and (usual := endings.pop()) != ending and usual.startswith(ending)
