"""Rows that belong to a table and are not data: repeats of its header, and the control records that close it."""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import replace

from pytheas_core.layout import Layout

Rows = Sequence[Sequence[str]]

_CONTROL = re.compile(
    r"""\W*(?:
        (?:eof|end|ende|fin|end\ of\ (?:file|report|data|export))\W*(?:\d.*)?
      | (?:trailer|trl|tlr|footer|ftr|control|checksum)\b.{0,60}
      | (?:t|(?:total\ )?(?:records?|rows?|lines?)(?:\ count)?|count|number\ of\ (?:records|rows))\W+\d[\d\W]*
      | \d+\ (?:rows?|records?)(?:\(s\))?(?:\ (?:affected|selected|returned|exported))?\W*
    )""",
    re.IGNORECASE | re.VERBOSE,
)


def repeated_headers(rows: Rows, layouts: Sequence[Layout]) -> set[int]:
    """Exact copies of a table's header, with or without its titles, that come straight after data.

    Exports that were joined end to end have them, and they are one table.
    """
    texts = {number: text for number, row in enumerate(rows, 1) if (text := _text(row))}
    numbers, lines = list(texts), list(texts.values())
    repeats: set[int] = set()
    titled: list[tuple[str, ...]] = []
    header: list[tuple[str, ...]] = []
    for layout in layouts:
        if layout.header and layout.header[0] not in repeats:
            header = [texts[row] for row in layout.header]
            titled = [texts[row] for row in layout.context] + header
        for line in range(bisect_left(numbers, layout.first) + 1, bisect_left(numbers, layout.last + 1) + 1):
            # A gap sets a table apart, unless every row has one.
            if not 1 < line < len(lines) or numbers[line] - numbers[line - 1] > numbers[line - 1] - numbers[line - 2]:
                continue
            for copy in titled, header:
                if copy and lines[line] == copy[0] and lines[line : line + len(copy)] == copy:
                    repeats.update(numbers[line : line + len(copy)])
    return repeats


def with_skipped(layouts: Sequence[Layout], rows: Rows, repeats: Collection[int]) -> tuple[Layout, ...]:
    """Give each repeat to the table above it, and tell control records from footnotes."""
    tops = [min((*layout.context, *layout.header, layout.first)) for layout in layouts]
    skipped: list[list[int]] = [[] for _ in layouts]
    for row in repeats if layouts else ():
        skipped[max(bisect_left(tops, row) - 1, 0)].append(row)
    finished = []
    for layout, own in zip(layouts, skipped, strict=True):
        controls = {row for row in layout.footnotes if _CONTROL.fullmatch(" ".join(_text(rows[row - 1]))[:200])}
        footnotes = tuple(row for row in layout.footnotes if row not in controls)
        finished.append(replace(layout, footnotes=footnotes, skipped=tuple(sorted([*own, *controls]))))
    return tuple(finished)


def _text(row: Sequence[str]) -> tuple[str, ...]:
    """A row without its padding, or the byte order mark that each joined file brings."""
    cells = list(map(str.strip, row))
    while cells and not cells[-1]:
        cells.pop()
    if cells and cells[0].startswith("\ufeff"):
        cells[0] = cells[0].lstrip("\ufeff").strip('"')
    return tuple(cells)
