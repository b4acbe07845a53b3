"""Resolve a column's date order and decimal mark: from its own values if possible, and otherwise from its context."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Generic, NamedTuple, TypeVar

from pytheas_core.model import DateOrder, DecimalMark, Hints
from pytheas_core.reading import Grid
from pytheas_core.tables.periods import Period
from pytheas_core.tables.values.currencies import has_three_decimals
from pytheas_core.tables.values.numbers import NumberPattern
from pytheas_core.tables.values.profile import ColumnProfile, DateOrderTrial

Convention = TypeVar("Convention", DateOrder, DecimalMark)

_MARKS: tuple[DecimalMark, ...] = (".", ",")
_EPOCH = date(1970, 1, 1).toordinal()
# A thousands separator first appears in numbers with more digits than this.
_GROUP_DIGITS = 3
# The year may come first only if the other orders spread the dates over more than a year, and over twice as long.
_MIN_SPAN_DAYS, _SPAN_RATIO = 366, 2


class ResolvedConvention(NamedTuple, Generic[Convention]):
    """The date order or decimal mark chosen for a column."""

    value: Convention
    # Whether the values or a hint gave it, so that a feed may learn from it.
    known: bool = False
    # The others that are still possible. Any of these raises a doubt.
    alternatives: tuple[Convention, ...] = ()


@dataclass
class ConventionEvidence:
    """The date orders and decimal marks seen in a column, a table or a file. `a | b` combines them."""

    orders: set[DateOrder] = field(default_factory=set)
    decimals: set[DecimalMark] = field(default_factory=set)
    # Dates such as 31.12.2024, which mostly go with a decimal comma.
    dotted_dates: bool = False

    def __or__(self, other: "ConventionEvidence") -> "ConventionEvidence":
        # Most columns show nothing new.
        if other.orders <= self.orders and other.decimals <= self.decimals and other.dotted_dates <= self.dotted_dates:
            return self
        return ConventionEvidence(
            self.orders | other.orders, self.decimals | other.decimals, self.dotted_dates or other.dotted_dates
        )


@dataclass(frozen=True)
class ConventionContext:
    """Everything outside a column that can resolve its date order or decimal mark."""

    table: ConventionEvidence
    file: ConventionEvidence
    periods: Sequence[Period]
    grid: Grid
    hints: Hints
    # The guess made for an earlier column in doubt. One table is unlikely to mix conventions.
    likely_order: DateOrder | None = None
    likely_decimal: DecimalMark | None = None


def shown_decimal(profile: ColumnProfile) -> DecimalMark | None:
    """Return the decimal mark that most unambiguous numbers of a column have, or None if there are none."""
    votes = {".": 0, ",": 0}
    for pattern, count in profile.patterns.items():
        if pattern.number and len(pattern.number.forms) == 1:
            (mark,) = pattern.number.forms
            votes[mark] += count
    return "," if votes[","] > votes["."] else "." if votes["."] else None


def resolve_decimal(
    profile: ColumnProfile, hinted: DecimalMark | None, context: ConventionContext
) -> ResolvedConvention[DecimalMark]:
    """Return a column's decimal mark, from a hint, its values, its table, its file or its feed, in turn."""
    given = hinted or context.hints.decimal
    if shown := shown_decimal(profile):
        return ResolvedConvention(given or shown, known=True)
    numbers = [pattern.number for pattern in profile.patterns if pattern.number]
    if not any(number.ambiguous for number in numbers):
        return ResolvedConvention(".")
    if given:
        return ResolvedConvention(given, known=True)
    for seen in (context.table.decimals, context.file.decimals):
        if len(seen) == 1:
            return ResolvedConvention(next(iter(seen)), known=True)
    if context.hints.usual_decimal:
        return ResolvedConvention(context.hints.usual_decimal)
    return _customary_decimal(numbers, context)


def _customary_decimal(numbers: Sequence[NumberPattern], context: ConventionContext) -> ResolvedConvention[DecimalMark]:
    """Return the likelier decimal mark for numbers that are all whole or like 1.234.

    The other mark is returned as an alternative, which raises a doubt, unless the file's style leaves little room for
    it.
    """
    ambiguous = [number for number in numbers if number.ambiguous]
    has_points, has_commas = (any(number.forms[mark].grouped for number in ambiguous) for mark in _MARKS[::-1])
    # Beside 972, and with no 4500 in the column, the sign in 1.234 looks like a thousands separator.
    whole_digits = [number.forms["."].digits for number in numbers if not number.ambiguous]
    looks_grouped = bool(whole_digits) and max(whole_digits) <= _GROUP_DIGITS
    delimiter = context.grid.dialect.delimiter if context.grid.dialect else ","
    # Figures that a workbook holds as text are often those that it could not read.
    comma_delimited = delimiter == "," and not (has_points and context.grid.numeric_columns is not None)
    if all(number.unit in ("£", "$") for number in ambiguous) and not has_points:
        return ResolvedConvention(".")
    if not has_commas and all(has_three_decimals(number.unit) for number in ambiguous):
        return ResolvedConvention(".")
    # Where semicolons go with dotted dates or euros, the comma is the decimal mark, and 45 beside 3.000 bears that out.
    continental = context.table.dotted_dates or all(number.unit in ("€", "EUR") for number in ambiguous)
    if delimiter == ";" and continental and looks_grouped and not (has_commas or context.file.decimals):
        return ResolvedConvention(",")
    if context.file.decimals or context.table.dotted_dates or (has_points and has_commas):
        surely_point = False
    elif has_points:
        surely_point = (
            comma_delimited and not looks_grouped and all(number.unit in ("", "%", "£", "$") for number in ambiguous)
        )
    else:
        surely_point = comma_delimited or (delimiter != ";" and looks_grouped and max(whole_digits) == _GROUP_DIGITS)
    if surely_point:
        return ResolvedConvention(".")
    # Files delimited by semicolons, dates with points and prices in euros all tend to go with a decimal comma.
    comma_is_likelier = has_points == looks_grouped if delimiter == ";" else has_points and looks_grouped
    comma_is_likelier |= context.table.dotted_dates and delimiter != ";"
    comma_is_likelier |= has_points and delimiter == ";" and all(number.unit == "€" for number in ambiguous)
    if context.likely_decimal:
        comma_is_likelier = context.likely_decimal == ","
    return (
        ResolvedConvention(",", alternatives=(".",))
        if comma_is_likelier
        else ResolvedConvention(".", alternatives=(",",))
    )


def possible_orders(profile: ColumnProfile) -> list[DateOrder]:
    """Return the date orders that fit a column best, starting with the one that spans the least time."""
    ambiguous = [
        pattern.datetime for pattern in profile.patterns if pattern.datetime and pattern.datetime.ambiguous_separator
    ]
    if not ambiguous:
        return []
    trials = profile.trials
    fewest = min(trials["dmy"].impossible, trials["mdy"].impossible)
    orders: list[DateOrder] = [order for order in ("dmy", "mdy") if trials[order].impossible == fewest]
    # Nobody puts the month first in a date with points.
    if len(orders) == 2 and (
        not profile.order_matters or all(datetime.ambiguous_separator == "." for datetime in ambiguous)
    ):
        orders = ["dmy"]
    # 17/08/12 can nearly always be read with the year first, but is seldom meant so.
    closest = min(trials[order].span for order in orders)
    if all(datetime.short_year for datetime in ambiguous) and trials["ymd"].impossible <= fewest:
        if trials["ymd"].impossible < fewest and 2 * fewest > profile.count("datetime"):
            return ["ymd"]
        if closest > max(_MIN_SPAN_DAYS, _SPAN_RATIO * trials["ymd"].span):
            orders.append("ymd")
    return sorted(orders, key=lambda order: trials[order].span)


def shown_order(profile: ColumnProfile) -> DateOrder | None:
    """Return the date order that a column's own values prove, or None if they prove none."""
    orders = possible_orders(profile)
    differs = len({trial.impossible for order, trial in profile.trials.items() if order != "ymd"}) > 1
    return orders[0] if len(orders) == 1 and (differs or orders == ["ymd"]) else None


def resolve_order(
    profile: ColumnProfile, hinted: DateOrder | None, context: ConventionContext
) -> ResolvedConvention[DateOrder]:
    """Return a column's date order, from a hint, its values, its table, a period, its file or its feed."""
    orders = possible_orders(profile)
    if not orders:
        return ResolvedConvention("dmy")
    if given := hinted or context.hints.date_order or shown_order(profile):
        return ResolvedConvention(given, known=True)
    # Points suggest the day first, but the rest of the file may show otherwise.
    fitting = {
        order for order, trial in profile.trials.items() if trial.impossible == profile.trials[orders[0]].impossible
    }
    in_period = {order for order in orders if any(_within(profile.trials[order], each) for each in context.periods)}
    for seen in (context.table.orders, in_period if len(orders) > 1 else set(), context.file.orders):
        if len(seen) == 1 and seen <= fitting:
            return ResolvedConvention(next(iter(seen)), known=True)
    if (usual := context.hints.usual_date_order) and usual in fitting:
        return ResolvedConvention(usual)
    orders.sort(key=lambda order: order != context.likely_order)
    return ResolvedConvention(orders[0], alternatives=tuple(orders[1:]))


def _within(trial: DateOrderTrial, period: Period) -> bool:
    return period.first.toordinal() <= trial.earliest + _EPOCH and trial.latest + _EPOCH <= period.last.toordinal()
