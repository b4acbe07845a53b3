"""A layout as a pattern, which other files fit whatever their length and the dates and numbers in their text.

Every row outside a table's body must come again, in order and with the same words in the same cells. Every row inside
one must look like a row that the reviewer saw there. Anything else is no fit.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, zip_longest
from typing import Literal

from pytheas_core.feeds.shapes import Columns, Lane, Shape, Sheet, filled, outline
from pytheas_core.layout import Layout

Role = Literal["context", "header", "footnotes", "subheaders", "skipped", "data", "other"]

# A layout with more rows than this that must match word for word will not come again.
_MOST_TEXTS = 500
_FAR_RIGHT = 1 << 30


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
    # The rows that go by their words, and the cells that those rows fill.
    known: dict[str, Role]
    outlines: tuple[Shape, ...]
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
        return self._at == len(self._lane.rows)

    def layouts(self, columns: Columns) -> dict[int, Layout]:
        roles: tuple[Role, ...] = ("context", "header", "subheaders", "footnotes", "skipped")
        return {
            table: Layout(first=first, last=last, columns=columns, **{r: tuple(self._listed[table, r]) for r in roles})
            for table, (first, last) in self._bodies.items()
        }

    def _line(self, line: Line) -> bool:
        rows = self._lane.rows
        if self._at == len(rows) or self._lane.text(row := rows[self._at][0]) != line.text:
            return False
        self._listed[line.table, line.role].append(row)
        self._at += 1
        return True

    def _body(self, body: Body, after: Line | Body | None) -> bool:
        lane, start = self._lane, self._at
        end = after.text if isinstance(after, Line) else None
        # Words cost far more than shapes, so they are read only where a shape calls for it.
        wordy = {*body.outlines, outline(end.split("|")) if end else ""}
        by_shape: dict[Shape, tuple[bool, Role | None]] = {}
        text = role = None
        for row, shape in lane.rows[start:]:
            if shape not in by_shape:
                by_shape[shape] = outline(shape) in wordy, body.role_by_shape(shape)
            is_wordy, its_role = by_shape[shape]
            if is_wordy and lane.text(row) == end:
                break
            text = lane.text(row) if is_wordy else None
            if (role := body.known.get(text or "", its_role)) is None:
                return False
            if role != "data":
                self._listed[body.table, role].append(row)
            self._at += 1
        if role == "subheaders" and text not in body.known:
            return False  # With no rows under it, it is a new footnote.

        last = lane.rows[self._at - 1][0] if self._at else 0
        self._bodies[body.table] = lane.rows[start][0] if self._at > start else last + 1, last
        if body.total and self._at > start and lane.text(last) == body.total[0]:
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
    starts = sorted((layout.first, table) for table, layout in layouts.items())
    steps: list[Line | Body] = []
    at, rows = 0, lane.rows
    for first, table in [*starts, (lane.grid.row_count + 1, None)]:
        while at < len(rows) and (row := rows[at][0]) < first:
            steps.append(Line(lane.text(row), *listed.get(row, ("other", None))))
            at += 1
            if len(steps) > _MOST_TEXTS:
                return None
        if table is not None:
            start, last = at, layouts[table].last
            while at < len(rows) and rows[at][0] <= last:
                at += 1
            if (body := _learn_body(lane, rows[start:at], table, _listed(layouts[table]), totals)) is None:
                return None
            steps.append(body)
    return tuple(steps)


def _is_telling(step: Line | Body) -> bool:
    """Without words to match, or numbers that a header would lack, any file would fit."""
    return bool(step.text.strip("#|")) if isinstance(step, Line) else step.has_numbers


def _learn_body(
    lane: Lane, rows: Sequence[tuple[int, Shape]], table: int, roles: Mapping[int, Role], totals: Mapping[int, bool]
) -> Body | None:
    shapes: dict[Role, set[Shape]] = defaultdict(set)
    for row, shape in rows:
        shapes[roles.get(row, "data")].add(shape)
    # One cell on its own in a wider table may be a note, so there its shape alone never makes a row data.
    lone = {shape for shape in shapes["data"] if filled(shape) == 1}
    lone = set() if lone == shapes["data"] else lone
    mixed = shapes["data"] & shapes["subheaders"]
    closing = rows[-1][0] if rows else 0
    special = [
        (row, shape)
        for row, shape in rows
        if roles.get(row) == "skipped" or shape in lone or shape in mixed or (row == closing and row in roles)
    ]
    if len(special) > _MOST_TEXTS * 20:
        return None
    return Body(
        table=table,
        data=tuple(sorted(shapes["data"] - (lone - mixed))),
        subheaders=tuple(sorted(shapes["subheaders"])),
        known={lane.text(row): roles.get(row, "data") for row, _ in special},
        outlines=tuple(sorted({outline(shape) for _, shape in special})),
        total=(lane.text(closing), totals[closing]) if closing in totals and _stands_out(lane, rows) else None,
    )


def _stands_out(lane: Lane, rows: Sequence[tuple[int, Shape]]) -> bool:
    """Whether the last row's words differ from those of the rows above it."""
    *above, (last, its_shape) = rows[-_MOST_TEXTS:]
    return all(shape != its_shape or lane.text(row) != lane.text(last) for row, shape in above)


def _listed(layout: Layout) -> dict[int, Role]:
    roles: tuple[Role, ...] = ("context", "header", "footnotes", "subheaders", "skipped")
    return {row: role for role in roles for row in getattr(layout, role)}


def _roles_of(layouts: Sequence[Layout], sheet: Sheet) -> list[list[tuple[Role, int]]]:
    """What each table makes of the rows with text, as runs of one role."""

    def runs(layout: Layout) -> list[tuple[Role, int]]:
        listed = _listed(layout)
        roles = (
            listed.get(row, "data" if layout.first <= row <= layout.last else "other")
            for row, _ in sheet.lane(layout.columns).rows
        )
        return [(role, sum(1 for _ in run)) for role, run in groupby(roles)]

    return list(map(runs, layouts))
