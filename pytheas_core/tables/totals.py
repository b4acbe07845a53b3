"""Rows that sum other rows. A closing total that adds up is a check and not a record; subtotals are flagged."""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pytheas_core.doubts import Doubt, Option
from pytheas_core.hints import Hints
from pytheas_core.reading.arrays import Integers, Mask, to_numpy
from pytheas_core.reading.coding import plain
from pytheas_core.reading.wording import show
from pytheas_core.tables.body import Batch, Body
from pytheas_core.tables.reading import Total
from pytheas_core.tables.total_signs import Candidate, Sign, total_signs
from pytheas_core.tables.types import NUMBERS, arrow_type
from pytheas_core.tables.values.convert import Converted, Plan
from pytheas_core.tables.values.survey import Tally

# One entry for each column of numbers, with zero for no value. Sums end in the count of their rows.
Floats = NDArray[np.float64]

MOST_CLOSING_ROWS = 5
# A subtotal is tried against the rows since each of this many subheaders and subtotals above it.
MOST_NESTED = 50


@dataclass(frozen=True)
class Totals:
    closing: tuple[Total, ...] = ()
    subtotals: Integers = field(default_factory=lambda: np.zeros(0, np.int64))
    doubts: tuple[Doubt, ...] = ()


class Adder:
    def __init__(
        self, body: Body, plans: Sequence[Plan], tallies: Mapping[int, Tally], told: Mapping[int, bool]
    ) -> None:
        """`told` is what a person said of some rows: whether each is a closing total."""
        self._body = body
        self._plans = plans
        self._tallies = tallies
        self._told = told
        self._numeric = [plan for plan in plans if plan.format.type in NUMBERS]
        self._others = [plan for plan in plans if plan.format.type not in (*NUMBERS, None)]
        self._describing = [plan.position for plan in self._others or plans[:1]]
        self._steps = np.array(
            [10.0 ** -(15 if plan.format.type == "float" else plan.column.decimals) for plan in self._numeric]
        )

    def find(self) -> Totals:
        if not self._numeric or not (tail := self._body.last_batch()):
            return Totals()
        labelled = [at for at, tally in self._tallies.items() if tally.is_prose or tally.count("label", "word")]
        ending = tail.rows[-MOST_CLOSING_ROWS:].tolist()
        key = next(plan.position for plan in self._plans if plan.format.type)
        found = list(self._body.map(lambda batch: total_signs(batch, labelled, self._describing, key, ending[0])))
        certain = np.concatenate([rows for rows, _ in found])
        candidates = {each.row: each for _, some in found for each in some}
        if ending[-1] not in candidates and (last := self._last_row(tail)):
            candidates[last.row] = last
        candidates |= {row: Candidate(row, "last") for row in ending if self._told.get(row) and row not in candidates}
        if not candidates:
            return Totals(subtotals=certain)
        return self._judge(candidates, certain, max(set(ending) - candidates.keys(), default=ending[0] - 1))

    def _last_row(self, tail: Batch) -> Candidate | None:
        """A last row with at most a name beside its numbers, if they are large enough to be sums."""
        filled = [plan for plan in self._others if tail[plan.position].filled[-1]]
        row = int(tail.rows[-1])
        if not filled:
            return Candidate(row, "bare") if self._others else None
        if len(filled) == 1 and filled[0].format.type == "text":
            for values in _floats(tail, self._numeric[:3]):
                if values.min() < 0 or values[:-1].sum() <= 1.01 * values[-1]:
                    return Candidate(row, "last", tail[filled[0].position].at(np.array([len(values) - 1]))[0], 1)
        return None

    def _add(self, rows: Integers, certain: Integers, stops: Integers) -> tuple[dict[int, Floats], Floats, Floats]:
        """The values of `rows`; for each stop, the sums of the other records above it; and each column's largest."""

        def add(batch: Batch) -> tuple[dict[int, Floats], Integers, Floats, Floats]:
            values = np.vstack([_floats(batch, self._numeric), np.ones(len(batch.rows))]).T
            held = batch.holds(rows)
            own = dict(zip(batch.rows[held].tolist(), values[held], strict=True))
            values[held | batch.holds(certain)] = 0
            next_stops, starts = np.unique(stops.searchsorted(batch.rows, "right"), return_index=True)
            return own, next_stops, np.add.reduceat(values, starts), abs(values[:, :-1]).max(axis=0)

        values: dict[int, Floats] = {}
        sums, largest = np.zeros((len(stops) + 1, len(self._numeric) + 1)), np.zeros(len(self._numeric))
        for own, next_stops, between, most in self._body.map(add):
            values |= own
            sums[next_stops] += between
            largest = np.maximum(largest, most)
        return values, sums[:-1].cumsum(axis=0), largest

    def _judge(self, candidates: dict[int, Candidate], certain: Integers, last_record: int) -> Totals:
        rows = np.array(sorted(candidates))
        stops = np.unique(np.concatenate([rows, certain, np.array(self._body.layout.subheaders, np.int64)]))
        own, running, largest = self._add(rows, certain, stops)
        # A total may count cells that are withheld.
        complete = np.array([not self._tallies[plan.position].count("marker") for plan in self._numeric])

        closing, subtotals, doubts = [], [], []
        # The candidates that proved to be records, and the sums at which a run of rows may have started.
        records = np.zeros(running.shape[1])
        starts = deque([records], maxlen=MOST_NESTED)
        # By sign, how many candidates were records and how many were subtotals.
        refuted: Counter[Sign] = Counter()
        proved: Counter[Sign] = Counter()
        for row, of_others in zip(stops.tolist(), running, strict=True):
            above = of_others + records
            if not (candidate := candidates.get(row)):
                starts.append(above)
                continue
            counted, told = own[row], self._told.get(row)
            # A look that records keep having proves nothing, and some would add up by chance.
            if row <= last_record and not told and refuted[candidate.sign] > 10 + 2 * proved[candidate.sign]:
                records = records + counted
                continue
            values = counted[:-1]
            sums = above - np.array([np.zeros(len(above)), *starts])
            agree = self._agree(candidate, values, sums)
            whole = self._adds_up(candidate, values, sums[:1], agree[:1])
            part = self._adds_up(candidate, values, sums[1:], agree[1:])
            # Too large to be an average or a rate, and not the sum either.
            failed = ~agree[0] & (abs(values) > largest)
            failed &= complete | (candidate.sign == "bare")
            if whole:
                failed &= abs(values - above[:-1]) > 0.01 * abs(values)
            alone = candidate.sign == "bare" and len(self._describing) > 1 and not refuted["bare"]
            suspect = candidate.sign == "label" or alone or self._is_sparse(candidate)
            if row > last_record and told is None and suspect and above[-1] and failed.any() and (whole or not part):
                doubts.append(self._doubt(candidate, values, above, int(failed.argmax())))
                told = False
            if told or (row > last_record and whole and told is None):
                closing.append(self._total(candidate))
            elif candidate.sign == "label" or (candidate.sign != "last" and part) or self._is_sparse(candidate):
                subtotals.append(row)
                starts.append(above)
                proved[candidate.sign] += 1
            else:
                records = records + counted
                largest = np.maximum(largest, abs(values))
                refuted[candidate.sign] += 1
        return Totals(tuple(closing), np.union1d(certain, np.array(subtotals, np.int64)), tuple(doubts))

    def _is_sparse(self, candidate: Candidate) -> bool:
        """A label such as "Total for March" with numbers alone, where a record has much more."""
        return candidate.sign == "word" and candidate.described <= 1 and len(self._describing) > 2

    def _agree(self, candidate: Candidate, values: Floats, sums: Floats) -> Mask:
        """For each row of `sums`, the columns that match. Printed figures are rounded, each on its own."""
        size = abs(values)
        steps = np.maximum(self._steps, 1e-9 * size * (self._steps < 1e-6))
        limit = 0.0001 * size
        if candidate.sign == "label":
            # Counts are often published to the nearest ten or hundred.
            for place in (10, 100):
                steps = np.where((self._steps == 1) & (size % place == 0), place, steps)
            limit = np.maximum(0.005 * size, np.minimum(self._steps, 0.02 * size))
        rounding = np.minimum(steps * np.sqrt(sums[:, -1:]), limit)
        agree: Mask = abs(values - sums[:, :-1]) <= rounding + 1e-12 * size + 1e-6 * self._steps
        return agree

    def _adds_up(self, candidate: Candidate, values: Floats, sums: Floats, agree: Mask) -> bool:
        """Whether the values are any one of `sums`."""
        agreeing = agree & (values != 0)
        given, counts = np.count_nonzero(values), agreeing.sum(axis=1)
        best = counts.argmax()
        rows, most = sums[best, -1], int(counts[best])
        if candidate.sign == "label":
            return bool(most if given else rows and not sums[0, :-1].any())
        if not most or 2 * most < given:
            return False
        # The more a row looks like a record, the more has to agree before chance is ruled out.
        figures = {f"{abs(value):.12g}".replace(".", "").strip("0") for value in values[agreeing[best]].tolist()}
        digits = sum(map(len, figures))
        if candidate.sign == "last":
            return bool(rows >= 3 and digits >= 4)
        sparse = candidate.described < len(self._describing) - 1
        if sparse or (candidate.sign == "word" and candidate.described <= 1):
            return True
        return bool(rows >= 2 and (most == given or digits >= 4))

    def _total(self, candidate: Candidate) -> Total:
        batch = Batch.of(next(self._body.grid.batches(candidate.row, candidate.row)))
        values: dict[int, object] = {}
        for first, together in _alike(self._numeric, lambda plan: (plan.format, arrow_type(plan.column))):
            for positions, texts in batch.joined(together):
                values.update(
                    zip(positions, plain(texts.coded(Converted(texts.cells, first).values)).to_pylist(), strict=True)
                )
        given = (plan for plan in self._numeric if values[plan.position] is not None)
        sums = {plan.column.name: f"{Decimal(str(values[plan.position])):f}" for plan in given}
        return Total(candidate.row, candidate.label, sums)

    def _doubt(self, candidate: Candidate, values: Floats, sums: Floats, index: int) -> Doubt:
        column, row = self._numeric[index].column, candidate.row
        name = show(column.title or column.key)
        places = f",.{column.decimals}f" if column.type != "float" else "g"
        return Doubt(
            kind="total",
            message=f"Row {row} looks like a total, but gives {values[index]:{places}} for {name} "
            f"where the rows above add up to {sums[index]:{places}}. Rows may be missing, or the total out of date.",
            rows=(row,),
            column=column.position,
            options=(
                Option("Keep it as a row" + ", flagged in _total" * bool(candidate.label), Hints(totals={row: False})),
                Option("It is a total: leave it out of the rows", Hints(totals={row: True})),
            ),
        )


def _floats(batch: Batch, plans: Sequence[Plan]) -> Floats:
    """A row of values for each plan. Columns that are spelled alike are converted together."""
    found: dict[int, Floats] = {}
    for first, together in _alike(plans, lambda plan: plan.format):
        for positions, texts in batch.joined(together):
            converted = Converted(texts.cells, first, pa.float64())
            values = to_numpy(converted.values, np.float64)
            values = texts.by_row(np.where(converted.valid & np.isfinite(values), values, 0))
            found.update(zip(positions, values.reshape(len(positions), -1), strict=True))
    return np.array([found[plan.position] for plan in plans])


def _alike(plans: Sequence[Plan], key: Callable[[Plan], Hashable]) -> list[tuple[Plan, list[int]]]:
    """For each key, its first plan and the positions of all."""
    groups: dict[Hashable, tuple[Plan, list[int]]] = {}
    for plan in plans:
        groups.setdefault(key(plan), (plan, []))[1].append(plan.position)
    return list(groups.values())
