"""Choose the delimiter that makes the best table of a sample."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, partial

from pytheas_core.model import SPACES

_USUAL = ("\t", ";", "|", ",")
# These count only where they make a regular table and no usual one makes a longer one.
_RARE = ("\x1f", "\x01", "~|~", "||", "¦", "§", "^", "~")
# These fill plain text too, so the table must also have a header and numbers.
_PUNCTUATION = (SPACES, " ", ":")
# In a regular table, this share of the rows have the same number of fields.
_MIN_REGULARITY = 0.8
# An alternative is plausible if it has this share of the best score.
_CLOSE = 0.9

_SIGN = r"(?:[^\w\s,;|]|[A-Z]{3})"
_NUMBER = re.compile(
    rf"\s*+{_SIGN}{{0,2}} ?-?\d[\d.'’ \xa0\u202f]*+"
    rf"(?:,\d++(?:[eE][-+]?\d+)?|(?:,\d{{2,3}})++\.?\d*+)?\s?{_SIGN}{{0,2}}\s*"
)
# A delimiter, as opposed to the punctuation of a sentence or the comma of a quantity such as "1,5 kg".
_DIVIDER = re.compile(r"\t|[;|](?! )|,(?! |(?<=\d,)\d+ )")
# A tab at the edge of a cell that commas or semicolons delimit. If this share of the tabs are such, all are padding.
_TAB_PADDING = re.compile(r'(?m)\t(?="?(?:[,;]|$))|(?:^|(?<=[,;]))"?\t')
_PADDING_SHARE = 0.9
# A row that splits into an unusual number of fields counts for less than one of the usual width.
_ODD_WIDTH_CREDIT = 0.6
# A delimiter keeps some score even if every cell still holds another delimiter.
_CLEAN_CELLS_FLOOR = 0.15
# A header that a delimiter leaves in one piece belongs to another delimiter.
_MISSED_HEADER_FACTOR = 0.3
# Cells hold commas more often than they hold the other delimiters.
_MIXED_COMMA_FACTOR = 0.85
# Prose splits at spaces and commas too. A table shows itself by having this many numbers in an average row.
_NUMBERS_PER_ROW_IF_PUNCTUATION, _NUMBERS_PER_ROW_IF_NO_HEADER = 0.9, 0.5


@dataclass(frozen=True)
class DelimiterTrial:
    """The sample's rows as one delimiter splits them, without blank lines."""

    delimiter: str
    quote: str
    rows: list[list[str]]
    # The commonest number of fields among the rows that split.
    width: int

    @cached_property
    def table(self) -> list[list[str]]:
        """The rows that have the commonest number of fields."""
        return [row for row in self.rows if len(row) == self.width]

    @cached_property
    def above(self) -> list[list[str]]:
        """The rows before the first row of `table`, such as titles."""
        return self.rows[: self.rows.index(self.table[0])]

    @property
    def regularity(self) -> float:
        """The share of the rows, from the table's first on, that have the commonest number of fields."""
        return len(self.table) / (len(self.rows) - len(self.above))


def try_delimiter(text: str, delimiter: str, quote: str | None) -> DelimiterTrial:
    """Return the result of splitting the text at one delimiter. If `quote` is None, it is detected."""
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
    """Return the trial of the best delimiter, and an alternative that reads about as well.

    The alternative is None if there is none, and "" if the text may be a single column.
    """
    text = _without_tab_padding(text)
    usual = _trials(text, _USUAL, quote)
    scores = {trial.delimiter: _score(trial) if len(usual) > 1 else 1 for trial in usual}
    usual.sort(key=lambda trial: -scores[trial.delimiter])
    best = usual[0] if usual else None

    for trial in _trials(text, _RARE, quote):
        outdone = best and len(best.table) > len(trial.table) - (best.delimiter not in trial.delimiter)
        left_over = trial.delimiter == "||" and any("|" in cell for row in trial.table for cell in row)
        if len(trial.table) > 1 and trial.regularity >= _MIN_REGULARITY and not outdone and not left_over:
            return trial, None

    if best and (len(best.rows[0]) > 1 or _is_divided(text)):
        alternative = usual[1] if len(usual) > 1 and len(usual[1].table) > 1 else None
        return best, alternative.delimiter if alternative and scores[alternative.delimiter] >= _CLOSE * scores[
            best.delimiter
        ] else None
    return _by_punctuation(text, quote, best) or _one_column(text, quote, best)


def evident_delimiter(text: str) -> str | None:
    """Return a usual delimiter that splits the first line and the others into a regular table, or None."""
    if not _holds_divider(text.partition("\n")[0]):
        return None
    trial, alternative = choose_delimiter(text, None)
    regular = alternative is None and len(trial.table) > 2 and not trial.above and trial.regularity >= _MIN_REGULARITY
    return trial.delimiter if regular and trial.delimiter in _USUAL and trial.width > 1 else None


def _without_tab_padding(text: str) -> str:
    """Return the text without its tabs if they only pad cells, which exports do to keep spreadsheets from numbers."""
    tabs = text.count("\t")
    padding = len(_TAB_PADDING.findall(text)) if tabs else 0
    return text.replace("\t", "") if padding > _PADDING_SHARE * tabs and re.search(r'\t"?[,;]|[,;]"?\t', text) else text


def _rows(lines: list[str], delimiter: str, quote: str) -> list[list[str]]:
    """Split lines into rows. A line with faulty quoting is split by itself, so that it cannot swallow the sample."""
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
    """Return the quote character: the apostrophe if it clearly wraps more cells, and otherwise the double quote."""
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
    """Return a score that is high if most rows split, to one width, into cells that hold no other delimiter."""
    split = sum(1 if len(row) == trial.width else _ODD_WIDTH_CREDIT for row in trial.rows if len(row) > 1) / len(
        trial.rows
    )
    others = re.compile("|".join(re.escape(other) for other in _USUAL if other != trial.delimiter))

    def is_badly_split(cell: str) -> bool:
        if cell.endswith('"') and cell.count('"') % 2:
            return True
        return bool(others.search(cell)) and _holds_divider(cell)

    cells = [cell for row in trial.rows[:: len(trial.rows) // 12 + 1] for cell in row[:40] if cell]
    whole = 1 - sum(map(is_badly_split, cells)) / max(1, len(cells))
    missed_header = any(len(row) == 1 and is_badly_split(row[0]) for row in trial.above[-1:])
    mixed = trial.delimiter == "," and any(others.search(cell) for cell in cells)
    score = split * (_CLEAN_CELLS_FLOOR + whole)
    score *= _MISSED_HEADER_FACTOR if missed_header else 1
    score *= _MIXED_COMMA_FACTOR if mixed else 1
    # Among equals, prefer the delimiter that gives more columns.
    return score * (1 - 0.5 / trial.width)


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
    """Return the trial of a space or colon that makes a table with numbers, and its alternative, or None."""
    for trial in sorted(_trials(text, _PUNCTUATION, quote), key=lambda trial: -trial.regularity):
        if usual and len(usual.table) >= len(trial.table):
            continue
        if trial.delimiter == " " and 2 * sum(map(_has_spaced_quotes, text.split("\n"))) > len(trial.rows):
            return trial, None
        header, *body = trial.table
        numbers = _share_of_numbers(body)
        if trial.regularity < _MIN_REGULARITY or numbers * trial.width < _NUMBERS_PER_ROW_IF_PUNCTUATION:
            continue
        if not _share_of_numbers([header]):
            # "Report month" above "May 2024" looks the same.
            return trial, None if trial.width > 3 or (trial.width == 3 and numbers == 1) else ""
        if numbers == 1 and trial.delimiter != ":" and not trial.above:
            return trial, ""
    return None


def _is_aligned(text: str) -> bool:
    """Return whether most lines have a gap at one position, as fixed-width columns do."""
    lines = text.split("\n")
    gaps = (match.span(1) for line in lines for match in re.finditer(r"\S(  +)(?=\S)", line[:1000]))
    places = Counter(place for start, stop in gaps for place in range(start, stop))
    return len(lines) > 2 and max(places.values(), default=0) >= _MIN_REGULARITY * len(lines)


def _has_spaced_quotes(line: str) -> bool:
    return bool(re.search(r' "[^"]*+"(?: |$)|^"[^"]*+" ', line))


def _one_column(text: str, quote: str | None, best: DelimiterTrial | None) -> tuple[DelimiterTrial, str | None]:
    """Choose for a text whose first line does not split, so that any delimiter below it may be punctuation."""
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
    if len(best.table) > 1 and _share_of_numbers(best.table) * best.width >= _NUMBERS_PER_ROW_IF_NO_HEADER:
        return best, None
    return whole, best.delimiter if len(best.table) > 1 and best.regularity >= _MIN_REGULARITY else None
