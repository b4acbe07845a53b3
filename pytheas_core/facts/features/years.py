"""Cast the votes on the year that a number is reported for.

As in a filing's XBRL tags, an opening balance belongs to the year that it closed, and a schedule of future payments
belongs to the year in which it was drawn up.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pytheas_core.facts.features.votes import Vote
from pytheas_core.facts.passage import NumberCell, Passage, PassageRow, Prose, nearest_cell
from pytheas_core.facts.text import DateMention, cues_of, dates_in

_FIRST_OF_JANUARY = re.compile(r"\bjan(?:uary|\.)? 1\b|\b1 jan", re.IGNORECASE)
# The year in "Notes due 2030" or "the 2019 Plan" is part of a name.
_NAME_WITH_YEAR = re.compile(r"\b(?:due|notes?|plan|series|program|bonds?|matur\w+|expir\w+)\b", re.IGNORECASE)
_BALANCE = re.compile(r"balance|outstanding|vested|\b(?:at|as of)\b|equity|reserve", re.IGNORECASE)
# A schedule starts with this many consecutive years, in rising order.
_MIN_SCHEDULE_YEARS = 3
# The sentence that introduces a table is looked for in this many lines above it.
_INTRODUCTION_LINES = 3
# A label that is just a year may have this many characters before it, as "Remainder of 2025" has.
_MAX_YEAR_OFFSET = 13


class _CandidateDate(NamedTuple):
    """A date that may give a number's year, with the feature that says where it was found."""

    feature: str
    date: DateMention
    prose_line: str = ""


class YearVoter:
    """Casts the votes on the years of one passage's numbers."""

    def __init__(self, passage: Passage) -> None:
        rows = passage.rows
        self._corner_date = _latest_date(reversed(passage.corner))
        self._row_dates = {row.number: _latest_date(row.labels) for row in rows}
        headers = dict.fromkeys(cell.header for cell in passage.cells)
        self._header_dates = {header: _latest_date(reversed(header)) for header in headers}
        self._dated_cells = {
            row.number: [cell for cell in row.cells if self._header_dates[cell.header]] for row in rows
        }
        self._schedules = self._find_schedules(passage)
        self._table_dates = list(_prose_dates(passage.prose))
        if (dates := list(filter(None, self._header_dates.values()))) and "header" not in self._schedules:
            self._table_dates.append(_CandidateDate("year last header", max(dates)))
        balances = {
            row.number: date for row in rows if (date := self._row_dates[row.number]) and _is_balance(row, date)
        }
        self._balance_above = _previous_balances(rows, balances)
        self._balance_below = _previous_balances(reversed(rows), balances)

    def votes(self, row: PassageRow, cell: NumberCell) -> list[Vote]:
        """Return the votes on a number's year."""
        label = " ".join(row.labels)
        on_first_of_january = bool(_FIRST_OF_JANUARY.search(label))
        is_opening = on_first_of_january or "opening" in cues_of(label).words
        cell_dates = list(self._cell_dates(row, cell))
        nearest_place = cell_dates[0][0] if cell_dates else "nothing"
        candidates = [_CandidateDate(f"year {place}", date) for place, date in cell_dates] + self._table_dates
        votes = []
        for rank, (feature, date, line) in enumerate(candidates):
            year, features = date.year, [feature, f"{feature} after {nearest_place}"]
            if rank == 0:
                features.append("year nearest")
            # A balance at "the beginning of 2024" closed 2023, but "Opening balance at 1 July 2024" stays in 2024.
            if is_opening and (on_first_of_january or feature != "year row balance"):
                votes.append(Vote(str(year), ("year unshifted", f"{feature} unshifted"), date.quote))
                year -= 1
            votes.append(Vote(str(year), tuple(features), date.quote, line))
        return votes

    def _find_schedules(self, passage: Passage) -> dict[str, DateMention]:
        """Return the first date of a schedule of future years, under "row" or "header" for where its years stand."""
        texts = [
            *(label for row in passage.rows for label in row.labels[:1]),
            *passage.corner,
            *(label for header in self._header_dates for label in header),
            *passage.prose.above[:1],
        ]
        if not any("future" in cues_of(text).words for text in texts):
            return {}
        in_rows = [
            date for row in passage.rows if (date := self._row_dates[row.number]) and _is_bare_year(row.labels[0], date)
        ]
        in_header = list(filter(None, self._header_dates.values()))
        return {
            axis: dates[0]
            for axis, dates in (("row", in_rows), ("header", in_header))
            if [date.year - dates[0].year for date in dates[:_MIN_SCHEDULE_YEARS]] == list(range(_MIN_SCHEDULE_YEARS))
        }

    def _cell_dates(self, row: PassageRow, cell: NumberCell) -> Iterator[tuple[str, DateMention]]:
        """Yield the dates in the table that may apply to a cell, likeliest first, each after its place."""
        in_row, in_header = self._row_dates[row.number], self._header_dates[cell.header]
        is_name = bool(in_row and _NAME_WITH_YEAR.search(" ".join(row.labels)))
        if in_row and _is_balance(row, in_row):
            yield "row balance", in_row
        if in_header and "header" not in self._schedules:
            yield "header", in_header
        if in_row and not is_name and not _is_balance(row, in_row) and "row" not in self._schedules:
            yield "row bare" if _is_bare_year(row.labels[0], in_row) else "row", in_row
        if in_subheader := _latest_date(row.headings):
            yield "group", in_subheader
        if self._corner_date:
            yield "corner", self._corner_date
        if closing := self._balance_below.get(row.number):
            yield "closing balance", closing
        if opening := self._balance_above.get(row.number):
            yield "opening balance", opening
        for first in self._schedules.values():
            yield "before schedule", first._replace(year=first.year - 1)
            yield "start of schedule", first
        beside = nearest_cell(self._dated_cells[row.number], cell.column)
        if not in_header and beside and (date := self._header_dates[beside.header]):
            yield "beside", date
        if in_row and is_name:
            yield "row name", in_row


def _prose_dates(prose: Prose) -> Iterator[_CandidateDate]:
    """Yield the dates in the prose that may apply to the whole table."""
    for line in prose.above[:_INTRODUCTION_LINES]:
        last_sentence = line.rpartition(". ")[2]
        if dates := dates_in(last_sentence):
            yield _CandidateDate("year lead", max(dates), line)
            break
    # A report mentions its own year most often, and seldom gives the day of a later date.
    every_date = [(date, line) for line in (*prose.above, *prose.below, *prose.beyond) for date in dates_in(line)]
    with_day = [(date, line) for date, line in every_date if date.has_day]
    for name, mentions in (("day", with_day), ("mention", every_date)):
        if mentions:
            counts = Counter(date.year for date, _ in mentions)
            commonest = max(mentions, key=lambda mention: (counts[mention[0].year], mention[0].year))
            yield _CandidateDate(f"year usual {name}", *commonest)
            yield _CandidateDate(f"year last {name}", *max(mentions))


def _latest_date(texts: Iterable[str]) -> DateMention | None:
    """Return the latest date in the first text that has one."""
    return next((max(dates) for text in texts if (dates := dates_in(text))), None)


def _is_bare_year(label: str, date: DateMention) -> bool:
    """Return True if a label is little more than its year, as "2025" and "Fiscal 2025" are."""
    offset = label.casefold().find(date.quote.casefold())
    return not date.has_day and 0 <= offset <= _MAX_YEAR_OFFSET and not _NAME_WITH_YEAR.search(label)


def _is_balance(row: PassageRow, date: DateMention) -> bool:
    """Return True if a row gives a balance on a day, as "Balance at 31 March 2024" does."""
    label = " ".join(row.labels)
    return date.has_day and (bool(_BALANCE.search(label)) or label.startswith(date.quote))


def _previous_balances(rows: Iterable[PassageRow], balances: dict[int, DateMention]) -> dict[int, DateMention]:
    """Return, for each row that is not a balance, the date of the last balance that comes before it in `rows`."""
    previous, last = {}, None
    for row in rows:
        if last and row.number not in balances:
            previous[row.number] = last
        last = balances.get(row.number, last)
    return previous
