"""Parse delimited text into a grid: decode it, sniff its dialect, tokenize it and store the rows."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import IO

import pyarrow as pa

from pytheas_core.arrays import encode_batch, offsets_and_bytes
from pytheas_core.errors import Refused
from pytheas_core.model import SPACES, Dialect, Doubt, Hints, Option
from pytheas_core.parallel import on_threads
from pytheas_core.reading.grid import Chunk, Grid, RowBatch
from pytheas_core.reading.messages import describe_rows
from pytheas_core.reading.spill import SpillBuffer
from pytheas_core.reading.text.dialect import SniffedDialect, sniff_dialect, take_sep_line
from pytheas_core.reading.text.encoding import DecodedText
from pytheas_core.reading.text.fixed_width import FixedColumns, find_columns, read_by_widths, read_fixed, sample_lines
from pytheas_core.reading.text.other_formats import require_delimited
from pytheas_core.reading.text.tokenizer import RecordBlock, RecordStream, parse_block

_EMPTY = "is empty. Check that the export finished, and send it again."
_BLANK_BYTES = b" \t\r\n\0\x1a"


def parse_text(file: IO[bytes], hints: Hints, spill: SpillBuffer) -> Grid:
    """Return the grid of a text file, with any doubts about its encoding, delimiter and quotes."""
    text = DecodedText(file, hints.encoding)
    blocks = iter(text)
    declared, head = take_sep_line(next(blocks, b""))
    require_delimited(head)
    if hints.widths:
        return _as_fixed(read_by_widths(chain([head], blocks), hints.widths, spill), text, hints.widths)
    sniffed = sniff_dialect(head, text.detected.encoding, hints, declared)
    if hints.widths is None and hints.delimiter is None and not declared and (columns := _fixed_columns(head, sniffed)):
        grid = read_fixed(chain([head], blocks), columns, spill, hints)
        doubts = grid.doubts if columns.has_header else (_widths_doubt(columns.widths),)
        return _as_fixed(replace(grid, doubts=doubts), text, columns.widths)
    records = RecordStream(sniffed.dialect, sniffed.width, trust_quotes=hints.stray_quotes is False)
    grid, unclosed = _assemble(records.blocks(chain([head], blocks)), sniffed.width, spill)
    if not head.strip(_BLANK_BYTES) and all(_is_blank(batch.cells) for batch in grid.batches()):
        raise Refused("empty", _EMPTY)
    doubts = text.detected.doubts + sniffed.doubts
    if unclosed and hints.stray_quotes is None:
        doubts += (_quote_doubt(unclosed, records.closable),)
    dialect = replace(sniffed.dialect, encoding=text.detected.encoding)
    return replace(grid, dialect=dialect, doubts=doubts, open_ended=records.open_ended)


def _fixed_columns(head: bytes, sniffed: SniffedDialect) -> FixedColumns | None:
    """Return the text's columns of fixed width, unless it has none or its delimiter explains it as well."""
    delimiter = sniffed.dialect.delimiter
    by_spaces = delimiter in ("", " ", ":", SPACES) or sniffed.width == 1
    # Amounts and names hold commas, but the other delimiters are there on purpose.
    if not (by_spaces or (delimiter == "," and not sniffed.splits_every_row)):
        return None
    lines = sample_lines(head)
    if not (columns := find_columns(lines)):
        return None
    table = [line for line in lines[columns.top :] if line.strip()]
    if not by_spaces:
        has_few_commas = "," not in table[0] or 2 * sum("," in line for line in table) < len(table)
        return columns if columns.has_header and has_few_commas else None
    is_regular = {len(line.split()) for line in table} == {sniffed.width} and not sniffed.doubts
    return None if is_regular and columns.may_be_words(table) else columns


def _as_fixed(grid: Grid, text: DecodedText, widths: tuple[int, ...]) -> Grid:
    if not grid.row_count:
        raise Refused("empty", _EMPTY)
    dialect = Dialect(encoding=text.detected.encoding, delimiter="", quote="", widths=widths)
    return replace(grid, dialect=dialect, doubts=text.detected.doubts + grid.doubts)


def _widths_doubt(widths: tuple[int, ...]) -> Doubt:
    return Doubt(
        kind="delimiter",
        message="The rows may have columns of fixed width, but no header shows them. If fields touch, set `widths` in "
        "the file's route.",
        options=(
            Option(f"{len(widths) + 1} columns, divided at the gaps", Hints(widths=widths)),
            Option("One column", Hints(delimiter="", widths=())),
        ),
    )


def _assemble(blocks: Iterable[RecordBlock], width: int, spill: SpillBuffer) -> tuple[Grid, list[int]]:
    """Return the grid, and the numbers of the rows with an unclosed quote."""
    chunks: list[Chunk] = []
    unclosed = []
    row_count = 0
    widths: set[int] = set()
    ragged = False

    def parsed(block: RecordBlock) -> tuple[list[pa.RecordBatch], list[int]]:
        return list(map(encode_batch, parse_block(block.structure, block.size, width))), block.unclosed

    for batches, from_the_end in on_threads(parsed, blocks):
        for cells in batches:
            chunks.append(spill.store(RowBatch(row_count + 1, cells)))
            row_count += len(cells)
            widths.add(cells.num_columns)
            ragged |= cells.column(cells.num_columns - 1).null_count > 0
        unclosed += [row_count - back for back in from_the_end]
    return Grid(
        chunks=chunks, row_count=row_count, width=max(widths, default=0), rectangular=not ragged and len(widths) == 1
    ), unclosed


def _is_blank(cells: pa.RecordBatch) -> bool:
    return not any(offsets_and_bytes(column)[1].tobytes().strip(_BLANK_BYTES) for column in cells.columns)


def _quote_doubt(rows: list[int], closable: bool) -> Doubt:
    options = [Option("Keep the quote as part of the text", Hints(stray_quotes=True))]
    if closable:
        options.append(Option("Read on to the next quote, as one cell of several lines", Hints(stray_quotes=False)))
    options.append(Option(f"Leave out {describe_rows(rows)}", Hints(stray_quotes=True, repairs=dict.fromkeys(rows))))
    return Doubt(
        kind="unclosed_quote",
        message=f"A quote opens in {describe_rows(rows)} and does not close there as it should.",
        rows=tuple(rows),
        options=tuple(options),
    )
