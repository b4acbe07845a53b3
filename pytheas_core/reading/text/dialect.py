"""Choose the delimiter, quote and escape from the hints and a sample of the text."""

import re
from dataclasses import dataclass

from pytheas_core.errors import BadHint
from pytheas_core.model import Dialect, Doubt, Hints, Option
from pytheas_core.reading.limits import MAX_COLUMNS, MIB
from pytheas_core.reading.text.delimiter import DelimiterTrial, choose_delimiter, try_delimiter

_SEP_LINE = re.compile(rb'"?sep=(\\t|[\t -!#-~])"?[,;\t ]*(?:\r\n|\n|\r|\Z)', re.IGNORECASE)
_NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", ":": "colons", " ": "spaces", " +": "spaces"}
_SAMPLE_LINES = 200
_SAMPLE_BYTES = 30_000


@dataclass(frozen=True)
class SniffedDialect:
    """A file's dialect, its usual number of fields, and any doubt about its delimiter."""

    dialect: Dialect
    # How many fields most rows have.
    width: int
    doubts: tuple[Doubt, ...] = ()
    # Whether every sampled row has that many, and more than one.
    splits_every_row: bool = False


def take_sep_line(head: bytes) -> tuple[str | None, bytes]:
    """Return the delimiter that an opening `sep=;` line declares, or None, and the text without that line."""
    match = _SEP_LINE.match(head)
    return (match[1].decode().replace("\\t", "\t"), head[match.end() :]) if match else (None, head)


def sniff_dialect(head: bytes, encoding: str, hints: Hints, declared: str | None = None) -> SniffedDialect:
    """Return the dialect of the text that starts with `head`. Hints win over the delimiter that the file `declared`."""
    text = _sample(head)
    delimiter = declared if hints.delimiter is None else hints.delimiter
    _check(delimiter or "", hints.quote or "", hints.escape or "")
    if delimiter is None:
        trial, alternative = choose_delimiter(text, hints.quote)
    else:
        trial, alternative = try_delimiter(text, delimiter, hints.quote), None
        # A delimiter that was set, and that the file does not have: its sender may have changed to another.
        if delimiter and trial.width == 1 and (found := choose_delimiter(text, hints.quote)[0]).width > 1:
            trial, alternative = found, ""
    escape = _escape(head, text, trial) if hints.escape is None else hints.escape
    if escape == trial.quote:
        escape = ""  # A doubled quote is always understood.
    _check(trial.delimiter, trial.quote, escape)
    dialect = Dialect(encoding=encoding, delimiter=trial.delimiter, quote=trial.quote, escape=escape)
    return SniffedDialect(
        dialect,
        min(trial.width, MAX_COLUMNS),
        () if alternative is None else (_doubt(trial.delimiter, alternative),),
        trial.width > 1 and len(trial.table) == len(trial.rows),
    )


def _check(delimiter: str, quote: str, escape: str) -> None:
    if set(delimiter) & set('\r\n\0"'):
        raise BadHint(f"The delimiter {delimiter!r} holds a line end, a NUL or a quote. Give another.")
    for name, mark in (("quote", quote), ("escape", escape)):
        if mark and (len(mark) > 1 or not "!" <= mark <= "~" or mark in delimiter):
            raise BadHint(f"The {name} {mark!r} cannot be used. Give one ASCII sign that is not the delimiter, or ''.")


def _sample(head: bytes) -> str:
    """Return the first lines, and some from further down in case a long preamble fills those."""
    lines = head[:MIB].splitlines()
    if len(head) > MIB and len(lines) > 1:
        lines.pop()
    lines = list(filter(None, lines))
    count = max(8, min(_SAMPLE_LINES, len(lines) * _SAMPLE_BYTES // max(1, min(len(head), MIB))))
    # The later lines may start within a quoted cell, so only those that balance their own quotes are of use.
    later = [line for line in lines[max(count, len(lines) - count // 4) :] if line.count(b'"') % 2 == 0]
    return b"\n".join(lines[:count] + later).decode(errors="ignore")


def _escape(head: bytes, sample: str, trial: DelimiterTrial) -> str:
    """Return the escape character, which is empty unless the text parses better with one."""
    # Some writers change the quote to an apostrophe and still escape with the double quote.
    if trial.quote == "'" and '""' in sample and '"' not in re.sub('"["\']', "", sample):
        return '"'
    if b"\\" in head and trial.delimiter != "\\":
        if trial.quote and _escapes_quotes(head, trial):
            return "\\"
        if trial.delimiter and (escaped := "\\" + trial.delimiter) in sample:
            other = try_delimiter(sample.replace("\\\\", "").replace(escaped, ""), trial.delimiter, trial.quote)
            if other.regularity > trial.regularity:
                return "\\"
    return ""


def _escapes_quotes(head: bytes, trial: DelimiterTrial) -> bool:
    r"""Return whether backslashes escape quotes, by a vote of the places where one precedes a quote.

    `"C:\temp\",` ends a cell and `"\""a"` doubles a quote, while `"5\" nail"` and `"5\"",` need the escape.
    """
    quote = re.escape(trial.quote.encode())
    cell_end = re.compile(rb"%s|[\r\n]|\Z" % re.escape(trial.delimiter.encode()[:1] or b"\n"))
    votes = 0
    for match in re.finditer(rb"\\(?:\\|(%s+))" % quote, head):
        if match[1]:
            closes = bool(cell_end.match(head, match.end()))
            votes += 1 if len(match[1]) % 2 != closes else -1
    return votes > 0


def _doubt(delimiter: str, alternative: str) -> Doubt:
    def reading(delimiter: str) -> str:
        return f"columns divided by {_NAMES.get(delimiter, repr(delimiter))}" if delimiter else "one column"

    return Doubt(
        kind="delimiter",
        message=f"The rows can be read as {reading(delimiter)}, or as {reading(alternative)}.",
        options=tuple(Option(reading(each).capitalize(), Hints(delimiter=each)) for each in (delimiter, alternative)),
    )
