"""Choose the delimiter that makes the best table of a sample."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, partial

from pytheas_core.reading.origin import SPACES

_USUAL = ("\t", ";", "|", ",")
# These count only where they make a regular table and no usual one makes a longer one.
_RARE = ("\x1f", "\x01", "~|~", "||", "¦", "§", "^", "~")
# These fill plain text too, so the table must also have a header and numbers.
_PUNCTUATION = (SPACES, " ", ":")
_REGULAR = 0.8
# A alternative is plausible if it scores this share of the best.
_CLOSE = 0.9

_SIGN = r"(?:[^\w\s,;|]|[A-Z]{3})"
_NUMBER = re.compile(
    rf"\s*+{_SIGN}{{0,2}} ?-?\d[\d.'’ \xa0\u202f]*+"
    rf"(?:,\d++(?:[eE][-+]?\d+)?|(?:,\d{{2,3}})++\.?\d*+)?\s?{_SIGN}{{0,2}}\s*"
)
# A delimiter, as opposed to the punctuation of a sentence or the comma of a quantity such as "1,5 kg".
_DIVIDER = re.compile(r"\t|[;|](?! )|,(?! |(?<=\d,)\d+ )")


@dataclass(frozen=True)
class DelimiterTrial:
    """The sample's rows under one delimiter, without blank lines."""

    delimiter: str
    quote: str
    rows: list[list[str]]
    # The commonest number of fields among the rows that split.
    width: int

    @cached_property
    def table(self) -> list[list[str]]:
        return [row for row in self.rows if len(row) == self.width]

    @cached_property
    def above(self) -> list[list[str]]:
        return self.rows[: self.rows.index(self.table[0])]

    @property
    def regularity(self) -> float:
        return len(self.table) / (len(self.rows) - len(self.above))


def try_delimiter(text: str, delimiter: str, quote: str | None) -> DelimiterTrial:
    if quote is None:
        quote = _quote(text, delimiter)
    if delimiter == SPACES:
        text = re.sub(r"(?m)^\x1f|\x1f$", "", re.sub(SPACES, "\x1f", text))
    elif len(delimiter) > 1:
        text = text.replace(delimiter, "\x1f")
    # The csv module refuses a long cell, and the rest of one says nothing about the dialect.
    if len(text) > csv.field_size_limit():
        text = re.sub(r"([^\n\t;|,\"'\x1f]{200})[^\n\t;|,\"'\x1f]+", r"\1", text)
    rows = _rows(text.split("\n"), delimiter if len(delimiter) == 1 else "\x1f", quote)
    rows = [row for row in rows if len(row) > 1 or (row and row[0].strip())]
    widths = Counter(map(len, rows))
    width = max((width for width in widths if width > 1), key=lambda width: (widths[width], width), default=1)
    return DelimiterTrial(delimiter, quote, rows or [[""]], width)


def choose_delimiter(text: str, quote: str | None) -> tuple[DelimiterTrial, str | None]:
    """The best delimiter, and a alternative that reads about as well."""
    usual = _trials(text, _USUAL, quote)
    scores = {trial.delimiter: _score(trial) if len(usual) > 1 else 1 for trial in usual}
    usual.sort(key=lambda trial: -scores[trial.delimiter])
    best = usual[0] if usual else None

    for trial in _trials(text, _RARE, quote):
        outdone = best and len(best.table) > len(trial.table) - (best.delimiter not in trial.delimiter)
        left_over = trial.delimiter == "||" and any("|" in cell for row in trial.table for cell in row)
        if len(trial.table) > 1 and trial.regularity >= _REGULAR and not outdone and not left_over:
            return trial, None

    if best and (len(best.rows[0]) > 1 or _is_divided(text)):
        alternative = usual[1] if len(usual) > 1 and len(usual[1].table) > 1 else None
        return best, alternative.delimiter if alternative and scores[alternative.delimiter] >= _CLOSE * scores[
            best.delimiter
        ] else None
    return _by_punctuation(text, quote, best) or _one_column(text, quote, best)


def evident_delimiter(text: str) -> str | None:
    """A usual delimiter that parts the first line into names, and the others into as many cells."""
    if not _holds_divider(text.partition("\n")[0]):
        return None
    trial, alternative = choose_delimiter(text, None)
    regular = alternative is None and len(trial.table) > 2 and not trial.above and trial.regularity >= _REGULAR
    return trial.delimiter if regular and trial.delimiter in _USUAL and trial.width > 1 else None


def _rows(lines: list[str], delimiter: str, quote: str) -> list[list[str]]:
    """A line with faulty quoting is split by itself, so that it cannot swallow the sample."""
    reader = partial(
        csv.reader,
        delimiter=delimiter,
        quotechar=quote or None,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        skipinitialspace=delimiter != " ",
    )
    rows: list[list[str]] = []
    while lines:
        records, done = reader(lines, strict=True), 0
        try:
            for row in records:
                rows.append(row)
                done = records.line_num
        except csv.Error:
            rows += reader([lines[done][: csv.field_size_limit()]])
        lines = lines[done + 1 :]
    return rows


def _trials(text: str, delimiters: tuple[str, ...], quote: str | None) -> list[DelimiterTrial]:
    present = [each for each in delimiters if ("  " if each == SPACES else each) in text and each != quote]
    return [trial for each in present if (trial := try_delimiter(text, each, quote)).width > 1]


def _quote(text: str, delimiter: str) -> str:
    """The apostrophe, if it wraps more cells than the double quote does and is no chance of the text."""
    d = delimiter[:1] or "\n"
    if d == "'" or "'" not in text or not any(before + "'" in text for before in (d, d + " ", "\n")):
        return '"'
    single, double = (
        re.findall(rf"(?m)(?:^|{re.escape(d)}) ?{q}([^{q}\n]*+){q}(?={re.escape(d)}|$)", text) for q in "'\""
    )
    # In `'007,x,'008` the apostrophes only mark text, and what seems to be a cell ends in the delimiter.
    needed = any(d in cell and not cell.endswith(d) for cell in single)
    return "'" if len(single) > len(double) and (needed or 2 * len(single) > text.count("\n")) else '"'


def _score(trial: DelimiterTrial) -> float:
    """High where most rows split, to one width, into cells that hold no other delimiter."""
    split = sum(1 if len(row) == trial.width else 0.6 for row in trial.rows if len(row) > 1) / len(trial.rows)
    others = re.compile("|".join(re.escape(other) for other in _USUAL if other != trial.delimiter))

    def is_torn(cell: str) -> bool:
        if cell.endswith('"') and cell.count('"') % 2:
            return True
        return bool(others.search(cell)) and _holds_divider(cell)

    cells = [cell for row in trial.rows[:: len(trial.rows) // 12 + 1] for cell in row[:40] if cell]
    whole = 1 - sum(map(is_torn, cells)) / max(1, len(cells))
    # A header that this delimiter leaves in one piece belongs to another.
    missed_header = any(len(row) == 1 and is_torn(row[0]) for row in trial.above[-1:])
    # Cells hold commas more often than they hold the other delimiters.
    mixed = trial.delimiter == "," and any(others.search(cell) for cell in cells)
    return split * (0.15 + whole) * (0.3 if missed_header else 1) * (0.85 if mixed else 1) * (1 - 0.5 / trial.width)


def _holds_divider(text: str) -> bool:
    return bool(_DIVIDER.search(text)) and not _NUMBER.fullmatch(text)


def _is_divided(text: str) -> bool:
    return any(_holds_divider(re.sub(r'"[^"]*"', "x", line)) for line in text.split("\n"))


def _share_of_numbers(rows: list[list[str]]) -> float:
    cells = [cell for row in rows for cell in row]
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) / max(1, len(cells))


def _by_punctuation(
    text: str, quote: str | None, usual: DelimiterTrial | None
) -> tuple[DelimiterTrial, str | None] | None:
    for trial in sorted(_trials(text, _PUNCTUATION, quote), key=lambda trial: -trial.regularity):
        if usual and len(usual.table) >= len(trial.table):
            continue
        if trial.delimiter == " " and 2 * sum(map(_has_spaced_quotes, text.split("\n"))) > len(trial.rows):
            return trial, None
        header, *body = trial.table
        numbers = _share_of_numbers(body)
        if trial.regularity < _REGULAR or numbers * trial.width < 0.9:
            continue
        if not _share_of_numbers([header]):
            # "Report month" above "May 2024" looks the same.
            return trial, None if trial.width > 3 or (trial.width == 3 and numbers == 1) else ""
        if numbers == 1 and trial.delimiter != ":" and not trial.above:
            return trial, ""
    return None


def _is_aligned(text: str) -> bool:
    """Whether most lines have a gap at one place, as columns of fixed width do where some are empty."""
    lines = text.split("\n")
    gaps = (match.span(1) for line in lines for match in re.finditer(r"\S(  +)(?=\S)", line[:1000]))
    places = Counter(place for start, stop in gaps for place in range(start, stop))
    return len(lines) > 2 and max(places.values(), default=0) >= _REGULAR * len(lines)


def _has_spaced_quotes(line: str) -> bool:
    return bool(re.search(r' "[^"]*+"(?: |$)|^"[^"]*+" ', line))


def _one_column(text: str, quote: str | None, best: DelimiterTrial | None) -> tuple[DelimiterTrial, str | None]:
    """The first line is whole, and each delimiter below it might be punctuation or part of a number."""
    if _is_aligned(text):
        return try_delimiter(text, "", quote), SPACES
    if best is None:
        return try_delimiter(text, ",", quote), None
    whole = try_delimiter(text, "", quote)
    if all(_NUMBER.fullmatch(best.delimiter.join(row)) for row in best.table):
        # Under a title, `1,5` and `2,7` may be an index and a value.
        keys = [row[0].zfill(20) for row in best.table]
        indexed = best.regularity == 1 and len(keys) > 2 and keys == sorted(set(keys))
        return whole, best.delimiter if indexed else None
    if len(best.table) > 1 and _share_of_numbers(best.table) * best.width >= 0.5:
        return best, None
    return whole, best.delimiter if len(best.table) > 1 and best.regularity >= _REGULAR else None
