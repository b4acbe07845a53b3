"""Find the rows of a table that are not data: ruled lines, repeats of its header, and closing control records."""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress, count

from pytheas_core.discovery.outline import Outline
from pytheas_core.model import Layout

Rows = Sequence[Sequence[str]]

# A control record is short, so only the start of a long footnote is tested.
MAX_CONTROL_LENGTH = 200

_SEPARATOR = "\x1f"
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
    """Return the rows of an outline that only draw a line, as database clients and printed reports do."""
    return set(compress(count(1), map(_RULE.fullmatch, map("".join, outline.rows)))) - outline.before_hidden


def repeated_headers(outline: Outline, layouts: Sequence[Layout], ruled: Collection[int]) -> set[int]:
    """Return the rows that exactly copy a table's header, with or without its titles, straight after data.

    Exports that were joined end to end have such rows, as do the pages of a report, and each of those is one table.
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
            # A header after a blank row starts another table, unless every row follows a blank one.
            if not 1 < line < len(lines) or places[line] - places[line - 1] > places[line - 1] - places[line - 2]:
                continue
            for copy in titled, header:
                if copy and lines[line] == copy[0] and lines[line : line + len(copy)] == copy:
                    repeats.update(numbers[line : line + len(copy)])
                    before_records |= subheaders.isdisjoint(numbers[line + len(copy) : line + len(copy) + 1])
    # Hidden rows take the class of the row above them, so that row cannot be skipped.
    return {row for row in repeats if before_records and row not in outline.before_hidden}


def without_controls(layout: Layout, rows: Rows) -> Layout:
    """Return the layout with control records, such as "TRAILER,600", moved from its footnotes to its skipped rows."""
    controls = [
        row
        for row in layout.footnotes
        if _CONTROL.fullmatch(_text(rows[row - 1])[:MAX_CONTROL_LENGTH].replace(_SEPARATOR, " "))
    ]
    if not controls:
        return layout
    return replace(layout, footnotes=tuple(sorted(set(layout.footnotes).difference(controls))), skipped=tuple(controls))


def with_skipped(layouts: Sequence[Layout], rows: Collection[int]) -> tuple[Layout, ...]:
    """Return the layouts with each of these rows added to the skipped rows of the table above it."""
    if not (layouts and rows):
        return tuple(layouts)
    tops = [min((*layout.context, *layout.header, layout.first)) for layout in layouts]
    skipped = [list(layout.skipped) for layout in layouts]
    for row in rows:
        skipped[max(bisect_left(tops, row) - 1, 0)].append(row)
    return tuple(replace(layout, skipped=tuple(sorted(own))) for layout, own in zip(layouts, skipped, strict=True))


def _may_repeat(rows: Rows, headers: Sequence[int]) -> bool:
    """Return False if a quick test shows that no header is repeated: each has a cell that no other row has."""
    for header in headers:
        # The first cell may have a byte order mark, and any may have a page number.
        cells = enumerate(map(str.strip, rows[header - 1]))
        column, text = next(((at, text) for at, text in cells if at and text and "page" not in text.lower()), (0, ""))
        if not column or sum([text in row[column] for row in rows if len(row) > column]) > 1:
            return True
    return False


def _text(row: Sequence[str]) -> str:
    """Return a row as one text, without its padding, its page number, or the byte order mark of a joined file."""
    if row and row[0].lstrip().startswith("\ufeff"):
        row = [row[0].strip().lstrip("\ufeff").strip('"'), *row[1:]]
    text = _SEPARATOR.join(map(str.strip, row)).rstrip(_SEPARATOR)
    return _PAGE.sub("page", text) if "age " in text or "AGE " in text else text
