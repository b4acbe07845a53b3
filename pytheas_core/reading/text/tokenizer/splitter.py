"""Split one record whose quoting a CSV parser would get wrong, without losing any character."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from pytheas_core.model import SPACES

# How many ways to read one line are tried, in search of the one that gives the usual number of fields.
_TRIES = 24


@dataclass(frozen=True)
class SplitRecord:
    """The cells of one record."""

    cells: list[str]
    # A quote that seems to open a cell was kept as text, because nothing closes it.
    unclosed: bool = False


class RecordSplitter:
    """Splits records with regular expressions. The delimiter is one character, or `SPACES`."""

    def __init__(self, delimiter: str, quote: str, escape: str) -> None:
        self._quote = quote
        self._delimiter = delimiter
        d = SPACES if delimiter == SPACES else re.escape(delimiter)
        # Spaces before the first aligned column and after the last part no fields.
        margin = " *+" if delimiter == SPACES else ""
        q, e = (re.escape(mark) or "(?!)" for mark in (quote, escape))
        # Some exports put a tab after a quoted number, so that a spreadsheet keeps it as text.
        pad = "" if delimiter.startswith(" ") else " *+" if delimiter == "\t" else "[ \t]*+"
        end = rf"(?:(?P<last>{margin}(?:\r\n|\n|\r|\Z))|{d})"
        escaped = rf"{e}(?:{q}|{e}|{d}|\r\n|[\r\n])"
        inside = rf"(?:[^{re.escape(quote + escape) or '.'}]++|{escaped}|{q}{q}|{e})*+"
        bare_escape = escaped if escape == "\\" else "(?!)"
        stops = re.escape(delimiter[:1] + escape)
        self._margin = re.compile(margin)
        # Most of a record's cells have neither quote nor escape, and are split off at once.
        self._simple = re.compile("(?!)" if margin else rf"([^{re.escape(quote + escape)}\r\n]*){d}")
        self._bare = re.compile(rf"(?P<cell>(?:[^{stops}\r\n]++|{bare_escape}|{e})*+){end}")
        self._opening = re.compile(pad + q)
        self._quoted = re.compile(rf"{pad}{q}(?P<cell>{inside}){q}{pad}{end}")
        self._still_open = re.compile(rf"{pad}{q}{inside}\Z")
        self._closing = re.compile(rf"{q}{pad}{end}")
        self._reopening = re.compile(rf"(?:{d}){q}\w" if delimiter.strip() else "(?!)")
        self._phrase = re.compile(rf" *{q}.*?{q}(?!\w)(?!.*{q}\s*$)")
        self._in_quoted = re.compile(rf"{e}({q}|{e}|{d}|[\r\n])|{q}({q})")
        self._in_bare = re.compile(rf"\\({q}|\\|{d}|[\r\n])") if escape == "\\" else None
        self._glued = (
            re.compile(rf"[^{re.escape(quote)}]*[^\s{re.escape(quote)}]{q}\w[^{re.escape(quote)}]{{2,}}")
            if quote
            else None
        )

    def split_strictly(self, text: str, start: int) -> tuple[SplitRecord, int] | None:
        """Return the record at `start` and where it ends, or None if a quoted cell does not close properly.

        The record may span lines. Raises `EOFError` if the text ends within a quoted cell.
        """
        cells: list[str] = []
        bare = []
        start = self._past_margin(text, start)
        while True:
            if simple := self._simple.match(text, start):
                cells += simple[1].split(self._delimiter)
                start = simple.end()
            if match := self._quoted.match(text, start):
                cells.append(self._unquote(match["cell"]))
            elif self._opening.match(text, start):
                if self._still_open.match(text, start):
                    raise EOFError
                return None
            else:
                cell, match = self._take_bare(text, start)
                cells.append(cell)
                bare.append(cell)
            start = match.end()
            if match["last"] is not None:
                return SplitRecord(cells, self._opens_midway(bare)), start

    def split_leniently(self, line: str, width: int) -> SplitRecord:
        """Return the likeliest reading of one line that has `width` fields, or else the likeliest of all."""
        readings = self._readings(line)
        likeliest = next(readings)
        if len(likeliest.cells) == width:
            return likeliest
        return next((split for split in islice(readings, _TRIES) if len(split.cells) == width), likeliest)

    def _readings(self, line: str) -> Iterator[SplitRecord]:
        closings = list(self._closing.finditer(line))
        pending: list[tuple[list[str], bool, int | None]] = [([], False, self._past_margin(line, 0))]
        while pending:
            cells, unclosed, start = pending.pop()
            while start is not None:
                (cell, stray, start), *others = self._choices(line, start, closings)
                if len(pending) < _TRIES:
                    pending += [([*cells, c], unclosed or s, after) for c, s, after in reversed(others)]
                cells.append(cell)
                unclosed |= stray
            yield SplitRecord(cells, unclosed)

    def _choices(self, line: str, start: int, closings: list[re.Match[str]]) -> list[tuple[str, bool, int | None]]:
        """Return what the cell at `start` may be, likeliest first: its text, whether it is unclosed, and the next
        start.
        """
        text, bare = self._take_bare(line, start)
        if not (opening := self._opening.match(line, start)):
            return [(text, False, _next_start(bare))]
        proper = self._quoted.match(line, start)
        choices = [(self._unquote(proper["cell"]), False, _next_start(proper))] if proper else []
        # In `"say "no", please"` the cell goes on past a quote that might have closed it.
        if not proper or line.startswith(" ", proper.end()):
            first = bisect_left(closings, proper.end() if proper else opening.end(), key=re.Match.start)
            for closing in closings[first : first + 3]:
                inner = line[opening.end() : closing.start()]
                if self._reopening.search(inner):
                    break
                choices.append((self._unquote(inner), False, _next_start(closing)))
                if not line.startswith(" ", closing.end()):
                    break
        if not proper:
            # `"Evergreen" hose` is text as it stands, while `"5" nails"` is a quoted cell.
            balanced = text.count(self._quote) % 2 == 0 and bool(self._phrase.match(text))
            choices.insert(0 if balanced else 1, (text, not balanced, _next_start(bare)))
        return choices

    def _take_bare(self, text: str, start: int) -> tuple[str, re.Match[str]]:
        match = self._bare.match(text, start)
        assert match, "any text is a bare cell"
        return "".join(self._in_bare.split(match["cell"])) if self._in_bare else match["cell"], match

    def _unquote(self, cell: str) -> str:
        return "".join(filter(None, self._in_quoted.split(cell)))

    def _past_margin(self, text: str, start: int) -> int:
        match = self._margin.match(text, start)
        return match.end() if match else start

    def _opens_midway(self, bare: list[str]) -> bool:
        """Return whether a quoted cell has lost the delimiter before it, as in `Boots"Warm, dry"`."""
        if not self._glued or len(bare) < 2:
            return False
        first = next((i for i, cell in enumerate(bare) if self._glued.fullmatch(cell)), len(bare))
        return any(cell.endswith(self._quote) for cell in bare[first + 1 :])


def _next_start(match: re.Match[str]) -> int | None:
    return match.end() if match["last"] is None else None
