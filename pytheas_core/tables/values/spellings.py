"""What a shape could be: a number, a date, a truth value, a marker for no value, or just a word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_letters
from typing import Literal, NamedTuple

from pytheas_core.discovery.words import fold, has_total_word, is_null_like
from pytheas_core.tables.values.moments import Moment, read_bare_date, read_moment, read_month
from pytheas_core.tables.values.numbers import Number, read_number

Kind = Literal["empty", "word", "month", "marker", "label", "number", "moment", "boolean"]

LONGEST_VALUE = 80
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
    """What the text around a column says about reading its cells."""

    # The letters that the table's notes explain, as in "E use with caution".
    letters: frozenset[str] = frozenset()
    # Whether a note opens with a number in brackets.
    numbered: bool = False
    holds_dates: bool = False
    months: bool = False


@dataclass(frozen=True, eq=False)
class Spelling:
    kind: Kind
    number: Number | None = None
    moment: Moment | None = None
    truth: bool | None = None
    # A footnote mark after the value, as a shape.
    mark: str = ""
    # For a truth value: "yes" and "no" also stand in columns of other answers.
    answer: bool = False


EMPTY, WORD, MONTH, MARKER, LABEL = (Spelling(kind) for kind in ("empty", "word", "month", "marker", "label"))


def read_shape(shape: str, legend: Legend) -> Spelling:
    return WORD if len(shape) > LONGEST_VALUE else _read_shape(shape, legend)


def read_flag(text: str) -> bool | None:
    """A truth value in a column that is known to hold them."""
    return (_PLAIN_TRUTHS | _ANSWERS | _FLAGS | {"1": True, "0": False}).get(fold(text))


def legend_of(notes: Sequence[str]) -> Legend:
    # "3.1m" under "m = million" is no 3.1 with a footnote.
    explained = (match for note in notes for match in _EXPLAINED.finditer(note))
    letters = frozenset(each[1] or each[2] for each in explained if not _SCALE.match(each.string, each.end() - 2))
    return Legend(letters, numbered=any(re.match(r"\(\d\)", note) for note in notes))


@lru_cache(maxsize=1 << 14)
def _read_shape(shape: str, legend: Legend) -> Spelling:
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
            number = read_number(text)
            moment = read_moment(text) or (read_bare_date(text) if legend.holds_dates else None)
            if number or moment:
                return Spelling("number" if number else "moment", number, moment, mark=carried)
        if month := read_month(shape):
            return Spelling("moment", moment=month, mark=shape) if legend.months else MONTH
    word = fold(shape)
    if word in _PLAIN_TRUTHS or word in _ANSWERS:
        return Spelling("boolean", truth=read_flag(word), answer=word in _ANSWERS)
    if _is_marker(shape, legend) or (mark and value and _is_marker(value, legend)):
        return MARKER
    return LABEL if has_total_word(shape) else WORD


def _is_marker(text: str, legend: Legend) -> bool:
    return text in legend.letters or is_null_like(text) or _MARKER.fullmatch(text) is not None
