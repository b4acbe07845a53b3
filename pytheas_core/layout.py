"""Where a table stands in its grid. Rows and columns count from 1, and blank rows are never listed."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Layout:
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
class Rival:
    """A runner-up: every layout of the grid as it would be, and the difference in words."""

    layouts: tuple[Layout, ...]
    probability: float
    reason: str
    rows: tuple[int, ...] = ()


@dataclass(frozen=True)
class Finding:
    """A layout, the probability that all its rows are classed right, and its rivals, likeliest first."""

    layout: Layout
    confidence: float
    rivals: tuple[Rival, ...] = ()
