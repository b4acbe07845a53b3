"""What a spreadsheet does to a column on its way through: it shortens wide numbers, and converts half of the dates."""

import re
from dataclasses import replace
from decimal import Decimal

import numpy as np

from pytheas_core.doubts import Doubt, Option
from pytheas_core.hints import ColumnHint, Hints
from pytheas_core.reading.wording import show
from pytheas_core.tables.body import Batch, Body
from pytheas_core.tables.types import DATES, INTEGER_DIGITS
from pytheas_core.tables.values.columns import Surveyed
from pytheas_core.tables.values.convert import Plan
from pytheas_core.tables.values.moments import Fields
from pytheas_core.tables.values.spellings import read_shape
from pytheas_core.tables.values.subjects import subject_of

_POWER = re.compile(r"\d+(?:[.,]\d+)?[eE]\+\d\d?(?!\d)")
_MOST_POWERS, _MOST_DECIMALS = 10_000, 4
_MOST_ROWS = 100


def with_powers(body: Body, surveyed: Surveyed) -> Surveyed:
    """A few cells such as 2.5E+04 among exact amounts do not make them floats."""
    if surveyed.choice.type != "float" and surveyed.hint.type != "decimal":
        return surveyed
    numbers = [(each.number, count) for each, count in surveyed.tally.spellings.items() if each.number]
    powers = sum(count for number, count in numbers if number.exponent)
    share = 2 if subject_of(surveyed.column.path) == "amount" else 5
    total = sum(count for _, count in numbers)
    few = surveyed.hint.type == "decimal" or powers <= max(total // share, total > 1)
    if surveyed.hint.type == "float" or not 0 < powers <= _MOST_POWERS or not few:
        return surveyed
    if any(number.decimals > _MOST_DECIMALS for number, _ in numbers if not number.exponent):
        return surveyed

    def texts(batch: Batch) -> list[str]:
        cells = batch[surveyed.position].narrowed()
        numbers = (read_shape(shape, surveyed.legend).number for shape in cells.shapes)
        return cells.at(np.flatnonzero(cells.spread([bool(number and number.exponent) for number in numbers])))

    found = [_POWER.search(text) for some in body.map(texts) for text in some]
    values = [Decimal(match[0].replace(",", ".")).normalize() for match in found if match]
    digits = max((value.adjusted() + 1 for value in values), default=0)
    if len(values) < len(found) or digits > INTEGER_DIGITS:
        return surveyed
    return replace(surveyed, powers=(digits, max(0, *(-int(value.as_tuple().exponent) for value in values))))


def swap_doubt(body: Body, surveyed: Surveyed, plan: Plan) -> Doubt | None:
    """Opened with the other order of day and month, 03/01 becomes a wrong date while 13/01 stays text.

    That leaves dates written year first, none past the 12th, among others that are all past it.
    """
    if plan.format.type not in DATES or surveyed.hint.swapped is not None:
        return None
    moments = [each.moment for each in surveyed.tally.spellings if each.moment]
    if len({bool(moment.open) for moment in moments}) < 2 or any(each.month or each.serial for each in moments):
        return None

    def look(batch: Batch) -> tuple[bool, list[int], list[str]]:
        cells = batch[plan.position].narrowed()
        shapes = [read_shape(shape, plan.format.legend).moment for shape in cells.shapes]
        fields = Fields(cells, shapes)
        (days, valid), (swapped, _) = (fields.days(plan.format.order, swapped=each) for each in (False, True))
        dates = days.astype("datetime64[D]")
        late = (dates - dates.astype("datetime64[M]")).astype(int) >= 12
        as_text = cells.spread([bool(moment and moment.open) for moment in shapes])
        places = np.flatnonzero(valid & (days != swapped))[:_MOST_ROWS]
        return bool((late == as_text)[valid].all()), batch.rows[places].tolist(), cells.at(places[:1])

    found = list(body.map(look))
    rows = [row for _, some, _ in found for row in some][:_MOST_ROWS]
    if not rows or not all(fits for fits, _, _ in found):
        return None
    column, text = plan.column, next(texts[0] for _, _, texts in found if texts)
    answers = {"Swap their day and month back": True, "They are right as they stand": False}
    return Doubt(
        kind="swapped_dates",
        message=f"In {show(column.title or column.key)}, only dates up to the 12th are written as {show(text)} in row "
        f"{rows[0]} is. A spreadsheet may have converted those, and swapped their day and month.",
        rows=tuple(rows),
        column=plan.position,
        options=tuple(
            Option(label, Hints(columns={column.key: ColumnHint(swapped=swapped)}))
            for label, swapped in answers.items()
        ),
    )
