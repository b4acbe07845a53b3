"""The second pass: a column's cells as typed values, with the marks that they carried."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pytheas_core.hints import ColumnType, DateOrder, DecimalMark
from pytheas_core.reading.arrays import Integers, Mask, flags, strings, to_arrow, to_numpy
from pytheas_core.tables.cells import Cells
from pytheas_core.tables.reading import Column
from pytheas_core.tables.types import DECIMAL_DIGITS, INTEGER_DIGITS, NUMBERS, arrow_type
from pytheas_core.tables.values.moments import FIRST_DAY, LAST_DAY, MICROSECONDS_A_DAY, PIVOT, Fields
from pytheas_core.tables.values.numbers import to_numbers
from pytheas_core.tables.values.spellings import Legend, Spelling, read_flag, read_shape


@dataclass(frozen=True, kw_only=True)
class Format:
    """How a column's cells are read. `fits` is the one test, both for deciding on a format and for converting."""

    type: ColumnType | None
    decimal: DecimalMark = "."
    order: DateOrder = "dmy"
    pivot: int = PIVOT
    missing: tuple[str, ...] = ()
    legend: Legend
    # Whether 007 may be read as 7, and whether (1) could refer to a note and not be minus one.
    drop_zeros: bool = False
    cites_notes: bool = False
    # Whether an exact column may have 2.5E+04, and whether dates written year first have day and month swapped.
    powers: bool = False
    swapped: bool = False

    def fits(self, spelling: Spelling) -> bool:
        if self.type in NUMBERS:
            number = spelling.number
            if not number or not (form := number.forms.get(self.decimal)):
                return False
            if number.note and self.cites_notes:
                return False
            if self.type == "float":
                return self.drop_zeros or not number.padded
            if number.exponent and not (self.powers and self.type == "decimal"):
                return False
            if number.like_code and not self.drop_zeros:
                return False
            if self.type == "integer":
                return not form.decimals and form.digits <= INTEGER_DIGITS
            return form.digits + form.decimals <= DECIMAL_DIGITS
        if self.type == "boolean":
            return spelling.truth is not None
        moment = spelling.moment
        return bool(moment and (moment.type == self.type or (moment.type, self.type) == ("date", "timestamp")))


@dataclass(frozen=True)
class Plan:
    """A column of the file and the way to read it."""

    position: int
    column: Column
    format: Format
    has_marks: bool = False


class Converted:
    def __init__(self, cells: Cells, plan: Plan, type: pa.DataType | None = None) -> None:
        """`type` takes the place of the column's own, for numbers."""
        self._cells = cells if plan.format.type == "text" else cells.narrowed()
        self._plan = plan
        self._declared = cells.among(plan.format.missing) if plan.format.missing else np.zeros(len(cells), bool)
        self.valid = cells.filled & ~self._declared
        self.values = self._convert(plan.format, type or arrow_type(plan.column))

    @property
    def _spellings(self) -> list[Spelling]:
        legend = self._plan.format.legend
        return [read_shape(shape, legend) for shape in self._cells.shapes]

    def _convert(self, format: Format, type: pa.DataType) -> pa.Array:
        cells = self._cells
        if format.type is None:
            return pa.nulls(len(cells))
        if format.type == "text":
            return cells.text(self.valid)
        if format.type == "boolean":
            return self._truths()
        fitting = [spelling if format.fits(spelling) else None for spelling in self._spellings]
        self.valid &= cells.spread([each is not None for each in fitting])
        if format.type in NUMBERS:
            numbers = [each.number if each else None for each in fitting]
            parsed = to_numbers(cells, numbers, format.decimal, self.valid, type)
            if not any(extreme := [bool(number and number.extreme) for number in numbers]):
                return parsed
            floats = to_numpy(parsed, np.float64)
            self.valid &= ~cells.spread(extreme) | (np.isfinite(floats) & (floats != 0))
            return to_arrow(floats, self.valid)
        fields = Fields(cells, [each.moment if each else None for each in fitting])
        values: Integers = np.zeros(1, np.int32)
        if format.type != "time":
            values, in_calendar = fields.days(format.order, format.pivot, format.swapped)
            self.valid &= in_calendar
        if format.type != "date":
            microseconds, on_clock = fields.clock()
            values = values.astype(np.int64) * MICROSECONDS_A_DAY + microseconds
            self.valid &= on_clock
        if format.type == "timestamptz":
            self.valid &= (values >= FIRST_DAY * MICROSECONDS_A_DAY) & (values < (LAST_DAY + 1) * MICROSECONDS_A_DAY)
        return to_arrow(values, self.valid, type)

    def _truths(self) -> pa.Array:
        # By text and not by shape, since 1 is a truth value and 2 is not.
        encoded = self._cells.text().dictionary_encode()
        truths = [read_flag(text) for text in encoded.dictionary.to_pylist()]
        known, true = (np.array(column, bool) for column in ([each is not None for each in truths], truths))
        self.valid &= flags(to_arrow(known).take(encoded.indices))
        return to_arrow(flags(to_arrow(true).take(encoded.indices)), self.valid)

    def misfits(self) -> Mask:
        """The cells that gave no value, and that nothing explains."""
        explained: Mask = self._cells.spread(
            [spelling.kind in ("empty", "marker", "label") for spelling in self._spellings]
        )
        return ~(self.valid | explained | self._declared)

    def marks(self) -> pa.Array:
        """For each cell, null or a member of a JSON object: all of a cell that gave no value, or its sign and mark."""
        cells, column = self._cells, self._plan.column
        spellings = [] if column.type == "text" else self._spellings
        units = [each.number.unit if each.number and not column.unit else "" for each in spellings]
        texts = [f"{unit} {each.mark}".strip() for unit, each in zip(units, spellings, strict=True)]
        marked = cells.filled & ~self.valid
        own_text, places = marked, np.zeros(len(cells), np.int64)
        if any(texts):
            own_text = marked | cells.spread(["9" in text for text in texts])
            marked = marked | cells.spread([bool(text) for text in texts])
            places[:] = cells.shape_ids
        known: dict[str, int] = {}
        rows = np.flatnonzero(own_text)
        for row, text, has_value in zip(rows.tolist(), cells.at(rows), self.valid[rows].tolist(), strict=True):
            if has_value:
                shape = cells.shape_ids[row]
                text = f"{units[shape]} {text[-len(spellings[shape].mark) :]}".strip()
            places[row] = known.setdefault(text, len(texts) + len(known))
        members = [json.dumps({column.name: text}, ensure_ascii=False)[1:-1] for text in (*texts, *known)]
        return strings(members).take(to_arrow(places, marked))


def join_marks(members: Sequence[pa.Array]) -> pa.Array:
    """One JSON object for each row that has a mark in any column."""
    opening, comma, closing, nothing = strings(["{", ", ", "}", ""])
    joined = members[0]
    for more in members[1:]:
        joined = pc.coalesce(pc.binary_join_element_wise(joined, more, comma), joined, more)
    return pc.binary_join_element_wise(opening, joined, closing, nothing)
