"""The columns that hold every table of a feed, and how those tables were headed, titled and spelled."""

from collections.abc import Iterable
from dataclasses import replace

from pytheas_core.catalog.models import Shape
from pytheas_core.hints import DateOrder, DecimalMark, Hints
from pytheas_core.tables.reading import Column
from pytheas_core.warehouse.columns import widen


class Schema:
    def __init__(self, shapes: Iterable[Shape]) -> None:
        self.columns: dict[str, Column] = {}
        self.units: dict[str, set[str | None]] = {}
        self.headers: set[tuple[str, ...]] = set()
        self.subjects: set[tuple[str, ...]] = set()
        self._date_orders: set[DateOrder] = set()
        self._decimals: set[DecimalMark] = set()
        for shape in shapes:
            self.add(shape)

    def add(self, shape: Shape) -> None:
        self.headers.add(header_of(shape.columns))
        self.subjects.add(shape.subject)
        for column in shape.columns:
            if column.type:
                self.units.setdefault(column.name, set()).add(column.unit)
            if (old := self.columns.setdefault(column.name, column)) != column:
                units = self.units.get(column.name, set()) - {None}
                self.columns[column.name] = replace(holding(old, column), unit=units.pop() if len(units) == 1 else None)
            if column.date_order and column.date_order != "ymd":
                self._date_orders.add(column.date_order)
            if column.decimal:
                self._decimals.add(column.decimal)

    @property
    def usual(self) -> Hints:
        """The spellings that all the tables agree on."""
        orders, marks = self._date_orders, self._decimals
        return Hints(
            usual_date_order=min(orders) if len(orders) == 1 else None,
            usual_decimal=min(marks) if len(marks) == 1 else None,
        )


def holding(old: Column, new: Column) -> Column:
    return widen(old, new) or replace(old, type="text")


def own_columns(columns: Iterable[Column]) -> list[Column]:
    """Those of the file, without the added ones."""
    return [column for column in columns if not column.name.startswith("_")]


def header_of(columns: Iterable[Column]) -> tuple[str, ...]:
    return tuple(column.key for column in own_columns(columns))
