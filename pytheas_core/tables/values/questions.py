"""Doubts about values: cells that do not fit their column, and spellings that could be read two ways."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from pytheas_core.doubts import Doubt, Option
from pytheas_core.hints import ColumnHint, ColumnType, DateOrder, DecimalMark, Hints
from pytheas_core.reading.wording import show
from pytheas_core.tables.body import Batch, Body
from pytheas_core.tables.types import DATES, NUMBERS
from pytheas_core.tables.values.columns import Decision, Surveyed
from pytheas_core.tables.values.conventions import Surroundings
from pytheas_core.tables.values.convert import Converted, Plan
from pytheas_core.tables.values.resaved import swap_doubt, with_powers
from pytheas_core.tables.values.spellings import read_shape
from pytheas_core.tables.values.survey import survey

MOST_ROWS = 100
# An option that treats cells as missing names each of their texts.
MOST_MISSING = 1_000

_ORDERS: dict[DateOrder, str] = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
_DECIMALS: dict[DecimalMark, str] = {
    ".": "The point is the decimal mark, and commas separate thousands",
    ",": "The comma is the decimal mark, and points separate thousands",
}
_PLURALS: dict[ColumnType | None, str] = {
    "integer": "whole numbers",
    "decimal": "numbers",
    "float": "floating-point numbers",
    "date": "dates",
    "time": "times of day",
    "timestamp": "dates with times",
    "timestamptz": "times with an offset from UTC",
    "boolean": "true or false",
}
_WIDER: dict[ColumnType | None, tuple[ColumnType, ...]] = {
    "integer": ("decimal", "float"),
    "decimal": ("float",),
    "date": ("timestamp", "timestamptz"),
    "timestamp": ("timestamptz",),
    "timestamptz": ("timestamp",),
}


class Answer(NamedTuple):
    label: str
    hint: ColumnHint
    decision: Decision


@dataclass
class Misfits:
    count: int = 0
    fits: int = 0
    rows: list[int] = field(default_factory=list)
    # The distinct texts, in order.
    texts: dict[str, None] = field(default_factory=dict)


def check_fit(body: Body, surveyed: Surveyed, around: Surroundings) -> tuple[Decision, list[Doubt]]:
    """The decision to show for a column, with a doubt if some of its cells give no value."""
    surveyed = with_powers(body, surveyed)
    decision = surveyed.decide(around)
    if not decision.has_misfits or not (misfits := _find_misfits(body, decision.plan)).count:
        if doubt := swap_doubt(body, surveyed, decision.plan):
            return surveyed.told(ColumnHint(swapped=True)).decide(around), [doubt]
        return decision, []
    column = decision.plan.column
    answers = _answers(body, surveyed, decision.plan, misfits, around)
    examples = ", ".join(show(text) for text in list(misfits.texts)[:3])
    where = f"row {misfits.rows[0]} has" if misfits.count == 1 else f"{misfits.count} rows have values such as"
    name = show(column.title or column.key)
    doubt = Doubt(
        kind="misfit",
        message=f"Column {name} holds {_described(decision.plan)}, but {where} {examples}.",
        rows=tuple(misfits.rows),
        column=column.position,
        options=tuple(Option(label, Hints(columns={column.key: hint})) for label, hint, _ in answers),
    )
    return answers[0].decision, [doubt]


def _answers(body: Body, surveyed: Surveyed, plan: Plan, misfits: Misfits, around: Surroundings) -> list[Answer]:
    """A typed reading that keeps every value comes first. Then comes text, unless the column is mostly sound."""

    def answer(label: str, hint: ColumnHint) -> Answer:
        told = surveyed.told(hint)
        if hint.missing or hint.months:
            # What the missing cells seemed to show, such as a date order, goes with them.
            tallies, _ = survey(body, {told.position: told.hint}, {told.position: told.legend})
            told = replace(told, tally=tallies[told.position])
        return Answer(label, hint, told.decide(around))

    def fitting(readings: list[tuple[str, ColumnHint]]) -> list[Answer]:
        tried = (answer(*reading) for reading in readings)
        return [each for each in tried if not each.decision.has_misfits and each.decision.plan.format.type != "text"][
            :1
        ]

    format = plan.format
    as_text = [answer("Keep the column as text", ColumnHint(type="text"))]
    as_missing = []
    if len(misfits.texts) <= MOST_MISSING:
        label = f"Treat {'it' if misfits.count == 1 else 'them'} as missing, and keep the text in _marks"
        as_missing = [answer(label, ColumnHint(missing=(*format.missing, *misfits.texts)))]
    rest = as_missing + as_text if misfits.count <= misfits.fits else as_text + as_missing
    numbers = [each.number for each in surveyed.tally.spellings if each.number and format.type in NUMBERS]
    literally = ColumnHint(type=surveyed.hint.type or "decimal", decimal=format.decimal)
    if any(number.padded for number in numbers):
        if as_numbers := fitting([("Read them as numbers, without their leading zeros", literally)]):
            return as_text + as_numbers + as_missing
    elif format.cites_notes and any(number.note for number in numbers):
        return rest + fitting([("Read digits in brackets as negative numbers", literally)])
    if format.type in DATES and surveyed.tally.count("month"):
        label = "Read a month and year as the first day of that month, and keep the text in _marks"
        as_days = fitting([(label, ColumnHint(months=True))])
        # A day is made up by default only where the whole column would otherwise become text.
        return as_days + rest if misfits.count > misfits.fits else as_missing + as_days + as_text
    return fitting(_other_readings(plan)) + rest


def _other_readings(plan: Plan) -> list[tuple[str, ColumnHint]]:
    type = plan.format.type
    readings = [(f"Read the column as {_PLURALS[wider]}", ColumnHint(type=wider)) for wider in _WIDER.get(type, ())]
    if type in DATES:
        readings += [(label, ColumnHint(date_order=order)) for order, label in _ORDERS.items() if order != "ymd"]
    if type in NUMBERS:
        readings += [
            (label, ColumnHint(decimal=mark)) for mark, label in _DECIMALS.items() if mark != plan.format.decimal
        ]
    return readings


def _described(plan: Plan) -> str:
    spelling = f" ({_ORDERS[plan.column.date_order].lower()})" if plan.column.date_order else ""
    return _PLURALS[plan.format.type] + spelling


def _find_misfits(body: Body, plan: Plan) -> Misfits:
    def search(batch: Batch) -> tuple[int, list[int], list[str]]:
        converted = Converted(batch[plan.position], plan)
        places = np.flatnonzero(converted.misfits())
        return int(converted.valid.sum()), batch.rows[places].tolist(), batch[plan.position].at(places)

    found = Misfits()
    for fits, rows, texts in body.map(search):
        found.fits += fits
        found.count += len(rows)
        found.rows += rows[: MOST_ROWS - len(found.rows)]
        if len(found.texts) <= MOST_MISSING:
            found.texts |= dict.fromkeys(texts)
    return found


def spelling_doubts(body: Body, decisions: Sequence[Decision]) -> list[Doubt]:
    """One question for all the columns with the same choice of date orders, and one for those of decimal marks."""
    doubts = []
    dates: dict[tuple[DateOrder, ...], list[Plan]] = defaultdict(list)
    for each in decisions:
        if each.rival_orders:
            dates[each.plan.format.order, *each.rival_orders].append(each.plan)
    for orders, plans in dates.items():
        answers = [(_ORDERS[order], ColumnHint(date_order=order)) for order in orders]
        ways = " or ".join(_ORDERS[order].lower() for order in orders)
        doubts.append(_ask(body, "date_order", plans, f"could be {ways}", answers))
    if numbers := [each for each in decisions if each.rival_decimals]:
        marks = (numbers[0].plan.format.decimal, *numbers[0].rival_decimals)
        answers = [(_DECIMALS[mark], ColumnHint(decimal=mark)) for mark in marks]
        question = "could have three decimals or be in thousands"
        doubts.append(_ask(body, "decimal_mark", [each.plan for each in numbers], question, answers))
    return doubts


def _ask(body: Body, kind: str, plans: list[Plan], question: str, answers: list[tuple[str, ColumnHint]]) -> Doubt:
    plan = plans[0]

    def open_cells(batch: Batch) -> tuple[list[int], list[str]]:
        cells = batch[plan.position].narrowed()
        spellings = [read_shape(shape, plan.format.legend) for shape in cells.shapes]
        flags = [
            bool((each.number and each.number.ambiguous) or (each.moment and each.moment.open)) for each in spellings
        ]
        places = np.flatnonzero(cells.spread(flags))[:MOST_ROWS]
        return batch.rows[places].tolist(), cells.at(places)

    rows, texts = next(found for found in body.map(open_cells) if found[0])
    names = ", ".join(show(each.column.title or each.column.key) for each in plans[:5])
    return Doubt(
        kind=kind,
        message=f"Values in {names}, such as {show(texts[0])} in row {rows[0]}, {question}. "
        "Nothing in the file says which.",
        rows=tuple(rows),
        column=plan.position,
        options=tuple(
            Option(label, Hints(columns={each.column.key: hint for each in plans})) for label, hint in answers
        ),
    )
