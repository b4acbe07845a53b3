"""Find the columns of text that is aligned with spaces, and cut its lines into cells."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from pytheas_core.errors import Refused
from pytheas_core.model import Doubt, Hints, Option
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.limits import MAX_BROKEN_ROWS, MAX_ROW_BYTES, MIB
from pytheas_core.reading.messages import describe_rows
from pytheas_core.reading.spill import GridBuilder, SpillBuffer

# The columns are found on this many lines from the top, and no line of such a report is longer.
_SAMPLE_LINES, _MAX_LINE_LENGTH = 2_000, 4_000
# It takes a header and two records to show columns where no line is ruled.
_MIN_LINES = 3
# A header may have this many lines with gaps above it, such as those with a date and a page number.
_MAX_TITLES = 6
# A gap between columns is blank in this share of the lines that have gaps. The others are titles and notes.
_ALIGNED_SHARE = 0.8

_LINE_END = re.compile(r"\r\n|\r|\n")
_RULE = re.compile(r" *+([-=_─])\1*+(?: ++\1++)++ *")
_ANY_RULE = re.compile(r"[-=_─* ]++")
_GAP = re.compile(r"(?<=\S) {2,}+(?=\S)")


@dataclass(frozen=True)
class FixedColumns:
    """Where the columns of a text start, from 0, and the index of the line at which its table starts."""

    starts: tuple[int, ...]
    top: int
    is_ruled: bool
    # Whether the first line names every column, which leaves no doubt that they are columns.
    has_header: bool

    @property
    def widths(self) -> tuple[int, ...]:
        """The width of each column but the last, which takes the rest of its line."""
        return tuple(stop - start for start, stop in pairwise(self.starts))

    def may_be_words(self, table: Sequence[str]) -> bool:
        """Return whether a table whose lines have equally many words may as well have one column for each word."""
        if self.is_ruled:
            return False
        names, values = (re.finditer(r"\S+", line) for line in table[:2])
        in_line = all(a.start() < b.end() and b.start() < a.end() for a, b in zip(names, values, strict=True))
        return in_line or not self.has_header or any("  " in cell for line in table for cell in _cut(line, self.starts))


def sample_lines(head: bytes) -> list[str]:
    """Return the first lines of a text, or none if it has neither runs of spaces nor a ruled line."""
    sample = head[:MIB]
    if b"  " not in sample and b"- -" not in sample:
        return []
    lines = _LINE_END.split(sample.decode(errors="ignore").replace("\xa0", " "), _SAMPLE_LINES)
    return [line.replace("\f", "") for line in (lines[:-1] if len(lines) > _SAMPLE_LINES or len(head) > MIB else lines)]


def find_columns(lines: Sequence[str]) -> FixedColumns | None:
    """Return the columns that a ruled line or aligned gaps show, or None if there are none."""
    for index, line in enumerate(lines):
        if (
            index
            and lines[index - 1].strip()
            and _RULE.fullmatch(line)
            and len(line.replace(" ", "")) > 2 * len(line.split())
        ):
            starts = (0, *[run.start() for run in re.finditer(r"\S+", line)][1:])
            if not _cuts_a_word(lines[index - 1], starts):
                return FixedColumns(starts, index - 1, is_ruled=True, has_header=True)
    written = {index: line for index, line in enumerate(lines) if line.strip() and not _ANY_RULE.fullmatch(line)}
    gapped = {index: line for index, line in written.items() if _GAP.search(line) and len(line) <= _MAX_LINE_LENGTH}
    if len(gapped) < _MIN_LINES or 2 * len(gapped) < len(written):
        return None
    width = max(map(len, gapped.values()))
    blank = np.array([line.ljust(width) for line in gapped.values()]).view(np.uint32).reshape(-1, width) == ord(" ")
    # The table's lines are blank somewhere in each wide gap, while titles and notes run across.
    rough = [
        (start, stop) for start, stop in _gaps(np.asarray(blank.mean(axis=0) >= _ALIGNED_SHARE)) if stop - start > 1
    ]
    fits = np.all([blank[:, start:stop].any(axis=1) for start, stop in rough], axis=0) if rough else np.zeros(1, bool)
    if fits.sum() < max(_MIN_LINES, _ALIGNED_SHARE * len(gapped)):
        return None
    return _columns_under_header(blank[fits], [index for index, fit in zip(gapped, fits, strict=True) if fit], lines)


def _columns_under_header(blank: np.ndarray, indexes: list[int], lines: Sequence[str]) -> FixedColumns | None:
    """Return the columns of these lines, under whichever of the first few lines gives the most."""
    tried = [_starts(blank[top:]) for top in range(min(_MAX_TITLES, len(blank) - _MIN_LINES) + 1)]
    parts = [len(_GAP.split(lines[index].strip())) for index in indexes[: len(tried)]]
    # A line above the header has fewer parts than the table has columns. Otherwise it is the header, or a record.
    headed = [
        top
        for top, starts in enumerate(tried)
        if _is_header(lines[indexes[top]], starts) and max(parts[:top], default=0) < len(starts)
    ]
    top = max(headed, key=lambda top: len(tried[top]), default=0)
    return FixedColumns(tried[top], indexes[top], False, bool(headed)) if len(tried[top]) > 1 else None


def _starts(blank: np.ndarray) -> tuple[int, ...]:
    """Return where columns start, given which characters of a header and its records are blank."""
    gaps, starts = _gaps(np.asarray(blank.all(axis=0))), [0]
    for (start, stop), (end, _) in pairwise([*gaps, (blank.shape[1], 0)]):
        is_named = not blank[0, stop:end].all()
        # One space may lie between the words of every cell. Between columns, some line has more.
        before, after = blank[:, start - 1], blank[:, stop]
        is_wide = stop - start > 1 or (before[1:] ^ after[1:]).any() or before[0] or after[0]
        if not (is_named and is_wide):
            continue
        # Later lines may have longer values, so the gap goes to the side that can grow into it.
        if not after[1:][~blank[1:, stop:end].all(axis=1)].any():
            starts.append(stop)
        else:
            starts.append((start + stop + 1) // 2 if before[1:].any() else start + 1)
    return tuple(starts)


def _gaps(blank: np.ndarray) -> list[tuple[int, int]]:
    """Return the start and stop of each run of blanks that has text on both sides."""
    return [match.span() for match in re.finditer(b"(?<=\0)\1+(?=\0)", blank.tobytes())]


def _is_header(line: str, starts: Sequence[int]) -> bool:
    names = _cut(line, starts)
    # A table of figures may have years for names, and none over its labels.
    return all(re.fullmatch(r"[^\W\d](?!.*\d{5}).*|[#%(].*|(?:19|20)\d\d", name) for name in names[not names[0] :])


def read_fixed(blocks: Iterable[bytes], columns: FixedColumns, spill: SpillBuffer, hints: Hints) -> Grid:
    """Return the grid of a text whose columns were detected. Titles and notes stay whole, in the first column."""
    writer, width = GridBuilder(spill), len(columns.starts)
    misaligned: dict[int, tuple[str, ...] | None] = {}
    for row, line in enumerate(_lines(blocks), 1):
        if row > columns.top and not _cuts_a_word(line, columns.starts):
            writer.add(_cut(line, columns.starts))
            continue
        writer.add([line.strip(), *[""] * (width - 1)])
        parts = _GAP.split(line.strip())
        if row > columns.top and 2 * len(parts) > width and row not in hints.repairs:
            misaligned[row] = (*parts, *[""] * (width - len(parts)))
        if len(misaligned) > MAX_BROKEN_ROWS:
            message = f"has over {MAX_BROKEN_ROWS:,} lines that do not keep to its columns. Set `widths` in its route."
            raise Refused("too_broken", message)
    return replace(writer.grid(), rectangular=True, doubts=(_misaligned_doubt(misaligned),) if misaligned else ())


def read_by_widths(blocks: Iterable[bytes], widths: Sequence[int], spill: SpillBuffer) -> Grid:
    """Return the grid of a text cut at these widths. What lies past the last is one more column."""
    writer, starts = GridBuilder(spill), (0, *accumulate(widths))
    for line in _lines(blocks):
        cells = _cut(line, starts)
        writer.add(cells if cells[-1] else cells[:-1])
    return writer.grid()


def _lines(blocks: Iterable[bytes]) -> Iterator[str]:
    rest = ""
    for block in blocks:
        # A last CR may be half of a line end.
        text = rest + block.decode()
        *lines, rest = _LINE_END.split(text.removesuffix("\r"))
        rest += "\r" * text.endswith("\r")
        if len(rest) > MAX_ROW_BYTES:
            raise Refused("row_too_long", f"has a row of over {MAX_ROW_BYTES // MIB} MiB. Check its line ends.")
        # Printed reports start each page with a form feed.
        yield from (line.replace("\f", "") for line in lines)
    if rest := rest.rstrip("\r\x1a\0"):
        yield rest


def _cut(line: str, starts: Sequence[int]) -> list[str]:
    return [line[start:stop].strip() for start, stop in pairwise([*starts, None])]


def _cuts_a_word(line: str, starts: Sequence[int]) -> bool:
    return any(start < len(line) and not (line[start - 1].isspace() or line[start].isspace()) for start in starts[1:])


def _misaligned_doubt(repairs: dict[int, tuple[str, ...] | None]) -> Doubt:
    rows = describe_rows(list(repairs))
    return Doubt(
        kind="misaligned",
        message=f"The text has columns of fixed width, but a value in {rows} runs across their edge.",
        rows=tuple(repairs),
        options=(
            Option("Divide those rows at their runs of spaces", Hints(repairs=repairs)),
            Option(f"Leave out {rows}", Hints(repairs=dict.fromkeys(repairs))),
        ),
    )
