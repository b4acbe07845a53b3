"""What an .xlsx file says of its cells that calamine does not tell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

# A row and a column, from 0.
Place = tuple[int, int]

_INDEXES = ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
_BLOCK_BYTES = 1 << 20
_REFERENCE = re.compile(rb' r="([A-Z]+)(\d+)"')
_FORMULA_TEXT = rb"<f(?:[^<>]*/>|[^<]*</f>)"
_FORMULA = re.compile(rb"<c( [^<>]*)>%s(?:<v ?/>|<v>([^<]*)</v>)?</c>" % _FORMULA_TEXT)
_NOT_A_NUMBER = re.compile(rb' t="(?!n")')
# A number format that only pads digits, as those of postcodes and account numbers do.
_PADDING = re.compile(r"0(?:[- ]?0)+")
_CLOCK = re.compile(r"(?i)hh?:mm")
_BUILT_IN = {"20": "h:mm", "21": "h:mm:ss"}


@dataclass
class Markup:
    """Of one sheet."""

    may_merge: bool = False
    # Formulas that a script saved without working them out.
    without_result: list[Place] = field(default_factory=list)
    # Values to take in place of calamine's.
    values: dict[Place, str | timedelta] = field(default_factory=dict)


def markup_of(archive: ZipFile) -> dict[str, Markup]:
    """By the name of the sheet."""
    if not set(_INDEXES) <= set(archive.namelist()):
        return {}
    book, links = (ElementTree.fromstring(archive.read(name)) for name in _INDEXES)
    paths = {PurePosixPath(name).name: name for name in archive.namelist() if name.startswith("xl/worksheets/")}
    targets = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    styles = _telling_styles(archive)
    return {
        sheet.get("name", ""): _scan(_blocks(archive, paths[targets[link]]), stale, styles)
        for sheet in book.iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and targets.get(link) in paths
    }


def _telling_styles(archive: ZipFile) -> dict[bytes, str]:
    """By number: the format of each style that pads digits or shows a time of day."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = _BUILT_IN | {
        each.get("numFmtId", ""): re.sub(r'[\\"]', "", each.get("formatCode", ""))
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (codes.get(each.get("numFmtId", ""), "") for each in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % index: code for index, code in enumerate(used) if _PADDING.fullmatch(code) or _CLOCK.match(code)}


def _blocks(archive: ZipFile, path: str) -> Iterator[bytes]:
    """Each ends with a cell, but for the last."""
    with archive.open(path) as sheet:
        rest = b""
        while block := sheet.read(_BLOCK_BYTES):
            cells, end, rest = (rest[-_BLOCK_BYTES:] + block).rpartition(b"</c>")
            yield cells + end
        yield rest


def _scan(blocks: Iterator[bytes], stale: bool, styles: dict[bytes, str]) -> Markup:
    """A `stale` workbook asks to be worked out when it is opened. If each result in it is 0, those only hold places."""
    markup, block = Markup(), b""
    zeros: list[bytes] = []
    styled = re.compile(rb'<c((?: [^<>]*)? s="(%s)"[^<>]*)>(?:%s)?<v>([^<]*)<' % (b"|".join(styles), _FORMULA_TEXT))
    for block in blocks:
        for cell, result in _FORMULA.findall(block) if b"<f" in block else ():
            # A formula whose result is empty text has the type "str", and its empty value is the true one.
            if not result and b't="str"' not in cell:
                markup.without_result += _place(cell)
            elif stale := stale and result == b"0":
                zeros.append(cell)
        for cell, style, number in styled.findall(block) if styles else ():
            if not _NOT_A_NUMBER.search(cell) and (value := _as_shown(number.decode(), styles[style])):
                markup.values.update(dict.fromkeys(_place(cell), value))
    markup.without_result += [place for cell in zeros if stale for place in _place(cell)]
    markup.values |= dict.fromkeys(markup.without_result, "")
    markup.may_merge = b"mergeCell" in block or len(block) >= _BLOCK_BYTES
    return markup


def _as_shown(number: str, code: str) -> str | timedelta | None:
    if _CLOCK.match(code):
        # calamine gives a time before midnight, as a timesheet's balance can be, as a time of day.
        return timedelta(seconds=round(float(number) * 86_400)) if number.startswith("-") else None
    if not (number := number.removesuffix(".0")).isdecimal():
        return None
    digits = number.zfill(code.count("0"))
    extra = len(digits) - code.count("0")
    return digits[:extra] + code.replace("0", "{}").format(*digits[extra:])


def _place(attributes: bytes) -> Iterator[Place]:
    """Nothing for a cell that does not give its place."""
    for letters, row in _REFERENCE.findall(attributes):
        yield int(row) - 1, sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1
