"""Which type a column is, from its tally and its header. Text loses nothing, so it is the answer whenever values are
codes; but a few slips in a column of amounts or dates do not make it text."""

import re
from collections import Counter
from typing import NamedTuple

import pyarrow as pa

from pytheas_core.hints import ColumnType
from pytheas_core.tables.numbers import Number
from pytheas_core.tables.reading import Column
from pytheas_core.tables.subjects import Subject
from pytheas_core.tables.survey import Tally

NUMBERS = ("integer", "decimal", "float")
DATES = ("date", "timestamp", "timestamptz")
INTEGER_DIGITS, DECIMAL_DIGITS = 18, 38
# Spreadsheets and floats keep 15 digits, so a longer run of digits is an identifier.
LONGEST_COUNT = 15
LONGEST_NUMERIC_CODE = 11

_ARROW_TYPES = {
    None: pa.null(),
    "integer": pa.int64(),
    "float": pa.float64(),
    "date": pa.date32(),
    "time": pa.time64("us"),
    "timestamp": pa.timestamp("us"),
    "timestamptz": pa.timestamp("us", "UTC"),
    "boolean": pa.bool_(),
    "text": pa.string(),
}
_MANGLED = "Some codes are in the form 1.80E+13: a spreadsheet has rounded them, and their digits are not in the file."


class Choice(NamedTuple):
    type: ColumnType | None
    notes: tuple[str, ...] = ()


TEXT = Choice("text")


def arrow_type(column: Column) -> pa.DataType:
    if column.type != "decimal":
        return _ARROW_TYPES[column.type]
    # Warehouses are much quicker with decimals that fit in 64 bits.
    narrow = column.digits + column.decimals <= INTEGER_DIGITS
    return pa.decimal128(INTEGER_DIGITS if narrow else DECIMAL_DIGITS, column.decimals)


def choose_type(tally: Tally, subject: Subject, is_first: bool) -> Choice:
    if not tally.spellings:
        return Choice(None)
    numbers, moments, truths, months = (tally.count(kind) for kind in ("number", "moment", "boolean", "month"))
    values = tally.spellings.total() - tally.count("marker", "label")
    most = max(numbers, moments, truths)
    if tally.is_prose or not most or months > most:
        return Choice("text", ("Months are kept as written, since they have no day.",) * (0 < months == values))
    compact = sum(count for spelling, count in tally.spellings.items() if spelling.number and spelling.moment)
    if moments == most or (subject in ("date", "birth") and compact == numbers > 0):
        choice = _moment_type(tally, subject, values)
        if choice.type != "text" or moments == most:
            return choice
    if numbers == most:
        return _number_type(tally, subject, values, is_first)
    return _boolean_type(tally, values)


def _are_slips(misfits: int, values: int, header_agrees: bool) -> bool:
    """Whether the cells that do not fit are few enough to be mistakes in a typed column."""
    fits = values - misfits
    return misfits <= fits if header_agrees else misfits <= values // 5 or (misfits == 1 and fits > 1)


def _moment_type(tally: Tally, subject: Subject, values: int) -> Choice:
    if tally.too_fine:
        return Choice("text", ("Times are kept as written, since they are finer than a microsecond.",))
    moments = {spelling.moment: count for spelling, count in tally.spellings.items() if spelling.moment}
    about_dates = subject in ("date", "birth")
    # Sort codes and version numbers look like dates with two-digit years.
    lookalike = all(moment.open and moment.short_year and moment.type == "date" for moment in moments)
    unpadded = any(moment.open == "." and moment.spans[0][2] < len("dd.mm.yy") for moment in moments)
    if lookalike and (subject == "code" or (unpadded and not about_dates)):
        return TEXT
    types: Counter[ColumnType] = Counter()
    for moment, count in moments.items():
        types[moment.type] += count
    if types["timestamp"] and types["timestamp"] >= types["timestamptz"]:
        # Spreadsheets leave midnight out.
        types["timestamp"] += types.pop("date", 0)
    type, fits = types.most_common(1)[0]
    impossible = min(trial.impossible for trial in tally.trials.values())
    # Dates in both orders are a question for a person, however many there are of each.
    if tally.order_matters and not lookalike:
        impossible = 0
    about_dates |= fits < types.total() == values and not impossible
    return Choice(type) if _are_slips(values - fits + impossible, values, about_dates and type != "time") else TEXT


def _boolean_type(tally: Tally, values: int) -> Choice:
    truths = [spelling for spelling in tally.spellings if spelling.kind == "boolean"]
    misfits = values - tally.count("boolean")
    if any(spelling.answer for spelling in truths):
        # "No" alone may be Norway, and "n/a" beside "yes" is a third answer.
        closed = tally.count("boolean") == tally.spellings.total() - tally.count("label")
        return Choice("boolean") if closed and len({spelling.truth for spelling in truths}) == 2 else TEXT
    return Choice("boolean") if misfits <= values // 20 else TEXT


def _number_type(tally: Tally, subject: Subject, values: int, is_first: bool) -> Choice:
    numbers = {spelling.number: count for spelling, count in tally.spellings.items() if spelling.number}
    if _are_mangled_codes(numbers, subject):
        return Choice("text", (_MANGLED,))
    # "12 (3)" on most rows is two numbers, and not a number with a footnote.
    paired = sum(count for spelling, count in tally.spellings.items() if "9" in spelling.mark)
    if paired > max(2, values // 2):
        return TEXT
    whole = all(number.bare or number.padded or looks_like_code(number) for number in numbers)
    misfits = values - sum(count for number, count in numbers.items() if not looks_like_code(number))
    widths = {size(number)[0] for number in numbers}
    if subject == "code" and not any(number.unit for number in numbers):
        signed = all(number.bare or _is_plain_integer(number) for number in numbers)
        plain = signed and not misfits and not tally.count("marker") and not any(each.mark for each in tally.spellings)
        return Choice("integer") if plain and max(widths) <= LONGEST_NUMERIC_CODE else TEXT
    if whole and subject != "amount":
        if any(map(looks_like_code, numbers)) or max(widths) > LONGEST_COUNT:
            return TEXT
        # Whole numbers among words are references or labels, unless they vary as counts do and the words are rare.
        if misfits and (is_first or len(widths) == 1 or misfits > max(values // 50, values > 7)):
            return TEXT
    elif not _are_slips(misfits, values, subject == "amount"):
        return TEXT
    return _narrowest([number for number in numbers if not looks_like_code(number)])


def _narrowest(numbers: list[Number]) -> Choice:
    if any(number.exponent for number in numbers):
        return Choice("float")
    digits, decimals = (max(each) for each in zip(*map(size, numbers), strict=True))
    if digits + decimals > DECIMAL_DIGITS:
        return Choice("text", (f"Numbers are kept as written, since they need over {DECIMAL_DIGITS} digits.",))
    # Whether these are whole is settled later, with the decimal mark.
    return Choice("decimal")


def size(number: Number) -> tuple[int, int]:
    """The most digits before and after the mark, in any reading."""
    forms = number.forms.values()
    return max(form.digits for form in forms), max(form.decimals for form in forms)


def looks_like_code(number: Number) -> bool:
    """A value such as 007 or 1E5, whose spelling a number would lose."""
    return number.padded or (number.exponent[1:].isdigit() and not size(number)[1])


def _is_plain_integer(number: Number) -> bool:
    return all(re.fullmatch(rb"-9+", form.template) for form in number.forms.values())


def _are_mangled_codes(numbers: dict[Number, int], subject: Subject) -> bool:
    rounded = [number for number in numbers if number.exponent.upper() == "E+99"]
    others = [number for number in numbers if number.exponent.upper() != "E+99"]
    if not rounded or subject == "amount":
        return False
    return subject == "code" or (bool(others) and all(number.bare for number in others))
