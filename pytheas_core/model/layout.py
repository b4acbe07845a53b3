"""Where a table lies in its grid. Rows and columns count from 1, and blank rows are never listed."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The rows of one table, by role. `context` is the titles and notes above it."""

    context: tuple[int, ...] = ()
    header: tuple[int, ...] = ()
    # The body, with its subheaders. An empty body has `last == first - 1`.
    first: int
    last: int
    subheaders: tuple[int, ...] = ()
    footnotes: tuple[int, ...] = ()
    # Repeated headers and control records, which are not data.
    skipped: tuple[int, ...] = ()
    # The first and last column, for tables that stand side by side.
    columns: tuple[int, int] | None = None


@dataclass(frozen=True)
class Alternative:
    """A less likely way to read a grid: all the layouts that it would then have, and how it differs."""

    layouts: tuple[Layout, ...]
    probability: float
    # The difference from the likeliest reading, in words and as the rows that it concerns.
    reason: str
    rows: tuple[int, ...] = ()


@dataclass(frozen=True)
class Finding:
    """A table that discovery found: its layout, and the probability that every row's class is right."""

    layout: Layout
    confidence: float
    # Likeliest first.
    rivals: tuple[Alternative, ...] = ()
