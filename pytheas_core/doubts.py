"""Questions that only a person can answer. A table with an open doubt is held, whatever the threshold."""

from dataclasses import dataclass, field

from pytheas_core.hints import Hints

# The confidence that a table needs to load without review, unless the settings name another.
GATE = 0.95
DOUBTFUL_CONFIDENCE = 0.5


@dataclass(frozen=True)
class Option:
    """One answer. Interpreting the file again with `hints` added gives that reading, without the doubt."""

    label: str
    hints: Hints = field(default_factory=Hints)


@dataclass(frozen=True, kw_only=True)
class Doubt:
    # A short, stable name such as "date_order" or "extra_field".
    kind: str
    message: str
    rows: tuple[int, ...] = ()
    column: int | None = None
    # Likeliest first. The first is the reading that the table has while the doubt is open.
    options: tuple[Option, ...] = ()
