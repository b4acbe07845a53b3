"""Read the markup of an .ods file from its XML."""

import re
from collections.abc import Iterator
from functools import cache
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

from .markup import SheetMarkup, Style
from .number_formats import telling

# These programs compute each formula before they save it.
_SPREADSHEET_PROGRAM = re.compile(rb"generator>[^<]*(?:Office|Gnumeric|Calligra)")
# An indent is stored as a length. One level is 10 points.
_POINTS = {"pt": 1.0, "in": 72.0, "cm": 28.35, "mm": 2.835}
_POINTS_A_LEVEL = 10
_MAX_COLUMNS = 16_384


class _Styles:
    """The styles of cells and of numbers that a document defines, by name."""

    def __init__(self) -> None:
        self._elements: dict[str, ElementTree.Element] = {}
        self.cell_style = cache(self._cell_style)

    def add(self, definitions: ElementTree.Element) -> None:
        """Note the styles that an element holds."""
        for each in definitions:
            if (attributes := _attributes(each)).get("family", "table-cell") == "table-cell" and "name" in attributes:
                self._elements[attributes["name"]] = each

    def _cell_style(self, name: str) -> Style:
        properties: dict[str, str] = {}
        seen = set()
        while name in self._elements and name not in seen:
            seen.add(name)
            for each in self._elements[name].iter():
                properties = _attributes(each) | properties
            name = _attributes(self._elements[name]).get("parent-style-name", "")
        margin = re.fullmatch(r"(\d*\.?\d+)(pt|in|cm|mm)", properties.get("margin-left", ""))
        indent = round(float(margin[1]) * _POINTS[margin[2]] / _POINTS_A_LEVEL) if margin else 0
        bold = properties.get("font-weight") in ("bold", "600", "700", "800", "900")
        return Style(telling(self._format_code(properties.get("data-style-name", ""))), bold, indent)

    def _format_code(self, name: str) -> str:
        """Return a style of numbers in Excel's notation."""
        if (style := self._elements.get(name)) is None:
            return ""
        condition = ""
        # A style with several sections refers to the one for positive numbers first.
        if (first := style.find("{*}map")) is not None:
            style = self._elements.get(_attributes(first).get("apply-style-name", ""), style)
            condition = "" if _attributes(first).get("condition", "").endswith((">0", ">=0")) else "[>]"
        percent = "%" * (_local(style.tag) == "percentage-style")
        return condition + "".join(map(_format_part, style)) + percent


def _format_part(part: ElementTree.Element) -> str:
    kind, attributes = _local(part.tag), _attributes(part)
    if kind in ("text", "currency-symbol"):
        return "".join(f"\\{character}" for character in part.text or "")
    if kind != "number":
        return "" if kind in ("map", "text-properties", "fill-character") else "@"
    digits = ["0"] * min(int(attributes.get("min-integer-digits", 1)), 99) or ["#"]
    for text in part:
        digits.insert(max(len(digits) - int(_attributes(text).get("position", 0)), 0), f'"{text.text or ""}"')
    decimals = ".0" * (attributes.get("decimal-places", "0") != "0")
    thousands = (len(attributes.get("display-factor", "1").partition(".")[0]) - 1) // 3
    return "#," * (attributes.get("grouping") == "true") + "".join(digits) + decimals + "," * thousands


def is_locked(archive: ZipFile) -> bool:
    """Return whether a document's manifest says that its parts are encrypted."""
    return "META-INF/manifest.xml" in archive.namelist() and b"encryption-data" in archive.read("META-INF/manifest.xml")


def read_markup(archive: ZipFile) -> dict[str, SheetMarkup]:
    """Return the markup of each sheet by its name."""
    names, styles = archive.namelist(), _Styles()
    computed = "meta.xml" in names and bool(_SPREADSHEET_PROGRAM.search(archive.read("meta.xml")))
    if "styles.xml" in names:
        for definitions in ElementTree.fromstring(archive.read("styles.xml")).iterfind("{*}styles"):
            styles.add(definitions)
    with archive.open("content.xml") as xml:
        return dict(_scan_sheets(xml, styles, computed))


def _scan_sheets(xml: IO[bytes], styles: _Styles, computed: bool) -> Iterator[tuple[str, SheetMarkup]]:
    sheet = _SheetScanner(styles, computed)
    for event, element in ElementTree.iterparse(xml, ("start", "end")):
        kind = _local(element.tag)
        if kind == "table-row-group":
            sheet.level += 1 if event == "start" else -1
        elif event == "start":
            continue
        elif kind == "automatic-styles":
            styles.add(element)
        elif kind == "table-column":
            sheet.add_column(_attributes(element))
        elif kind == "table-row":
            sheet.add_row(element)
            # Free the row's cells, so that the sheet is never in memory as a whole.
            element.clear()
        elif kind == "table":
            yield _attributes(element).get("name", ""), sheet.markup
            sheet = _SheetScanner(styles, computed)


class _SheetScanner:
    """Builds a sheet's markup from its columns and rows, in their order."""

    def __init__(self, styles: _Styles, computed: bool) -> None:
        self.markup = SheetMarkup()
        self.level = 0
        self._styles, self._computed = styles, computed
        self._row = 0
        self._column_styles: dict[int, str] = {}

    def add_column(self, column: dict[str, str]) -> None:
        """Note the style that the cells of the next column have unless they name another."""
        for index in _repeated(len(self._column_styles), column):
            self._column_styles[index] = column.get("default-cell-style-name", "")

    def add_row(self, element: ElementTree.Element) -> None:
        """Note the styles, merges and formulas of the next row."""
        row, own, first = _attributes(element), [], 0
        count = int(row.get("number-rows-repeated", 1))
        for cell in map(_attributes, element):
            columns = _repeated(first, cell)
            height, width = int(cell.get("number-rows-spanned", 1)), int(cell.get("number-columns-spanned", 1))
            if height > 1 or width > 1:
                self.markup.merges.append((self._row, first, self._row + height - 1, first + width - 1))
            for column in columns if "value-type" in cell else ():
                usual = row.get("default-cell-style-name") or self._column_styles.get(column, "")
                style = self._styles.cell_style(cell.get("style-name", usual))
                own.append((column, style if style.code else style._replace(code=_implied_format(cell))))
            for column in columns if "formula" in cell and not self._computed else ():
                if cell.get("value-type") != "string" and not any(name.endswith("value") for name in cell):
                    self.markup.without_result.append((self._row, column))
                else:
                    self.markup.add_unchecked_result((self._row, column), cell.get("value") in ("0", "0.0"))
            first = columns.stop
        self.markup.add_row(self._row, self.level, own, count)
        self._row += count


def _implied_format(cell: dict[str, str]) -> str:
    """Return the format of a percentage or an amount of money that has no style of its own."""
    if cell["value-type"] == "percentage":
        return "0%"
    return telling(f'0.00 "{cell["currency"]}"') if "currency" in cell else ""


def _repeated(first: int, attributes: dict[str, str]) -> range:
    return range(first, min(first + int(attributes.get("number-columns-repeated", 1)), _MAX_COLUMNS))


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    return {_local(name): value for name, value in element.items()}


@cache
def _local(name: str) -> str:
    """Return the name of a tag or an attribute without its namespace."""
    return name.rpartition("}")[2]
