"""What the first rows of a file's column show: some of its values, and the types that they could be read as."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pytheas_core.model import DATE_TYPES, NUMERIC_TYPES, ColumnType, DeclaredColumn, SourceColumn
from pytheas_core.tables.cells import ColumnCells
from pytheas_core.tables.table import Table
from pytheas_core.tables.values import CellPattern, ColumnPlan, parse_boolean, parse_shape

# So many distinct values are shown to a reviewer, and looked up among those that the feed has.
_SAMPLES = 8
_SAMPLED_ROWS = 200


@dataclass(frozen=True, eq=False)
class Source:
    """One of a table's own columns, as a candidate for the declared ones."""

    plan: ColumnPlan
    cells: ColumnCells | None
    # A column with no heading is known by its place under this very header.
    spelling: str

    @property
    def key(self) -> str:
        """The column's default name."""
        return self.plan.column.key

    @property
    def title(self) -> str:
        """Its header, or "" if it has none."""
        return self.plan.column.title

    @cached_property
    def samples(self) -> tuple[str, ...]:
        """Its first few distinct values."""
        texts = self.cells.at(np.flatnonzero(self.cells.filled)[:_SAMPLED_ROWS]) if self.cells is not None else []
        return tuple(dict.fromkeys(texts))[:_SAMPLES]

    def share_of_type(self, type: ColumnType) -> float | None:
        """The share of its values that look like a type. None if it has none but markers, such as "n/a" or "<2"."""
        if self.plan.column.type is None or self.cells is None:
            return None
        if type == "text" or is_same_family(self.plan.column.type, type):
            return 1
        if type == "boolean":
            return sum(parse_boolean(each) is not None for each in self.samples) / max(1, len(self.samples))
        cells = self.cells.normalized()
        counts = Counter[bool]()
        for shape, count in zip(cells.shapes, np.bincount(cells.shape_ids).tolist(), strict=False):
            if (pattern := parse_shape(shape, self.plan.format.legend)).kind not in ("empty", "marker"):
                counts[_looks_like(pattern, type)] += count
        return counts[True] / counts.total() if counts else None

    def has_months(self) -> bool:
        """Whether some of its values are a month and a year, such as "May-10"."""
        shapes = self.cells.normalized().shapes if self.cells is not None else ()
        return any(
            parse_shape(shape, self.plan.format.legend._replace(months=False)).kind == "month" for shape in shapes
        )

    def share_allowed(self, column: DeclaredColumn) -> float | None:
        """The share of its samples that a column's `values` or `pattern` allow, or None if there are no such rules."""
        if column.type != "text" or not (column.values or column.pattern) or not self.samples:
            return None
        allowed = (
            (not column.values or text in column.values) and bool(re.fullmatch(column.pattern or "(?s).*", text))
            for text in self.samples
        )
        return sum(allowed) / len(self.samples)

    def described(self, match: str | None) -> SourceColumn:
        """The same as plain data, for the reading."""
        place = {"key": self.key, "title": self.title, "spelling": self.spelling}
        return SourceColumn(**place, position=self.plan.position, samples=self.samples, match=match)


def sources_of(table: Table) -> list[Source]:
    """The table's own columns."""
    batch = next(table.body.map(lambda batch: batch), None)
    digest = header_digest(table)
    return [
        Source(
            plan,
            batch[plan.position] if batch else None,
            plan.column.key if plan.column.title else f"{plan.column.key}@{digest}",
        )
        for plan in table.plans
    ]


def header_digest(table: Table) -> str:
    """A short text that is the same for tables with the same header."""
    return hashlib.sha256(" ".join(plan.column.key for plan in table.plans).encode()).hexdigest()[:12]


def is_same_family(one: ColumnType | None, other: ColumnType) -> bool:
    """Whether values of one type can be cast to the other, though some may then be invalid."""
    return one == other or any({one, other} <= set(family) for family in (NUMERIC_TYPES, ("date", "timestamp")))


def _looks_like(pattern: CellPattern, type: ColumnType) -> bool:
    if type in NUMERIC_TYPES:
        return bool(pattern.number)
    if pattern.kind == "month":
        return type in DATE_TYPES
    return pattern.datetime is not None and (pattern.datetime.type in DATE_TYPES) == (type in DATE_TYPES)
