"""A reading is all that `interpret` concluded about a file, as plain data that can be stored and shown."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from pytheas_core.model.declaration import Conformance
from pytheas_core.model.doubts import DOUBTFUL_CONFIDENCE, Doubt
from pytheas_core.model.layout import Alternative, Layout
from pytheas_core.model.origin import Dialect, Region
from pytheas_core.model.types import ColumnType, DateOrder, DecimalMark, Shape

RowClass = Literal[
    "context", "header", "data", "subheader", "footnote", "other", "total", "skipped", "blank", "rejected"
]
ColumnRole = Literal["label", "period", "value"]
# The causes of refusal which mean that a file is of a kind that holds no tables.
_NO_TABLES = ("binary", "html", "xml", "json", "rtf", "document", "not_a_file")
_NAMED_AS_DATA = re.compile(r"(?i)\.(?:[ctp]sv|xls[xmb]?|ods)$")


@dataclass(frozen=True, kw_only=True)
class Meaning:
    """What the text in and around a table says about a column's numbers. It never changes the loaded values."""

    # What is certain for every number in the column. `quotes` is the supporting text.
    scale: str | None = None
    kind: str | None = None
    currency: str | None = None
    physical_unit: str | None = None
    quotes: tuple[str, ...] = ()
    # What the text states for the column, even if some rows are excepted. A change in these holds a feed.
    stated_scale: str | None = None
    stated_currency: str | None = None
    stated_unit: str | None = None
    # For a column of row labels that state scales: each label without its scale, and that scale or "".
    row_scales: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Column:
    """One column of a table: its names, its type, and how its values were written."""

    # `key` is the safe name made from the header. `name` differs from it only where a hint renames the column.
    name: str
    key: str
    # The header's own text, and its levels from the top.
    title: str = ""
    path: tuple[str, ...] = ()
    # The place in the grid. Added columns such as `_group` have none.
    position: int | None = None
    # None while the column has no value.
    type: ColumnType | None = None
    # For exact numbers: the most digits before and after the decimal mark.
    digits: int = 0
    decimals: int = 0
    # A sign that all the values carried, such as "%" or "£".
    unit: str | None = None
    # The conventions of the source text, where the values or a hint showed them.
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    # What a reader of the values should know, such as the pivot of two-digit years.
    notes: tuple[str, ...] = ()
    # `interpret` leaves this empty, and the `facts` package fills it in.
    meaning: Meaning | None = None
    # In a tidy form: whether the column has labels that tell rows apart, periods as they were printed (which
    # `_period` tells apart), or the cells of several columns.
    role: ColumnRole | None = None
    # There, the printed column that its cell comes from in each group of columns, or 0 for none. In a table that was
    # turned, these and `position` are rows.
    sources: tuple[int, ...] = ()


@dataclass(frozen=True)
class Total:
    """A closing row that the rows above add up to. It is not loaded, and `sums` has its values by column name."""

    row: int
    label: str
    sums: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class TableReading:
    """All that `interpret` concluded about one table, apart from its rows."""

    # The table's place in the whole file, from 1.
    number: int
    part: str = ""
    layout: Layout
    layout_confidence: float
    # The other ways to read the grid, likeliest first.
    rivals: tuple[Alternative, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    # The file's own columns, then `_group`, `_marks` and `_total` where the table needs them.
    columns: tuple[Column, ...]
    row_count: int
    title: str = ""
    context: tuple[str, ...] = ()
    footnotes: tuple[str, ...] = ()
    # The lines of the file's cover sheets and read-me members.
    file_notes: tuple[str, ...] = ()
    # The period that the file's name or the title gives, as ISO 8601: "2024", "2024-03" or "2024-04-01/2024-04-30".
    period: str | None = None
    totals: tuple[Total, ...] = ()
    # In a PDF: where the table is printed, page by page, and the paragraphs before and after it.
    regions: tuple[Region, ...] = ()
    prose: tuple[str, ...] = ()
    prose_after: tuple[str, ...] = ()
    # How the table was fitted to a declaration, if it was.
    conformance: Conformance | None = None
    # The tidy form that the table was given, if any, and the columns that it had before.
    shape: Shape = "printed"
    printed_columns: tuple[Column, ...] = ()

    @property
    def confidence(self) -> float:
        """The confidence in the layout, capped while any doubt is open."""
        return min(self.layout_confidence, DOUBTFUL_CONFIDENCE) if self.doubts else self.layout_confidence

    @property
    def printed(self) -> "TableReading":
        """The reading with the columns that the file has, in place of those of a tidy form."""
        return replace(self, columns=self.printed_columns) if self.printed_columns else self

    def cell_of(self, column: Column, row: int, source_column: int | None = None) -> tuple[int, int] | None:
        """Return the row and column in the file of a value, given its record's `_row` and any `_column`.

        None means that no cell of the record has it, as with a label that was made from a header.
        """
        is_turned = self.shape == "transposed"
        along, across = (source_column or 0, row) if is_turned else (row, source_column)
        place = column.position
        if column.role and column.sources:
            firsts = next(each.sources for each in self.columns if each.name == "_column")
            place = column.sources[firsts.index(across or 0)]
        if not place or column.role not in (None, "value"):
            return None
        return (place, along) if is_turned else (along, place)


@dataclass(frozen=True, kw_only=True)
class PartReading:
    """What was read from one part of a file: a sheet, an archive member, or the whole of a plain file."""

    name: str = ""
    dialect: Dialect | None = None
    row_count: int
    # How many rows each class has. They add up to `row_count`.
    accounting: dict[RowClass, int] = field(default_factory=dict)
    # Why a member of an archive could not be read, and the short name of that cause.
    error: str | None = None
    cause: str | None = None


@dataclass(frozen=True, kw_only=True)
class Reading:
    """All that `interpret` concluded about a file: its parts and its tables."""

    parts: tuple[PartReading, ...]
    tables: tuple[TableReading, ...]

    @property
    def unread(self) -> list[str]:
        """A sentence about each part that has content but gave no table."""
        return list(self._unread().values())

    @property
    def missed(self) -> list[str]:
        """The sentences of `unread` about parts that may hold data, unlike a logo or a PDF with only prose."""
        unread = self._unread()
        return [unread[part.name] for part in self.parts if part.name in unread and _may_be_data(part)]

    def _unread(self) -> dict[str, str]:
        with_tables = {table.part for table in self.tables}
        return {
            part.name: part.error or f"No table was found in {part.name or 'the file'}."
            for part in self.parts
            if part.error or (part.accounting.get("other") and part.name not in with_tables)
        }


def _may_be_data(part: PartReading) -> bool:
    if part.cause in _NO_TABLES:
        return bool(_NAMED_AS_DATA.search(part.name))
    return part.cause != "empty" and not part.name.lower().endswith(".pdf/text")
