"""Notice a record that has lost its delimiters. With all its text in one cell, it would pass for a subheader."""

from collections.abc import Iterator, Sequence

from pytheas_core.model import Doubt, Hints, Layout, Option
from pytheas_core.reading import Grid, quote_cell
from pytheas_core.tables.body import positions_of, read_rows
from pytheas_core.tables.values import Legend, parse_shape

# A row is compared with so many of the records below and above it.
_NEIGHBOURS = 6
# A subheader may have a number or a date in it. A record's text has at least this many in the order of its columns.
_MIN_VALUES = 2
_MAX_SUBHEADERS = 2_000
_TO_SHAPE = str.maketrans("012345678", "9" * 9)


def lost_record_doubts(grid: Grid, layout: Layout) -> Iterator[Doubt]:
    """Yield a doubt for each subheader whose words are the values of a record."""
    positions = positions_of(grid, layout)
    suspects = [row for row in layout.subheaders[:_MAX_SUBHEADERS] if row not in grid.repairs]
    for row, cells in read_rows(grid, suspects, positions).items():
        words = " ".join(cells).replace(";", " ").replace("|", " ").split()
        if sum(_kind(word) != "word" for word in words) < _MIN_VALUES:
            continue
        near = range(max(row - _NEIGHBOURS, layout.first), min(row + _NEIGHBOURS, layout.last) + 1)
        records = read_rows(grid, {*near} - {*layout.subheaders, *layout.skipped}, positions).values()
        kinds = [{_kind(cell.strip()) for cell in column} - {"empty"} for column in zip(*records, strict=True)]
        if split := _split(words, [each.pop() if len(each) == 1 else "word" if each else "empty" for each in kinds]):
            own = grid.rows(row, row)[0]
            whole = (*own[: positions.start - 1], *split, *own[positions.stop - 1 :])
            yield Doubt(
                kind="lost_delimiters",
                message=f"Row {row} has the values of a record in one cell: {quote_cell(' '.join(words), 80)}.",
                rows=(row,),
                options=(
                    Option(
                        f"Split it into {quote_cell(' | '.join(split).strip(' |'), 80)}", Hints(repairs={row: whole})
                    ),
                    Option("It is a subheader", Hints(repairs={row: tuple(own)})),
                    Option(f"Leave out row {row}", Hints(repairs={row: None})),
                ),
            )


def _kind(text: str) -> str:
    kind = parse_shape(text.translate(_TO_SHAPE), Legend()).kind
    return kind if kind in ("empty", "number", "datetime") else "word"


def _split(words: Sequence[str], kinds: Sequence[str]) -> list[str] | None:
    """Return the words as one cell for each column, or None if some number or date that records have is missing."""
    cells, rest = [], list(words)
    for at, kind in enumerate(kinds):
        following = next((each for each in kinds[at + 1 :] if each != "empty"), None)
        taken = 0 if kind == "empty" else 1
        if kind == "word" and following != "word":
            taken = next((count for count, word in enumerate(rest) if count and _kind(word) == following), len(rest))
        elif kind not in ("word", "empty") and not (rest and _kind(rest[0]) == kind):
            return None
        cells.append(" ".join(rest[:taken]))
        rest = rest[taken:]
    return cells if not rest and sum(kind not in ("word", "empty") for kind in kinds) >= _MIN_VALUES else None
