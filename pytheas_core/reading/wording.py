"""Phrases that the doubts of this package share."""

from collections.abc import Sequence

_NAMED = 5


def name_rows(rows: Sequence[int]) -> str:
    if len(rows) == 1:
        return f"row {rows[0]}"
    if len(rows) <= _NAMED:
        return f"rows {', '.join(map(str, rows[:-1]))} and {rows[-1]}"
    return f"rows {', '.join(map(str, rows[:_NAMED]))} and {len(rows) - _NAMED:,} more"


def show(cell: str, length: int = 40) -> str:
    cell = " ".join(cell.split())
    return f"“{cell if len(cell) <= length else cell[: length - 1] + '…'}”"
