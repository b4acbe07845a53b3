"""Split a file whose first field says what kind of record each row is, as in orders with their lines."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc

from pytheas_core.arrays import string_array
from pytheas_core.reading.grid import Grid, RowBatch
from pytheas_core.reading.spill import SpillBuffer

_SAMPLE_ROWS = 200
_MAX_TYPES = 30
_CODE = re.compile(r"[A-Z0-9][A-Z0-9_]{0,11}")


def split_by_record_type(grid: Grid, spill: SpillBuffer) -> dict[str, Grid]:
    """Return a grid for each type of record by its code, or nothing if the file does not mix several.

    Rows keep their numbers, so each grid is blank where the others have rows. A control record at the start or the end
    of the file stays with the first type.
    """
    if grid.rectangular or not _mixes_types([row for row in grid.rows(1, _SAMPLE_ROWS) if "".join(row).strip()]):
        return {}
    counts: Counter[str] = Counter()
    for batch in grid.batches():
        counted = pc.value_counts(batch.cells.column(0))
        counts.update(dict(zip(counted.field(0).to_pylist(), counted.field(1).to_pylist(), strict=True)))
        if len(counts) > _MAX_TYPES:
            return {}
    ends = [row[0] for row in (*grid.rows(1, 1), *grid.rows(max(grid.row_count - 1, 1)))]
    controls = [code for code in counts if not code.strip() or (counts[code] == 1 and code in ends)]
    first, *others = (code for code in counts if code not in controls)
    return {first: _only(grid, [first, *controls], spill)} | {code: _only(grid, [code], spill) for code in others}


def _mixes_types(rows: list[list[str]]) -> bool:
    """Return whether each row opens with a code that fixes its number of fields, under no header for them all."""
    widths: dict[str, list[int]] = defaultdict(list)
    for row in rows:
        widths[row[0]].append(len(row))
    if not all(map(_CODE.fullmatch, widths)) or any(len(set(each)) > 1 for each in widths.values()):
        return False
    repeated = [each for each in widths.values() if len(each) > 1]
    # A row of names that is as wide as the next heads it, and discovery finds such tables.
    headed = any(
        len(row) >= len(below) and not re.search(r"\d\d", "".join(row[1:])) and re.search(r"\d\d", "".join(below[1:]))
        for row, below in pairwise(rows)
    )
    return len({each[0] for each in repeated}) > 1 and 2 * len(repeated) >= len(widths) - 2 and not headed


def _only(grid: Grid, codes: list[str], spill: SpillBuffer) -> Grid:
    chunks, widths = [], []
    for batch in grid.batches():
        own = pc.is_in(batch.cells.column(0), string_array(codes))
        first, *rest = (pc.if_else(own, column, pa.nulls(len(own), pa.string())) for column in batch.cells.columns)
        columns = [first.fill_null(string_array([""])[0]), *(each for each in rest if each.null_count < len(each))]
        widths.append(len(columns))
        cells = pa.RecordBatch.from_arrays(columns, batch.cells.schema.names[: len(columns)])
        chunks.append(spill.store(RowBatch(batch.first, cells)))
    return replace(grid, chunks=chunks, width=max(widths))
