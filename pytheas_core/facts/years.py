"""The evidence on the year that a number is reported for.

As in a filing's own tags, an opening balance belongs to the year that it closed, and a schedule of future payments to
the year in which it was drawn up.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from pytheas_core.facts.cues import cues_of
from pytheas_core.facts.passage import Cell, Passage, Row, nearest
from pytheas_core.facts.votes import Tagger, Vote
from pytheas_core.tables.calendar_words import MONTHS

_MONTH = rf"(?:{'|'.join(sorted(MONTHS, key=len, reverse=True))})\.?"
_DATE = re.compile(
    rf"(?P<day>\b(?:{_MONTH} ?\d\d?|\d\d? {_MONTH}),? ?|\b\d\d?[/.]\d\d?[/.])?(?:\b{_MONTH} |\bq[1-4] )?"
    r"(?<![\d$£€])(?<!\d[.,])(?P<year>(?:19|20)\d\d)(?:[-/–]\d\d(?:-\d\d)?)?(?![.,]?[1-9]|[.,]?0\d|0)"
    r"|\bfy? ?(?P<short>[0-3]\d)\b",
    re.IGNORECASE,
)
_NEW_YEAR = re.compile(r"\bjan(?:uary|\.)? 1\b|\b1 jan", re.IGNORECASE)
# The year in "Notes due 2030" or "the 2019 Plan" is part of a name.
_NAMES = re.compile(r"\b(?:due|notes?|plan|series|program|bonds?|matur\w+|expir\w+)\b", re.IGNORECASE)
_BALANCE = re.compile(r"balance|outstanding|vested|\b(?:at|as of)\b|equity|reserve", re.IGNORECASE)


class Date(NamedTuple):
    year: int
    has_day: bool
    quote: str


@lru_cache(maxsize=1 << 12)
def dates_in(text: str) -> tuple[Date, ...]:
    if not re.search(r"(?:19|20)\d\d|[Ff][Yy]? ?\d\d", text):
        return ()
    found = _DATE.finditer(text[:4000])
    return tuple(Date(int(each["year"] or f"20{each['short']}"), bool(each["day"]), each[0]) for each in found)


def latest(texts: Iterable[str]) -> Date | None:
    """The latest date in the first text that has one."""
    return next((max(dates) for text in texts if (dates := dates_in(text))), None)


class Years:
    def __init__(self, passage: Passage, tags: Tagger) -> None:
        rows = passage.rows
        self._corner = latest(reversed(passage.corner))
        self._own = {row.number: latest(row.labels) for row in rows}
        headers = dict.fromkeys(cell.header for cell in passage.cells)
        self._headers = {header: latest(reversed(header)) for header in headers}
        self._dated = {row.number: [cell for cell in row.cells if self._headers[cell.header]] for row in rows}
        labels = [label for row in rows for label in row.labels[:1]]
        around = [
            *labels,
            *passage.corner,
            *(label for header in headers for label in header),
            *passage.prose.above[:1],
        ]
        ahead = any("future" in cues_of(text).words for text in around)
        listed = [date for row in rows if (date := self._own[row.number]) and _is_bare(row.labels[0], date)]
        self._schedules = {
            axis: dates[0]
            for axis, dates in (("row", listed), ("header", [date for date in self._headers.values() if date]))
            if ahead and len(dates) > 2 and [date.year - dates[0].year for date in dates[:3]] == [0, 1, 2]
        }
        self._general = list(self._of_table(passage, tags))
        balances = [(row, date) for row in rows if (date := self._own[row.number]) and _is_balance(row, date)]
        self._before, self._after = _carried(rows, balances), _carried(rows[::-1], balances)

    def votes(self, row: Row, cell: Cell) -> list[Vote]:
        label = " ".join(row.labels)
        opening = "opening" in cues_of(label).words or bool(_NEW_YEAR.search(label))
        found = list(self._of_cell(row, cell))
        nearest = found[0][0] if found else "nothing"
        votes = [(f"year {place}", date, ()) for place, date in found] + self._general
        cast = []
        for rank, (sort, date, more) in enumerate(votes):
            # "Balance at 1 July 2024" has its own date. One at "the beginning of 2024" was struck in 2023.
            shift = opening and not (sort == "year row balance" and not _NEW_YEAR.search(label))
            features = (sort, f"{sort} after {nearest}", *more, *["year nearest"] * (rank == 0))
            if shift:
                cast.append(Vote(str(date.year), ("year unshifted", f"{sort} unshifted"), date.quote))
            cast.append(Vote(str(date.year - shift), features, date.quote))
        return cast

    def _of_cell(self, row: Row, cell: Cell) -> Iterator[tuple[str, Date]]:
        """The dates in the table that bear on a cell, likeliest first."""
        own, header = self._own[row.number], self._headers[cell.header]
        named = bool(own and _NAMES.search(" ".join(row.labels)))
        if own and _is_balance(row, own):
            yield "row balance", own
        if header and "header" not in self._schedules:
            yield "header", header
        if own and not named and not _is_balance(row, own) and "row" not in self._schedules:
            yield "row bare" if _is_bare(row.labels[0], own) else "row", own
        if heading := latest(row.headings):
            yield "group", heading
        if self._corner:
            yield "corner", self._corner
        if after := self._after.get(row.number):
            yield "closing balance", after
        if before := self._before.get(row.number):
            yield "opening balance", before
        for first in self._schedules.values():
            yield "before schedule", first._replace(year=first.year - 1)
            yield "start of schedule", first
        beside = nearest(self._dated[row.number], cell.column)
        if not header and beside and (date := self._headers[beside.header]):
            yield "beside", date
        if own and named:
            yield "row name", own

    def _of_table(self, passage: Passage, tags: Tagger) -> Iterator[tuple[str, Date, tuple[str, ...]]]:
        prose = passage.prose
        lines = [*prose.above, *prose.below, *prose.beyond]
        dated = [(date, line) for line in lines for date in dates_in(line)]
        for line in prose.above[:3]:
            if dates := dates_in(line.rpartition(". ")[2]):
                yield "year lead", max(dates), tags(line, max(dates).quote)
                break
        # A report speaks most of its own date, and seldom gives the day of a later one.
        days = [each for each in dated if each[0].has_day]
        for sort, some in (("day", days), ("mention", dated)):
            if some:
                counts = Counter(date.year for date, _ in some)
                date, line = max(some, key=lambda each: (counts[each[0].year], each[0].year))
                yield f"year usual {sort}", date, tags(line, date.quote)
                date, line = max(some)
                yield f"year last {sort}", date, tags(line, date.quote)
        if headed := [date for date in self._headers.values() if date and "header" not in self._schedules]:
            yield "year last header", max(headed), ()


def _is_bare(label: str, date: Date) -> bool:
    return not date.has_day and label.casefold().find(date.quote.casefold()) in range(14) and not _NAMES.search(label)


def _is_balance(row: Row, date: Date) -> bool:
    label = " ".join(row.labels)
    return date.has_day and (bool(_BALANCE.search(label)) or label.startswith(date.quote))


def _carried(rows: Iterable[Row], balances: list[tuple[Row, Date]]) -> dict[int, Date]:
    """For each row, the date of the last balance that came before it in `rows`."""
    dates = {row.number: date for row, date in balances}
    carried, last = {}, None
    for row in rows:
        if last and row.number not in dates:
            carried[row.number] = last
        last = dates.get(row.number, last)
    return carried
