"""Columns whose values come from the text around a table's cells: its path, sheet, title, period, groups or headers."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import pyarrow as pa

from pytheas_core.arrays import decode_column, string_array
from pytheas_core.errors import BadHint
from pytheas_core.model import DeclaredColumn, Doubt, Hints, Option, TableReading
from pytheas_core.reading import quote_cell
from pytheas_core.tables.body import Result
from pytheas_core.tables.conform.casting import arrow_type_of, column_of
from pytheas_core.tables.periods import periods_in
from pytheas_core.tables.table import GROUP_COLUMN, Table, fields_of
from pytheas_core.tables.tidy import TidyTable


def picked(column: DeclaredColumn, label: str | None) -> str | None:
    """The part of a label that the column's pattern picks: its first group, or else all that it matches."""
    if not (label and column.pattern):
        return label or None
    found = re.search(column.pattern, label)
    return (found[min(1, found.re.groups)] or None) if found else None


def label_values(column: DeclaredColumn, labels: Sequence[str | None]) -> pa.Array:
    """The column's value for each label, which is null where the label gives none."""
    return string_array([_castable(column, picked(column, label)) for label in labels]).cast(arrow_type_of(column))


def table_label(column: DeclaredColumn, reading: TableReading, path: str) -> str | None:
    """The label of a column that has one value for the whole table."""
    title = "\n".join(reading.context) if column.pattern else reading.title
    return {"path": path, "sheet": reading.part, "title": title, "period": reading.period}.get(column.source or "")


def distinct_groups(rows: pa.RecordBatch) -> tuple[pa.Array, pa.Array]:
    """The distinct groups of some typed rows, and each row's place among them."""
    has_groups = GROUP_COLUMN.name in rows.schema.names
    groups = decode_column(rows[GROUP_COLUMN.name]) if has_groups else pa.nulls(len(rows), pa.string())
    encoded = groups.dictionary_encode(null_encoding="encode")
    return encoded.dictionary, encoded.indices


def label_doubts(columns: Sequence[DeclaredColumn], reading: TableReading, path: str, hints: Hints) -> Iterator[Doubt]:
    """A doubt for each column that finds no value in a label, if it is required or the label is there."""
    for column in columns:
        if column.source in (None, "cells", "header") or column.name in hints.matches:
            continue
        label = table_label(column, reading, path)
        is_found = (
            GROUP_COLUMN in reading.columns if column.source == "group" else label_values(column, [label])[0].is_valid
        )
        if not is_found and (label or column.required):
            shown = f"{quote_cell(label)} gives no {column.type}" if label else "this table has none"
            yield Doubt(
                kind="label",
                message=f"{column.name} comes from the {column.source}, but {shown}.",
                options=(Option(f"Leave {column.name} empty", Hints(matches={column.name: ""})),),
            )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LabelledTable(Table):
    """A table that keeps its own columns, with columns from labels before them."""

    inner: Table
    printed: Table
    labels: tuple[DeclaredColumn, ...]
    path: str

    def _map(self, work: Callable[[pa.RecordBatch], Result]) -> Iterator[Result]:
        return self.inner.map(lambda rows: work(self._labelled(rows)))

    def _labelled(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        added = []
        for column in self.labels:
            if column.source == "group":
                groups, places = distinct_groups(rows)
                added.append(label_values(column, groups.to_pylist()).take(places))
            else:
                added.append(
                    pa.repeat(label_values(column, [table_label(column, self.reading, self.path)])[0], len(rows))
                )
        return pa.RecordBatch.from_arrays([*added, *rows.columns], self.schema.names)


def with_labels(table: Table, hints: Hints, path: str) -> Table:
    """The table with the columns that `hints.labels` add to it."""
    labels, reading = hints.labels or (), table.reading
    if taken := {each.name for each in labels} & {each.name for each in reading.columns}:
        raise BadHint(f"The route adds a column {min(taken)}, but the file has one. Give the route's another name.")
    reading = replace(
        reading,
        columns=(*map(column_of, labels), *reading.columns),
        printed_columns=reading.printed.columns,
        doubts=(*reading.doubts, *label_doubts(labels, reading, path, hints)),
    )
    printed = table.printed if isinstance(table, TidyTable) else table
    return LabelledTable(
        **fields_of(replace(table, reading=reading)), inner=table, printed=printed, labels=labels, path=path
    )


def _castable(column: DeclaredColumn, text: str | None) -> str | None:
    """The text, if it is a value of the column's type. A period such as "March 2024" gives its first day."""
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        string_array([text]).cast(arrow_type_of(column))
        return text
    periods = periods_in(text) if text and column.type in ("date", "timestamp") else []
    return periods[0].first.isoformat() if periods else None
