"""Find the rows that sum other rows. A closing total that adds up is not loaded, and subtotals are flagged."""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pytheas_core.arrays import Integers, Mask, decode_column, to_numpy
from pytheas_core.model import NUMERIC_TYPES, Doubt, Hints, Option, Total
from pytheas_core.reading import quote_cell
from pytheas_core.tables.arrow_types import arrow_type
from pytheas_core.tables.body import BodyBatch, TableBody
from pytheas_core.tables.structure.total_candidates import Clue, TotalCandidate, find_candidates
from pytheas_core.tables.values import ColumnPlan, ColumnProfile, ConvertedCells

# One entry for each numeric column, with zero for no value. A sum has one more entry: the number of rows summed.
Floats = NDArray[np.float64]

# Only the last few rows of a table can be closing totals.
MAX_CLOSING_ROWS = 5
# A subtotal is tried against the rows since each of this many subheaders and subtotals above it.
MAX_NESTED = 50

# A last row is worth checking if the rows above add up to at most this multiple of it, in one of the first few columns.
_SUM_MARGIN, _PROBED_COLUMNS = 1.01, 3
# A clue is ignored once it has been wrong this many times, plus twice for each time that it was right.
_ALLOWED_FALSE_CLUES, _FALSE_PER_TRUE_CLUE = 10, 2
# Rounding may explain this share of a total: more where the row says "Total", since chance is then less of a risk.
_TOLERANCE, _LABELLED_TOLERANCE = 0.0001, 0.005
# A small labelled total may be off by one unit in its last place, up to this share.
_SMALL_TOTAL_TOLERANCE = 0.02
# Where some columns add up, another must be off by more than this share to raise a doubt.
_MISMATCH_SHARE = 0.01
# A row that looks like a record must match the sums in this many significant digits, to rule out chance.
_MIN_AGREEING_DIGITS = 4
# A row whose only clue is that it comes last must also be the sum of this many rows.
_MIN_SUMMED_ROWS = 3
# A float keeps this many decimal digits.
_FLOAT_DIGITS = 15


@dataclass(frozen=True)
class FoundTotals:
    """A table's closing totals, the numbers of its subtotal rows, and the doubts about totals that are off."""

    closing: tuple[Total, ...] = ()
    subtotals: Integers = field(default_factory=lambda: np.zeros(0, np.int64))
    doubts: tuple[Doubt, ...] = ()


class TotalFinder:
    """Finds a table's totals by comparing each row that looks like one with the sums of the rows above."""

    def __init__(
        self,
        body: TableBody,
        plans: Sequence[ColumnPlan],
        profiles: Mapping[int, ColumnProfile],
        hinted: Mapping[int, bool],
    ) -> None:
        """`hinted` says of some rows whether they are closing totals, and overrules the sums."""
        self._body = body
        self._plans = plans
        self._profiles = profiles
        self._hinted = hinted
        self._numeric = [plan for plan in plans if plan.format.type in NUMERIC_TYPES]
        self._others = [plan for plan in plans if plan.format.type not in (*NUMERIC_TYPES, None)]
        self._describing = [plan.position for plan in self._others or plans[:1]]
        # One unit in the last decimal place of each column.
        self._steps = np.array(
            [
                10.0 ** -(_FLOAT_DIGITS if plan.format.type == "float" else plan.column.decimals)
                for plan in self._numeric
            ]
        )

    def find(self) -> FoundTotals:
        """Return the table's totals. The numbers are added up only if some row looks like a total."""
        if not self._numeric or not (tail := self._body.last_batch()):
            return FoundTotals()
        labelled = [at for at, profile in self._profiles.items() if profile.is_prose or profile.count("label", "word")]
        ending = tail.rows[-MAX_CLOSING_ROWS:].tolist()
        key = next(plan.position for plan in self._plans if plan.format.type)
        found = list(self._body.map(lambda batch: find_candidates(batch, labelled, self._describing, key, ending[0])))
        certain = np.concatenate([rows for rows, _ in found])
        candidates = {each.row: each for _, some in found for each in some}
        if ending[-1] not in candidates and (last := self._last_row(tail)):
            candidates[last.row] = last
        candidates |= {
            row: TotalCandidate(row, "last") for row in ending if self._hinted.get(row) and row not in candidates
        }
        if not candidates:
            return FoundTotals(subtotals=certain)
        return self._classify(candidates, certain, max(set(ending) - candidates.keys(), default=ending[0] - 1))

    def _last_row(self, tail: BodyBatch) -> TotalCandidate | None:
        """Return the last row as a candidate if it has only numbers, or one name beside large numbers."""
        filled = [plan for plan in self._others if tail[plan.position].filled[-1]]
        row = int(tail.rows[-1])
        if not filled:
            return TotalCandidate(row, "bare") if self._others else None
        if len(filled) == 1 and filled[0].format.type == "text":
            for values in _floats(tail, self._numeric[:_PROBED_COLUMNS]):
                if values.min() < 0 or values[:-1].sum() <= _SUM_MARGIN * values[-1]:
                    return TotalCandidate(row, "last", tail[filled[0].position].at(np.array([len(values) - 1]))[0], 1)
        return None

    def _add(self, rows: Integers, certain: Integers, stops: Integers) -> tuple[dict[int, Floats], Floats, Floats]:
        """Add up the table in one pass, leaving out `rows` and the `certain` subtotals.

        Returns the values of `rows`, the running sums at each of `stops`, and each column's largest magnitude.
        """

        def add(batch: BodyBatch) -> tuple[dict[int, Floats], Integers, Floats, Floats]:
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

    def _classify(self, candidates: dict[int, TotalCandidate], certain: Integers, last_record: int) -> FoundTotals:
        """Class each candidate, from the top, as a closing total, a subtotal or an ordinary record.

        Only a candidate below the row `last_record` can be a closing total, unless a hint says so.
        """
        rows = np.array(sorted(candidates))
        stops = np.unique(np.concatenate([rows, certain, np.array(self._body.layout.subheaders, np.int64)]))
        own, running, largest = self._add(rows, certain, stops)
        # A total may count cells that are withheld.
        complete = np.array([not self._profiles[plan.position].count("marker") for plan in self._numeric])

        closing, subtotals, doubts = [], [], []
        # `records` sums the candidates that proved to be records. `starts` has the running sum at each group's start.
        records = np.zeros(running.shape[1])
        starts = deque([records], maxlen=MAX_NESTED)
        # By clue, how many candidates were records and how many were subtotals.
        refuted: Counter[Clue] = Counter()
        proved: Counter[Clue] = Counter()
        for row, sum_of_others in zip(stops.tolist(), running, strict=True):
            above = sum_of_others + records
            if not (candidate := candidates.get(row)):
                starts.append(above)
                continue
            with_count, hinted = own[row], self._hinted.get(row)
            # A clue that ordinary records keep showing proves nothing, and some of them would add up by chance.
            unreliable = refuted[candidate.clue] > _ALLOWED_FALSE_CLUES + _FALSE_PER_TRUE_CLUE * proved[candidate.clue]
            if row <= last_record and not hinted and unreliable:
                records = records + with_count
                continue
            values = with_count[:-1]
            sums = above - np.array([np.zeros(len(above)), *starts])
            agree = self._agree(candidate, values, sums)
            # Whether the row sums all the rows above, or those since some subheader or subtotal.
            sums_all = self._adds_up(candidate, values, sums[:1], agree[:1])
            sums_part = self._adds_up(candidate, values, sums[1:], agree[1:])
            # Too large to be an average or a rate, and not the sum either.
            failed = ~agree[0] & (abs(values) > largest)
            failed &= complete | (candidate.clue == "bare")
            if sums_all:
                failed &= abs(values - above[:-1]) > _MISMATCH_SHARE * abs(values)
            first_bare = candidate.clue == "bare" and len(self._describing) > 1 and not refuted["bare"]
            suspect = candidate.clue == "label" or first_bare or self._is_sparse(candidate)
            if (
                row > last_record
                and hinted is None
                and suspect
                and above[-1]
                and failed.any()
                and (sums_all or not sums_part)
            ):
                doubts.append(self._doubt(candidate, values, above, int(failed.argmax())))
                hinted = False
            if hinted or (row > last_record and sums_all and hinted is None):
                closing.append(self._total(candidate))
            elif candidate.clue == "label" or (candidate.clue != "last" and sums_part) or self._is_sparse(candidate):
                subtotals.append(row)
                starts.append(above)
                proved[candidate.clue] += 1
            else:
                records = records + with_count
                largest = np.maximum(largest, abs(values))
                refuted[candidate.clue] += 1
        return FoundTotals(tuple(closing), np.union1d(certain, np.array(subtotals, np.int64)), tuple(doubts))

    def _is_sparse(self, candidate: TotalCandidate) -> bool:
        """Return whether the row has only a label such as "Total for March", where records have more."""
        return candidate.clue == "word" and candidate.described <= 1 and len(self._describing) > 2

    def _agree(self, candidate: TotalCandidate, values: Floats, sums: Floats) -> Mask:
        """Return, for each row of `sums`, a mask of the columns that match `values` within rounding."""
        size = abs(values)
        # The tiny terms, here and below, allow for the error of adding in floating point.
        steps = np.maximum(self._steps, 1e-9 * size * (self._steps < 1e-6))
        limit = _TOLERANCE * size
        if candidate.clue == "label":
            # Counts are often published to the nearest ten or hundred.
            for place in (10, 100):
                steps = np.where((self._steps == 1) & (size % place == 0), place, steps)
            limit = np.maximum(_LABELLED_TOLERANCE * size, np.minimum(self._steps, _SMALL_TOTAL_TOLERANCE * size))
        rounding = np.minimum(steps * np.sqrt(sums[:, -1:]), limit)
        agree: Mask = abs(values - sums[:, :-1]) <= rounding + 1e-12 * size + 1e-6 * self._steps
        return agree

    def _adds_up(self, candidate: TotalCandidate, values: Floats, sums: Floats, agree: Mask) -> bool:
        """Return whether enough columns agree with any one row of `sums` to rule out chance."""
        agreeing = agree & (values != 0)
        given, counts = np.count_nonzero(values), agreeing.sum(axis=1)
        best = counts.argmax()
        rows, most = sums[best, -1], int(counts[best])
        if candidate.clue == "label":
            return bool(most if given else rows and not sums[0, :-1].any())
        if not most or 2 * most < given:
            return False
        # The more a row looks like a record, the more has to agree before chance is ruled out.
        figures = {f"{abs(value):.12g}".replace(".", "").strip("0") for value in values[agreeing[best]].tolist()}
        digits = sum(map(len, figures))
        if candidate.clue == "last":
            return bool(rows >= _MIN_SUMMED_ROWS and digits >= _MIN_AGREEING_DIGITS)
        sparse = candidate.described < len(self._describing) - 1
        if sparse or (candidate.clue == "word" and candidate.described <= 1):
            return True
        return bool(rows >= 2 and (most == given or digits >= _MIN_AGREEING_DIGITS))

    def _total(self, candidate: TotalCandidate) -> Total:
        """Return a closing total with its exact values."""
        batch = BodyBatch.of(next(self._body.grid.batches(candidate.row, candidate.row)))
        values: dict[int, object] = {}
        for first, columns in _grouped_by(self._numeric, lambda plan: (plan.format, arrow_type(plan.column))):
            for positions, texts in batch.joined(columns):
                values.update(
                    zip(
                        positions,
                        decode_column(texts.to_rows(ConvertedCells(texts.cells, first).values)).to_pylist(),
                        strict=True,
                    )
                )
        given = (plan for plan in self._numeric if values[plan.position] is not None)
        sums = {plan.column.name: f"{Decimal(str(values[plan.position])):f}" for plan in given}
        return Total(candidate.row, candidate.label, sums)

    def _doubt(self, candidate: TotalCandidate, values: Floats, sums: Floats, index: int) -> Doubt:
        """Return the doubt about a total that does not add up in the numeric column at `index`."""
        column, row = self._numeric[index].column, candidate.row
        name = quote_cell(column.title or column.key)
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


def _floats(batch: BodyBatch, plans: Sequence[ColumnPlan]) -> Floats:
    """Return one row of floats for each plan, with zero for no value. Columns of one format are converted together."""
    found: dict[int, Floats] = {}
    for first, columns in _grouped_by(plans, lambda plan: plan.format):
        for positions, texts in batch.joined(columns):
            converted = ConvertedCells(texts.cells, first, pa.float64())
            values = to_numpy(converted.values, np.float64)
            values = texts.by_row(np.where(converted.valid & np.isfinite(values), values, 0))
            found.update(zip(positions, values.reshape(len(positions), -1), strict=True))
    return np.array([found[plan.position] for plan in plans])


def _grouped_by(
    plans: Sequence[ColumnPlan], key: Callable[[ColumnPlan], Hashable]
) -> list[tuple[ColumnPlan, list[int]]]:
    """Group the plans by `key`, and return each group's first plan with the positions of all its columns."""
    groups: dict[Hashable, tuple[ColumnPlan, list[int]]] = {}
    for plan in plans:
        groups.setdefault(key(plan), (plan, []))[1].append(plan.position)
    return list(groups.values())
