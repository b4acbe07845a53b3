"""Choose the two tables that a join is about, and line up their columns so that no value changes its column."""

from collections.abc import Sequence

from pytheas_core.errors import BadHint
from pytheas_core.model import Layout, safe_name
from pytheas_core.reading import Grid
from pytheas_core.tables import header_paths, read_rows

# Each moved row is stored as a repair, and sent with every call of the page.
_MAX_MOVED_ROWS = 10_000
_ADVICE = "To join them column by column all the same, mark the lower header as not data."


def tables_to_join(layouts: Sequence[Layout], row: int) -> tuple[Layout, Layout]:
    """Return the table at or above a row, and the one below it. From the last table, a join goes upwards."""
    ordered = sorted(layouts, key=lambda each: each.first)
    if len(ordered) < 2:
        raise BadHint("There is no other table above or below this one to join it with.")
    begun = sum(min((*each.header, each.first)) <= row for each in ordered)
    upper = min(max(begun - 1, 0), len(ordered) - 2)
    return ordered[upper], ordered[upper + 1]


def aligned_rows(grid: Grid, upper: Layout, lower: Layout) -> dict[int, tuple[str, ...]]:
    """Return the lower table's rows with each cell under its own heading in the upper one, if any has to move.

    Raises `BadHint` if the headings do not show where the cells belong.
    """
    if not (upper.header and lower.header):
        return {}
    left, right = upper.columns or (1, grid.width)
    ours, theirs = (_headings(grid, each, range(left, right + 1)) for each in (upper, lower))
    names = [safe_name(heading) for heading in ours]
    places = {}
    for at, heading in enumerate(theirs):
        if not (name := safe_name(heading)) or name == names[at] or (not names[at] and name not in names):
            continue
        if names.count(name) != 1 or sum(safe_name(each) == name for each in theirs) != 1:
            raise BadHint(f"The lower table has “{heading}” where the upper one has “{ours[at]}”. {_ADVICE}")
        places[left - 1 + at] = left - 1 + names.index(name)
    if not places:
        return {}
    if lower.last - lower.first >= _MAX_MOVED_ROWS:
        raise BadHint(f"The columns come in another order, and a join moves at most {_MAX_MOVED_ROWS:,} rows.")
    # The header moves too, so that a later file with this order does not pass for the same layout.
    rows = {*lower.header, *range(lower.first, lower.last + 1)} - {*lower.subheaders, *lower.skipped}
    cells = read_rows(grid, {row for row in rows if grid.repairs.get(row, ()) is not None}, range(1, grid.width + 1))
    return {row: moved for row, each in cells.items() if (moved := _moved(row, each, places)) != tuple(each)}


def _headings(grid: Grid, layout: Layout, positions: range) -> list[str]:
    rows = list(read_rows(grid, layout.header, positions).values())
    return [" ".join(path) for path in header_paths(rows, len(positions))]


def _moved(row: int, cells: Sequence[str], places: dict[int, int]) -> tuple[str, ...]:
    moved = ["" if at in places else cell for at, cell in enumerate(cells)]
    for old, new in places.items():
        if moved[new].strip():
            raise BadHint(f"Row {row} has a value in column {new + 1}, which has no heading to match. {_ADVICE}")
        moved[new] = cells[old]
    return tuple(moved)
