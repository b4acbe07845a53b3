"""What a shape could be: a number, a date, a truth value, a marker for no value, or just a word."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from pytheas_core.discovery.words import fold, has_total_word, is_null_like
from pytheas_core.tables.moments import Moment, is_month, read_moment
from pytheas_core.tables.numbers import Number, read_number

# The letters that a table's notes explain, as in "E use with caution".
Legend = frozenset[str]
Kind = Literal["empty", "word", "month", "marker", "label", "number", "moment", "boolean"]

LONGEST_VALUE = 80
_PLAIN_TRUTHS = {"true": True, "false": False, "wahr": True, "falsch": False, "vrai": True, "faux": False}
_ANSWERS = {"yes": True, "no": False}
_FLAGS = {"y": True, "n": False, "t": True, "f": False}

_MARK = re.compile(r"\s*(?:\*+|[†‡§]+|[⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉᵖʳ]+|\((?:[a-zA-Z]|\d)\)|\[(?:\w{1,2}|[Nn]ote \d\d?)\])+$")
_LETTER = re.compile(r"(?<=[\d%)])\s?([a-zA-Z])$")
# Signs alone, a bracketed letter, a bound such as "<5", or the dash that accounts print for nothing.
_MARKER = re.compile(
    r"[-–—.…:*†‡#~?_/]+|[(\[][a-zA-Z]{1,2}[)\]]|[<≤]\s?\d+(?:[.,]\d+)?%?|[£$€]\s*-+|-+\s*[£$€]|NaT|<NA>"
)
_EXPLAINED = re.compile(r"(?:^|[;,.:]\s+)(?:[(\['\"]?([a-zA-Z])[)\]'\"]?\s*[=:–-]\s*|([b-zB-HJ-Z])\s+)[^\W\d]{2}")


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


def read_shape(shape: str, legend: Legend = frozenset()) -> Spelling:
    return WORD if len(shape) > LONGEST_VALUE else _read_shape(shape, legend)


def read_flag(text: str) -> bool | None:
    """A truth value in a column that is known to hold them."""
    return (_PLAIN_TRUTHS | _ANSWERS | _FLAGS | {"1": True, "0": False}).get(fold(text))


def legend_of(notes: Iterable[str]) -> Legend:
    return frozenset(marked or plain for note in notes for marked, plain in _EXPLAINED.findall(note))


@lru_cache(maxsize=1 << 14)
def _read_shape(shape: str, legend: Legend) -> Spelling:
    if not shape:
        return EMPTY
    if "9" in shape or "0" in shape or "inf" in shape.lower():
        letter = _LETTER.search(shape)
        mark = _MARK.search(shape) or (letter if letter and letter[1] in legend else None)
        # "(9)" alone is a negative number, so the whole shape comes first.
        for value, rest in [(shape, "")] + ([(shape[: mark.start()], mark[0].strip())] if mark else []):
            number, moment = read_number(value), read_moment(value)
            if number or moment:
                return Spelling("number" if number else "moment", number, moment, mark=rest)
        if is_month(shape):
            return MONTH
    word = fold(shape)
    if word in _PLAIN_TRUTHS or word in _ANSWERS:
        return Spelling("boolean", truth=read_flag(word), answer=word in _ANSWERS)
    if shape in legend or is_null_like(shape) or _MARKER.fullmatch(shape):
        return MARKER
    return LABEL if has_total_word(shape) else WORD
