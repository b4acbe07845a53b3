"""Which of two deliveries is the newer. Their own periods say so where they can, and otherwise their arrival."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache

from pytheas_core.feeds.names import is_named_as_a_copy
from pytheas_core.feeds.planning.deliveries import Delivery
from pytheas_core.feeds.rows import MICROSECONDS_A_DAY
from pytheas_core.tables import periods_in

# The rows of a year-to-date file start within so many days before it.
_RECENT_DAYS = 400
_FULL_YEAR = re.compile(r"(?:19|20)\d\d")
# A date whose day and month could be either way round. With points between them, the day comes first.
_EITHER_ORDER = re.compile(r"(?<!\d)(?:0?[1-9]|1[0-2])([-/_])(?:0?[1-9]|1[0-2])\1(?:19|20)\d\d(?![-/_]?\d\d[-/_]\d|\d)")
_RANDOM_ID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])[0-9a-f]{12,}")

# The first and the last moment of something, as values that sort.
Span = tuple[str, str] | tuple[float, float]


@lru_cache(maxsize=1 << 14)
def period_in_path(path: str) -> str | None:
    """The period that a file's name gives, or else its folders, as ISO 8601."""
    return sure_period((path.rpartition("/")[2], path))


def sure_period(lines: Iterable[str]) -> str | None:
    """The first period that some lines name beyond doubt, as ISO 8601.

    Files are put in order by it, so "03/01/2026", "Mar-15" and a year inside a random id all count for nothing.
    """
    for line in lines:
        text = _RANDOM_ID.sub(" ", line)
        if _FULL_YEAR.search(text) and not _EITHER_ORDER.search(text) and (periods := periods_in(text)):
            return periods[0].text
    return None


def names_its_period(path: str) -> bool:
    """Whether the path names a month or a day, so that new bytes there are about the same time as the old."""
    return "-" in (period_in_path(path) or "")


def names_its_day(path: str) -> bool:
    """Whether the path names one day."""
    return len(period_in_path(path) or "") == len("2026-03-31")


def are_for_one_period(one: Delivery, other: Delivery) -> bool:
    """Whether two versions at one path are about the same time: the path names it, and nothing in them differs."""
    return names_its_period(one.path) and not order_by_content(one, other, by_rows=False)


def may_be_for_another_time(one: Delivery, other: Delivery) -> bool:
    """Whether equal rows in two deliveries may be the same things at two times, as two months' rents are.

    Their periods differ, or they differ in a date on every row that may be a pay day and not the export's.
    """
    if _may_be_two_pay_days(one, other):
        return True
    # A workbook's sheet for one month is for that month, whatever the workbook is called.
    is_same_sheet = bool(one.part) and one.period == other.period and "-" in (one.period or "")
    return not is_same_sheet and (period_in_path(one.path), one.period) != (period_in_path(other.path), other.period)


def _may_be_two_pay_days(one: Delivery, other: Delivery) -> bool:
    """Whether the dates that stand on every row of each table may be the records' own.

    A name such as "Run date", or a time of day, does not rule that out. Both must also fall on one day, or the rows
    must have recent dates of their own.
    """
    ours, theirs = one.table.exported, other.table.exported
    if ours is None or theirs is None or ours == theirs:
        return False
    looks_like_exports = one.table.profile.has_named_stamp or bool(
        ours % MICROSECONDS_A_DAY or theirs % MICROSECONDS_A_DAY
    )
    has_own_dates = bool(one.table.profile.dates) and not reaches_far_back(one)
    return not (looks_like_exports and (ours // MICROSECONDS_A_DAY == theirs // MICROSECONDS_A_DAY or has_own_dates))


def is_second_download(new: Delivery, other: Delivery) -> bool:
    """Whether a delivery whose rows another has is that one again. Undated rows under another name may be new."""
    has_evidence = (
        new.table.profile.dates or new.period or period_in_path(new.path) or is_named_as_a_copy(new.part or new.path)
    )
    return bool(has_evidence or is_named_as_a_copy(other.part or other.path)) and not may_be_for_another_time(
        new, other
    )


def reaches_far_back(delivery: Delivery) -> bool:
    """Whether the rows' dates start over a year before the file's own time, as dates of birth or of hiring do."""
    table, period = delivery.table, period_in_path(delivery.path) or delivery.period
    named = (date.fromisoformat(_span(period)[0]) - date(1970, 1, 1)).days * MICROSECONDS_A_DAY if period else None
    moment = table.exported or named
    return bool(table.profile.date_column and moment and moment - table.first_date > _RECENT_DAYS * MICROSECONDS_A_DAY)


def order_by_content(one: Delivery, other: Delivery, *, by_rows: bool) -> int:
    """Positive if `one` is the later, negative if `other` is, and 0 if nothing in the files tells.

    `by_rows` lets the dates of the records count, as they do for exports that grow or roll forward.
    """
    if one.ordered_by_arrival and other.ordered_by_arrival:
        return 0
    for ours, theirs in zip(_spans(one), _spans(other), strict=True):
        if ours and theirs and (sign := _compare(ours, theirs)):
            return sign
    ours, theirs = _dates(one), _dates(other)
    return _compare(ours, theirs) if by_rows and ours and theirs else 0


def _spans(delivery: Delivery) -> Iterator[Span | None]:
    """What dates a delivery, the most telling first."""
    periods = [_span(name.partition(" ")[0]) for name in delivery.table.profile.period_names]
    yield max(periods, key=lambda span: span[1], default=None)
    for period in (period_in_path(delivery.path), delivery.period):
        yield _span(period) if period else None
    exported = delivery.table.exported
    yield None if exported is None else (exported, exported)


def _dates(delivery: Delivery) -> Span | None:
    table = delivery.table
    return (table.first_date, table.last_date) if table.profile.date_column else None


def _span(period: str) -> tuple[str, str]:
    """The first and last day of a period. The end of a short month needs no care, since spans are only sorted."""
    first, _, last = period.partition("/")
    last = last or first
    return first + "0000-01-01"[len(first) :], last + "0000-12-31"[len(last) :]


def _compare(one: Span, other: Span) -> int:
    """A span that lies inside the other, and touches neither end, is neither earlier nor later."""
    signs = [(ours > theirs) - (ours < theirs) for ours, theirs in zip(one, other, strict=True)]  # type: ignore[operator]
    return int(sum(signs))
