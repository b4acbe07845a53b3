"""Parse the shapes of dates and times, and convert the cells that have those shapes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from pytheas_core.arrays import Integers, Mask, byte_windows
from pytheas_core.discovery import fold
from pytheas_core.model import DateOrder
from pytheas_core.tables.calendar_words import MONTHS, WEEKDAYS
from pytheas_core.tables.cells import ZERO, ColumnCells

DatetimeType = Literal["date", "time", "timestamp", "timestamptz"]
# The name of each field, with its start and stop in bytes.
FieldSpans = tuple[tuple[str, int, int], ...]

# Two-digit years below the pivot are 20xx, and the others 19xx.
YEAR_PIVOT = 50
# The years of the Buddhist era, which Thailand uses, that are 1857 to 2156 in ours.
BUDDHIST_YEARS, BUDDHIST_OFFSET = range(2400, 2700), 543
MICROSECONDS_A_DAY = 86_400_000_000
# The start of year 1 and the end of year 9999, in days since 1970. Not every warehouse can store a time beyond them.
FIRST_DAY, LAST_DAY = -719_162, 2_932_896

_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<year>\d{4}|\d\d)"
_NAME, _ORDINAL = r"(?P<name>[^\W\d_]{3,10})\.?", r"(?:st|nd|rd|th|er|\.)?"
_WEEKDAY = r"(?:(?P<weekday>[^\W\d_]{2,10})\.?,?\s+)??"
_DATES = [
    re.compile(rf"{_WEEKDAY}{pattern}(?!\d)", re.IGNORECASE)
    for pattern in (
        rf"(?P<year>\d{{4}})(?P<gap>[-/.]) ?{_MONTH}(?P=gap) ?{_DAY}\.?",
        rf"{_DAY}(?P<open>[-/.]) ?{_MONTH}(?P=open) ?{_YEAR}(?:(?<=\d{{4}})\.)?",
        rf"{_DAY}{_ORDINAL}(?:\s+(?:de|of))?[-/\s]*{_NAME}(?:\s+de)?[-/,\s]*{_YEAR}",
        rf"{_NAME}[-/\s]*{_DAY}{_ORDINAL}[-/,\s]+{_YEAR}",
        rf"(?P<year>\d{{4}})[-/\s]{_NAME}[-/\s]{_DAY}",
        rf"(?P<year>\d{{4}})[年년] ?{_MONTH}[月월] ?{_DAY}[日일]",
    )
]
_BEFORE_TIME = re.compile(r"T|,?\s+(?:at\s+)?|:", re.IGNORECASE)
_TIME = re.compile(
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,6})(?P<finer>\d{1,3})?)?)?"
    r"|(?=\s?[ap]\.?m))(?:\s?(?P<half>[ap])\.?m\.?)?"
    r"(?P<zone>\s?(?:Z|UTC|GMT)?(?:(?P<side>[-+])(?P<zone_hours>\d\d)(?::?(?P<zone_minutes>\d\d))?)?(?: UTC)?)",
    re.IGNORECASE,
)
_MONTH_ONLY = re.compile(rf"{_NAME}[-/\s']*{_YEAR}")
_FIELDS = ("year", "month", "day", "hour", "minute", "second", "fraction", "finer", "zone_hours", "zone_minutes")

# The decimal places to which fractions are read.
_PLACES = {"fraction": 6, "day_part": 9}
# A spreadsheet's numbers for the days of 1970, and of 1982 to 2064. Others are more likely to be something else.
_SERIAL_EPOCH, _SERIALS = 25_569, (30_000, 60_000)
# No time zone is further from UTC.
_MAX_OFFSET_HOURS = 14


@dataclass(frozen=True, eq=False)
class DatetimePattern:
    """How to read a date or time from the cells of one shape."""

    type: DatetimeType
    # Where each field's digits lie, in bytes. An ambiguous date is laid out as if the day came first.
    spans: FieldSpans
    # A month given by name.
    month: int = 0
    # The separator of a date in figures that could have its day or its month first.
    ambiguous_separator: str = ""
    short_year: bool = False
    dayless: bool = False
    # A spreadsheet's count of days, with any time as a part of a day.
    serial: bool = False
    # "a" or "p" on the twelve-hour clock.
    half: str = ""
    # Whether the offset from UTC is negative.
    west: bool = False


def parse_datetime(shape: str) -> DatetimePattern | None:
    """Return the pattern of a shape that is a date, a time or both, and otherwise None."""
    if any(character.isdigit() and not character.isascii() for character in shape):
        return None
    date = next((match for pattern in _DATES if (match := pattern.match(shape)) and _known_words(match)), None)
    time = None
    if not date or date.end() < len(shape):
        gap = _BEFORE_TIME.match(shape, date.end()) if date else None
        time = _TIME.fullmatch(shape, gap.end() if gap else 0)
        if not time or (time["zone"] and not date):
            return None
    found = (date.groupdict() if date else {}) | (time.groupdict() if time else {})
    spans = tuple(
        (field, start := len(shape[: match.start(field)].encode()), start + len(match[field]))
        for match in (date, time)
        for field in _FIELDS
        if match and match.groupdict().get(field)
    )
    return DatetimePattern(
        "date" if not time else "time" if not date else "timestamptz" if time["zone"] else "timestamp",
        spans,
        month=MONTHS.get(fold(found.get("name") or ""), 0),
        ambiguous_separator=found.get("open") or "",
        short_year=len(found.get("year") or "") == 2,
        half=(found.get("half") or "").lower(),
        west=found.get("side") == "-",
    )


def parse_bare_date(shape: str) -> DatetimePattern | None:
    """Return the pattern of a date in digits alone, such as 20240315 or 45366, and otherwise None.

    Use it only for a column that is known to hold dates, since these are numbers anywhere else.
    """
    if shape == "99999999":
        return DatetimePattern("date", (("year", 0, 4), ("month", 4, 6), ("day", 6, 8)))
    if shape == "99999":
        return DatetimePattern("date", (("serial", 0, 5),), serial=True)
    if re.fullmatch(r"9{5}[.,]9+", shape):
        return DatetimePattern("timestamp", (("serial", 0, 5), ("day_part", 6, min(len(shape), 15))), serial=True)
    return None


def parse_month(shape: str) -> DatetimePattern | None:
    """Return the pattern that reads a month such as "May-10" as its first day, and otherwise None."""
    if not (match := _MONTH_ONLY.fullmatch(shape)) or not _known_words(match) or not match["year"].isascii():
        return None
    start, digits = len(shape[: match.start("year")].encode()), len(match["year"])
    spans = (("year", start, start + digits),)
    return DatetimePattern("date", spans, month=MONTHS[fold(match["name"])], short_year=digits == 2, dayless=True)


def _known_words(match: re.Match[str]) -> bool:
    name, weekday = match.groupdict().get("name"), match.groupdict().get("weekday")
    return (not name or fold(name) in MONTHS) and (not weekday or fold(weekday) in WEEKDAYS)


class DatetimeFields:
    """The year, hour and other fields of each cell, as written. It takes one pattern for each shape."""

    def __init__(self, cells: ColumnCells, datetimes: Sequence[DatetimePattern | None]) -> None:
        self._cells = cells
        self._datetimes = datetimes
        self._values: dict[str, Integers] = defaultdict(lambda: np.zeros(len(cells), np.int32))
        layouts = [datetime.spans if datetime else () for datetime in datetimes]
        for spans in set(layouts) - {()}:
            alone = len(set(layouts)) == 1
            rows = slice(None) if alone else np.flatnonzero(cells.spread([each == spans for each in layouts]))
            self._read(spans, rows)

    def _read(self, spans: FieldSpans, rows: slice | Integers) -> None:
        """Read the fields of the cells at `rows`, which all have their digits at `spans`."""
        data, width = self._cells.data, max(stop for _, _, stop in spans)
        if not isinstance(rows, slice) or len(data) != width * len(self._cells):
            data = byte_windows(data, self._cells.offsets[:-1][rows], width).ravel()
        digits = data - ZERO
        # At each place, the number that two digits from there make.
        pairs = digits * np.uint8(10)
        pairs[:-1] += digits[1:]
        for field, start, stop in spans:
            odd = (stop - start) % 2
            value = (digits if odd else pairs)[start::width].astype(np.int32)
            for place in range(start + 2 - odd, stop, 2):
                value *= 100
                value += pairs[place::width]
            self._values[field][rows] = value * 10 ** (_PLACES[field] - stop + start) if field in _PLACES else value

    def _where(self, trait: str, wanted: object = None) -> Mask | None:
        """Return a mask of the cells whose pattern has an attribute set, or None if there are none."""
        values = [getattr(datetime, trait, None) for datetime in self._datetimes]
        flags = [bool(value) if wanted is None else value == wanted for value in values]
        return self._cells.spread(flags) if any(flags) else None

    def days(
        self, order: DateOrder, pivot: int = YEAR_PIVOT, swapped: bool = False, year_offset: int = 0
    ) -> tuple[Integers, Mask]:
        """Return each date in days since 1970, and a mask of the dates that are in the calendar."""
        year, month, day = (self._values[field] for field in ("year", "month", "day"))
        short = self._where("short_year")
        if self._where("month") is not None:
            month = month + self._cells.spread(
                [datetime.month if datetime else 0 for datetime in self._datetimes], np.int32
            )
        if (dayless := self._where("dayless")) is not None:
            day = day + dayless
        if swapped and (ambiguous := self._where("ambiguous_separator")) is not None:
            month, day = np.where(ambiguous, month, day), np.where(ambiguous, day, month)
        elif swapped:
            month, day = day, month
        if order != "dmy" and (ambiguous := self._where("ambiguous_separator")) is not None:
            if order == "mdy":
                month, day = np.where(ambiguous, day, month), np.where(ambiguous, month, day)
            elif short is not None:
                year, day = np.where(ambiguous & short, day, year), np.where(ambiguous & short, year, day)
                day = np.where(ambiguous & ~short, 0, day)
            else:
                day = np.where(ambiguous, 0, day)
        if short is not None:
            year = year + short * np.where(year < pivot, np.int32(2000), np.int32(1900))
        if year_offset:
            # A feed may go over to our years, and an end date may be 9999.
            year = year - np.int32(year_offset) * ((year >= BUDDHIST_YEARS.start) & (year < BUDDHIST_YEARS.stop))
        starts, lengths = _calendar()
        months = (year * 12 + month - 1).astype(np.intp)
        valid = (year > 0) & (month > 0) & (month <= 12) & (day > 0) & (day <= lengths.take(months, mode="clip"))
        days = starts.take(months, mode="clip") + (day - 1)
        if (counted := self._where("serial")) is not None:
            serial = self._values["serial"]
            days = np.where(counted, serial - _SERIAL_EPOCH, days)
            valid |= (_SERIALS[0] <= serial) & (serial < _SERIALS[1])
        return days, valid

    def clock(self) -> tuple[Integers, Mask]:
        """Return each time in microseconds since midnight, less any UTC offset, and a mask of valid times."""
        values = self._values
        hour, minute, second = values["hour"], values["minute"], values["second"]
        valid = (hour < 24) & (minute < 60) & (second < 60)
        if (halved := self._where("half")) is not None:
            afternoon = self._where("half", "p")
            # "13:05 PM" is plain enough, and "13:05 AM" is not.
            valid &= ~halved | (hour <= 12) | (False if afternoon is None else afternoon)
            hour = np.where(halved, hour % 12, hour) + (0 if afternoon is None else 12 * afternoon)
        if "day_part" in values:
            second = second + np.rint(values["day_part"] * 86_400e-9).astype(np.int32)
        minutes = hour * 60 + minute
        if "zone_hours" in values:
            valid &= (values["zone_hours"] <= _MAX_OFFSET_HOURS) & (values["zone_minutes"] < 60)
            offset, west = values["zone_hours"] * 60 + values["zone_minutes"], self._where("west")
            minutes = minutes - (offset if west is None else np.where(west, -offset, offset))
        return (minutes * 60 + second).astype(np.int64) * 1_000_000 + values["fraction"], valid & ~self.too_fine()

    def too_fine(self) -> Mask:
        """Return a mask of the times with a fraction of a microsecond, which no warehouse keeps."""
        return np.not_equal(self._values["finer"], 0)


def swap_into(days: Integers, first: int, last: int) -> Integers:
    """Return dates, in days since 1970, with the day and month swapped where only that puts them in a range."""
    starts, _ = _calendar()
    months = starts.searchsorted(days, "right") - 1
    day, month = days - starts[months], months % 12
    swapped = (starts.take(months - month + day, mode="clip") + month).astype(days.dtype)
    moves = ((days < first) | (days > last)) & (day < 12) & (first <= swapped) & (swapped <= last)
    return np.where(moves, swapped, days)


@cache
def _calendar() -> tuple[Integers, Integers]:
    """Return the first day and the length of every month of the years 0 to 9999."""
    cycle = np.arange("0000-01", "0400-02", dtype="datetime64[M]").astype("datetime64[D]").astype(np.int32)
    lengths = np.tile(np.diff(cycle), 25)
    return np.cumsum(lengths, dtype=np.int32) - lengths + cycle[0], lengths
