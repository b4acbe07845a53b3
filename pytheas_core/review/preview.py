"""A table as the reviewer's unsaved changes would leave it, as JSON for the page."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, Field

from pytheas_core import tables
from pytheas_core.catalog import SourceTable, adapter
from pytheas_core.errors import BadHint
from pytheas_core.model import NO_HINTS, Hints, Layout
from pytheas_core.pipeline.decisions import DecisionDraft, ReviewRequest, in_words
from pytheas_core.review.cache import PreviewCache
from pytheas_core.review.editing import Edit, edited
from pytheas_core.review.render import sentence
from pytheas_core.tables import TableBody, row_classes

# What one request for rows returns at most.
ROWS, COLUMNS, TYPED_ROWS, LETTERS = 100, 100, 25, 300

Position = Annotated[int, Field(ge=1, lt=1 << 40)]


class UnsavedChanges(BaseModel):
    """What the reviewer has chosen and changed so far. The page keeps it, and sends it with each request."""

    choices: dict[int, int] = {}
    corrections: Hints = NO_HINTS
    # The sheet or member and the table that are shown, where those are not the held table's own.
    part: str | None = None
    number: Position | None = None

    def request(self, table: SourceTable, **more: Any) -> ReviewRequest:
        corrections = self.corrections if self.part is None else Hints(parts={self.part: self.corrections})
        seen = self.number or table.number or 1
        return ReviewRequest(table=table.id, choices=self.choices, corrections=corrections, seen=seen, **more)


class Preview:
    def __init__(self, cache: PreviewCache, table: SourceTable, draft: UnsavedChanges) -> None:
        if table.reading is None and draft.part is None:
            parts = cache.read(table, NO_HINTS).reading.parts
            draft = draft.model_copy(update={"part": max(parts, key=lambda part: bool(part.row_count)).name})
        self._cache, self._table, self._draft = cache, table, draft
        self._drafted = drafted = DecisionDraft(table, draft.request(table), cache.read)
        if drafted.part not in drafted.found.grids:
            raise BadHint(f"The file has no sheet or member {drafted.part}.")
        self._tables = [each for each in drafted.found.tables if each.reading.part == drafted.part]
        self._result = drafted.result
        self._grid = cache.source(table, drafted.file_hints, drafted.part)

    def after(self, edit: Edit) -> "Preview":
        found, part = self._drafted.found, self._drafted.part
        layouts = [each.place.finding.layout for each in self._tables]
        shown = self._result.place.finding.layout if self._result else None
        layouts, focus = edited(found.grids[part], layouts, shown, edit)
        parts = list(found.grids)
        above = sum(parts.index(each.part) < parts.index(part) for each in found.reading.tables)
        corrections = replace(self._draft.corrections, layouts=tuple(layouts))
        draft = UnsavedChanges(corrections=corrections, part=self._draft.part, number=above + focus + 1)
        return Preview(self._cache, self._table, draft)

    def summary(self) -> dict[str, Any]:
        drafted, grid, reading = self._drafted, self._grid, self._result and self._result.reading
        own = self._table.reading if self._table.reading and self._table.reading.part == drafted.part else None
        draft = self._draft
        if reading and draft.corrections.columns.keys() - (keys := {column.key for column in reading.columns}):
            # Another header gives other columns.
            columns = {key: hint for key, hint in draft.corrections.columns.items() if key in keys}
            draft = draft.model_copy(update={"corrections": replace(draft.corrections, columns=columns)})
        return {
            "draft": draft.model_dump(mode="json", exclude_defaults=True),
            "changes": list(in_words(draft.corrections)),
            "grid": {"rows": grid.row_count, "width": grid.width, "dialect": grid.dialect and vars(grid.dialect)},
            "part": drafted.part,
            "isOwn": bool(own and reading and own.number == reading.number),
            "parts": [name for name, each in drafted.found.grids.items() if each.row_count],
            "doubts": [
                {
                    "kind": doubt.kind,
                    "message": doubt.message,
                    "rows": doubt.rows[:1000],
                    "column": doubt.column,
                    "options": [option.label for option in doubt.options],
                }
                for doubt in drafted.doubts
            ],
            "rivals": [
                {
                    "label": sentence(rival.reason),
                    "probability": rival.probability,
                    "rows": rival.rows[:1000],
                    "chosen": rival.layouts == draft.corrections.layouts,
                    "layouts": adapter(tuple[Layout, ...]).dump_python(rival.layouts, mode="json"),
                }
                for rival in (own.rivals if own else ())
            ],
            "tables": [_outline(each) for each in self._tables],
            "table": self._result and _outline(self._result),
            "columns": [vars(column) for column in reading.columns] if reading else [],
        }

    def rows(self, first: int, left: int) -> list[dict[str, Any]]:
        """Some rows as they stand in the file, from a column on."""
        last = min(first + ROWS - 1, self._grid.row_count)
        repaired = self._tables[0].body.grid if self._tables else self._grid
        classes = row_classes(repaired, [each.reading for each in self._tables], first, last)
        return [
            {
                "class": name,
                "cells": [cell[:LETTERS] for cell in cells[left - 1 : left - 1 + COLUMNS]],
                "repair": _repair(cells, repaired.repairs.get(row, cells)),
            }
            for row, (name, cells) in enumerate(zip(classes, self._grid.rows(first, last), strict=True), first)
        ]

    def row(self, number: int) -> list[str]:
        """One row in full, with any repair."""
        grid = self._tables[0].body.grid if self._tables else self._drafted.found.grids[self._drafted.part]
        return next(iter(grid.rows(number, number)), [])

    def typed(self, first: int, left: int) -> list[dict[str, Any]]:
        """What would be loaded, from the first data row at or after a row of the file."""
        if (table := self._result) is None:
            return []
        layout = table.body.layout
        first = max(layout.first, min(first, layout.last - 4))
        window = replace(layout, first=first, last=min(layout.last, first + 4 * TYPED_ROWS))
        batches = replace(table, body=TableBody(table.body.grid, window, table.body.left_out)).batches()
        rows = (row for batch in batches for row in zip(*(each.to_pylist() for each in batch.columns), strict=True))
        return [
            {"row": row, "cells": [_shown(value) for value in values[left - 1 : left - 1 + COLUMNS]]}
            for *values, row in list(rows)[:TYPED_ROWS]
        ]


def _outline(table: tables.Table) -> dict[str, Any]:
    reading, layout = table.reading, table.reading.layout
    rows = (*layout.context, *layout.header, *layout.footnotes, *layout.skipped, layout.first, layout.last)
    return {
        "number": reading.number,
        "title": reading.title[:LETTERS],
        "rowCount": reading.row_count,
        "top": min(rows),
        "bottom": max(rows),
        "first": layout.first,
        "last": layout.last,
        "columns": layout.columns,
    }


def _repair(cells: list[str], repaired: Sequence[str] | None) -> str | None:
    """A row is confirmed by a repair that changes nothing."""
    return "left out" if repaired is None else "repaired" if list(repaired) != cells else None


def _shown(value: object) -> str | None:
    """As text, since JavaScript would round long numbers."""
    return None if value is None else json.dumps(value) if isinstance(value, bool) else str(value)[:LETTERS]
