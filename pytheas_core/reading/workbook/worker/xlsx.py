"""Read from an .xlsx file's XML what calamine does not report: formulas with no result, and some number formats."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from pathlib import PurePosixPath
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

# A row and a column, counted from 0.
CellPosition = tuple[int, int]

_INDEXES = ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
# A number format that only pads digits, as those of postcodes and account numbers do.
_PADDING = re.compile(r"0(?:[- ]?0)+")
_CLOCK = re.compile(r"(?i)hh?:mm")
_BUILT_IN_FORMATS = {"20": "h:mm", "21": "h:mm:ss"}
_DIGITS = "0123456789"


@dataclass
class SheetMarkup:
    """What one sheet's XML adds to the values that calamine reads."""

    # False if the sheet is known to have no merged cells, which saves calamine a pass over it.
    may_merge: bool = False
    # Formulas that a script saved without computing them.
    without_result: list[CellPosition] = field(default_factory=list)
    # Values to use in place of calamine's.
    values: dict[CellPosition, str | timedelta] = field(default_factory=dict)


def read_markup(archive: ZipFile) -> dict[str, SheetMarkup]:
    """Return the markup of each sheet by its name. A workbook that is not .xlsx has none."""
    if not set(_INDEXES) <= set(archive.namelist()):
        return {}
    book, links = (ElementTree.fromstring(archive.read(name)) for name in _INDEXES)
    paths = {PurePosixPath(name).name: name for name in archive.namelist() if name.startswith("xl/worksheets/")}
    targets = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    formats = _number_formats(archive)
    markups = {}
    for sheet in book.iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if targets.get(link) in paths:
            with archive.open(paths[targets[link]]) as xml:
                markups[sheet.get("name", "")] = _scan_sheet(xml, stale, formats)
    return markups


def _number_formats(archive: ZipFile) -> dict[str, str]:
    """Return the number format of each style that pads digits or shows a time of day, by the style's index."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = _BUILT_IN_FORMATS | {
        each.get("numFmtId", ""): re.sub(r'[\\"]', "", each.get("formatCode", ""))
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (codes.get(each.get("numFmtId", ""), "") for each in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(index): code for index, code in enumerate(used) if _PADDING.fullmatch(code) or _CLOCK.match(code)}


def _scan_sheet(xml: IO[bytes], stale: bool, formats: dict[str, str]) -> SheetMarkup:
    """Return a sheet's markup.

    A `stale` workbook asks to be recomputed when it is opened. If every result in it is 0, those are placeholders.
    """
    markup = SheetMarkup()
    zeros: list[CellPosition] = []
    row = -1
    for _, element in ElementTree.iterparse(xml):
        if element.tag.endswith("mergeCell"):
            markup.may_merge = True
        elif element.tag.endswith("}row") or element.tag == "row":
            namespace = element.tag.removesuffix("row")
            row = int(element.get("r", row + 2)) - 1
            has_formulas = next(element.iter(f"{namespace}f"), None) is not None
            for position, cell in _cells(element, row) if has_formulas or formats else ():
                value, kind = cell.findtext(f"{namespace}v", "").strip(), cell.get("t", "n")
                if cell.find(f"{namespace}f") is not None:
                    # A formula whose result is empty text has the type "str", and its empty value is the true one.
                    if not value and kind not in ("str", "inlineStr"):
                        markup.without_result.append(position)
                    elif stale := stale and value == "0":
                        zeros.append(position)
                code = formats.get(cell.get("s", ""))
                if code and kind == "n" and (shown := _as_shown(value, code)):
                    markup.values[position] = shown
            # Free the row's cells, so that the sheet is never in memory as a whole.
            element.clear()
    markup.without_result += zeros if stale else []
    markup.values |= dict.fromkeys(markup.without_result, "")
    return markup


def _cells(element: ElementTree.Element, row: int) -> Iterator[tuple[CellPosition, ElementTree.Element]]:
    """Yield each cell of a row with its position. A cell with no reference follows the one before it."""
    column = -1
    for cell in element:
        if reference := cell.get("r"):
            letters = reference.rstrip(_DIGITS)
            row, column = int(reference[len(letters) :]) - 1, _column_index(letters)
        else:
            column += 1
        yield (row, column), cell


@cache
def _column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters.upper()))) - 1


def _as_shown(number: str, code: str) -> str | timedelta | None:
    """Return a number as its format shows it, or None if calamine's value is right."""
    if _CLOCK.match(code):
        # calamine turns a negative time, such as a timesheet's balance, into a time of day.
        return timedelta(seconds=round(float(number) * 86_400)) if number.startswith("-") else None
    if not (number := number.removesuffix(".0")).isdecimal():
        return None
    digits = number.zfill(code.count("0"))
    extra = len(digits) - code.count("0")
    return digits[:extra] + code.replace("0", "{}").format(*digits[extra:])
