"""Well-formed delimited text to batches of strings, with rows of any width in their place."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from pytheas_core.errors import Refused
from pytheas_core.reading.arrays import to_arrow
from pytheas_core.reading.grid import column_names, interleave
from pytheas_core.reading.limits import MAX_COLUMNS

# No UTF-8 text holds this byte, so it can stand for a field that a row lacks.
_ABSENT = b"\xff"
# A batch is a rectangle. It may have this many cells beyond four times those that its rows need.
_SPARE_CELLS = 1 << 16


def parse(block: bytes, delimiter: str, quote: str, width: int) -> list[pa.RecordBatch]:
    """`block` is whole rows of UTF-8, each with its line end, and `width` is a guess at how many fields most have."""
    if len(block) * width > _SPARE_CELLS and _line_ends(block) * width > 4 * len(block) + _SPARE_CELLS:
        width = 1  # Arrow gives an empty line the full width.
    others: list[Any] = []

    def set_aside(row: Any) -> str:
        others.append(row)
        return "skip"

    usual = _read(block, delimiter, quote, width, set_aside)
    if not others:
        return [usual]

    places = np.array([row.number - 1 for row in others])
    widths = np.full(len(usual) + len(others), width)
    widths[places] = [row.actual_columns for row in others]
    if widths.max() > MAX_COLUMNS:
        raise Refused(
            "too_wide",
            f"has a row of {widths.max():,} fields, and the limit is {MAX_COLUMNS:,}. "
            "Check its line ends, or split it into narrower files.",
        )
    is_other = np.zeros(len(widths), bool)
    is_other[places] = True
    padding = delimiter.encode() + _ABSENT
    batches = []
    for start, stop in _compact_spans(widths, 0, len(widths)):
        low, high = map(int, np.searchsorted(places, [start, stop]))
        widest = int(widths[start:stop].max())
        sources = [usual.slice(start - low, stop - start - (high - low))]
        if high > low:
            lines = (row.text.encode() + padding * (widest - row.actual_columns) + b"\n" for row in others[low:high])
            sources.append(_read(b"".join(lines), delimiter, quote, widest))
        order = np.argsort(np.argsort(is_other[start:stop], kind="stable"))
        batches.append(interleave(sources, to_arrow(order), widest))
    return batches


def _line_ends(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) <= ord("\r")))


def _compact_spans(widths: NDArray[Any], start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Halve a span until padding its rows to the widest is cheap, so that one wide row does not widen a million."""
    span = widths[start:stop]
    if len(span) * span.max() <= 4 * span.sum() + _SPARE_CELLS:
        yield start, stop
    else:
        yield from _compact_spans(widths, start, (start + stop) // 2)
        yield from _compact_spans(widths, (start + stop) // 2, stop)


def _read(
    block: bytes, delimiter: str, quote: str, width: int, set_aside: Callable[[Any], str] | None = None
) -> pa.RecordBatch:
    names = column_names(width)
    # Arrow drops a byte order mark that opens its input. Here it would be part of a cell, so give it one to drop.
    if block.startswith(mark := "\ufeff".encode()):
        block = mark + block
    # `read_csv` starts a thread for each call, which costs more than parsing a small file.
    table = csv.open_csv(
        pa.BufferReader(block),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
        csv.ParseOptions(
            delimiter=delimiter,
            quote_char=quote or False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            check_utf8=False,
            null_values=[_ABSENT],
            strings_can_be_null=set_aside is None,
        ),
    ).read_all()
    columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
    return pa.RecordBatch.from_arrays(columns, names)
