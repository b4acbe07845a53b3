"""The first pass: count each column's shapes, on every row, and try its dates in each order."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pytheas_core.hints import ColumnHint, DateOrder
from pytheas_core.reading.arrays import Integers, Mask
from pytheas_core.tables.body import Batch, Body
from pytheas_core.tables.distinct import Distinct
from pytheas_core.tables.values.moments import Fields, Moment
from pytheas_core.tables.values.spellings import EMPTY, MARKER, WORD, Kind, Legend, Spelling, read_shape

# A column is surveyed no further once it has this many words and little else. Text holds any value.
PLAINLY_TEXT = 5_000


@dataclass(frozen=True)
class Trial:
    """A column's dates and times when read in one order: how many cannot be, and the range of the others in days."""

    impossible: int = 0
    earliest: float = np.inf
    latest: float = -np.inf

    def __add__(self, other: "Trial") -> "Trial":
        earliest, latest = min(self.earliest, other.earliest), max(self.latest, other.latest)
        return Trial(self.impossible + other.impossible, earliest, latest)

    @property
    def span(self) -> float:
        return self.latest - self.earliest


@dataclass
class Tally:
    # The cells of each spelling. Empty ones are not counted.
    spellings: Counter[Spelling] = field(default_factory=Counter)
    trials: dict[DateOrder, Trial] = field(default_factory=dict)
    # Whether any date reads differently with its month first, as 01/02 does and 02/02 does not.
    order_matters: bool = False
    too_fine: bool = False
    is_prose: bool = False

    def add(self, other: "Tally") -> None:
        self.spellings.update(other.spellings)
        for order, trial in other.trials.items():
            self.trials[order] = self.trials.get(order, Trial()) + trial
        self.order_matters |= other.order_matters
        self.too_fine |= other.too_fine
        self.is_prose |= other.is_prose

    def count(self, *kinds: Kind) -> int:
        return sum([count for spelling, count in self.spellings.items() if spelling.kind in kinds])


def survey(body: Body, hints: Mapping[int, ColumnHint], legends: Mapping[int, Legend]) -> tuple[dict[int, Tally], int]:
    """A tally for each position that `hints` has, and the number of rows."""
    tallies: dict[int, Tally] = {}
    # What a hint says of a column has to be checked on all of it.
    thorough = {position for position, hint in hints.items() if hint.type not in (None, "text") or hint.missing}
    settled: set[int] = set()

    def count(batch: Batch) -> tuple[dict[int, Tally], int]:
        batch.shape(positions := [position for position in hints if position not in settled])
        found = {at: _tally(batch.distinct(at), hints[at], legends[at], at in thorough) for at in positions}
        return found, len(batch.rows)

    row_count = 0
    for found, rows in body.map(count):
        row_count += rows
        for position in found.keys() - settled:
            if (tally := tallies.setdefault(position, found[position])) is not found[position]:
                tally.add(found[position])
            words = tally.spellings.get(WORD, 0)
            if position not in thorough and (
                tally.is_prose or (words > PLAINLY_TEXT and words > 0.9 * tally.spellings.total())
            ):
                tally.is_prose = True
                settled.add(position)
    return {position: tallies.get(position) or Tally() for position in hints}, row_count


def _tally(column: Distinct, hint: ColumnHint, legend: Legend, thorough: bool) -> Tally:
    tally, cells = Tally(), column.cells
    if not len(cells.data):
        return tally
    counted = ~cells.among(hint.missing) if hint.missing else None
    cells = cells.narrowed()
    shapes, spellings, row_count = cells.shapes, tally.spellings, column.row_count
    counts = column.count_by(cells.shape_ids, len(shapes), counted)
    if missing := row_count - sum(counts):
        spellings[MARKER] = missing

    # More ways to be a word than slips could explain show prose, without a look at its other shapes.
    slips = np.inf if thorough else 20 + row_count // 100
    moments: list[Moment | None] = []
    for shape, count in zip(shapes, counts, strict=True):
        spelling = read_shape(shape, legend)
        moments.append(spelling.moment)
        if count and spelling is not EMPTY:
            spellings[spelling] = spellings.get(spelling, 0) + count
        if spelling is WORD and (slips := slips - 1) < 0:
            tally.is_prose = True
            return tally
    if any(moments):
        _try_orders(tally, column._replace(cells=cells), moments, counted)
    return tally


def _try_orders(tally: Tally, column: Distinct, moments: list[Moment | None], counted: Mask | None) -> None:
    cells, present = column.cells, [moment for moment in moments if moment]
    fields = Fields(cells, moments)
    tried = cells.spread([moment is not None for moment in moments])
    if counted is not None:
        tried &= counted
    on_clock = tried
    if any(moment.type != "date" for moment in present):
        on_clock = tried & fields.clock()[1]
        tally.too_fine = bool((tried & fields.too_fine()).any())
    dateless = cells.spread([bool(moment and moment.type == "time") for moment in moments])

    def attempt(order: DateOrder) -> tuple[Integers, Trial]:
        days, in_calendar = fields.days(order)
        impossible = column.count(tried & ~(on_clock & (in_calendar | dateless)))
        sound = days[on_clock & in_calendar]
        trial = Trial(impossible, int(sound.min()), int(sound.max())) if len(sound) else Trial(impossible)
        return days * (on_clock & in_calendar), trial

    day_first, trial = attempt("dmy")
    tally.trials = {"dmy": trial, "mdy": trial, "ymd": trial}
    if either := [moment for moment in present if moment.open]:
        month_first, tally.trials["mdy"] = attempt("mdy")
        tally.order_matters = not np.array_equal(day_first, month_first)
        short = any(moment.short_year for moment in either)
        tally.trials["ymd"] = attempt("ymd")[1] if short else Trial(column.row_count)
