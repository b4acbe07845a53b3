"""From a column's tally to the plan for reading it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from pytheas_core.hints import ColumnHint, DateOrder, DecimalMark
from pytheas_core.tables.reading import Column
from pytheas_core.tables.types import DATES, DECIMAL_DIGITS, NUMBERS
from pytheas_core.tables.values.choice import Choice, are_padded_amounts, choose_type
from pytheas_core.tables.values.conventions import (
    Evidence,
    Surroundings,
    Verdict,
    settle_decimal,
    settle_order,
    shown_decimal,
    shown_order,
)
from pytheas_core.tables.values.convert import Format, Plan
from pytheas_core.tables.values.moments import FIRST_DAY, LAST_DAY, PIVOT
from pytheas_core.tables.values.spellings import Legend
from pytheas_core.tables.values.subjects import subject_of
from pytheas_core.tables.values.survey import Tally

BIRTH_PIVOT = 30
_POWERS = "Some numbers are in the form 2.5E+04, which a spreadsheet may have rounded."


@dataclass(frozen=True)
class Decision:
    plan: Plan
    # Whether any cell may give no value under the plan.
    has_misfits: bool = False
    rival_orders: tuple[DateOrder, ...] = ()
    rival_decimals: tuple[DecimalMark, ...] = ()


@dataclass(frozen=True)
class Surveyed:
    """A column of the file, with its name and title and no type yet."""

    position: int
    column: Column
    tally: Tally
    hint: ColumnHint
    legend: Legend
    is_first: bool
    # Its numbers come from a workbook's own, so they say nothing of how the file's text spells them.
    is_stored: bool = False
    # The most digits before and after the mark in cells such as 2.5E+04, where those stand among exact numbers.
    powers: tuple[int, int] | None = None

    @cached_property
    def choice(self) -> Choice:
        if self.hint.type:
            return Choice(self.hint.type)
        choice = choose_type(self.tally, subject_of(self.column.path), self.is_first)
        return Choice("decimal", (_POWERS,)) if self.powers and choice.type == "float" else choice

    def evidence(self) -> Evidence:
        type = self.choice.type
        order = shown_order(self.tally) if type in DATES else None
        decimal = shown_decimal(self.tally) if type in NUMBERS and not self.is_stored else None
        dotted = type in DATES and any(each.moment and each.moment.open == "." for each in self.tally.spellings)
        return Evidence({order} if order else set(), {decimal} if decimal else set(), dotted)

    def told(self, hint: ColumnHint) -> "Surveyed":
        """The column with more said about its type or spelling."""
        given = {name: value for name, value in vars(hint).items() if value is not None}
        hint = replace(self.hint, **given)
        return replace(self, hint=hint, legend=self.legend._replace(months=bool(hint.months)))

    def decide(self, around: Surroundings) -> Decision:
        type, notes = self.choice
        format = partial(Format, missing=self.hint.missing or (), legend=self.legend)
        if type in NUMBERS:
            return self._numbers(format, around)
        column = replace(self.column, type=type, notes=notes)
        if type is None or type == "text":
            has_marks = bool(self.hint.missing and self.tally.count("marker"))
            return Decision(Plan(self.position, column, format(type=type), has_marks))
        if type in DATES:
            return self._dates(column, format(type=type), around)
        return self._checked(column, format(type=type))

    def _numbers(self, format_with: Callable[..., Format], around: Surroundings) -> Decision:
        fixed = self.is_stored and not self.hint.decimal
        verdict = Verdict[DecimalMark](".") if fixed else settle_decimal(self.tally, self.hint.decimal, around)
        # A type together with a decimal mark says that every cell which looks like a number is one.
        literal = bool(self.hint.type and self.hint.decimal)
        in_brackets = any(each.number and each.number.negate and not each.number.note for each in self.tally.spellings)
        format_with = partial(
            format_with,
            decimal=verdict.way,
            drop_zeros=literal or are_padded_amounts(self.tally, subject_of(self.column.path)),
            cites_notes=self.legend.numbered and not (literal or in_brackets),
            powers=bool(self.powers),
        )
        format = format_with(type=self.choice.type)
        fitting = list(filter(format.fits, self.tally.spellings))
        numbers = [each.number for each in fitting if each.number]
        forms = [number.forms[verdict.way] for number in numbers if not number.exponent]
        sizes = [self.powers or (0, 0), *((form.digits, form.decimals) for form in forms)]
        digits, decimals = map(max, zip(*sizes, strict=True))
        if format.type == "float":
            digits = decimals = 0
        elif digits + decimals > DECIMAL_DIGITS:
            return self.told(ColumnHint(type="text")).decide(around)
        elif not (self.hint.type or decimals):
            whole = format_with(type="integer")
            format = whole if all(map(whole.fits, fitting)) else format
        units = {number.unit for number in numbers}
        column = replace(
            self.column,
            type=format.type,
            notes=self.choice.notes,
            digits=digits,
            decimals=decimals,
            unit=(min(units) or None) if len(units) == 1 else None,
            decimal=verdict.way if verdict.known else None,
        )
        decision = self._checked(column, format, len(units) > 1)
        return replace(decision, rival_decimals=verdict.rivals) if verdict.rivals else decision

    def _dates(self, column: Column, format: Format, around: Surroundings) -> Decision:
        verdict = settle_order(self.tally, self.hint.date_order, around)
        pivot = BIRTH_PIVOT if subject_of(column.path) == "birth" else PIVOT
        notes = []
        if any(each.moment and each.moment.short_year for each in self.tally.spellings):
            notes.append(f"Two-digit years are read as {1900 + pivot} to {1999 + pivot}.")
        if any(each.moment and each.moment.serial for each in self.tally.spellings):
            notes.append("Numbers such as 45366 are read as a spreadsheet's days since 1900, to the nearest second.")
        if format.type == "timestamptz":
            notes.append("Times are given in UTC.")
        column = replace(column, date_order=verdict.way if verdict.known else None, notes=tuple(notes))
        decision = self._checked(
            column, replace(format, order=verdict.way, pivot=pivot, swapped=bool(self.hint.swapped))
        )
        return replace(decision, rival_orders=verdict.rivals)

    def _checked(self, column: Column, format: Format, signs_vary: bool = False) -> Decision:
        spellings = self.tally.spellings
        markers = self.tally.count("marker", "label")
        misfits = spellings.total() - markers - sum(count for each, count in spellings.items() if format.fits(each))
        if format.type not in NUMBERS and self.tally.trials:
            misfits += self.tally.trials[format.order].impossible
        # Only converting shows whether these are in range.
        misfits += any(each.number and each.number.extreme for each in spellings)
        if format.type == "timestamptz" and (trial := self.tally.trials.get(format.order)):
            misfits += trial.earliest == FIRST_DAY or trial.latest == LAST_DAY
        has_marks = bool(signs_vary or markers or any(each.mark for each in spellings))
        return Decision(Plan(self.position, column, format, has_marks), misfits > 0)
