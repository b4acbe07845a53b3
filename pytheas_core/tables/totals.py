"""Rows that sum other rows. A closing total that adds up is a check and not a record; subtotals are flagged."""

import math
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pytheas_core.discovery.words import TOTAL, fold, has_total_word
from pytheas_core.doubts import Doubt, Option
from pytheas_core.hints import Hints
from pytheas_core.tables.arrays import Integers, string_buffers, to_numpy
from pytheas_core.tables.body import Batch, Body
from pytheas_core.tables.convert import Converted, Plan
from pytheas_core.tables.reading import Total
from pytheas_core.tables.types import NUMBERS

Floats = NDArray[np.float64]
# Why a row may be a total: it says just "Total"; it has such a word among others; it has numbers alone; it comes last.
Sign = Literal["label", "word", "bare", "last"]

# Every word for a total has one of these, in either letter case.
_STEMS = [re.compile(stem) for stem in (rb"tota", rb"sum(?:[^a-z]|me|a[^a-z]|$)", rb"gesamt", rb"overall", rb"somme")]
_LONGEST_LABEL = 100


@dataclass(frozen=True)
class Totals:
    closing: tuple[Total, ...] = ()
    subtotals: tuple[int, ...] = ()
    doubts: tuple[Doubt, ...] = ()


@dataclass
class Candidate:
    row: int
    sign: Sign
    label: str = ""
    # How many of the cells that describe a record it fills.
    described: int = 0
    # Its numbers, with NaN for none.
    values: Floats = field(default_factory=lambda: np.zeros(0))


class Adder:
    def __init__(self, body: Body, plans: Sequence[Plan], labelled: Sequence[int], told: Mapping[int, bool]) -> None:
        """`labelled` has the positions that may hold a label, and `told` is what a person said of some rows."""
        self._body = body
        self._told = told
        self._labelled = labelled
        self._numeric = [plan for plan in plans if plan.format.type in NUMBERS]
        self._others = [plan for plan in plans if plan.format.type not in (*NUMBERS, None)]
        self._describing = [plan.position for plan in self._others or plans[:1]]
        self._steps = np.array([10.0**-plan.column.decimals for plan in self._numeric])

    def find(self) -> Totals:
        tail = self._body.last_batch()
        if not self._numeric or not tail:
            return Totals()
        candidates = {each.row: each for found in self._body.map(self._candidates) for each in found}
        if (last := int(tail.rows[-1])) not in candidates and (named := self._last_row(tail)):
            candidates[last] = named
        return self._judge(list(candidates.values()), tail) if candidates else Totals()

    def _candidates(self, batch: Batch) -> list[Candidate]:
        found = dict.fromkeys(np.flatnonzero(batch.empty_in(self._describing)).tolist(), ("bare", ""))
        for position in reversed(self._labelled):
            places = _places_with_stems(batch.untrimmed(position))
            for place, text in zip(places.tolist(), batch[position].at(places) if len(places) else (), strict=True):
                if len(text) <= _LONGEST_LABEL and has_total_word(text):
                    found[place] = ("label" if fold(text).strip(" :*.") in TOTAL else "word", text)
        if not found:
            return []
        described = sum(batch[position].filled.astype(int) for position in self._describing)
        return [
            Candidate(int(batch.rows[place]), sign, label, int(described[place]))  # type: ignore
            for place, (sign, label) in sorted(found.items())
        ]

    def _last_row(self, tail: Batch) -> Candidate | None:
        """A last row such as "England", under its regions."""
        filled = [plan for plan in self._others if tail[plan.position].filled[-1]]
        if len(filled) != 1 or filled[0].format.type != "text":
            return None
        for plan in self._numeric[:2]:
            values = np.nan_to_num(_floats(tail, plan))
            if values.min() < 0 or values[:-1].sum() <= 1.01 * values[-1]:
                label = tail[filled[0].position].at(np.array([len(tail.rows) - 1]))[0]
                return Candidate(int(tail.rows[-1]), "last", label, 1)
        return None

    def _running_sums(self, candidates: list[Candidate], stops: Integers) -> tuple[Floats, Floats]:
        """For each stop, the sums and then the count of the rows above it that are no candidates; and the largest
        number of each column. Fills in the candidates' values."""
        by_row = {each.row: each for each in candidates}
        rows = np.array(list(by_row))

        def add(batch: Batch) -> tuple[Integers, Floats, Floats]:
            values = np.array([*(_floats(batch, plan) for plan in self._numeric), np.ones(len(batch.rows))]).T
            held = batch.holds(rows)
            for row, own in zip(batch.rows[held].tolist(), values[held], strict=True):
                by_row[row].values = own
            values[held] = 0
            values = np.nan_to_num(values, posinf=0, neginf=0)
            next_stops, starts = np.unique(stops.searchsorted(batch.rows, "right"), return_index=True)
            return next_stops, np.add.reduceat(values, starts), np.abs(values).max(axis=0)

        sums, largest = np.zeros((len(stops) + 1, len(self._numeric) + 1)), np.zeros(len(self._numeric) + 1)
        for next_stops, between, most in self._body.map(add):
            sums[next_stops] += between
            largest = np.maximum(largest, most)
        return sums.cumsum(axis=0), largest[:-1]

    def _judge(self, candidates: list[Candidate], tail: Batch) -> Totals:
        by_row = {each.row: each for each in candidates}
        stops = sorted({*by_row, *self._body.layout.subheaders})
        running, largest = self._running_sums(candidates, np.array(stops))
        ending = bisect_left(tail.rows, max(set(tail.rows[-50:].tolist()) - by_row.keys(), default=0) + 1)
        first_closing = int(tail.rows[ending]) if ending < len(tail.rows) else math.inf

        closing: list[Candidate] = []
        subtotals: list[int] = []
        doubts: list[Doubt] = []
        records = np.zeros(running.shape[1])
        # The sums at which a run of rows may have started: the top, and the latest subheaders and subtotals.
        starts = [records]
        unexplained = False
        for row, plain in zip(stops, running, strict=False):
            above = plain + records
            if not (candidate := by_row.get(row)):
                starts.append(above)
                continue
            whole = self._adds_up(candidate, above)
            part = any(self._adds_up(candidate, above - start) for start in starts[:-30:-1])
            failed = self._failures(candidate, above, largest)
            closes = row >= first_closing
            told = self._told.get(row)
            suspect = candidate.sign == "label" or (candidate.sign == "bare" and len(self._describing) > 1)
            if closes and suspect and failed.any() and (whole or not part) and not unexplained and told is None:
                doubts.append(self._doubt(candidate, above, int(failed.argmax())))
                told = False
            if told or (closes and whole and told is None):
                closing.append(candidate)
            elif candidate.sign == "label" or (candidate.sign != "last" and part) or self._is_sparse(candidate):
                subtotals.append(row)
                starts.append(above)
                unexplained |= not part
            else:
                records = records + np.nan_to_num(candidate.values, posinf=0, neginf=0)
        return Totals(tuple(self._total(each) for each in closing), tuple(subtotals), tuple(doubts))

    def _is_sparse(self, candidate: Candidate) -> bool:
        """ "Total for March" and nothing else but numbers, where a record has much more. "Total Gas" is a supplier."""
        return candidate.sign == "word" and candidate.described <= 1 and len(self._describing) > 3

    def _agree(self, candidate: Candidate, sums: Floats) -> NDArray[np.bool_]:
        values = candidate.values[:-1]
        # Printed figures are rounded, each on its own.
        rounding = np.minimum(self._steps * math.sqrt(sums[-1]), 0.005 * abs(values))
        if candidate.sign != "label":
            rounding = np.minimum(rounding, 0.0001 * abs(values))
        return np.asarray(abs(values - sums[:-1]) <= rounding + 1e-12 * abs(values) + 1e-6 * self._steps)

    def _adds_up(self, candidate: Candidate, sums: Floats) -> bool:
        values, rows = candidate.values[:-1], sums[-1]
        agreeing = values[self._agree(candidate, sums) & (values != 0)]
        if candidate.sign == "label":
            return bool(rows and (len(agreeing) or (not np.nan_to_num(values).any() and not sums[:-1].any())))
        given = np.count_nonzero(np.nan_to_num(values))
        if not len(agreeing) or 2 * len(agreeing) < given:
            return False
        if candidate.described < len(self._describing) - 1:
            return True
        # The more a row looks like a record, the more digits have to agree before chance is ruled out.
        digits = sum(len(f"{abs(value):.12g}".replace(".", "").strip("0")) for value in set(agreeing.tolist()))
        if candidate.sign == "last":
            return bool(rows >= 3 and digits >= 4)
        return bool(rows >= 2 or (candidate.sign == "word" and candidate.described <= 1))

    def _failures(self, candidate: Candidate, sums: Floats, largest: Floats) -> NDArray[np.bool_]:
        """The columns in which a figure is too large to be an average or a rate, and is not the sum either."""
        complete = np.array([not plan.has_marks for plan in self._numeric])
        return np.asarray(~self._agree(candidate, sums) & (abs(candidate.values[:-1]) > largest) & complete)

    def _total(self, candidate: Candidate) -> Total:
        chunk = next(self._body.grid.batches(candidate.row, candidate.row))
        values = {plan.column.name: Converted(Batch.of(chunk)[plan.position], plan).values for plan in self._numeric}
        numbers = {name: each[0].as_py() for name, each in values.items() if not each.null_count}
        return Total(
            candidate.row, candidate.label, {name: f"{Decimal(str(each)):f}" for name, each in numbers.items()}
        )

    def _doubt(self, candidate: Candidate, sums: Floats, index: int) -> Doubt:
        column, row = self._numeric[index].column, candidate.row
        given, added = (f"{each[index]:,.{column.decimals}f}" for each in (candidate.values, sums))
        return Doubt(
            kind="total",
            message=f'Row {row} looks like a total, but gives {given} for "{column.title or column.key}" where the '
            f"rows above add up to {added}. Rows may be missing, or the total may be out of date.",
            rows=(row,),
            column=column.position,
            options=(
                Option("Keep it as a row" + ", flagged in _total" * bool(candidate.label), Hints(totals={row: False})),
                Option("It is a total: leave it out of the rows", Hints(totals={row: True})),
            ),
        )


def _floats(batch: Batch, plan: Plan) -> Floats:
    converted = Converted(batch[plan.position], plan)
    return np.where(converted.valid, to_numpy(converted.values.cast(pa.float64(), safe=False), np.float64), np.nan)


def _places_with_stems(column: pa.Array) -> Integers:
    offsets, data = string_buffers(column)
    lowered = (data | np.uint8(0x20)).tobytes()
    hits = [match.start() for stem in _STEMS for match in stem.finditer(lowered)]
    return np.unique(offsets.searchsorted(hits, "right") - 1)
