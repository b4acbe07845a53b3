"""Phrases that doubts and refusals share."""

from collections.abc import Sequence

from pytheas_core.errors import Refused

_MAX_LISTED_ROWS = 5


def describe_rows(rows: Sequence[int]) -> str:
    """Return row numbers as a phrase, such as "rows 2, 3 and 7". A long list ends in a count of the rest."""
    if len(rows) == 1:
        return f"row {rows[0]}"
    if len(rows) <= _MAX_LISTED_ROWS:
        return f"rows {', '.join(map(str, rows[:-1]))} and {rows[-1]}"
    return f"rows {', '.join(map(str, rows[:_MAX_LISTED_ROWS]))} and {len(rows) - _MAX_LISTED_ROWS:,} more"


def quote_cell(cell: str, length: int = 40) -> str:
    """Return a cell's text in quotation marks, on one line and shortened to `length` characters."""
    cell = " ".join(cell.split())
    return f"“{cell if len(cell) <= length else cell[: length - 1] + '…'}”"


def with_subject(subject: str, refusal: Refused) -> Refused:
    """Return the refusal with a name before its message. Readers do not know the name, so they say only "is empty"."""
    return Refused(refusal.cause, f"{subject} {refusal.message}")
