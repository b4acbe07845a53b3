"""Parse well-formed delimited text into batches of strings. Rows may have any number of fields.

The text is viewed, without a copy, as one array of the cells and the gaps between them. Each column is taken from that.
"""

from collections.abc import Iterator
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pytheas_core.arrays import Integers, offsets_and_bytes, strings_from_bytes, to_arrow
from pytheas_core.errors import Refused
from pytheas_core.reading.grid import column_names
from pytheas_core.reading.limits import MAX_COLUMNS
from pytheas_core.reading.text.tokenizer.bitsets import after, count_of, positions_in_chunks
from pytheas_core.reading.text.tokenizer.structure import CR, LF, StructuralIndex

# A batch is a rectangle. It may have this many cells beyond four times those that its rows need.
_SPARE_CELLS = 1 << 16
_IN_BOUNDS = pc.TakeOptions(boundscheck=False)


def parse_block(structure: StructuralIndex, size: int, width: int) -> list[pa.RecordBatch]:
    """Return the batches of the first `size` bytes, which are whole rows of UTF-8, each with its line end.

    An empty line gets `width` empty cells. Raises `Refused` if a row has too many fields.
    """
    edges, row_starts = _cut(structure, size)
    firsts, widths = row_starts[:-1], row_starts[1:] - row_starts[:-1]
    if widths.max() > MAX_COLUMNS:
        raise Refused(
            "too_wide",
            f"has a row of {widths.max():,} fields, and the limit is {MAX_COLUMNS:,}. "
            "Check its line ends, or split it into narrower files.",
        )
    # How far on each row has its next cell. An empty line gives its one cell to every column.
    steps = np.full(len(widths), 2)
    (alone,) = (widths == 1).nonzero()
    empty = alone[edges[firsts[alone], 0] == edges[firsts[alone], 1]]
    if len(empty) * width <= 4 * size + _SPARE_CELLS:
        widths[empty], steps[empty] = width, 0
    if structure.has_quotes:
        is_quoted = structure.text.take(edges[:, 0]) == ord(structure.dialect_bytes.quote)
        edges[:, 0] += is_quoted
        edges[:, 1] -= is_quoted
    pieces = strings_from_bytes(edges.ravel(), structure.text)
    replacements = list(_replacements(structure))

    def columns(rows: slice) -> Iterator[pa.Array]:
        positions, narrowest = 2 * firsts[rows], widths[rows].min()
        for index in range(widths[rows].max()):
            wanted = to_arrow(positions, None if index < narrowest else widths[rows] > index, pa.int64())
            column = pc.call_function("array_take", [pieces, wanted], _IN_BOUNDS)
            yield reduce(_replace, replacements, column)
            positions += steps[rows]

    spans = (list(columns(rows)) for rows in _compact_spans(widths, 0, len(widths)))
    return [pa.RecordBatch.from_arrays(span, column_names(len(span))) for span in spans]


def _cut(structure: StructuralIndex, size: int) -> tuple[Integers, Integers]:
    """Return where each cell starts and stops, with its quotes, and the index of each row's first cell.

    The second array ends with the number of cells.
    """
    text = structure.text
    stops = (structure.delimiters | structure.line_ends) & ~structure.quoted
    edges, done, found = np.empty((count_of(stops), 2), np.int32), 0, []
    for positions in positions_in_chunks(stops, size):
        edges[done : done + len(positions), 1] = positions
        found.append(done + (text.take(positions) != ord(structure.dialect_bytes.delimiter)).nonzero()[0])
        done += len(positions)
    edges, lasts = edges[:done], np.concatenate(found)
    edges[0, 0] = 0
    np.add(edges[:-1, 1], 1, out=edges[1:, 0])
    if structure.has_returns:
        line_ends = edges[lasts, 1]
        edges[lasts, 1] -= (text[line_ends] == LF) & (text.take(line_ends - 1, mode="clip") == CR)
    if not structure.dialect_bytes.is_aligned:
        return edges, np.concatenate([[0], lasts + 1])
    # There is no cell between two spaces, but every row has one.
    is_cell = edges[:, 0] < edges[:, 1]
    widths = np.diff(is_cell.cumsum()[lasts], prepend=0)
    is_cell[lasts] |= widths == 0
    return edges[is_cell], np.concatenate([[0], np.maximum(widths, 1).cumsum()])


def _replacements(structure: StructuralIndex) -> Iterator[tuple[bytes, bytes]]:
    """Yield what must be replaced in quoted cells, such as a doubled quote, with its replacement."""
    dialect_bytes = structure.dialect_bytes
    if structure.has_quotes and (structure.quotes & structure.quoted & after(structure.quotes)).any():
        yield 2 * dialect_bytes.quote, dialect_bytes.quote
    if dialect_bytes.replaced and (structure.delimiters & structure.quoted).any():
        yield dialect_bytes.delimiter, dialect_bytes.replaced


def _replace(column: pa.Array, replacement: tuple[bytes, bytes]) -> pa.Array:
    old, new = replacement
    return pc.replace_substring(column, old, new) if (offsets_and_bytes(column)[1] == old[0]).any() else column


def _compact_spans(widths: Integers, start: int, stop: int) -> Iterator[slice]:
    """Halve a span until padding its rows to the widest is cheap, so that one wide row does not widen a million."""
    span = widths[start:stop]
    if len(span) * span.max() <= 4 * span.sum() + _SPARE_CELLS:
        yield slice(start, stop)
    else:
        yield from _compact_spans(widths, start, (start + stop) // 2)
        yield from _compact_spans(widths, (start + stop) // 2, stop)
