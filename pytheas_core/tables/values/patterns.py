"""Parse a shape as a number, a date or time, a boolean, a marker for a missing value, or a plain word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_letters
from typing import Literal, NamedTuple

from pytheas_core.discovery import fold, has_total_word, is_null_like
from pytheas_core.tables.values.datetimes import DatetimePattern, parse_bare_date, parse_datetime, parse_month
from pytheas_core.tables.values.numbers import NumberPattern, parse_number

# A "marker" stands for a missing value, as "n/a" does. A "label" has a word such as "Total". A "month" has no day.
CellKind = Literal["empty", "word", "month", "marker", "label", "number", "datetime", "boolean"]

# A longer cell is text, with no need to parse it.
MAX_VALUE_LENGTH = 80
_PLAIN_TRUTHS = {"true": True, "false": False, "wahr": True, "falsch": False, "vrai": True, "faux": False}
_ANSWERS = {"yes": True, "no": False}
_FLAGS = {"y": True, "n": False, "t": True, "f": False}

_MARK = re.compile(
    r"(?:\s?(?:[*†‡§⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉᵖʳ]|\((?:[a-zA-Z]|\d)\)|\[(?:\w{1,2}|[Nn]ote \d\d?)\]|\\\d\d?,?)|\s\d[)/]){1,6}$"
)
_LETTER = re.compile(r"(?<=[\d%)])\s?([a-zA-Z])$")
# Signs alone, a bracketed letter or note, a bound such as "<5", or the dash that accounts print for nothing.
_MARKER = re.compile(
    r"[-–—.…:*†‡#~?_/=]+%?|[(\[](?:[a-z]{1,2}|\\\d\d?)[)\]]|(?:<=?|≤)\s?\d+(?:[.,]\d+)?%?|[£$€]\s*-+|-+\s*[£$€]"
    r"|nat|<na>|#div/9!|xx+|tb[acd]|unknown|not known",
    re.IGNORECASE,
)
_EXPLAINED = re.compile(r"(?:^|[;,.:]\s+)(?:[(\['\"]?([a-zA-Z])[)\]'\"]?\s*[=:–-]\s*|([b-zB-HJ-Z])\s+)[^\W\d]{2}")
_SCALE = re.compile(r"(?i)(?:in )?(?:thousand|tausend|[mb]illi|trilli|mio\b|lakh|crore)")


class Legend(NamedTuple):
    """What a table's notes and a column's header say about how to parse the column's cells."""

    # The letters that the table's notes explain, as in "E use with caution".
    letters: frozenset[str] = frozenset()
    # Whether a note opens with a number in brackets.
    numbered: bool = False
    # Whether digits alone may be a date, and whether a month such as "May-10" is read as its first day.
    holds_dates: bool = False
    months: bool = False


@dataclass(frozen=True, eq=False)
class CellPattern:
    """What the cells of one shape hold. A shape such as 99999999 may be both a number and a date."""

    kind: CellKind
    number: NumberPattern | None = None
    datetime: DatetimePattern | None = None
    truth: bool | None = None
    # A footnote mark after the value, as a shape.
    mark: str = ""
    # Whether a boolean is "yes" or "no", which also occur in columns of text.
    answer: bool = False


EMPTY, WORD, MONTH, MARKER, LABEL = (CellPattern(kind) for kind in ("empty", "word", "month", "marker", "label"))


def parse_shape(shape: str, legend: Legend) -> CellPattern:
    """Return the pattern of a shape. Results are cached."""
    return WORD if len(shape) > MAX_VALUE_LENGTH else _parse_shape(shape, legend)


def parse_boolean(text: str) -> bool | None:
    """Return the value of a cell in a column that is known to be boolean, or None if it has none."""
    return (_PLAIN_TRUTHS | _ANSWERS | _FLAGS | {"1": True, "0": False}).get(fold(text))


def legend_of(notes: Sequence[str]) -> Legend:
    """Return the legend that a table's titles and footnotes give."""
    # "3.1m" under "m = million" is no 3.1 with a footnote.
    explained = (match for note in notes for match in _EXPLAINED.finditer(note))
    letters = frozenset(each[1] or each[2] for each in explained if not _SCALE.match(each.string, each.end() - 2))
    return Legend(letters, numbered=any(re.match(r"\(\d\)", note) for note in notes))


@lru_cache(maxsize=1 << 14)
def _parse_shape(shape: str, legend: Legend) -> CellPattern:
    if not shape:
        return EMPTY
    # No mark ends in a plain letter, as most words do.
    found = None if shape[-1] in ascii_letters else _MARK.search(shape)
    if not found and legend.letters and (letter := _LETTER.search(shape)) and letter[1] in legend.letters:
        found = letter
    value, mark = (shape[: found.start()].rstrip(), found[0].strip()) if found else (shape, "")
    if "9" in shape or "0" in shape or "inf" in shape.lower():
        # "(9)" alone is a negative number, so the whole shape comes first.
        stars = shape[: len(shape) - len(shape.lstrip("*"))]
        for text, carried in [(shape, stars)] + [(value, mark)] * bool(mark and not stars):
            number = parse_number(text)
            if number and number.side:
                carried = f"{carried} {number.side}".strip()
            elif number and number.power and text[-1] in legend.letters:
                continue
            datetime = parse_datetime(text) or (parse_bare_date(text) if legend.holds_dates else None)
            if number or datetime:
                return CellPattern("number" if number else "datetime", number, datetime, mark=carried)
        if month := parse_month(shape):
            return CellPattern("datetime", datetime=month, mark=shape) if legend.months else MONTH
    word = fold(shape)
    if word in _PLAIN_TRUTHS or word in _ANSWERS:
        return CellPattern("boolean", truth=parse_boolean(word), answer=word in _ANSWERS)
    if _is_marker(shape, legend) or (mark and value and _is_marker(value, legend)):
        return MARKER
    return LABEL if has_total_word(shape) else WORD


def _is_marker(text: str, legend: Legend) -> bool:
    return text in legend.letters or is_null_like(text) or _MARKER.fullmatch(text) is not None
