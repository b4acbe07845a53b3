"""Infer the plan for converting a column from its profile, its hint and the rest of the file."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple

from pytheas_core.model import (
    DATE_TYPES,
    DECIMAL_DIGITS,
    IN_FULL_NOTE,
    NUMERIC_TYPES,
    SHOWN_PERCENT_NOTE,
    SHOWN_SCALE_NOTE,
    Column,
    ColumnHint,
    DateOrder,
    DecimalMark,
)
from pytheas_core.tables.values.conventions import (
    ConventionContext,
    ConventionEvidence,
    ResolvedConvention,
    resolve_decimal,
    resolve_order,
    shown_decimal,
    shown_order,
)
from pytheas_core.tables.values.convert import ColumnFormat, ColumnPlan
from pytheas_core.tables.values.currencies import is_ambiguous_currency
from pytheas_core.tables.values.datetimes import FIRST_DAY, LAST_DAY, YEAR_PIVOT
from pytheas_core.tables.values.patterns import CellPattern, Legend
from pytheas_core.tables.values.profile import ColumnProfile
from pytheas_core.tables.values.subjects import subject_of
from pytheas_core.tables.values.type_inference import TypeChoice, are_padded_amounts, choose_type
from pytheas_core.tables.values.unlikely_dates import months_of_swapped_dates

# Two-digit years of birth are read as 1930 to 2029.
BIRTH_PIVOT = 30
_SCIENTIFIC_NOTE = "Some numbers are in the form 2.5E+04, which a spreadsheet may have rounded."
_STATED_SCALE = re.compile(r"(?i)000|thousand|illion|\b(?:k|mm?|mn|mio|bn?)\b")
_JAPANESE = re.compile("[ぁ-ヿ一-鿿]")
# A wide table has few distinct formats, and building one is slow.
_format = lru_cache(maxsize=256)(ColumnFormat)


class InferredColumn(NamedTuple):
    """A column's plan, and what is still uncertain about it."""

    plan: ColumnPlan
    # Whether any cell may give no value under the plan.
    has_misfits: bool = False
    # The date orders and decimal marks that would fit as well as the plan's.
    other_orders: tuple[DateOrder, ...] = ()
    other_decimals: tuple[DecimalMark, ...] = ()


@dataclass
class ProfiledColumn:
    """A named column with its profile. `infer` turns it into a plan."""

    position: int
    column: Column
    profile: ColumnProfile
    hint: ColumnHint
    legend: Legend
    is_first: bool
    # True if a workbook stores the values as numbers. They then say nothing about the file's decimal mark.
    is_stored: bool = False
    # The most digits before and after the mark in cells such as 2.5E+04, where those stand among exact numbers.
    scientific: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        self.subject = subject_of(self.column.path)
        self.choice = self._choose()

    def _choose(self) -> TypeChoice:
        if self.hint.type:
            return TypeChoice(self.hint.type)
        choice = choose_type(self.profile, self.subject, self.is_first)
        if choice.type in NUMERIC_TYPES and self._has_doubtful_signs():
            return TypeChoice("text")
        return TypeChoice("decimal", (_SCIENTIFIC_NOTE,)) if self.scientific and choice.type == "float" else choice

    def _has_doubtful_signs(self) -> bool:
        """Return whether the signs beside the numbers may mean something else, so that only text is safe."""
        numbers, title = [each.number for each in self.profile.patterns if each.number], self.column.title
        if any(number.triangle for number in numbers) and not _JAPANESE.search(title):
            return True
        # In full, the amounts would contradict the scale in their header.
        if any(number.power for number in numbers) and _STATED_SCALE.search(title):
            return True
        coded = [number for number in numbers if is_ambiguous_currency(number.unit)]
        like_money = any(number.decimals >= 2 or number.negate for number in coded)
        return bool(coded) and not (like_money or self.subject == "amount" or self.is_stored)

    def evidence(self) -> ConventionEvidence:
        """Return the date order or decimal mark that this column's own values show."""
        type = self.choice.type
        order = shown_order(self.profile) if type in DATE_TYPES else None
        decimal = shown_decimal(self.profile) if type in NUMERIC_TYPES and not self.is_stored else None
        dotted = type in DATE_TYPES and any(
            each.datetime and each.datetime.ambiguous_separator == "." for each in self.profile.patterns
        )
        return ConventionEvidence({order} if order else set(), {decimal} if decimal else set(), dotted)

    def with_hint(self, hint: ColumnHint) -> "ProfiledColumn":
        """Return the column with `hint` laid over its own."""
        given = {name: value for name, value in vars(hint).items() if value is not None}
        hint = replace(self.hint, **given)
        return replace(self, hint=hint, legend=self.legend._replace(months=bool(hint.months)))

    def infer(self, context: ConventionContext) -> InferredColumn:
        """Return the column's plan. `context` resolves what its own values leave ambiguous."""
        type, notes = self.choice
        if type in NUMERIC_TYPES:
            return self._numbers(context)
        format = _format(type=type, missing=self.hint.missing or (), legend=self.legend)
        column = replace(self.column, type=type, notes=notes)
        if type is None or type == "text":
            has_marks = bool(self.hint.missing and self.profile.count("marker"))
            return InferredColumn(ColumnPlan(self.position, column, format, has_marks))
        if type in DATE_TYPES:
            return self._dates(column, format, context)
        return self._checked(column, format, self._fitting(format))

    def _numbers(self, context: ConventionContext) -> InferredColumn:
        hint, profile, (type, notes) = self.hint, self.profile, self.choice
        fixed = self.is_stored and not hint.decimal
        mark, known, alternatives = (
            ResolvedConvention[DecimalMark](".") if fixed else resolve_decimal(profile, hint.decimal, context)
        )
        # A type together with a decimal mark says that every cell which looks like a number is one.
        literal = bool(hint.type and hint.decimal)
        format_with = partial(
            _format,
            missing=hint.missing or (),
            legend=self.legend,
            decimal=mark,
            drop_zeros=literal or are_padded_amounts(profile, self.subject),
            cites_notes=self.legend.numbered and not (literal or self._has_negatives_in_brackets()),
            scientific=bool(self.scientific),
            negative=hint.negative or "DR",
        )
        format = format_with(type=type)
        fitting = self._fitting(format)
        digits, decimals = self.scientific or (0, 0)
        units = set()
        for pattern in fitting:
            if number := pattern.number:
                units.add(number.unit)
                if not number.exponent:
                    form = number.forms[mark]
                    digits, decimals = max(digits, form.digits), max(decimals, form.decimals)
        if type == "float":
            digits = decimals = 0
        elif digits + decimals > DECIMAL_DIGITS:
            return self.with_hint(ColumnHint(type="text")).infer(context)
        elif not (hint.type or decimals):
            whole = format_with(type="integer")
            format = whole if all(map(whole.fits, fitting)) else format
        column = replace(
            self.column,
            type=format.type,
            notes=(*notes, *self._scale_notes(fitting, format, context)),
            digits=digits,
            decimals=decimals,
            unit=(min(units) or None) if len(units) == 1 else None,
            decimal=mark if known else None,
        )
        inferred = self._checked(column, format, fitting, len(units) > 1)
        return inferred._replace(other_decimals=alternatives) if alternatives else inferred

    def _scale_notes(self, fitting: set[CellPattern], format: ColumnFormat, context: ConventionContext) -> list[str]:
        numbers = [each.number for each in fitting if each.number]
        shifts = context.grid.formatting.shifts.get(self.position, ())
        notes = {
            SHOWN_PERCENT_NOTE: any(shift > 0 for shift in shifts),
            SHOWN_SCALE_NOTE: any(shift < 0 for shift in shifts),
            IN_FULL_NOTE: any(number.power for number in numbers),
            f"Amounts marked {format.negative} are negative.": any(number.side for number in numbers),
        }
        return [note for note, holds in notes.items() if holds]

    def _has_negatives_in_brackets(self) -> bool:
        return any(each.number and each.number.negate and not each.number.note for each in self.profile.patterns)

    def _dates(self, column: Column, format: ColumnFormat, context: ConventionContext) -> InferredColumn:
        convention = resolve_order(self.profile, self.hint.date_order, context)
        pivot = BIRTH_PIVOT if self.subject == "birth" else YEAR_PIVOT
        hint, notes = self.hint, []
        pivot = pivot if hint.last_year is None else min(max(hint.last_year - 1999, 0), 100)
        if hint.year_offset:
            notes.append(f"Years of the Buddhist era are given less {hint.year_offset}.")
        if any(each.datetime and each.datetime.short_year for each in self.profile.patterns):
            notes.append(f"Two-digit years are read as {1900 + pivot} to {1999 + pivot}.")
        if any(each.datetime and each.datetime.serial for each in self.profile.patterns):
            notes.append("Numbers such as 45366 are read as a spreadsheet's days since 1900, to the nearest second.")
        if format.type == "timestamptz":
            notes.append("Times are given in UTC.")
        column = replace(column, date_order=convention.value if convention.known else None, notes=tuple(notes))
        format = replace(format, order=convention.value, pivot=pivot, year_offset=hint.year_offset or 0)
        if hint.swapped and not hint.within_month:
            format = replace(format, swapped=True)
        elif hint.swapped and format.order in self.profile.trials:
            # A feed remembers the answer, but it holds only for the months that it was given for.
            months = months_of_swapped_dates(self.profile, format.order, context.periods)
            format = replace(format, swapped_into=months.days if months and months.text == hint.within_month else None)
        return self._checked(column, format, self._fitting(format))._replace(other_orders=convention.alternatives)

    def _fitting(self, format: ColumnFormat) -> set[CellPattern]:
        return set(filter(format.fits, self.profile.patterns))

    def _checked(
        self, column: Column, format: ColumnFormat, fitting: Collection[CellPattern], signs_vary: bool = False
    ) -> InferredColumn:
        """Return the plan for a format, noting whether any cell has a mark or may not fit."""
        has_marks, has_misfits = signs_vary, False
        for pattern in self.profile.patterns:
            is_marker = pattern.kind in ("marker", "label")
            if is_marker or pattern.mark:
                has_marks = True
            # Only converting shows whether an extreme number is in range.
            if not (is_marker or pattern in fitting) or (pattern.number and pattern.number.extreme):
                has_misfits = True
        if format.type not in NUMERIC_TYPES and (trial := self.profile.trials.get(format.order)):
            at_limit = format.type == "timestamptz" and (trial.earliest == FIRST_DAY or trial.latest == LAST_DAY)
            has_misfits = has_misfits or at_limit or trial.impossible > 0
        if has_misfits and self.hint.lenient:
            has_marks, has_misfits = True, False
        return InferredColumn(ColumnPlan(self.position, column, format, has_marks), has_misfits)
