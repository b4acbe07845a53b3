"""Apply a reviewer's edit to the layouts of a grid.

An edit gives some rows a role, and the layouts are then rebuilt from the roles. A header below a body starts a new
table, and removing that header joins the two tables. Notes between data rows become skipped rows.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from pytheas_core.errors import BadHint
from pytheas_core.feeds.templates import extent
from pytheas_core.model import Layout
from pytheas_core.reading import Grid
from pytheas_core.review.joining import tables_to_join
from pytheas_core.tables import BodyBatch

Role = Literal["other", "context", "header", "data", "subheaders", "footnotes", "skipped"]
Verb = Literal[Role, "split", "join", "add", "columns"]

ROLES: tuple[Role, ...] = get_args(Role)
_LISTED: tuple[Role, ...] = ("context", "header", "subheaders", "footnotes", "skipped")
# A layout lists these rows one by one, and it is stored and sent as JSON.
_MAX_LISTED_ROWS = 100_000


@dataclass(frozen=True)
class Edit:
    """One action on the rows from `first` to `last`: give them a role, or split, join, add or narrow a table."""

    verb: Verb
    first: int
    last: int
    # The first and last column, for a table that stands beside another.
    columns: tuple[int, int] | None = None


def apply_edit(grid: Grid, layouts: Sequence[Layout], focus: Layout | None, edit: Edit) -> tuple[list[Layout], int]:
    """Return the grid's layouts after the edit, and the index of the one to show. `focus` is the one shown now."""
    if not 1 <= edit.first <= edit.last <= grid.row_count:
        raise BadHint(f"Choose rows between 1 and {grid.row_count:,}.")
    if edit.columns and not 1 <= edit.columns[0] <= edit.columns[1] <= grid.width:
        raise BadHint(f"Choose columns between 1 and {grid.width:,}, the lower first.")
    chosen = None if edit.columns == (1, grid.width) else edit.columns
    if edit.verb == "columns" and focus:
        result = [replace(each, columns=chosen) if each == focus else each for each in layouts]
        return result, list(layouts).index(focus)

    columns = chosen if edit.verb == "add" else focus.columns if focus else None
    same_columns = [each for each in layouts if each.columns == columns]
    if edit.verb == "join":
        focus, _ = tables_to_join(same_columns, edit.first)
    roles, filled = roles_of(grid.row_count, same_columns), rows_with_text(grid, columns)
    breaks = {each.first for each in same_columns if not each.header}
    touched = _assign_roles(roles, filled, breaks, same_columns, edit)
    # A table that the edit did not reach stays exactly as it was.
    before = {extent(each): each for each in same_columns if not _lists_any(each, touched)}
    regrouped = [replace(each, columns=columns) for each in _layouts_from_roles(roles, filled, breaks)]
    result = [each if _lists_any(each, touched) else before.get(extent(each), each) for each in regrouped]
    result += [each for each in layouts if each.columns != columns]
    result.sort(key=lambda each: (each.first, each.columns or (0, 0)))
    if sum(len(getattr(each, role)) for each in result for role in _LISTED) > _MAX_LISTED_ROWS:
        raise BadHint(f"A file can have at most {_MAX_LISTED_ROWS:,} titles, headers, notes and rows to pass over.")

    rows = range(focus.first, focus.last + 1) if focus and edit.verb != "add" else touched
    shared = [(each.columns == columns, min(each.last + 1, rows.stop) - max(each.first, rows.start)) for each in result]
    return result, shared.index(max(shared)) if result else 0


def _assign_roles(
    roles: NDArray[np.uint8],
    filled: NDArray[np.bool_],
    breaks: set[int],
    same_columns: Sequence[Layout],
    edit: Edit,
) -> range:
    """Update `roles`, and `breaks`, the rows at which a table starts with no header. Return the rows that changed."""
    rows = range(edit.first, edit.last + 1)
    with_text = np.flatnonzero(filled[rows.start : rows.stop]) + rows.start
    if edit.verb == "join":
        upper, lower = tables_to_join(same_columns, edit.first)
        breaks.discard(lower.first)
        rows = range(upper.last + 1, lower.first)
        roles[rows.start : rows.stop] = ROLES.index("skipped")
    elif not len(with_text):
        raise BadHint("Those rows are blank. Choose rows with text.")
    elif edit.verb == "split":
        if not any(each.first < with_text[0] <= each.last for each in same_columns):
            raise BadHint("Choose the row inside a table at which the second table starts.")
        breaks.add(int(with_text[0]))
    elif edit.verb in ("add", "columns"):
        roles[with_text] = ROLES.index("data")
        roles[with_text[0]] = ROLES.index("header")
    else:
        roles[with_text] = ROLES.index(edit.verb)
    return rows


def _layouts_from_roles(roles: NDArray[np.uint8], filled: NDArray[np.bool_], breaks: Collection[int]) -> list[Layout]:
    rows = np.flatnonzero(filled)
    changes = (np.diff(roles[rows]) != 0) | np.isin(rows[1:], list(breaks))
    tables = [_LayoutBuilder()]
    for start, stop in pairwise([0, *(np.flatnonzero(changes) + 1).tolist(), len(rows)] if len(rows) else []):
        run, role, table = rows[start:stop], ROLES[roles[rows[start]]], tables[-1]
        in_body = role in ("data", "subheaders")
        if (role == "header" and table.is_closed) or (in_body and table.body and run[0] in breaks):
            tables.append(table := table.successor())
        if in_body:
            table.extend_body(int(run[0]), int(run[-1]))
        if role != "data":
            table.add_rows(role, run.tolist())
    return [table.layout() for table in tables if table.body or table.listed["header"]]


class _LayoutBuilder:
    """Collects the rows of one table, from the top down."""

    def __init__(self) -> None:
        self.listed: dict[Role, list[int]] = {role: [] for role in ROLES}
        self.body: tuple[int, int] | None = None
        # The rows below the body so far. They may turn out to be skipped rows, footnotes or the next table's title.
        self._trailing: list[tuple[Role, list[int]]] = []

    @property
    def is_closed(self) -> bool:
        """Whether another header would start a new table."""
        return bool(self.body or (self.listed["header"] and self.listed["footnotes"]))

    def add_rows(self, role: Role, rows: list[int]) -> None:
        if self.body and role != "subheaders":
            self._trailing.append((role, rows))
        else:
            self.listed["context" if role == "footnotes" and not self.listed["header"] else role] += rows

    def extend_body(self, first: int, last: int) -> None:
        self.listed["skipped"] += [row for _, rows in self._trailing for row in rows]
        self.body, self._trailing = (self.body[0] if self.body else first, last), []

    def successor(self) -> "_LayoutBuilder":
        """Return the builder of the next table, which takes over the title rows below this one's body."""
        successor = _LayoutBuilder()
        successor.listed["context"] = [row for role, rows in self._trailing if role == "context" for row in rows]
        self._trailing = [(role, rows) for role, rows in self._trailing if role != "context"]
        return successor

    def layout(self) -> Layout:
        for role, rows in self._trailing:
            self.listed[role] += rows
        first, last = self.body or (self.listed["header"][-1] + 1, self.listed["header"][-1])
        context, header, subheaders, footnotes, skipped = (tuple(sorted(self.listed[role])) for role in _LISTED)
        return Layout(
            context=context,
            header=header,
            first=first,
            last=last,
            subheaders=subheaders,
            footnotes=footnotes,
            skipped=skipped,
        )


def roles_of(row_count: int, layouts: Sequence[Layout]) -> NDArray[np.uint8]:
    """Return each row's role as an index into `ROLES`. Entry 0 is unused, so that row numbers index it."""
    roles = np.zeros(row_count + 1, np.uint8)
    for layout in layouts:
        roles[layout.first : layout.last + 1] = ROLES.index("data")
        for role in _LISTED:
            roles[list(getattr(layout, role))] = ROLES.index(role)
    return roles


def rows_with_text(grid: Grid, columns: tuple[int, int] | None) -> NDArray[np.bool_]:
    """Return whether each row has text in these columns. Entry 0 is unused."""
    first, last = columns or (1, grid.width)
    return np.concatenate([[False], *(~BodyBatch.of(rows).empty_in(range(first, last + 1)) for rows in grid.batches())])


def _lists_any(layout: Layout, rows: range) -> bool:
    return any(row in rows for role in _LISTED for row in getattr(layout, role))
