"""Read SpreadsheetML, the XML workbook of Excel 2003."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO, Any

from lxml import etree

from pytheas_core.errors import Refused
from pytheas_core.model import Hints
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.limits import MAX_SHEET_ROWS
from pytheas_core.reading.markup.sheet import Cell, SheetBuilder
from pytheas_core.reading.spill import SpillBuffer
from pytheas_core.reading.workbook import Style, formula_doubts, number_text, parse_format

_NAMESPACE = "{urn:schemas-microsoft-com:office:spreadsheet}"
_NAMED_FORMATS = {"Percent": "0%", "Euro Currency": "[$€]0.00"}
_BOOLEANS = {"0": "FALSE", "1": "TRUE"}
# A time of day is stored as a moment of this day.
_NO_DAY = "1899-12-31T"
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?")
_NUMBER_AS_TEXT = re.compile(r"\D{0,5}\d[\d.,]*[.,]\d+\D{0,5}")


def read_spreadsheet_ml(file: IO[bytes], spill: SpillBuffer, hints_for: Callable[[str], Hints]) -> list[Grid]:
    """Return a grid for each sheet that holds a value. Each grid's `part` is its sheet's name."""
    styles: dict[str, Style] = {}
    grids: list[Grid] = []
    sheet = _Sheet(spill, styles)
    for element in _elements(file):
        if (kind := element.tag.removeprefix(_NAMESPACE)) == "Style":
            styles[_get(element, "ID")] = _style(element, styles.get(_get(element, "Parent"), Style()))
        elif kind == "Column":
            sheet.add_column(element)
        elif kind == "Row":
            sheet.add_row(element)
        else:
            if sheet.has_values and element.findtext("{*}WorksheetOptions/{*}Visible") != "SheetVeryHidden":
                name = _get(element, "Name") or f"Sheet{len(grids) + 1}"
                grids.append(sheet.grid(name, hints_for(name)))
            sheet = _Sheet(spill, styles)
    if not grids:
        raise Refused("empty", "is a workbook with no values in it. Check that the right file was sent.")
    return grids


def _elements(file: IO[bytes]) -> Iterator[Any]:
    """Yield each style, column, row and sheet once it is complete, and then free it."""
    # Scripts often write a blank line before the XML declaration.
    file.seek(len(head := file.read(100)) - len(head.lstrip()))
    tags = [_NAMESPACE + name for name in ("Style", "Column", "Row", "Worksheet")]
    try:
        for _, element in etree.iterparse(file, tag=tags, resolve_entities=False):
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise Refused("damaged", f"is an XML workbook with a fault ({error.msg}). Export it again.") from error


def _style(element: Any, parent: Style) -> Style:
    found = {name.rpartition("}")[2]: value for child in element for name, value in child.items()}
    code = found.get("Format", parent.code)
    bold = found["Bold"] == "1" if "Bold" in found else parent.bold
    return Style(_NAMED_FORMATS.get(code, code), bold, _whole(found.get("Indent", "")) or parent.indent)


class _Sheet:
    """Builds the grid of one sheet."""

    def __init__(self, spill: SpillBuffer, styles: dict[str, Style]) -> None:
        self.has_values = False
        self._builder, self._styles = SheetBuilder(spill), styles
        # The first and last column of each range, with the style of its cells.
        self._column_styles: list[tuple[int, int, str]] = []
        self._as_text: set[int] = set()
        self._without_result: list[int] = []

    def add_column(self, element: Any) -> None:
        """Note the style that the cells of some columns have unless they name another."""
        first = _whole(_get(element, "Index")) or (self._column_styles[-1][1] if self._column_styles else 0) + 1
        self._column_styles.append((first, first + _whole(_get(element, "Span")), _get(element, "StyleID")))

    def add_row(self, element: Any) -> None:
        """Add a row, after the empty ones that the file leaves out before it."""
        if (row := _whole(_get(element, "Index"))) > MAX_SHEET_ROWS:
            raise Refused("too_large", f"has a row numbered {row:,}, beyond the end of any sheet. Export it again.")
        for _ in range(self._builder.row_count + 1, row):
            self._builder.add_row(())
        cells, typed, column = [], [], 1
        for cell in element.iterfind(f"{_NAMESPACE}Cell"):
            column = _whole(_get(cell, "Index")) or column
            name = _get(cell, "StyleID") or _get(element, "StyleID") or self._column_style(column)
            style, data = self._styles.get(name, Style()), cell.find(f"{_NAMESPACE}Data")
            kind, text = ("", "") if data is None else (_get(data, "Type"), "".join(data.itertext()))
            if _get(cell, "Formula") and not text and kind != "String":
                self._without_result.append(self._builder.row_count + 1)
            rows, columns = (1 + _whole(_get(cell, name)) for name in ("MergeDown", "MergeAcross"))
            cells.append(Cell(_text(kind, text, style.code), column, rows, columns, style.bold, style.indent))
            typed.append(bool(_NUMBER_AS_TEXT.fullmatch(text)) and not (kind == "Number" and _NUMBER.fullmatch(text)))
            self.has_values |= bool(text)
            column += columns
        placed = self._builder.add_row(cells)
        self._as_text.update(column for column, is_typed in zip(placed, typed, strict=True) if is_typed)

    def grid(self, name: str, hints: Hints) -> Grid:
        """Return the finished grid."""
        grid = self._builder.grid()
        grid = replace(grid, part=name, numeric_columns=frozenset(range(1, grid.width + 1)) - self._as_text)
        return replace(grid, doubts=formula_doubts(grid, self._without_result, [], hints))

    def _column_style(self, column: int) -> str:
        return next((name for first, last, name in self._column_styles if first <= column <= last), "")


def _text(kind: str, text: str, code: str) -> str:
    if kind == "Number" and _NUMBER.fullmatch(text.strip()):
        shown, number = parse_format(code), number_text(float(text))
        return shown.show(number) if shown else number
    if kind == "DateTime":
        moment = text.strip().removesuffix(".000")
        return moment.removeprefix(_NO_DAY).removesuffix("T00:00:00").replace("T", " ")
    return _BOOLEANS.get(text, text) if kind == "Boolean" else text


def _get(element: Any, name: str) -> str:
    return str(element.get(_NAMESPACE + name) or element.get(name, ""))


def _whole(text: str) -> int:
    return int(text[:12]) if text.isdecimal() else 0
