"""What an .xlsx file says of its cells that calamine does not tell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

# A row and a column, from 0.
Place = tuple[int, int]

_INDEXES = ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
_BLOCK_BYTES = 1 << 20
_REFERENCE = re.compile(rb' r="([A-Z]+)(\d+)"')
_FORMULA = re.compile(rb"<c( [^<>]*)><f(?:[^<>]*/>|[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>")
# A number format that only pads digits, as those of postcodes and account numbers do.
_PADDING = re.compile(r"0(?:[- ]?0)+")


@dataclass
class Markup:
    """Of one sheet."""

    may_merge: bool = False
    # Formulas that a script saved without working them out.
    without_result: list[Place] = field(default_factory=list)
    padding: dict[Place, str] = field(default_factory=dict)


def markup_of(archive: ZipFile) -> dict[str, Markup]:
    """By the name of the sheet."""
    if not set(_INDEXES) <= set(archive.namelist()):
        return {}
    book, links = (ElementTree.fromstring(archive.read(name)) for name in _INDEXES)
    paths = {PurePosixPath(name).name: name for name in archive.namelist() if name.startswith("xl/worksheets/")}
    targets = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    styles = _padding_styles(archive)
    return {
        sheet.get("name", ""): _scan(_blocks(archive, paths[targets[link]]), stale, styles)
        for sheet in book.iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and targets.get(link) in paths
    }


def _padding_styles(archive: ZipFile) -> dict[bytes, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {
        each.get("numFmtId"): re.sub(r'[\\"]', "", each.get("formatCode", ""))
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (codes.get(each.get("numFmtId"), "") for each in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % index: code for index, code in enumerate(used) if _PADDING.fullmatch(code)}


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
    padded = re.compile(rb'<c((?: [^<>]*)? s="(%s)"[^<>/]*)>' % b"|".join(styles))
    for block in blocks:
        for cell, result in _FORMULA.findall(block) if b"<f" in block else ():
            # A formula whose result is empty text has the type "str", and its empty value is the true one.
            if not result and b't="str"' not in cell:
                markup.without_result += _place(cell)
            elif stale := stale and result == b"0":
                zeros.append(cell)
        for cell, style in padded.findall(block) if styles else ():
            markup.padding.update(dict.fromkeys(_place(cell), styles[style]))
    markup.without_result += [place for cell in zeros if stale for place in _place(cell)]
    markup.may_merge = b"mergeCell" in block or len(block) >= _BLOCK_BYTES
    return markup


def _place(attributes: bytes) -> Iterator[Place]:
    """Nothing for a cell that does not give its place."""
    for letters, row in _REFERENCE.findall(attributes):
        yield int(row) - 1, sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1
