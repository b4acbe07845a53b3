"""What settings, a feed's history and reviewers tell `interpret` about a file."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, TypeVar

from pytheas_core.layout import Layout

ColumnType = Literal["integer", "decimal", "float", "date", "time", "timestamp", "timestamptz", "boolean", "text"]
DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]

Patch = TypeVar("Patch", "Hints", "ColumnHint")


@dataclass(frozen=True, kw_only=True)
class ColumnHint:
    name: str | None = None
    type: ColumnType | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    # Further spellings of "no value". They load as null and are kept in `_marks`.
    missing: tuple[str, ...] | None = None
    # Whether a spreadsheet swapped the day and the month of those dates that it converted, and wrote year first.
    swapped: bool | None = None
    # Whether a month such as "May-10" is read as its first day. Its text is kept in `_marks`.
    months: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Hints:
    """Every field is optional. In `a | b`, what `b` says wins."""

    # How to read the bytes. An empty `quote` or `escape` means that there is none.
    encoding: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    escape: str | None = None
    # Whether a quote that closes only on a later line is plain text, and not the start of a cell of several lines.
    stray_quotes: bool | None = None

    # Where the tables are, in place of discovery.
    layouts: tuple[Layout, ...] | None = None
    # The cells to use in place of a row's own. None leaves the row out of its table.
    repairs: dict[int, tuple[str, ...] | None] = field(default_factory=dict)
    # Rows that look like totals. True: a check, which is not loaded. False: a row of the table.
    totals: dict[int, bool] = field(default_factory=dict)

    # How to read the values. Columns go by `Column.key`.
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    columns: dict[str, ColumnHint] = field(default_factory=dict)

    # What the feed's earlier files did. These settle only what the file itself leaves open.
    usual_date_order: DateOrder | None = None
    usual_decimal: DecimalMark | None = None

    # Answers to the gate's questions about the feed, by the kind of doubt. `interpret` has no use for them.
    answers: dict[str, str] = field(default_factory=dict)

    # Hints for one sheet or archive member by name, and value hints for one table by its number in the file.
    parts: dict[str, "Hints"] = field(default_factory=dict)
    tables: dict[int, "Hints"] = field(default_factory=dict)

    def __or__(self, other: "Hints") -> "Hints":
        return self if other is NO_HINTS else other if self is NO_HINTS else _overlay(self, other)

    def for_part(self, name: str) -> "Hints":
        return self | self.parts[name] if name in self.parts else self

    def for_table(self, number: int) -> "Hints":
        return self | self.tables[number] if number in self.tables else self

    def only_for(self, part: str, table: int) -> "Hints":
        """These hints, addressed to one table and the part that it stands in."""
        values = Hints(**{name: getattr(self, name) for name in _VALUE_FIELDS})
        bytes_and_rows = replace(self, **{name: getattr(NO_HINTS, name) for name in _VALUE_FIELDS})
        return Hints(parts={part: bytes_and_rows}, tables={table: values})


NO_HINTS = Hints()
_VALUE_FIELDS = ("date_order", "decimal", "columns", "usual_date_order", "usual_decimal", "answers")


def delimiter_named(text: str) -> str:
    """A delimiter as people type it. A shell, and TOML's single quotes, pass `\\t` on as two characters."""
    return {"\\t": "\t", "tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}.get(text.lower(), text)


def _overlay(under: Patch, over: Patch) -> Patch:
    changes: dict[str, Any] = {}
    for name in (each.name for each in fields(over)):
        old, new = getattr(under, name), getattr(over, name)
        if isinstance(new, dict):
            nested = {key for key in old.keys() & new.keys() if isinstance(new[key], Hints | ColumnHint)}
            changes[name] = old | new | {key: _overlay(old[key], new[key]) for key in nested}
        elif new is not None:
            changes[name] = new
    return replace(under, **changes)
