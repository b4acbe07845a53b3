"""Day or month first, and point or comma: what a column shows, and what settles it where the column cannot."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Generic, NamedTuple, TypeVar

from pytheas_core.hints import DateOrder, DecimalMark, Hints
from pytheas_core.reading.grid import Grid
from pytheas_core.tables.period import Period
from pytheas_core.tables.values.survey import Tally, Trial

Way = TypeVar("Way", DateOrder, DecimalMark)

_EPOCH = date(1970, 1, 1).toordinal()


class Verdict(NamedTuple, Generic[Way]):
    way: Way
    # Whether the values or a hint gave it, so that a feed may learn from it.
    known: bool = False
    # The other ways that are still open.
    rivals: tuple[Way, ...] = ()


@dataclass
class Evidence:
    """What the columns and the prose of a table, or of a whole file, show."""

    orders: set[DateOrder] = field(default_factory=set)
    decimals: set[DecimalMark] = field(default_factory=set)
    # Dates such as 31.12.2024, which mostly go with a decimal comma.
    dotted_dates: bool = False

    def __or__(self, other: "Evidence") -> "Evidence":
        # Most columns show nothing new.
        if other.orders <= self.orders and other.decimals <= self.decimals and other.dotted_dates <= self.dotted_dates:
            return self
        return Evidence(
            self.orders | other.orders, self.decimals | other.decimals, self.dotted_dates or other.dotted_dates
        )


@dataclass(frozen=True)
class Surroundings:
    table: Evidence
    file: Evidence
    periods: Sequence[Period]
    grid: Grid
    hints: Hints
    # How an earlier column in doubt is shown. One table is unlikely to have both ways.
    likely_order: DateOrder | None = None
    likely_decimal: DecimalMark | None = None


def shown_decimal(tally: Tally) -> DecimalMark | None:
    votes = {".": 0, ",": 0}
    for spelling, count in tally.spellings.items():
        if spelling.number and len(spelling.number.forms) == 1:
            (mark,) = spelling.number.forms
            votes[mark] += count
    return "," if votes[","] > votes["."] else "." if votes["."] else None


def settle_decimal(tally: Tally, hinted: DecimalMark | None, around: Surroundings) -> Verdict[DecimalMark]:
    given = hinted or around.hints.decimal
    if shown := shown_decimal(tally):
        return Verdict(given or shown, known=True)
    numbers = [spelling.number for spelling in tally.spellings if spelling.number]
    if not (unsure := [number for number in numbers if number.ambiguous]):
        return Verdict(".")
    if given:
        return Verdict(given, known=True)
    for seen in (around.table.decimals, around.file.decimals):
        if len(seen) == 1:
            return Verdict(next(iter(seen)), known=True)
    if around.hints.usual_decimal:
        return Verdict(around.hints.usual_decimal)

    # Every value has the form 1.234 or 1,234, or is whole. Beside 972, and no 4500, the sign looks like a separator.
    points = any(number.forms["."].decimals for number in unsure)
    wholes = [number.forms["."].digits for number in numbers if not number.ambiguous]
    grouping = bool(wholes) and max(wholes) <= 3
    delimiter = around.grid.dialect.delimiter if around.grid.dialect else ","
    # Figures that a workbook holds as text are often those that it could not read.
    commas_part_fields = delimiter == "," and not (points and around.grid.stored is not None)
    if all(number.unit in ("£", "$") for number in unsure) and not points:
        return Verdict(".")
    if (
        around.file.decimals
        or around.table.dotted_dates
        or (points and any(number.forms[","].decimals for number in unsure))
    ):
        sure = False
    elif points:
        sure = commas_part_fields and not grouping and all(number.unit in ("", "%", "£", "$") for number in unsure)
    else:
        sure = commas_part_fields or (delimiter != ";" and grouping and max(wholes) == 3)
    if sure:
        return Verdict(".")
    comma_first = points == grouping if delimiter == ";" else points and grouping
    comma_first |= around.table.dotted_dates and delimiter != ";"
    comma_first |= points and delimiter == ";" and all(number.unit == "€" for number in unsure)
    if around.likely_decimal:
        comma_first = around.likely_decimal == ","
    return Verdict(",", rivals=(".",)) if comma_first else Verdict(".", rivals=(",",))


def possible_orders(tally: Tally) -> list[DateOrder]:
    """The orders that fit the column best, the one that keeps its dates closest together first."""
    either = [spelling.moment for spelling in tally.spellings if spelling.moment and spelling.moment.open]
    if not either:
        return []
    trials = tally.trials
    fewest = min(trials["dmy"].impossible, trials["mdy"].impossible)
    orders: list[DateOrder] = [order for order in ("dmy", "mdy") if trials[order].impossible == fewest]
    # Nobody puts the month first in a date with points.
    if len(orders) == 2 and (not tally.order_matters or all(moment.open == "." for moment in either)):
        orders = ["dmy"]
    # 17/08/12 can nearly always be read with the year first, but is seldom meant so.
    closest = min(trials[order].span for order in orders)
    if all(moment.short_year for moment in either) and trials["ymd"].impossible <= fewest:
        if trials["ymd"].impossible < fewest and 2 * fewest > tally.count("moment"):
            return ["ymd"]
        if closest > max(366, 2 * trials["ymd"].span):
            orders.append("ymd")
    return sorted(orders, key=lambda order: trials[order].span)


def shown_order(tally: Tally) -> DateOrder | None:
    orders = possible_orders(tally)
    differs = len({trial.impossible for order, trial in tally.trials.items() if order != "ymd"}) > 1
    return orders[0] if len(orders) == 1 and (differs or orders == ["ymd"]) else None


def settle_order(tally: Tally, hinted: DateOrder | None, around: Surroundings) -> Verdict[DateOrder]:
    orders = possible_orders(tally)
    if not orders:
        return Verdict("dmy")
    if given := hinted or around.hints.date_order or shown_order(tally):
        return Verdict(given, known=True)
    # Points suggest the day first, but the rest of the file may show otherwise.
    fitting = {order for order, trial in tally.trials.items() if trial.impossible == tally.trials[orders[0]].impossible}
    in_period = {order for order in orders if any(_within(tally.trials[order], each) for each in around.periods)}
    for seen in (around.table.orders, in_period if len(orders) > 1 else set(), around.file.orders):
        if len(seen) == 1 and seen <= fitting:
            return Verdict(next(iter(seen)), known=True)
    if (usual := around.hints.usual_date_order) and usual in fitting:
        return Verdict(usual)
    orders.sort(key=lambda order: order != around.likely_order)
    return Verdict(orders[0], rivals=tuple(orders[1:]))


def _within(trial: Trial, period: Period) -> bool:
    return period.first.toordinal() <= trial.earliest + _EPOCH and trial.latest + _EPOCH <= period.last.toordinal()
