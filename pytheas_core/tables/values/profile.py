"""Profile columns: count the patterns of all their cells, and try their dates in each order."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from pytheas_core.arrays import Integers, Mask, to_arrow
from pytheas_core.model import ColumnHint, DateOrder
from pytheas_core.tables.body import BodyBatch, TableBody
from pytheas_core.tables.distinct import DistinctCells
from pytheas_core.tables.values.datetimes import DatetimeFields, DatetimePattern
from pytheas_core.tables.values.patterns import EMPTY, MARKER, WORD, CellKind, CellPattern, Legend, parse_shape

# Profiling stops for a column once it has this many words, making up this share. Text can hold any later value.
MIN_WORDS_FOR_TEXT, _MIN_WORD_SHARE = 5_000, 0.9
# Typos can explain this many distinct shapes of words in a batch, plus one for each hundred rows. More mean prose.
_TYPO_SHAPES, _ROWS_PER_TYPO_SHAPE = 20, 100
# Enough for a quarter and its strays. Dates that are spread wider have no usual month to be compared with.
_MAX_COUNTED_DAYS = 150


@dataclass(frozen=True)
class DateOrderTrial:
    """The result of reading a column's dates in one order: how many are impossible, and the others' range."""

    impossible: int = 0
    earliest: float = np.inf
    latest: float = -np.inf
    # How many dates fall on each day, or None if they fall on too many.
    days: Counter[int] | None = field(default_factory=Counter)

    def __add__(self, other: "DateOrderTrial") -> "DateOrderTrial":
        earliest, latest = min(self.earliest, other.earliest), max(self.latest, other.latest)
        days = None if self.days is None or other.days is None else self.days + other.days
        few = days is not None and len(days) <= _MAX_COUNTED_DAYS
        return DateOrderTrial(self.impossible + other.impossible, earliest, latest, days if few else None)

    @property
    def span(self) -> float:
        """The number of days from the earliest date to the latest."""
        return self.latest - self.earliest


@dataclass
class ColumnProfile:
    """A summary of a column's cells, from which its type is inferred."""

    # The number of cells with each pattern. Empty ones are not counted.
    patterns: Counter[CellPattern] = field(default_factory=Counter)
    trials: dict[DateOrder, DateOrderTrial] = field(default_factory=dict)
    # Whether any date reads differently with its month first, as 01/02 does and 02/02 does not.
    order_matters: bool = False
    # Whether any time has a fraction of a microsecond.
    too_fine: bool = False
    # Whether the column is plainly text. Its counts are then incomplete.
    is_prose: bool = False

    def add(self, other: "ColumnProfile") -> None:
        """Add the profile of another batch of the same column to this one."""
        self.patterns.update(other.patterns)
        for order, trial in other.trials.items():
            self.trials[order] = self.trials.get(order, DateOrderTrial()) + trial
        self.order_matters |= other.order_matters
        self.too_fine |= other.too_fine
        self.is_prose |= other.is_prose

    def count(self, *kinds: CellKind) -> int:
        """Return the number of cells of these kinds."""
        return sum([count for pattern, count in self.patterns.items() if pattern.kind in kinds])


def profile_columns(
    body: TableBody, hints: Mapping[int, ColumnHint], legends: Mapping[int, Legend]
) -> tuple[dict[int, ColumnProfile], int]:
    """Return a profile for each position in `hints`, and the number of rows in the body."""
    profiles: dict[int, ColumnProfile] = {}
    # What a hint says of a column has to be checked on all of it.
    thorough = {position for position, hint in hints.items() if hint.type not in (None, "text") or hint.missing}
    settled: set[int] = set()

    def count(batch: BodyBatch) -> tuple[dict[int, ColumnProfile], int]:
        batch.compute_shapes(positions := [position for position in hints if position not in settled])
        found = {at: _profile_batch(batch.distinct(at), hints[at], legends[at], at in thorough) for at in positions}
        return found, len(batch.rows)

    row_count = 0
    for found, rows in body.map(count):
        row_count += rows
        for position in found.keys() - settled:
            if (profile := profiles.setdefault(position, found[position])) is not found[position]:
                profile.add(found[position])
            words = profile.patterns.get(WORD, 0)
            if position not in thorough and (
                profile.is_prose or (words > MIN_WORDS_FOR_TEXT and words > _MIN_WORD_SHARE * profile.patterns.total())
            ):
                profile.is_prose = True
                settled.add(position)
    return {position: profiles.get(position) or ColumnProfile() for position in hints}, row_count


def _profile_batch(column: DistinctCells, hint: ColumnHint, legend: Legend, thorough: bool) -> ColumnProfile:
    """Return the profile of one batch of a column. Unless `thorough`, it stops early on prose."""
    profile, cells = ColumnProfile(), column.cells
    if not len(cells.data):
        return profile
    counted = ~cells.among(hint.missing) if hint.missing else None
    cells = cells.normalized()
    shapes, patterns, row_count = cells.shapes, profile.patterns, column.row_count
    counts = column.count_by(cells.shape_ids, len(shapes), counted)
    if missing := row_count - sum(counts):
        patterns[MARKER] = missing

    allowance = np.inf if thorough else _TYPO_SHAPES + row_count // _ROWS_PER_TYPO_SHAPE
    datetimes: list[DatetimePattern | None] = []
    for shape, count in zip(shapes, counts, strict=True):
        pattern = parse_shape(shape, legend)
        datetimes.append(pattern.datetime)
        if count and pattern is not EMPTY:
            patterns[pattern] = patterns.get(pattern, 0) + count
        if pattern is WORD and (allowance := allowance - 1) < 0:
            profile.is_prose = True
            return profile
    if any(datetimes):
        _try_orders(profile, column._replace(cells=cells), datetimes, counted, hint.year_offset or 0)
    return profile


def _try_orders(
    profile: ColumnProfile,
    column: DistinctCells,
    datetimes: list[DatetimePattern | None],
    counted: Mask | None,
    year_offset: int,
) -> None:
    """Record in `profile` how the column's dates fare in each order."""
    cells, present = column.cells, [datetime for datetime in datetimes if datetime]
    fields = DatetimeFields(cells, datetimes)
    tried = cells.spread([datetime is not None for datetime in datetimes])
    if counted is not None:
        tried &= counted
    on_clock = tried
    if any(datetime.type != "date" for datetime in present):
        on_clock = tried & fields.clock()[1]
        profile.too_fine = bool((tried & fields.too_fine()).any())
    dateless = cells.spread([bool(datetime and datetime.type == "time") for datetime in datetimes])

    def attempt(order: DateOrder) -> tuple[Integers, DateOrderTrial]:
        days, in_calendar = fields.days(order, year_offset=year_offset)
        impossible = column.count(tried & ~(on_clock & (in_calendar | dateless)))
        possible = days[on_clock & in_calendar]
        trial = (
            DateOrderTrial(impossible, int(possible.min()), int(possible.max()), _count_days(possible))
            if len(possible)
            else DateOrderTrial(impossible)
        )
        return days * (on_clock & in_calendar), trial

    day_first, trial = attempt("dmy")
    profile.trials = {"dmy": trial, "mdy": trial, "ymd": trial}
    if ambiguous := [datetime for datetime in present if datetime.ambiguous_separator]:
        month_first, profile.trials["mdy"] = attempt("mdy")
        profile.order_matters = not np.array_equal(day_first, month_first)
        short = any(datetime.short_year for datetime in ambiguous)
        profile.trials["ymd"] = attempt("ymd")[1] if short else DateOrderTrial(column.row_count)


def _count_days(days: Integers) -> Counter[int] | None:
    # The start of a long column mostly shows that it has too many, which saves counting the rest.
    if len(set(days[: 4 * _MAX_COUNTED_DAYS].tolist())) > _MAX_COUNTED_DAYS:
        return None
    counted = pc.value_counts(to_arrow(days))
    if len(counted) > _MAX_COUNTED_DAYS:
        return None
    return Counter(dict(zip(counted.field(0).to_pylist(), counted.field(1).to_pylist(), strict=True)))
