"""The table that a user wants, and how one of a file's tables was fitted to it."""

from dataclasses import dataclass
from typing import Literal

from pytheas_core.model.types import ColumnType

# Where a declared column's values come from, if not from one of the file's columns.
ValueSource = Literal["path", "sheet", "title", "period", "group", "header", "cells"]
# What becomes of a value that breaks a rule: its table is held, it is loaded as null, or its row is set aside.
OnInvalid = Literal["hold", "null", "reject"]
# What a feed knows of a header and a declared column: they are one, they are not, or they have values in common.
MatchEvidence = Literal["same", "different", "shared_values"]


@dataclass(frozen=True, kw_only=True)
class DeclaredColumn:
    """One column of a declared table: how to find it in a file, and the rules for its values."""

    name: str
    type: ColumnType
    # The places after the decimal mark. Nine is the most that every warehouse can hold.
    decimals: int = 9
    required: bool = False
    aliases: tuple[str, ...] = ()
    description: str = ""
    source: ValueSource | None = None
    # With a source that is a label, it picks the value out of the label. Otherwise every value must match it.
    pattern: str | None = None
    # Further spellings of "no value", and whether "<2" is loaded as 2.
    missing: tuple[str, ...] = ()
    bounds: bool = False

    not_null: bool = False
    unique: bool = False
    # These are written as in ISO 8601, or with a decimal point.
    min: str | None = None
    max: str | None = None
    values: tuple[str, ...] = ()

    def __hash__(self) -> int:
        # Matching looks columns up thousands of times for each file, and a table's names are unique.
        return hash(self.name)

    @property
    def is_label(self) -> bool:
        """Whether its values come from text around the cells, such as the path or a header."""
        return self.source not in (None, "cells")

    @property
    def has_rules(self) -> bool:
        """Whether a value of the right type can still be invalid."""
        is_limited = self.min is not None or self.max is not None or self.values
        return bool(self.not_null or self.unique or is_limited or (self.pattern and not self.is_label))


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """A table whose columns and types are fixed, whatever its files look like."""

    name: str
    columns: tuple[DeclaredColumn, ...]
    description: str = ""
    on_invalid: OnInvalid = "hold"
    # With "reject", a table is held if more than this share of its rows would be set aside.
    max_rejected: float = 0.1


@dataclass(frozen=True, kw_only=True)
class SourceColumn:
    """One of the file's own columns, and the declared column that takes it, if any."""

    key: str
    title: str
    position: int
    # What decisions and the feed's other files know it by.
    spelling: str
    samples: tuple[str, ...] = ()
    match: str | None = None


@dataclass(frozen=True, kw_only=True)
class Conformance:
    """How a table was fitted to a declaration."""

    sources: tuple[SourceColumn, ...]
    # The key of the table's header in `Hints.apart`.
    header_digest: str
    # By declared column: the probability that it has the right source, or rightly has none.
    confidences: tuple[tuple[str, float], ...] = ()
    # By declared column: how many of its values are invalid. Then how many rows are set aside for that.
    invalid: tuple[tuple[str, int], ...] = ()
    rejected_rows: int = 0
    # How many of the file's own rows those come from. One may give several rows, of which only some are invalid.
    rejected_source_rows: int = 0


def match_key(spelling: str, name: str) -> str:
    """The key in `Hints.usual_matches` for a header's spelling and a declared column."""
    return f"{spelling}:{name}"
