"""Delimited or aligned text, which is the format of any file that has no other."""

from dataclasses import replace
from typing import IO

from pytheas_core.reading.context import ReadContext
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.registry import FileFormat
from pytheas_core.reading.text import read_text, split_by_record_type


def _read(file: IO[bytes], context: ReadContext) -> list[Grid]:
    hints = context.hints.for_part(context.part)
    grid = read_text(file, hints, context.spill)
    # Layouts that a person has marked are those of the whole file.
    by_type = {} if hints.layouts else split_by_record_type(grid, context.spill)
    parts = [replace(each, part=context.new_part(code)) for code, each in by_type.items()]
    return parts or [replace(grid, part=context.part)]


FORMAT = FileFormat(matches=lambda _: True, read=_read, priority=-1)
