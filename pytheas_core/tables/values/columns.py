"""From a column's tally to the plan for reading it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple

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
from pytheas_core.tables.values.spellings import Legend, Spelling
from pytheas_core.tables.values.subjects import subject_of
from pytheas_core.tables.values.survey import Tally

BIRTH_PIVOT = 30
_POWERS = "Some numbers are in the form 2.5E+04, which a spreadsheet may have rounded."
# The columns of a table have few formats between them, and one is slow to make.
_format = lru_cache(maxsize=256)(Format)


class Decision(NamedTuple):
    plan: Plan
    # Whether any cell may give no value under the plan.
    has_misfits: bool = False
    rival_orders: tuple[DateOrder, ...] = ()
    rival_decimals: tuple[DecimalMark, ...] = ()


@dataclass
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

    def __post_init__(self) -> None:
        self.subject = subject_of(self.column.path)
        self.choice = self._choose()

    def _choose(self) -> Choice:
        if self.hint.type:
            return Choice(self.hint.type)
        choice = choose_type(self.tally, self.subject, self.is_first)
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
        if type in NUMBERS:
            return self._numbers(around)
        format = _format(type=type, missing=self.hint.missing or (), legend=self.legend)
        column = replace(self.column, type=type, notes=notes)
        if type is None or type == "text":
            has_marks = bool(self.hint.missing and self.tally.count("marker"))
            return Decision(Plan(self.position, column, format, has_marks))
        if type in DATES:
            return self._dates(column, format, around)
        return self._checked(column, format, self._fitting(format))

    def _numbers(self, around: Surroundings) -> Decision:
        hint, tally, (type, notes) = self.hint, self.tally, self.choice
        fixed = self.is_stored and not hint.decimal
        mark, known, rivals = Verdict[DecimalMark](".") if fixed else settle_decimal(tally, hint.decimal, around)
        # A type together with a decimal mark says that every cell which looks like a number is one.
        literal = bool(hint.type and hint.decimal)
        format_with = partial(
            _format,
            missing=hint.missing or (),
            legend=self.legend,
            decimal=mark,
            drop_zeros=literal or are_padded_amounts(tally, self.subject),
            cites_notes=self.legend.numbered and not (literal or self._has_negatives_in_brackets()),
            powers=bool(self.powers),
        )
        format = format_with(type=type)
        fitting = self._fitting(format)
        digits, decimals = self.powers or (0, 0)
        units = set()
        for spelling in fitting:
            if number := spelling.number:
                units.add(number.unit)
                if not number.exponent:
                    form = number.forms[mark]
                    digits, decimals = max(digits, form.digits), max(decimals, form.decimals)
        if type == "float":
            digits = decimals = 0
        elif digits + decimals > DECIMAL_DIGITS:
            return self.told(ColumnHint(type="text")).decide(around)
        elif not (hint.type or decimals):
            whole = format_with(type="integer")
            format = whole if all(map(whole.fits, fitting)) else format
        column = replace(
            self.column,
            type=format.type,
            notes=notes,
            digits=digits,
            decimals=decimals,
            unit=(min(units) or None) if len(units) == 1 else None,
            decimal=mark if known else None,
        )
        decision = self._checked(column, format, fitting, len(units) > 1)
        return decision._replace(rival_decimals=rivals) if rivals else decision

    def _has_negatives_in_brackets(self) -> bool:
        return any(each.number and each.number.negate and not each.number.note for each in self.tally.spellings)

    def _dates(self, column: Column, format: Format, around: Surroundings) -> Decision:
        verdict = settle_order(self.tally, self.hint.date_order, around)
        pivot = BIRTH_PIVOT if self.subject == "birth" else PIVOT
        notes = []
        if any(each.moment and each.moment.short_year for each in self.tally.spellings):
            notes.append(f"Two-digit years are read as {1900 + pivot} to {1999 + pivot}.")
        if any(each.moment and each.moment.serial for each in self.tally.spellings):
            notes.append("Numbers such as 45366 are read as a spreadsheet's days since 1900, to the nearest second.")
        if format.type == "timestamptz":
            notes.append("Times are given in UTC.")
        column = replace(column, date_order=verdict.way if verdict.known else None, notes=tuple(notes))
        format = replace(format, order=verdict.way, pivot=pivot, swapped=bool(self.hint.swapped))
        return self._checked(column, format, self._fitting(format))._replace(rival_orders=verdict.rivals)

    def _fitting(self, format: Format) -> set[Spelling]:
        return set(filter(format.fits, self.tally.spellings))

    def _checked(
        self, column: Column, format: Format, fitting: Collection[Spelling], signs_vary: bool = False
    ) -> Decision:
        has_marks, has_misfits = signs_vary, False
        for spelling in self.tally.spellings:
            is_marker = spelling.kind in ("marker", "label")
            if is_marker or spelling.mark:
                has_marks = True
            # Only converting shows whether an extreme number is in range.
            if not (is_marker or spelling in fitting) or (spelling.number and spelling.number.extreme):
                has_misfits = True
        if format.type not in NUMBERS and (trial := self.tally.trials.get(format.order)):
            at_limit = format.type == "timestamptz" and (trial.earliest == FIRST_DAY or trial.latest == LAST_DAY)
            has_misfits = has_misfits or at_limit or trial.impossible > 0
        return Decision(Plan(self.position, column, format, has_marks), has_misfits)
