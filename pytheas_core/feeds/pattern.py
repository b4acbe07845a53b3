"""A layout as a pattern, which other files fit whatever their length and the dates and numbers in their text.

Every row outside a table's body must come again, in order and with the same words in the same cells. Every row inside
one must look like a row that the reviewer saw there. Anything else is no fit.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from typing import Literal

from pytheas_core.feeds.shapes import Columns, Lane, Shape, Sheet, could_spell, filled
from pytheas_core.layout import Layout

Role = Literal["context", "header", "footnotes", "subheaders", "skipped", "data", "other"]

# A layout with more rows than this that must match word for word will not come again.
_MOST_TEXTS = 500
_FAR_RIGHT = 1 << 30
_LISTED: tuple[Role, ...] = ("context", "header", "subheaders", "footnotes", "skipped")


@dataclass(frozen=True)
class Line:
    """A row outside every body. `table` counts the pattern's tables from 0."""

    text: str
    role: Role
    table: int | None


@dataclass(frozen=True)
class Body:
    table: int
    # The shapes of its ordinary rows, and of its subheaders.
    data: tuple[Shape, ...]
    subheaders: tuple[Shape, ...]
    # The rows that go by their words.
    known: dict[str, Role]
    # The words of its last row, and whether that is a total, if the reviewer was asked.
    total: tuple[str, bool] | None

    def role_by_shape(self, shape: Shape) -> Role | None:
        if shape in self.subheaders:
            return None if shape in self.data else "subheaders"
        if shape in self.data:
            return "data"
        if not self.data or filled(shape) < max(2, min(map(filled, self.data)) / 2):
            return None
        # A value may be missing or be a marker, but text over all the numbers is another header.
        return "data" if "n" in shape or not self.has_numbers else None

    @cached_property
    def has_numbers(self) -> bool:
        return all("n" in shape for shape in self.data)


Steps = tuple[Line | Body, ...]


@dataclass(frozen=True)
class Fit:
    layouts: tuple[Layout, ...]
    totals: dict[int, bool]


@dataclass(frozen=True)
class Pattern:
    # The steps down the whole grid, or down the columns of each table that stands beside another.
    lanes: tuple[tuple[Columns, Steps], ...]

    @classmethod
    def of(cls, sheet: Sheet, layouts: Sequence[Layout], totals: Mapping[int, bool]) -> "Pattern | None":
        """None where the pattern could not tell these rows apart, or this layout from another."""
        lanes = []
        for columns in _lanes(layouts):
            own = {index: layout for index, layout in enumerate(layouts) if layout.columns == columns}
            if (steps := _steps(sheet.lane(columns), own, totals)) is None:
                return None
            lanes.append((columns, steps))
        if not any(_is_telling(step) for _, steps in lanes for step in steps):
            return None
        pattern = cls(tuple(lanes))
        fit = pattern.fit(sheet)
        return pattern if fit and _roles_of(fit.layouts, sheet) == _roles_of(layouts, sheet) else None

    def fit(self, sheet: Sheet) -> Fit | None:
        layouts: dict[int, Layout] = {}
        totals: dict[int, bool] = {}
        for columns, steps in self.lanes:
            walk = _Walk(sheet.lane(columns))
            if not walk.follows(steps):
                return None
            layouts |= walk.layouts(columns)
            totals |= walk.totals
        return Fit(tuple(layouts[table] for table in sorted(layouts)), totals)


class _Walk:
    """Down a lane, a step of the pattern at a time."""

    def __init__(self, lane: Lane) -> None:
        self._lane = lane
        self._at = 0
        self._listed: dict[tuple[int | None, Role], list[int]] = defaultdict(list)
        self._bodies: dict[int, tuple[int, int]] = {}
        self.totals: dict[int, bool] = {}

    def follows(self, steps: Steps) -> bool:
        for step, after in zip_longest(steps, steps[1:]):
            if not (self._line(step) if isinstance(step, Line) else self._body(step, after)):
                return False
        return self._at == len(self._lane)

    def layouts(self, columns: Columns) -> dict[int, Layout]:
        return {
            table: Layout(
                first=first, last=last, columns=columns, **{r: tuple(self._listed[table, r]) for r in _LISTED}
            )
            for table, (first, last) in self._bodies.items()
        }

    def _line(self, line: Line) -> bool:
        if self._at == len(self._lane) or self._lane.text(self._at) != line.text:
            return False
        self._listed[line.table, line.role].append(self._lane.numbers[self._at])
        self._at += 1
        return True

    def _body(self, body: Body, after: Line | Body | None) -> bool:
        lane, start = self._lane, self._at
        stop = lane.find(after.text, start) if isinstance(after, Line) else len(lane)
        if stop is None:
            return False
        by_shape = {shape: body.role_by_shape(shape) for shape in set(islice(lane.shapes, start, stop))}
        wordy = {shape for shape in by_shape if any(could_spell(shape, text) for text in body.known)}
        known = role = None
        for at in range(start, stop):
            known = body.known.get(lane.text(at)) if lane.shapes[at] in wordy else None
            if (role := known or by_shape[lane.shapes[at]]) is None:
                return False
            if role != "data":
                self._listed[body.table, role].append(lane.numbers[at])
        if role == "subheaders" and not known:
            return False  # With no rows under it, it is a new footnote.

        self._at, last = stop, lane.numbers[stop - 1] if stop else 0
        self._bodies[body.table] = lane.numbers[start] if start < stop else last + 1, last
        if body.total and start < stop and lane.text(stop - 1) == body.total[0]:
            self.totals[last] = body.total[1]
        return True


def _lanes(layouts: Sequence[Layout]) -> list[Columns]:
    """Each table's columns, and the columns that none takes."""
    taken = list(dict.fromkeys(layout.columns for layout in layouts)) or [None]
    if None in taken:
        return taken
    start = 1
    for first, last in [*sorted(filter(None, taken)), (_FAR_RIGHT, _FAR_RIGHT)]:
        taken += [(start, first - 1)] * (start < first)
        start = max(start, last + 1)
    return taken


def _steps(lane: Lane, layouts: Mapping[int, Layout], totals: Mapping[int, bool]) -> Steps | None:
    listed = {row: (role, table) for table, layout in layouts.items() for row, role in _listed(layout).items()}
    bodies = {table: _places(lane, layout) for table, layout in layouts.items()}
    if len(lane) - sum(map(len, bodies.values())) > _MOST_TEXTS:
        return None

    def lines(start: int, stop: int) -> list[Line]:
        return [Line(lane.text(at), *listed.get(lane.numbers[at], ("other", None))) for at in range(start, stop)]

    steps: list[Line | Body] = []
    at = 0
    for table, places in sorted(bodies.items(), key=lambda each: each[1].start):
        if (body := _learn_body(lane, places, table, _listed(layouts[table]), totals)) is None:
            return None
        steps += [*lines(at, places.start), body]
        at = places.stop
    return (*steps, *lines(at, len(lane)))


def _is_telling(step: Line | Body) -> bool:
    """Without words to match, or numbers that a header would lack, any file would fit."""
    return bool(step.text.strip("#|")) if isinstance(step, Line) else step.has_numbers


def _learn_body(
    lane: Lane, places: range, table: int, listed: Mapping[int, Role], totals: Mapping[int, bool]
) -> Body | None:
    roles = {at: listed[lane.numbers[at]] for at in places if lane.numbers[at] in listed}
    data = {lane.shapes[at] for at in places if at not in roles}
    subheaders = {lane.shapes[at] for at, role in roles.items() if role == "subheaders"}
    # One cell on its own in a wider table may be a note, so there its shape alone never makes a row data.
    lone = {shape for shape in data if filled(shape) == 1}
    lone, mixed = set() if lone == data else lone, data & subheaders
    by_words = {at for at, role in roles.items() if role == "skipped" or at == places[-1]}
    by_words |= {at for at in places if lane.shapes[at] in lone or lane.shapes[at] in mixed}
    if len(by_words) > 20 * _MOST_TEXTS:
        return None
    is_total = totals.get(lane.numbers[places[-1]]) if places else None
    return Body(
        table=table,
        data=tuple(sorted(data - (lone - mixed))),
        subheaders=tuple(sorted(subheaders)),
        known={lane.text(at): roles.get(at, "data") for at in sorted(by_words)},
        total=(lane.text(places[-1]), is_total) if is_total is not None and _stands_out(lane, places) else None,
    )


def _stands_out(lane: Lane, places: range) -> bool:
    """Whether the last row's words differ from those of the rows above it."""
    return lane.find(lane.text(places[-1]), places.start) == places[-1]


def _places(lane: Lane, layout: Layout) -> range:
    return range(bisect_left(lane.numbers, layout.first), bisect_right(lane.numbers, layout.last))


def _listed(layout: Layout) -> dict[int, Role]:
    return {row: role for role in _LISTED for row in getattr(layout, role)}


def _roles_of(layouts: Sequence[Layout], sheet: Sheet) -> list[tuple[range, dict[int, Role]]]:
    """What each table makes of the rows, whichever blank rows its body takes in."""
    return [(_places(sheet.lane(layout.columns), layout), _listed(layout)) for layout in layouts]
