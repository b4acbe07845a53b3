"""Questions that only a person can answer. A table with an open doubt is held, whatever the threshold."""

from dataclasses import dataclass, field

from pytheas_core.model.hints import Hints

# The confidence that a table needs to load without review, unless the settings name another.
DEFAULT_THRESHOLD = 0.95
# The highest confidence that a table with an open doubt can have.
DOUBTFUL_CONFIDENCE = 0.5


@dataclass(frozen=True)
class Option:
    """One answer to a doubt. Interpreting the file again with `hints` added applies it, and clears the doubt."""

    label: str
    hints: Hints = field(default_factory=Hints)


@dataclass(frozen=True, kw_only=True)
class Doubt:
    """A question about a table, with the rows and column that it concerns and the possible answers."""

    # A short, stable name such as "date_order" or "extra_field".
    kind: str
    message: str
    rows: tuple[int, ...] = ()
    column: int | None = None
    # Likeliest first. The first is the reading that the table has while the doubt is open.
    options: tuple[Option, ...] = ()
