"""Read a web page as a spreadsheet opens it: its tables one below another, with its other text as lines between."""

import codecs
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import IO

from lxml import etree

from pytheas_core.errors import Refused
from pytheas_core.model import Hints
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.limits import MAX_ROW_BYTES, MIB
from pytheas_core.reading.markup.sheet import Cell, SheetBuilder
from pytheas_core.reading.spill import SpillBuffer
from pytheas_core.reading.text import DecodedText

_CHARSET = re.compile(rb"""(?i)<meta[^>]{0,200}charset=["']?([\w-]+)""")
_HEAD_BYTES = 4096
# Pages declare these and mean the wider encodings of Windows, as the HTML standard lays down.
_MEANT = {"iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}

_BLOCKS = frozenset({"br", "caption", "div", "h1", "h2", "h3", "h4", "h5", "h6", "li", "p", "pre"})
_UNSEEN = frozenset({"script", "style", "select", "template", "title", "xml", "noscript"})
_HIDDEN = re.compile(r"(?i)display\s*:\s*none")
_BOLD = re.compile(r"(?i)font-weight\s*:\s*(?:bold|[6-9]00)")
_ERROR = re.compile(
    r"(?i)^\W*[45]\d\d\b|\b(?:error|not found|denied|forbidden|unauthori[sz]ed|unavailable|expired|maintenance|"
    r"(?:sign|log)[ -]?(?:in|on)|index of)\b"
)
# A page that speaks of an error is still a report if it has this many rows of more than a name and a value.
_MIN_RECORDS_OF_REPORT = 10
# A page with few rows is about its table only if it has no more than this many characters beside it.
_MAX_PROSE_BESIDE_FEW = 2_000


def read_html(file: IO[bytes], hints: Hints, spill: SpillBuffer) -> Grid:
    """Return the grid of a web page. Raises `Refused` if the page is not an export of a table."""
    text = DecodedText(file, hints.encoding or _declared_encoding(file.read(_HEAD_BYTES)))
    page = _Page(SheetBuilder(spill))
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
    for block in filter(None, text):
        parser.feed(block)
    parser.close()
    if not page.is_export:
        message = (
            "is a web page (HTML) with no table of data, perhaps an error page saved by a download. Fetch it again."
        )
        raise Refused("html", message)
    return replace(page.sheet.grid(), doubts=text.detected.doubts, numeric_columns=frozenset())


def _declared_encoding(head: bytes) -> str | None:
    """Return the encoding that a page declares. Unicode is left to detection, since pages often claim it wrongly."""
    with suppress(LookupError):
        if (match := _CHARSET.search(head)) and not head.startswith(codecs.BOM_UTF8):
            name = codecs.lookup(match[1].decode()).name
            return None if name.startswith(("utf", "ascii")) else _MEANT.get(name, name)
    return None


class _Page:
    """Receives the parser's events. A table within a cell is laid out below what came before it."""

    def __init__(self, sheet: SheetBuilder) -> None:
        self.sheet = sheet
        self._row: list[Cell] = []
        self._cell: Cell | None = None
        self._pieces: list[str] = []
        self._size = 0
        # The tags that are open, each with whether its text is unseen and whether it is bold.
        self._open = [("", False, False)]
        self._is_plain = False
        self._title = ""
        self._asks_for_password = False
        self._pairs = self._records = self._prose = 0

    @property
    def is_export(self) -> bool:
        """Whether the page is there for its table, unlike an error page, a form or an article."""
        is_notice = self._asks_for_password or _ERROR.search(self._title) or self._prose > _MAX_PROSE_BESIDE_FEW
        return self._records >= _MIN_RECORDS_OF_REPORT or (self._pairs > 0 and not is_notice)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        """Take an opening tag."""
        _, unseen, bold = self._open[-1]
        style = attributes.get("style", "")
        # A hidden row or cell is read, as in a workbook. Other hidden text is there for scripts.
        unseen |= tag in _UNSEEN or (tag == "span" and bool(_HIDDEN.search(style)))
        self._open.append((tag, unseen, bold or tag in ("th", "b", "strong") or bool(style and _BOLD.search(style))))
        self._asks_for_password |= attributes.get("type") == "password"
        self._at_edge(tag)
        if tag in ("td", "th"):
            self._cell = Cell("", rows=_span(attributes, "rowspan"), columns=_span(attributes, "colspan"))

    def end(self, tag: str) -> None:
        """Take a closing tag. The parser supplies those that the page leaves out."""
        self._open = self._open[:-1] or self._open
        self._at_edge(tag)
        if tag == "table":
            self.sheet.end_spans()
            self.sheet.add_row(())

    def data(self, text: str) -> None:
        """Take some text."""
        tag, unseen, bold = self._open[-1]
        if tag in ("title", "h1", "h2") and len(self._title) < _MAX_PROSE_BESIDE_FEW:
            self._title += f"{text} "
        if not unseen:
            self._pieces.append(text)
            self._is_plain |= not (bold or text.isspace())
            self._size += len(text)
        if self._size > MAX_ROW_BYTES:
            raise Refused("row_too_long", f"has a row of over {MAX_ROW_BYTES // MIB} MiB, which is the limit.")

    def close(self) -> None:
        """Take the end of the page."""
        self._at_edge("table")

    def _at_edge(self, tag: str) -> None:
        if tag in _BLOCKS and self._cell:
            self._pieces.append(" ")
        elif tag in _BLOCKS or tag in ("td", "th", "tr", "table"):
            self._end_text()
        if tag in ("tr", "table") and self._row:
            values = sum(bool(cell.text) for cell in self._row)
            self._pairs += values > 1
            self._records += values > 2
            self.sheet.add_row(self._row)
            self._row, self._size = [], 0

    def _end_text(self) -> None:
        # No-break spaces stay, since they indent labels and group digits.
        text = re.sub(r"[ \t\r\n\f]+", " ", "".join(self._pieces)).strip(" ")
        text = text if text.strip() else ""
        if self._cell:
            self._row.append(self._cell._replace(text=text, bold=bool(text) and not self._is_plain))
        elif text:
            self._prose += len(text)
            self.sheet.add_row([Cell(text)])
            self._size = 0
        self._cell, self._pieces, self._is_plain = None, [], False


def _span(attributes: Mapping[str, str], name: str) -> int:
    match = re.match(r"\s*(\d{1,6})", attributes[name]) if name in attributes else None
    return max(int(match[1]), 1) if match else 1
