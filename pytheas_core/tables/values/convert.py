"""Convert a column's cells to typed values, and collect the marks that they carried."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pytheas_core.arrays import Integers, Mask, string_array, to_arrow, to_mask, to_numpy
from pytheas_core.model import (
    DECIMAL_DIGITS,
    INTEGER_DIGITS,
    NUMERIC_TYPES,
    Column,
    ColumnType,
    DateOrder,
    DecimalMark,
)
from pytheas_core.tables.arrow_types import arrow_type
from pytheas_core.tables.cells import ColumnCells
from pytheas_core.tables.values.datetimes import (
    FIRST_DAY,
    LAST_DAY,
    MICROSECONDS_A_DAY,
    YEAR_PIVOT,
    DatetimeFields,
    swap_into,
)
from pytheas_core.tables.values.numbers import to_numbers
from pytheas_core.tables.values.patterns import CellPattern, Legend, parse_boolean, parse_shape


@dataclass(frozen=True, kw_only=True)
class ColumnFormat:
    """The rules for parsing a column's cells."""

    type: ColumnType | None
    decimal: DecimalMark = "."
    order: DateOrder = "dmy"
    pivot: int = YEAR_PIVOT
    missing: tuple[str, ...] = ()
    legend: Legend
    # Whether 007 may be read as 7, and whether (1) could refer to a note and not be minus one.
    drop_zeros: bool = False
    cites_notes: bool = False
    # Whether a decimal column may have cells such as 2.5E+04.
    scientific: bool = False
    # Whether the dates that are written year first have their day and month swapped.
    swapped: bool = False
    # A first and last day, counted from 1970. A date outside them is swapped if that brings it inside.
    swapped_into: tuple[int, int] | None = None
    # The years to take from a year of the Buddhist era.
    year_offset: int = 0
    # The mark, DR or CR, that makes an amount negative.
    negative: str = "DR"

    def fits(self, pattern: CellPattern) -> bool:
        """Return whether cells of this pattern give a value. Inference and conversion share this test."""
        if self.type in NUMERIC_TYPES:
            number = pattern.number
            if not number or not (form := number.forms.get(self.decimal)):
                return False
            if number.note and self.cites_notes:
                return False
            if self.type == "float":
                return self.drop_zeros or not number.padded
            if number.exponent and not (self.scientific and self.type == "decimal"):
                return False
            if number.like_code and not self.drop_zeros:
                return False
            if self.type == "integer":
                return not form.decimals and form.digits <= INTEGER_DIGITS
            return form.digits + form.decimals <= DECIMAL_DIGITS
        if self.type == "boolean":
            return pattern.truth is not None
        datetime = pattern.datetime
        return bool(datetime and (datetime.type == self.type or (datetime.type, self.type) == ("date", "timestamp")))


@dataclass(frozen=True)
class ColumnPlan:
    """A typed column, its position in the grid, and the format with which to convert it."""

    position: int
    column: Column
    format: ColumnFormat
    has_marks: bool = False


class ConvertedCells:
    """One batch of a column, converted. `values` is the typed array, and `valid` marks its non-null cells."""

    def __init__(self, cells: ColumnCells, plan: ColumnPlan, type: pa.DataType | None = None) -> None:
        """`type` overrides the Arrow type of a numeric column."""
        self._cells = cells if plan.format.type == "text" else cells.normalized()
        self._plan = plan
        self._declared = cells.among(plan.format.missing) if plan.format.missing else np.zeros(len(cells), bool)
        self.valid = cells.filled & ~self._declared
        self.values = self._convert(plan.format, type or arrow_type(plan.column))

    @property
    def _patterns(self) -> list[CellPattern]:
        legend = self._plan.format.legend
        return [parse_shape(shape, legend) for shape in self._cells.shapes]

    def _convert(self, format: ColumnFormat, type: pa.DataType) -> pa.Array:
        cells = self._cells
        if format.type is None:
            return pa.nulls(len(cells))
        if format.type == "text":
            return cells.text(self.valid)
        if format.type == "boolean":
            return self._truths()
        fitting = [pattern if format.fits(pattern) else None for pattern in self._patterns]
        self.valid &= cells.spread([each is not None for each in fitting])
        if format.type in NUMERIC_TYPES:
            numbers = [each.number if each else None for each in fitting]
            parsed = to_numbers(cells, numbers, format.decimal, self.valid, type, format.negative)
            if not any(extreme := [bool(number and number.extreme) for number in numbers]):
                return parsed
            floats = to_numpy(parsed, np.float64)
            self.valid &= ~cells.spread(extreme) | (np.isfinite(floats) & (floats != 0))
            return to_arrow(floats, self.valid)
        fields = DatetimeFields(cells, [each.datetime if each else None for each in fitting])
        values: Integers = np.zeros(1, np.int32)
        if format.type != "time":
            values, in_calendar = fields.days(format.order, format.pivot, format.swapped, format.year_offset)
            if format.swapped_into:
                values = swap_into(values, *format.swapped_into)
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
        truths = [parse_boolean(text) for text in encoded.dictionary.to_pylist()]
        known, true = (np.array(column, bool) for column in ([each is not None for each in truths], truths))
        self.valid &= to_mask(to_arrow(known).take(encoded.indices))
        return to_arrow(to_mask(to_arrow(true).take(encoded.indices)), self.valid)

    def misfits(self) -> Mask:
        """Return a mask of the cells that gave no value and are not empty, markers or declared missing."""
        explained: Mask = self._cells.spread(
            [pattern.kind in ("empty", "marker", "label") for pattern in self._patterns]
        )
        return ~(self.valid | explained | self._declared)

    def marks(self) -> pa.Array:
        """Return each cell's entry for `_marks`, as a member of a JSON object, or null if it has none.

        The entry has the whole text of a cell that gave no value, and otherwise the cell's unit and footnote mark.
        """
        cells, column = self._cells, self._plan.column
        patterns = [] if column.type == "text" else self._patterns
        units = [each.number.unit if each.number and not column.unit else "" for each in patterns]
        texts = [f"{unit} {each.mark}".strip() for unit, each in zip(units, patterns, strict=True)]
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
                text = f"{units[shape]} {text[-len(patterns[shape].mark) :]}".strip()
            places[row] = known.setdefault(text, len(texts) + len(known))
        members = [json.dumps({column.name: text}, ensure_ascii=False)[1:-1] for text in (*texts, *known)]
        return string_array(members).take(to_arrow(places, marked))


def join_marks(members: Sequence[pa.Array]) -> pa.Array:
    """Return the `_marks` column: a JSON object for each row that has a mark in any column, and otherwise null."""
    opening, comma, closing, nothing = string_array(["{", ", ", "}", ""])
    joined = members[0]
    for more in members[1:]:
        joined = pc.coalesce(pc.binary_join_element_wise(joined, more, comma), joined, more)
    return pc.binary_join_element_wise(opening, joined, closing, nothing)
