"""The door of this package: a file to its grids."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from pytheas_core.errors import Refused
from pytheas_core.hints import NO_HINTS, Hints
from pytheas_core.reading.archive import (
    DECOMPRESSORS,
    Allowance,
    Member,
    Overflow,
    is_workbook,
    open_zip,
    tar_members,
    unpacked,
    zip_members,
)
from pytheas_core.reading.formats import HEAD_BYTES, format_of
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.limits import GIB, MAX_FILE_BYTES, MAX_NESTING
from pytheas_core.reading.repairs import repaired
from pytheas_core.reading.spool import Spool
from pytheas_core.reading.text.wrapped import read_unwrapped, unwrapped

_PDF_EXTRA = ("cv2", "onnxruntime", "PIL", "pypdfium2", "rapidocr")


def read_grids(path: Path, hints: Hints = NO_HINTS, name: str | None = None) -> list[Grid]:
    """One grid for a text file, and one for each sheet, archive member or table of a PDF.

    `name` is what messages call the file."""
    try:
        with _open(path) as file:
            size = path.stat().st_size
            if size > MAX_FILE_BYTES:
                raise Refused("too_large", f"is over {MAX_FILE_BYTES // GIB} GiB, which is the limit. Split it.")
            grids = _Reader(hints, Spool(), Allowance(size), set()).read(file, "", 0)
    except Refused as refusal:
        raise _naming(name or path.name, refusal) from refusal
    return [repaired(grid, hints.for_part(grid.part).repairs) if not grid.refused else grid for grid in grids]


@dataclass(frozen=True)
class _Reader:
    """Refusals within this package have no subject ("is empty"). Whoever knows the name adds it."""

    hints: Hints
    spool: Spool
    allowance: Allowance
    parts: set[str]

    def read(self, file: IO[bytes], part: str, depth: int) -> list[Grid]:
        kind = format_of(file.read(HEAD_BYTES))
        file.seek(0)
        match kind:
            case "text":
                return [replace(read_unwrapped(file, self.hints.for_part(part), self.spool), part=part)]
            case "pdf":
                return self._pages(file, part)
            case "xls":
                return self._sheets(file, part)
            case "zip":
                with open_zip(file) as archive:
                    if is_workbook(archive):
                        self.allowance.spend(sum(info.file_size for info in archive.infolist()))
                        return self._sheets(file, part)
                    return self._members(zip_members(archive, self.allowance), part, depth)
            case "tar":
                return self._members(tar_members(file, self.allowance), part, depth)
            case _:
                return self._member(Member("", partial(DECOMPRESSORS[kind], file)), part, depth)

    def _sheets(self, file: IO[bytes], part: str) -> list[Grid]:
        from pytheas_core.reading.workbook.read import read_workbook

        grids = []
        for grid in read_workbook(file, self.spool):
            sheet = self._part(part, grid.part)
            hints = self.hints.for_part(sheet)
            # A sheet's one kind of doubt is answered by a repair of its first row.
            doubts = tuple(doubt for doubt in grid.doubts if doubt.rows[0] not in hints.repairs)
            grids.append(unwrapped(replace(grid, part=sheet, doubts=doubts), hints, self.spool))
        return grids

    def _pages(self, file: IO[bytes], part: str) -> list[Grid]:
        if not all(map(find_spec, _PDF_EXTRA)):
            raise Refused("pdf", 'is a PDF. To read it, install the extra: pip install "pytheas-dagster[pdf]".')
        from pytheas_core.reading.pdf.read import read_pdf

        grids = read_pdf(file, lambda name: self.hints.for_part(f"{part}/{name}" if part else name).repairs)
        return [replace(grid, part=self._part(part, grid.part)) for grid in grids]

    def _member(self, member: Member, part: str, depth: int) -> list[Grid]:
        if depth == MAX_NESTING:
            raise Overflow("too_deep", f"has archives over {MAX_NESTING} deep, which is the limit. Unpack it first.")
        with unpacked(member, self.allowance) as file:
            return self.read(file, part, depth + 1)

    def _members(self, members: Iterable[Member], parent: str, depth: int) -> list[Grid]:
        grids = []
        for member in members:
            part = self._part(parent, member.name)
            try:
                grids += self._member(member, part, depth)
            except Overflow:
                raise
            except Refused as refusal:
                grids.append(Grid(chunks=(), row_count=0, width=0, part=part, refused=_naming(part, refusal)))
        if not grids:
            raise Refused("empty", "is an archive with no files in it. Check that the right file was sent.")
        if (first := grids[0].refused) and all(grid.refused for grid in grids):
            raise Refused(first.cause, f"holds no file that can be read: {first.message}")
        return grids

    def _part(self, parent: str, name: str) -> str:
        """An archive can hold one name twice, and hints must be able to tell the two apart."""
        part = wanted = f"{parent}/{name}" if parent else name
        if part in self.parts:
            part = f"{wanted} ({len(self.parts) + 1})"
        self.parts.add(part)
        return part


def _open(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise Refused("unreadable", f"cannot be opened ({error.strerror}). Check its path and permissions.") from error


def _naming(subject: str, refusal: Refused) -> Refused:
    return Refused(refusal.cause, f"{subject} {refusal.message}")
