"""One declared column of one batch: its values, their marks, and which of them are invalid and why."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pytheas_core.arrays import Integers, Mask, decode_column, offsets_and_bytes, string_array, to_arrow
from pytheas_core.model import DECIMAL_DIGITS, DeclaredColumn
from pytheas_core.tables.body import BodyBatch
from pytheas_core.tables.cells import ColumnCells
from pytheas_core.tables.conform.casting import arrow_type_of, broken_rules, cast, flags, without
from pytheas_core.tables.conform.labels import label_values, picked
from pytheas_core.tables.values import ColumnPlan, ConvertedCells

IS_MISSING = "is missing"
_BOUND = r"^\s*(?:[<>]=?|[≤≥])\s*"
# What JSON escapes in a string. The backslash comes first, since the escapes have one.
_ESCAPED = (*'\\"', *map(chr, range(ord(" "))))
_TYPES_IN_WORDS = {
    "integer": "a whole number",
    "float": "a number",
    "date": "a date with no time of day",
    "time": "a time of day",
    "timestamp": "a date and time with no offset",
    "timestamptz": "a time with an offset from UTC",
    "boolean": "true or false",
}


@dataclass(frozen=True)
class Field:
    """Each array has an item for each distinct cell, and `places` gives each row's cell. None means one to one."""

    column: DeclaredColumn
    values: pa.Array
    texts: pa.Array
    # Each cell's member of the JSON object in `_marks`, if any cell has one.
    marks: pa.Array | None
    # What is wrong with some cells, as in "is under 0".
    faults: dict[str, Mask]
    places: Integers | None = None

    def take(self, rows: Integers) -> "Field":
        """The field for some of its rows, which may repeat."""
        return replace(self, places=rows if self.places is None else self.places[rows])

    def by_row(self, by_cell: pa.Array) -> pa.Array:
        """An item for each row, given one for each cell."""
        return by_cell if self.places is None else by_cell.take(to_arrow(self.places))

    def faults_by_row(self) -> dict[str, Mask]:
        """The faults that some row has, each with a mask of the rows."""
        found = {
            what: mask if self.places is None else mask[self.places] for what, mask in self.faults.items() if mask.any()
        }
        return {what: mask for what, mask in found.items() if mask.any()}

    def spread(self) -> "Field":
        """The same field with a cell for each row."""
        marks = None if self.marks is None else self.by_row(self.marks)
        return Field(self.column, self.by_row(self.values), self.by_row(self.texts), marks, self.faults_by_row())

    def with_faults(self, faults: dict[str, Mask]) -> "Field":
        """The field with some more cells invalid. Those are null, and their text is in `_marks`."""
        if not (faults := {what: mask for what, mask in faults.items() if mask.any()}):
            return self
        invalid = np.logical_or.reduce(list(faults.values()))
        marks = with_texts(self.marks, self.column.name, self.texts, invalid & flags(self.texts.is_valid()))
        return replace(self, values=without(self.values, invalid), marks=marks, faults=self.faults | faults)

    def checked(self) -> "Field":
        """The field once the column's rules have been applied to it."""
        field = self.with_faults(broken_rules(self.values, self.column))
        return field.with_faults({IS_MISSING: flags(field.values.is_null())}) if self.column.not_null else field


def cells_field(column: DeclaredColumn, plan: ColumnPlan, batch: BodyBatch) -> Field:
    """The field that one of the file's columns gives."""
    distinct = batch.distinct(plan.position)
    converted = ConvertedCells(distinct.cells, plan)
    values, changed = cast(converted.values, plan.column, column)
    texts = distinct.cells.text(distinct.cells.filled)
    misfits = converted.misfits() if plan.has_marks and column.type != "text" else np.zeros(len(values), bool)
    if column.bounds and (is_bound := flags(pc.match_substring_regex(texts, _BOUND))).any():
        bounds, inexact = _bounds(column, plan, without(texts, ~is_bound))
        values, changed = pc.coalesce(values, bounds), changed | inexact
        misfits = misfits & flags(values.is_null())
    field = Field(column, values, texts, converted.marks() if plan.has_marks else None, {}, distinct.ids)
    return field.with_faults({_not_of_type(column): misfits | changed}).checked()


def labels_field(column: DeclaredColumn, labels: list[str | None], places: Integers) -> Field:
    """The field that some labels give. `places` has each row's place among them."""
    values, texts = label_values(column, labels), string_array([picked(column, label) for label in labels])
    misfits = flags(texts.is_valid()) & flags(values.is_null())
    return Field(column, values, texts, None, {}, places).with_faults({_not_of_type(column): misfits}).checked()


def joined(fields: list[Field]) -> Field:
    """Fields of one column and of the same rows, end to end."""
    parts = [each.spread() for each in fields]
    size = len(parts[0].values)
    marks = [pa.nulls(size, pa.string()) if each.marks is None else each.marks for each in parts]
    faults = {
        what: np.concatenate([each.faults.get(what, np.zeros(size, bool)) for each in parts])
        for what in dict.fromkeys(what for each in parts for what in each.faults)
    }
    values = pa.concat_arrays([each.values.cast(arrow_type_of(each.column)) for each in parts])
    return Field(
        fields[0].column, values, pa.concat_arrays([each.texts for each in parts]), pa.concat_arrays(marks), faults
    )


def with_texts(members: pa.Array | None, name: str, texts: pa.Array, wanted: Mask) -> pa.Array:
    """Members of JSON objects, in which those that are `wanted` are replaced by a name with the cell's text."""
    escaped = without(decode_column(texts), ~wanted)
    present = np.bincount(offsets_and_bytes(escaped)[1], minlength=256)
    for sign in (sign for sign in _ESCAPED if present[ord(sign)]):
        escaped = pc.replace_substring(escaped, sign, json.dumps(sign)[1:-1])
    opening, closing, nothing = string_array([f'{json.dumps(name, ensure_ascii=False)}: "', '"', ""])
    made = pc.binary_join_element_wise(opening, escaped, closing, nothing)
    return made if members is None else pc.coalesce(made, members)


def _bounds(column: DeclaredColumn, plan: ColumnPlan, texts: pa.Array) -> tuple[pa.Array, Mask]:
    """The number in each text such as "<2". It may have more digits than the column's own values."""
    wide = replace(plan.column, type="decimal", digits=DECIMAL_DIGITS // 2, decimals=DECIMAL_DIGITS // 2)
    plan = replace(plan, column=wide, format=replace(plan.format, type="decimal"))
    return cast(ConvertedCells(ColumnCells(pc.replace_substring_regex(texts, _BOUND, "")), plan).values, wide, column)


def _not_of_type(column: DeclaredColumn) -> str:
    return f"is not {_TYPES_IN_WORDS.get(column.type) or f'a number of up to {column.decimals} decimals'}"
