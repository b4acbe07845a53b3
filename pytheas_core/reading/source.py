"""The one door of this package: a file to its grids."""

import csv
import io
from collections import Counter
from dataclasses import replace
from pathlib import Path

import chardet

from pytheas_core.errors import Refused
from pytheas_core.hints import NO_HINTS, Hints
from pytheas_core.reading.grid import Dialect, Grid


def read_grids(path: Path, hints: Hints = NO_HINTS, name: str | None = None) -> list[Grid]:
    hints = hints.for_part("")
    data = path.read_bytes()
    if not data.strip():
        raise Refused("empty", f"{name or path.name} is empty.")
    shortlist = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
    encoding = hints.encoding or chardet.detect(data, max_bytes=len(data), include_encodings=shortlist)["encoding"]
    if encoding is None:
        raise Refused("binary", f"{name or path.name} is not text.")
    text = data.decode(encoding, "replace")

    def regularity(delimiter: str) -> int:
        widths = Counter(map(len, csv.reader(io.StringIO(text[:30_000], newline=""), delimiter=delimiter)))
        return max((count for width, count in widths.items() if width > 1), default=0)

    csv.field_size_limit(1 << 30)
    delimiter = hints.delimiter or max(",;\t|", key=regularity)
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    grid = Grid.of([hints.repairs.get(number) or row for number, row in enumerate(rows, 1)])
    return [replace(grid, dialect=Dialect(encoding=encoding, delimiter=delimiter))]
