"""Delimited text, which is the format of any file that has no other."""

from dataclasses import replace
from typing import IO

from pytheas_core.reading.context import ReadContext
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.registry import FileFormat
from pytheas_core.reading.text import read_text


def _read(file: IO[bytes], context: ReadContext) -> list[Grid]:
    grid = read_text(file, context.hints.for_part(context.part), context.spill)
    return [replace(grid, part=context.part)]


FORMAT = FileFormat(matches=lambda _: True, read=_read, priority=-1)
