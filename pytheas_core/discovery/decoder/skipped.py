"""Rows that belong to a table and are not data: ruled lines, repeats of its header, and closing control records."""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress, count

from pytheas_core.discovery.outline import Outline
from pytheas_core.layout import Layout

Rows = Sequence[Sequence[str]]

_JOINT = "\x1f"
_RULE = re.compile(r"[\s+|:]*+(?:[-=_─━═][\s+|:┼]*+){5,}+")
_PAGE = re.compile(r"\bpage +\d+", re.IGNORECASE)
_CONTROL = re.compile(
    r"""\W*(?:
        (?:eof|end|ende|fin|end\ of\ (?:file|report|data|export))\W*(?:\d.*)?
      | (?:trailer|trl|tlr|footer|ftr|control|checksum)\b.{0,60}
      | (?:t|(?:total\ )?(?:records?|rows?|lines?)(?:\ count)?|count|number\ of\ (?:records|rows))\W+\d[\d\W]*
      | \d+\ (?:rows?|records?)(?:\(s\))?(?:\ (?:affected|selected|returned|exported))?\W*
    )""",
    re.IGNORECASE | re.VERBOSE,
)


def ruled_lines(outline: Outline) -> set[int]:
    """The rows that only draw a line, as database clients and printed reports do. They count within the outline."""
    return set(compress(count(1), map(_RULE.fullmatch, map("".join, outline.rows)))) - outline.before_runs


def repeated_headers(outline: Outline, layouts: Sequence[Layout], ruled: Collection[int]) -> set[int]:
    """Exact copies of a table's header, with or without its titles, that come straight after data.

    Exports that were joined end to end have them, as do the pages of a report, and they are one table.
    """
    if not _may_repeat(outline.rows, [layout.header[-1] for layout in layouts if layout.header]):
        return set()
    rows = enumerate(outline.rows, 1)
    texts = {number: text for number, row in rows if number not in ruled and (text := _text(row))}
    numbers, lines = list(texts), list(texts.values())
    repeats: set[int] = set()
    if len(set(lines)) == len(lines):
        return repeats
    drawn = sorted(ruled)
    places = [number - bisect_left(drawn, number) for number in numbers]
    # Where a group's name follows each copy, the copies head tables of their own: one for men and one for women, say.
    subheaders, before_records = {row for layout in layouts for row in layout.subheaders}, False
    titled: list[str] = []
    header: list[str] = []
    for layout in layouts:
        if layout.header and layout.header[0] not in repeats:
            header = [texts[row] for row in layout.header]
            titled = [texts[row] for row in layout.context] + header
        for line in range(bisect_left(numbers, layout.first) + 1, bisect_left(numbers, layout.last + 1) + 1):
            # A gap sets a table apart, unless every row has one.
            if not 1 < line < len(lines) or places[line] - places[line - 1] > places[line - 1] - places[line - 2]:
                continue
            for copy in titled, header:
                if copy and lines[line] == copy[0] and lines[line : line + len(copy)] == copy:
                    repeats.update(numbers[line : line + len(copy)])
                    before_records |= subheaders.isdisjoint(numbers[line + len(copy) : line + len(copy) + 1])
    # A hidden run goes with the row above it, so that row has to stay.
    return {row for row in repeats if before_records and row not in outline.before_runs}


def without_controls(layout: Layout, rows: Rows) -> Layout:
    """Tell control records from footnotes."""
    controls = [row for row in layout.footnotes if _CONTROL.fullmatch(_text(rows[row - 1])[:200].replace(_JOINT, " "))]
    if not controls:
        return layout
    return replace(layout, footnotes=tuple(sorted(set(layout.footnotes).difference(controls))), skipped=tuple(controls))


def with_skipped(layouts: Sequence[Layout], passed_over: Collection[int]) -> tuple[Layout, ...]:
    """Give each row that was passed over to the table above it."""
    if not (layouts and passed_over):
        return tuple(layouts)
    tops = [min((*layout.context, *layout.header, layout.first)) for layout in layouts]
    skipped = [list(layout.skipped) for layout in layouts]
    for row in passed_over:
        skipped[max(bisect_left(tops, row) - 1, 0)].append(row)
    return tuple(replace(layout, skipped=tuple(sorted(own))) for layout, own in zip(layouts, skipped, strict=True))


def _may_repeat(rows: Rows, headers: Sequence[int]) -> bool:
    """False where each of these rows has a cell that is in no other, which is quick to see."""
    for header in headers:
        # The first cell may have a byte order mark, and any may have a page number.
        cells = enumerate(map(str.strip, rows[header - 1]))
        column, text = next(((at, text) for at, text in cells if at and text and "page" not in text.lower()), (0, ""))
        if not column or sum([text in row[column] for row in rows if len(row) > column]) > 1:
            return True
    return False


def _text(row: Sequence[str]) -> str:
    """A row without its padding, its page number, or the byte order mark that each joined file brings."""
    if row and row[0].lstrip().startswith("\ufeff"):
        row = [row[0].strip().lstrip("\ufeff").strip('"'), *row[1:]]
    text = _JOINT.join(map(str.strip, row)).rstrip(_JOINT)
    return _PAGE.sub("page", text) if "age " in text or "AGE " in text else text
