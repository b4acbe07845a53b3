"""Excel and OpenDocument workbooks. Each sheet that holds a value gives a grid."""

import re
from dataclasses import replace
from typing import IO

from pytheas_core.reading.archive import is_zip, open_zip, refusing_damage, zip_names
from pytheas_core.reading.context import ReadContext
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.limits import MIB
from pytheas_core.reading.registry import FileFormat, signature
from pytheas_core.reading.text import split_single_column

_is_xls = signature(rb"\xd0\xcf\x11\xe0")
# An .xlsx, .xlsb or .ods file is a zip archive that has one of these sets of members.
_WORKBOOK_MEMBERS = (
    {"xl/workbook.xml"},
    {"xl/workbook.bin"},
    {"mimetype", "content.xml"},
    {"mimetype", "encrypted-package"},
)
_MAIN_PART = re.compile(rb"(?:spreadsheetml|ms-excel)\.[\w.]*\bmain\b")


def _matches(file: IO[bytes]) -> bool:
    if not is_zip(file):
        return _is_xls(file)
    with open_zip(file) as archive:
        names = zip_names(archive)
        if any(members <= names for members in _WORKBOOK_MEMBERS):
            return True
        # The main part may have any name, but the package states its type.
        if "[Content_Types].xml" not in archive.namelist():
            return False
        with refusing_damage(), archive.open("[Content_Types].xml") as types:
            return bool(_MAIN_PART.search(types.read(MIB)))


def _read(file: IO[bytes], context: ReadContext) -> list[Grid]:
    from pytheas_core.reading.workbook import read_workbook

    if is_zip(file):
        with open_zip(file) as archive:
            context.budget.spend(sum(info.file_size for info in archive.infolist()))
    grids = []
    for grid in read_workbook(file, context.spill, context.hints_for_sheet):
        part = context.new_part(grid.part)
        grids.append(split_single_column(replace(grid, part=part), context.hints.for_part(part), context.spill))
    return grids


FORMAT = FileFormat(matches=_matches, read=_read, priority=1)
