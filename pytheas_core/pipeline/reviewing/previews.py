"""Try a reviewer's unsaved changes on a table, without recording anything."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, Field

from pytheas_core.catalog import SourceTable
from pytheas_core.errors import BadHint, Conflict
from pytheas_core.model import NO_HINTS, Doubt, Hints, TableReading
from pytheas_core.pipeline.decisions import DecisionDraft, ReviewRequest
from pytheas_core.pipeline.reviewing.cache import PreviewCache
from pytheas_core.pipeline.reviewing.listings import TableVersion
from pytheas_core.reading import Grid
from pytheas_core.tables import Interpretation, Table

# The number of a row, column or table, counted from 1.
Position = Annotated[int, Field(ge=1, lt=1 << 40)]


class UnsavedChanges(BaseModel, frozen=True):
    """What the reviewer has chosen and changed so far. The page keeps it, and sends it with each call."""

    # The option chosen for each doubt, both counted from 0.
    choices: dict[int, int] = {}
    corrections: Hints = NO_HINTS
    # The sheet or member and the table that are shown, where those are not the held table's own.
    part: str | None = None
    number: Position | None = None


@dataclass(frozen=True)
class TablePreview:
    """A table and its file as some unsaved changes would leave them."""

    # The changes. For a file with no table, they now name the sheet or member that is shown.
    changes: UnsavedChanges
    # The table's reading in the catalog, without the changes.
    stored: TableReading | None
    # The sheet or member that is shown, and its rows with none repaired.
    part: str
    grid: Grid
    # The doubts that `changes.choices` answers.
    doubts: tuple[Doubt, ...]
    file: Interpretation
    table: Table | None


def preview_table(cache: PreviewCache, seen: TableVersion, changes: UnsavedChanges) -> TablePreview:
    """Return what the changes would make of a table. Raises `Conflict` if it is no longer at the version seen."""
    with cache.workspace.catalog.read() as session:
        table = session.get(SourceTable, seen.id)
        if table is None or table.version != seen.version:
            raise Conflict("This table has changed since you opened it. Load the page again to see how.")
        if table.reading is None and changes.part is None:
            parts = cache.read(table, NO_HINTS).reading.parts
            first_with_rows = max(parts, key=lambda part: bool(part.row_count))
            changes = changes.model_copy(update={"part": first_with_rows.name})
        draft = DecisionDraft(table, review_request(table, changes), cache.read)
        if draft.part not in draft.found.grids:
            raise BadHint(f"The file has no sheet or member {draft.part}.")
        grid = cache.unrepaired_grid(table, draft.file_hints, draft.part)
        return TablePreview(changes, table.reading, draft.part, grid, draft.doubts, draft.found, draft.result)


def review_request(table: SourceTable, changes: UnsavedChanges) -> ReviewRequest:
    """Return the request to accept a table with these changes."""
    corrections = changes.corrections if changes.part is None else Hints(parts={changes.part: changes.corrections})
    number = changes.number or table.number or 1
    return ReviewRequest(table=table.id, choices=changes.choices, corrections=corrections, seen=number)
