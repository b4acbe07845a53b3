"""Detect what a spreadsheet does to a file that it saves: it writes 25000 as 2.5E+04, and swaps days and months."""

import re
from dataclasses import replace
from decimal import Decimal

import numpy as np

from pytheas_core.model import DATE_TYPES, INTEGER_DIGITS, ColumnHint, Doubt, Hints, Option
from pytheas_core.reading import quote_cell
from pytheas_core.tables.body import BodyBatch, TableBody
from pytheas_core.tables.values.columns import ProfiledColumn
from pytheas_core.tables.values.convert import ColumnPlan
from pytheas_core.tables.values.datetimes import DatetimeFields
from pytheas_core.tables.values.patterns import parse_shape
from pytheas_core.tables.values.subjects import subject_of

_SCIENTIFIC = re.compile(r"\d+(?:[.,]\d+)?[eE]\+\d\d?(?!\d)")
# A column with more cells in scientific notation than this, or more decimals, holds measurements and not amounts.
_MAX_SCIENTIFIC_CELLS, _MAX_AMOUNT_DECIMALS = 10_000, 4
# At most one value in this many may be in scientific notation. More may be if the header names an amount.
_VALUES_PER_SCIENTIFIC, _AMOUNTS_PER_SCIENTIFIC = 5, 2
# A doubt lists at most this many rows.
_MAX_ROWS = 100


def with_scientific_amounts(body: TableBody, profiled: ProfiledColumn) -> ProfiledColumn:
    """Return the column marked to stay decimal if only a few of its amounts are like 2.5E+04."""
    if profiled.choice.type != "float" and profiled.hint.type != "decimal":
        return profiled
    numbers = [(each.number, count) for each, count in profiled.profile.patterns.items() if each.number]
    scientific = sum(count for number, count in numbers if number.exponent)
    share = _AMOUNTS_PER_SCIENTIFIC if subject_of(profiled.column.path) == "amount" else _VALUES_PER_SCIENTIFIC
    total = sum(count for _, count in numbers)
    few = profiled.hint.type == "decimal" or scientific <= max(total // share, total > 1)
    if profiled.hint.type == "float" or not 0 < scientific <= _MAX_SCIENTIFIC_CELLS or not few:
        return profiled
    if any(number.decimals > _MAX_AMOUNT_DECIMALS for number, _ in numbers if not number.exponent):
        return profiled

    def texts(batch: BodyBatch) -> list[str]:
        cells = batch[profiled.position].normalized()
        numbers = (parse_shape(shape, profiled.legend).number for shape in cells.shapes)
        return cells.at(np.flatnonzero(cells.spread([bool(number and number.exponent) for number in numbers])))

    found = [_SCIENTIFIC.search(text) for some in body.map(texts) for text in some]
    values = [Decimal(match[0].replace(",", ".")).normalize() for match in found if match]
    digits = max((value.adjusted() + 1 for value in values), default=0)
    if len(values) < len(found) or digits > INTEGER_DIGITS:
        return profiled
    return replace(profiled, scientific=(digits, max(0, *(-int(value.as_tuple().exponent) for value in values))))


def swap_doubt(body: TableBody, profiled: ProfiledColumn, plan: ColumnPlan) -> Doubt | None:
    """Return a doubt if a spreadsheet seems to have swapped the day and month of some dates, and otherwise None.

    A spreadsheet that expects the other order turns 03/01 into a wrong date and leaves 13/01 as text. So the dates
    written year first are all up to the 12th, and the others are all after it.
    """
    if plan.format.type not in DATE_TYPES or (profiled.hint.swapped is not None and not profiled.hint.within_month):
        return None
    datetimes = [each.datetime for each in profiled.profile.patterns if each.datetime]
    if len({bool(datetime.ambiguous_separator) for datetime in datetimes}) < 2 or any(
        each.month or each.serial for each in datetimes
    ):
        return None

    def look(batch: BodyBatch) -> tuple[bool, list[int], list[str]]:
        cells = batch[plan.position].normalized()
        shapes = [parse_shape(shape, plan.format.legend).datetime for shape in cells.shapes]
        fields = DatetimeFields(cells, shapes)
        (days, valid), (swapped, _) = (fields.days(plan.format.order, swapped=each) for each in (False, True))
        dates = days.astype("datetime64[D]")
        late = (dates - dates.astype("datetime64[M]")).astype(int) >= 12
        as_text = cells.spread([bool(datetime and datetime.ambiguous_separator) for datetime in shapes])
        places = np.flatnonzero(valid & (days != swapped))[:_MAX_ROWS]
        return bool((late == as_text)[valid].all()), batch.rows[places].tolist(), cells.at(places[:1])

    found = list(body.map(look))
    rows = [row for _, some, _ in found for row in some][:_MAX_ROWS]
    if not rows or not all(fits for fits, _, _ in found):
        return None
    column, text = plan.column, next(texts[0] for _, _, texts in found if texts)
    answers = {"Swap their day and month back": True, "They are right as they stand": False}
    return Doubt(
        kind="swapped_dates",
        message=f"In {quote_cell(column.title or column.key)}, only dates up to the 12th are written as "
        f"{quote_cell(text)} in row {rows[0]} is. A spreadsheet may have converted those, "
        "and swapped their day and month.",
        rows=tuple(rows),
        column=plan.position,
        options=tuple(
            Option(label, Hints(columns={column.key: ColumnHint(swapped=swapped, within_month="")}))
            for label, swapped in answers.items()
        ),
    )
