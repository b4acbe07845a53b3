"""Keep recently previewed files parsed, so that each of a reviewer's edits does not parse the file again."""

from collections import OrderedDict
from dataclasses import replace
from threading import Lock, RLock

from pytheas_core.catalog import File, SourceTable
from pytheas_core.feeds.templates import overlaps
from pytheas_core.model import NO_HINTS, Hints
from pytheas_core.pipeline.rereading import grids_of, part_of, text_hints
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.reading import Grid
from pytheas_core.tables import Interpretation, interpret_grids

_MAX_FILES = 16
_MAX_BYTES = 400 << 20
_MAX_READINGS_PER_FILE = 8
# The grids of a larger file spill to disk. Its readings add little to this.
_MAX_BYTES_PER_FILE = 128 << 20


class _ParsedFile:
    """A file's grids and its latest readings. A thread that asks while one is being made waits for it."""

    def __init__(self, workspace: Workspace, file: File, hints: Hints) -> None:
        self.size = min(2 * file.size, _MAX_BYTES_PER_FILE)
        self._workspace, self._hints = workspace, hints
        self._grids: list[Grid] = []
        self._readings: dict[str, Interpretation] = {}
        self._lock = RLock()

    def grids(self, file: File) -> list[Grid]:
        with self._lock:
            self._grids = self._grids or grids_of(self._workspace, file, self._hints)
            return self._grids

    def reading(self, file: File, hints: Hints) -> Interpretation:
        key = repr((hints, self._workspace.model_path()))
        with self._lock:
            found = self._readings.pop(key, None) or interpret_grids(
                self.grids(file), hints, file.path, self._workspace.model
            )
            self._readings = dict([*self._readings.items(), (key, found)][-_MAX_READINGS_PER_FILE:])
            return found


class PreviewCache:
    """The most recently used files of a workspace, parsed. Threads may share it."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        workspace.catalog  # noqa: B018 - opened once, before threads share it
        self._files: OrderedDict[tuple[str, ...], _ParsedFile] = OrderedDict()
        self._lock = Lock()

    def read(self, table: SourceTable, hints: Hints) -> Interpretation:
        """Return what `reread` would, without parsing the file again when only a layout or a column has changed."""
        file, stored = table.file, table.hints
        parsed = self._parsed(file, text_hints(stored | hints))
        if stored.tables and any(each.layouts is not None for each in hints.parts.values()):
            # Splitting or joining renumbers the tables, and what is known of each follows its rows, as at the gate.
            tables = parsed.reading(file, _without_empty(replace(stored | hints, tables={}))).reading.tables
            followed = {
                new.number: stored.tables[old.number]
                for new in tables
                for old in reversed(file.tables)
                if old.number in stored.tables and old.reading and old.part == new.part
                if overlaps(old.reading.layout, new.layout)
            }
            stored = replace(stored, tables=followed)
        return parsed.reading(file, _without_empty(stored | hints))

    def unrepaired_grid(self, table: SourceTable, hints: Hints, part: str) -> Grid:
        """Return the grid of one sheet or member with no row repaired, which is what a reviewer has to judge."""
        without_repairs = text_hints(table.hints | hints, repairs=False)
        return part_of(self._parsed(table.file, without_repairs).grids(table.file), part)

    def _parsed(self, file: File, hints: Hints) -> _ParsedFile:
        key = (file.sha256, file.path, repr(hints))
        with self._lock:
            parsed = self._files.setdefault(key, _ParsedFile(self.workspace, file, hints))
            self._files.move_to_end(key)
            while len(self._files) > _MAX_FILES or sum(each.size for each in self._files.values()) > _MAX_BYTES:
                self._files.popitem(last=False)
        return parsed


def _without_empty(hints: Hints) -> Hints:
    """Return the same hints in one spelling, so that they find the same cached reading."""
    parts = {name: each for name, each in hints.parts.items() if each != NO_HINTS}
    return replace(
        hints, parts=parts, tables={number: each for number, each in hints.tables.items() if each != NO_HINTS}
    )
