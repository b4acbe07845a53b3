"""Choose a column's type from its profile and its header.

Text loses nothing, so it is chosen whenever the values may be codes. But a few typos in a column of amounts or dates do
not make it text: they raise a doubt later.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, get_args

from pytheas_core.model import DECIMAL_DIGITS, ColumnType
from pytheas_core.tables.values.numbers import NumberPattern
from pytheas_core.tables.values.patterns import CellKind
from pytheas_core.tables.values.profile import ColumnProfile
from pytheas_core.tables.values.subjects import DATE_SUBJECTS, Subject

# Spreadsheets and floats keep 15 digits, so a longer run of digits is an identifier.
MAX_COUNT_DIGITS = 15
# A spreadsheet shows a longer code as 1.23E+11, so such codes are safer as text.
MAX_NUMERIC_CODE_DIGITS = 11
# At most one value in this many may be a typo. The bar is higher where the values could as well be labels.
_VALUES_PER_TYPO, _BOOLEANS_PER_TYPO, _INTEGERS_PER_TYPO = 5, 20, 50
# A column of whole numbers needs this many values before one word among them counts as a typo.
_MIN_INTEGERS_FOR_TYPO = 8
_MAX_FOOTNOTE_STARS = 3

_NO_KINDS: dict[CellKind, int] = dict.fromkeys(get_args(CellKind), 0)
_ROUNDED_CODES_NOTE = (
    "Some codes are in the form 1.80E+13: a spreadsheet has rounded them, and their digits are not in the file."
)
_TOO_LONG_NOTE = "Numbers are kept as written, since no type holds all their digits."


class TypeChoice(NamedTuple):
    """A column's type, or None if it has no value, and the notes that explain the choice to a reader."""

    type: ColumnType | None
    notes: tuple[str, ...] = ()


TEXT, DECIMAL = TypeChoice("text"), TypeChoice("decimal")


def choose_type(profile: ColumnProfile, subject: Subject, is_first: bool) -> TypeChoice:
    """Return the type that suits most of a column's values. `is_first` marks the table's first column."""
    if not profile.patterns:
        return TypeChoice(None)
    kinds, may_be_dates = _NO_KINDS.copy(), False
    for pattern, count in profile.patterns.items():
        kinds[pattern.kind] += count
        if pattern.number and pattern.datetime:
            may_be_dates = True
    numbers, datetimes, truths, months = kinds["number"], kinds["datetime"], kinds["boolean"], kinds["month"]
    values = sum(kinds.values()) - kinds["marker"] - kinds["label"]
    most = max(numbers, datetimes, truths)
    if profile.is_prose or not most or months > most:
        return TypeChoice("text", ("Months are kept as written, since they have no day.",) * (0 < months == values))
    if datetimes == most or may_be_dates:
        choice = _datetime_type(profile, subject, values)
        if choice.type != "text" or datetimes == most:
            return choice
    if numbers == most:
        return _number_type(profile, subject, values, is_first)
    return _boolean_type(profile, values)


def _are_typos(misfits: int, values: int, header_agrees: bool) -> bool:
    """Return whether the cells that do not fit are few enough to be mistakes in a typed column."""
    fits = values - misfits
    return misfits <= fits if header_agrees else misfits <= values // _VALUES_PER_TYPO or (misfits == 1 and fits > 1)


def _datetime_type(profile: ColumnProfile, subject: Subject, values: int) -> TypeChoice:
    if profile.too_fine:
        return TypeChoice("text", ("Times are kept as written, since they are finer than a microsecond.",))
    datetimes = {pattern.datetime: count for pattern, count in profile.patterns.items() if pattern.datetime}
    about_dates = subject in DATE_SUBJECTS
    # Sort codes and version numbers look like dates with two-digit years.
    lookalike = all(
        datetime.ambiguous_separator and datetime.short_year and datetime.type == "date" for datetime in datetimes
    )
    unpadded = any(
        datetime.ambiguous_separator == "." and datetime.spans[0][2] < len("dd.mm.yy") for datetime in datetimes
    )
    if lookalike and (subject in ("code", "numbered") or (unpadded and not about_dates)):
        return TEXT
    types: Counter[ColumnType] = Counter()
    for datetime, count in datetimes.items():
        types[datetime.type] += count
    if types["timestamp"] and types["timestamp"] >= types["timestamptz"]:
        # Spreadsheets leave midnight out.
        types["timestamp"] += types.pop("date", 0)
    type, fits = types.most_common(1)[0]
    # A length of 3:45 or a ratio of 1:50 is no time of day.
    if type == "time" and subject in ("length", "amount", "code", "numbered"):
        return TEXT
    impossible = min(trial.impossible for trial in profile.trials.values())
    # Dates in both orders are a question for a person, however many there are of each.
    if profile.order_matters and not lookalike:
        impossible = 0
    about_dates |= fits < types.total() == values and not impossible
    return TypeChoice(type) if _are_typos(values - fits + impossible, values, about_dates and type != "time") else TEXT


def _boolean_type(profile: ColumnProfile, values: int) -> TypeChoice:
    truths = [pattern for pattern in profile.patterns if pattern.kind == "boolean"]
    misfits = values - profile.count("boolean")
    if any(pattern.answer for pattern in truths):
        # "No" alone may be Norway, and "n/a" beside "yes" is a third answer.
        closed = profile.count("boolean") == profile.patterns.total() - profile.count("label")
        return TypeChoice("boolean") if closed and len({pattern.truth for pattern in truths}) == 2 else TEXT
    return TypeChoice("boolean") if misfits <= values // _BOOLEANS_PER_TYPO else TEXT


def _number_type(profile: ColumnProfile, subject: Subject, values: int, is_first: bool) -> TypeChoice:
    """Return the type of a column that is mostly numbers, which is text if they look like codes."""
    numbers: dict[NumberPattern, int] = {}
    noted = 0
    for pattern, count in profile.patterns.items():
        if pattern.number:
            numbers[pattern.number] = count
        if "9" in pattern.mark:
            noted += count
    if _are_rounded_codes(numbers, subject):
        return TypeChoice("text", (_ROUNDED_CODES_NOTE,))
    # "12 (3)" on most rows is two numbers, and not a number with a footnote.
    if noted > max(2, values // 2):
        return TEXT
    if _are_masked(profile, values):
        return TEXT
    # "1." and "2." number a list.
    if subject != "amount" and 2 * sum(count for number, count in numbers.items() if number.pointed) > values:
        return TEXT
    if subject != "amount" and all(number.address or number.note for number in numbers):
        return TEXT
    codes = {number for number in numbers if number.like_code}
    if codes and are_padded_amounts(profile, subject):
        codes = set()
    fitting = {number: count for number, count in numbers.items() if number not in codes} if codes else numbers
    misfits = values - sum(fitting.values())
    whole = all(number.bare for number in fitting)
    numbered = subject == "numbered" and (whole or (misfits and _are_mostly_bare(numbers)))
    if (subject == "code" or numbered) and not any(map(_is_measured, numbers)):
        plain = not (misfits or profile.count("marker") or any(pattern.mark for pattern in profile.patterns))
        short = all((number.bare or number.signed) and number.digits <= MAX_NUMERIC_CODE_DIGITS for number in numbers)
        return DECIMAL if plain and short else TEXT
    if whole and subject != "amount":
        widths = {number.digits for number in numbers}
        if codes or max(widths) > MAX_COUNT_DIGITS:
            return TEXT
        # Whole numbers among words are references or labels, unless they vary as counts do and the words are rare.
        allowed = max(values // _INTEGERS_PER_TYPO, values >= _MIN_INTEGERS_FOR_TYPO)
        if misfits and (is_first or len(widths) == 1 or misfits > allowed):
            return TEXT
    elif misfits and not _are_typos(misfits, values, subject == "amount"):
        return TEXT
    return _narrowest(fitting)


def _narrowest(numbers: Iterable[NumberPattern]) -> TypeChoice:
    """Return the most exact type that holds all these numbers."""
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
        return TypeChoice("float") if digits <= MAX_COUNT_DIGITS + 1 else TypeChoice("text", (_TOO_LONG_NOTE,))
    # Whether these are whole is settled later, with the decimal mark.
    return DECIMAL if digits + decimals <= DECIMAL_DIGITS else TypeChoice("text", (_TOO_LONG_NOTE,))


def _are_masked(profile: ColumnProfile, values: int) -> bool:
    """Return whether stars hide the other digits of a card or an account, as in "**** 4417", and mark no footnote."""
    starred = {
        pattern: count
        for pattern, count in profile.patterns.items()
        if "*" in pattern.mark and pattern.number and not pattern.number.decimals
    }
    return any(each.mark.count("*") > _MAX_FOOTNOTE_STARS for each in starred) or (
        values > 1 and sum(starred.values()) == values
    )


def _are_mostly_bare(numbers: dict[NumberPattern, int]) -> bool:
    return 2 * sum(count for number, count in numbers.items() if number.bare) > sum(numbers.values())


def are_padded_amounts(profile: ColumnProfile, subject: Subject) -> bool:
    """Return whether leading zeros only fill a fixed width, as in 000125.50."""
    return subject == "amount" and all(
        each.number.decimals for each in profile.patterns if each.number and each.number.like_code
    )


def _is_measured(number: NumberPattern) -> bool:
    """Return whether a number is plainly an amount: it has a unit, or is written as 1,250.00 is."""
    return bool(number.unit) or (number.decimals == 2 and any(form.grouped for form in number.forms.values()))


def _are_rounded_codes(numbers: dict[NumberPattern, int], subject: Subject) -> bool:
    """Return whether values such as 1.80E+13 are long codes that a spreadsheet has rounded."""
    rounded = {number for number in numbers if number.exponent in ("E+99", "e+99")}
    if not rounded or subject == "amount":
        return False
    others = [number for number in numbers if number not in rounded]
    return subject in ("code", "numbered") or (bool(others) and all(number.bare for number in others))
