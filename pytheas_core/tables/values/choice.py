"""Which type a column is, from its tally and its header. Text loses nothing, so it is the answer whenever values are
codes; but a few slips in a column of amounts or dates do not make it text."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, get_args

from pytheas_core.hints import ColumnType
from pytheas_core.tables.types import DECIMAL_DIGITS
from pytheas_core.tables.values.numbers import Number
from pytheas_core.tables.values.spellings import Kind
from pytheas_core.tables.values.subjects import DATED, Subject
from pytheas_core.tables.values.survey import Tally

# Spreadsheets and floats keep 15 digits, so a longer run of digits is an identifier.
LONGEST_COUNT = 15
LONGEST_NUMERIC_CODE = 11

_NO_KINDS: dict[Kind, int] = dict.fromkeys(get_args(Kind), 0)
_MANGLED = "Some codes are in the form 1.80E+13: a spreadsheet has rounded them, and their digits are not in the file."
_TOO_LONG = "Numbers are kept as written, since no type holds all their digits."


class Choice(NamedTuple):
    type: ColumnType | None
    notes: tuple[str, ...] = ()


TEXT, DECIMAL = Choice("text"), Choice("decimal")


def choose_type(tally: Tally, subject: Subject, is_first: bool) -> Choice:
    if not tally.spellings:
        return Choice(None)
    kinds, may_be_dates = _NO_KINDS.copy(), False
    for spelling, count in tally.spellings.items():
        kinds[spelling.kind] += count
        if spelling.number and spelling.moment:
            may_be_dates = True
    numbers, moments, truths, months = kinds["number"], kinds["moment"], kinds["boolean"], kinds["month"]
    values = sum(kinds.values()) - kinds["marker"] - kinds["label"]
    most = max(numbers, moments, truths)
    if tally.is_prose or not most or months > most:
        return Choice("text", ("Months are kept as written, since they have no day.",) * (0 < months == values))
    if moments == most or may_be_dates:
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
    about_dates = subject in DATED
    # Sort codes and version numbers look like dates with two-digit years.
    lookalike = all(moment.open and moment.short_year and moment.type == "date" for moment in moments)
    unpadded = any(moment.open == "." and moment.spans[0][2] < len("dd.mm.yy") for moment in moments)
    if lookalike and (subject in ("code", "numbered") or (unpadded and not about_dates)):
        return TEXT
    types: Counter[ColumnType] = Counter()
    for moment, count in moments.items():
        types[moment.type] += count
    if types["timestamp"] and types["timestamp"] >= types["timestamptz"]:
        # Spreadsheets leave midnight out.
        types["timestamp"] += types.pop("date", 0)
    type, fits = types.most_common(1)[0]
    # A length of 3:45 or a ratio of 1:50 is no time of day.
    if type == "time" and subject in ("length", "amount", "code", "numbered"):
        return TEXT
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
    numbers: dict[Number, int] = {}
    noted = 0
    for spelling, count in tally.spellings.items():
        if spelling.number:
            numbers[spelling.number] = count
        if "9" in spelling.mark:
            noted += count
    if _are_mangled_codes(numbers, subject):
        return Choice("text", (_MANGLED,))
    # "12 (3)" on most rows is two numbers, and not a number with a footnote.
    if noted > max(2, values // 2):
        return TEXT
    if subject != "amount" and all(number.address or number.note for number in numbers):
        return TEXT
    codes = {number for number in numbers if number.like_code}
    if codes and are_padded_amounts(tally, subject):
        codes = set()
    fitting = {number: count for number, count in numbers.items() if number not in codes} if codes else numbers
    misfits = values - sum(fitting.values())
    whole = all(number.bare for number in fitting)
    numbered = subject == "numbered" and (whole or (misfits and _are_mostly_bare(numbers)))
    if (subject == "code" or numbered) and not any(map(_is_measured, numbers)):
        plain = not (misfits or tally.count("marker") or any(spelling.mark for spelling in tally.spellings))
        short = all((number.bare or number.signed) and number.digits <= LONGEST_NUMERIC_CODE for number in numbers)
        return DECIMAL if plain and short else TEXT
    if whole and subject != "amount":
        widths = {number.digits for number in numbers}
        if codes or max(widths) > LONGEST_COUNT:
            return TEXT
        # Whole numbers among words are references or labels, unless they vary as counts do and the words are rare.
        if misfits and (is_first or len(widths) == 1 or misfits > max(values // 50, values > 7)):
            return TEXT
    elif misfits and not _are_slips(misfits, values, subject == "amount"):
        return TEXT
    return _narrowest(fitting)


def _narrowest(numbers: Iterable[Number]) -> Choice:
    digits, decimals, exponents = 0, 0, False
    for number in numbers:
        if number.digits > digits:
            digits = number.digits
        if number.decimals > decimals:
            decimals = number.decimals
        if number.exponent:
            exponents = True
    if not (digits or decimals):
        return TEXT
    if exponents:
        return Choice("float") if digits <= LONGEST_COUNT + 1 else Choice("text", (_TOO_LONG,))
    # Whether these are whole is settled later, with the decimal mark.
    return DECIMAL if digits + decimals <= DECIMAL_DIGITS else Choice("text", (_TOO_LONG,))


def _are_mostly_bare(numbers: dict[Number, int]) -> bool:
    return 2 * sum(count for number, count in numbers.items() if number.bare) > sum(numbers.values())


def are_padded_amounts(tally: Tally, subject: Subject) -> bool:
    """Whether leading zeros only fill a fixed width, as in 000125.50."""
    return subject == "amount" and all(
        each.number.decimals for each in tally.spellings if each.number and each.number.like_code
    )


def _is_measured(number: Number) -> bool:
    return bool(number.unit) or (number.decimals == 2 and any(form.grouped for form in number.forms.values()))


def _are_mangled_codes(numbers: dict[Number, int], subject: Subject) -> bool:
    rounded = {number for number in numbers if number.exponent in ("E+99", "e+99")}
    if not rounded or subject == "amount":
        return False
    others = [number for number in numbers if number not in rounded]
    return subject in ("code", "numbered") or (bool(others) and all(number.bare for number in others))
