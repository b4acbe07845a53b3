"""Parse the shapes of numbers, and convert the cells that have those shapes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pytheas_core.arrays import (
    Mask,
    offsets_and_bytes,
    offsets_from_lengths,
    string_array,
    strings_from_bytes,
    to_arrow,
)
from pytheas_core.model import DECIMAL_DIGITS, DecimalMark
from pytheas_core.tables.cells import NINE, ColumnCells
from pytheas_core.tables.values.currencies import CURRENCY, is_currency

# In a template, this marks a byte to leave out, such as a currency sign or a thousands separator.
DROP = "\0"
_SIGN = "[-+−–△▲]"
# The powers of ten that letters after an amount of money stand for.
_POWERS = {"k": 3, "m": 6, "mm": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_NUMBER = re.compile(
    rf"(?P<before>\**[-+−–△▲(\s]*(?:(?P<prefix>{CURRENCY}|%)[-+−–△▲(\s]*)?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’\s]*\d)?)(?P<exponent>[eE][-+]?\d{1,3})?"
    # "12.", "12.–" and "12,-" have no cents, and their dash is no sign.
    r"(?P<no_cents>[.,][-–—]{1,2}|\.)?"
    r"(?P<scale>[kKmMB]|\s?(?:MM|[mb]n|[mMbB]illion))??"
    rf"(?P<after>[-)\s]*(?:(?P<suffix>{CURRENCY}|[%‰])[-)\s]*)?)"
    r"(?:\(?(?P<side>[DC][Rr]|[dc]r)\.?\)?)?"
)
_SIGNS = re.compile(rf"(?:{_SIGN}?\||\(\|\)|\|-)")
_INFINITY = re.compile(r"[-+]?inf(?:inity)?", re.IGNORECASE)
_GAPS: dict[DecimalMark, str] = {".": ",", ",": "."}
# Digits go in threes, or in India in twos before the last three.
_DIGITS: dict[DecimalMark, re.Pattern[str]] = {
    mark: re.compile(
        rf"(?P<whole>\d*|9{{1,3}}(?P<gap>[{gap}'’\s])(?:(?:999(?P=gap))*|(?:99(?P=gap))+)999)(?:[{mark}](?P<part>\d+))?"
    )
    for mark, gap in _GAPS.items()
}


@dataclass(frozen=True)
class NumberForm:
    """A number's shape as read with one decimal mark."""

    digits: int
    decimals: int
    grouped: bool
    # For each byte of the shape: 9 to keep the cell's byte, DROP, or the character to put in its place.
    template: str


@dataclass(frozen=True, eq=False)
class NumberPattern:
    """How to read a number from the cells of one shape, and what else those cells could be."""

    # "9,999" has a form under each mark, and they differ. "9.99" has one.
    forms: dict[DecimalMark, NumberForm]
    unit: str = ""
    # Whether to negate the value, because of brackets or a sign that the template drops.
    negate: bool = False
    # Only digits, so it could as well be a code.
    bare: bool = False
    # Digits alone after a minus.
    signed: bool = False
    # Written like an IP address or a telephone number: 192.168.100.200, or 555 123 456.
    address: bool = False
    # One digit in brackets, which could refer to a note.
    note: bool = False
    # A leading zero, or the plus of a telephone number, that a number would lose.
    padded: bool = False
    # The exponent, or the word for infinity.
    exponent: str = ""
    # The power of ten that a letter stands for, as in $2.5M. The forms' digits and decimals allow for it.
    power: int = 0
    # DR or CR after the amount. Which of them is negative depends on the column.
    side: str = ""
    # A last point with no decimals, which an ordinal number has too.
    pointed: bool = False
    # A black triangle, which is a minus in Japan but a rise elsewhere.
    triangle: bool = False

    @cached_property
    def digits(self) -> int:
        """The most digits before the mark, in any reading."""
        return max(form.digits for form in self.forms.values())

    @cached_property
    def decimals(self) -> int:
        """The most digits after the mark, in any reading."""
        return max(form.decimals for form in self.forms.values())

    @cached_property
    def like_code(self) -> bool:
        """Whether it is spelled as 007 or 1E5 are, which a number would lose."""
        return self.padded or (self.exponent[1:].isdigit() and not self.decimals)

    @property
    def extreme(self) -> bool:
        """Whether the exponent could be beyond the range of a float."""
        return self.exponent.endswith("999")

    @cached_property
    def ambiguous(self) -> bool:
        """Whether the value depends on the decimal mark, as that of 1.234 does."""
        return len({form.digits for form in self.forms.values()}) > 1


def parse_number(shape: str) -> NumberPattern | None:
    """Return the pattern of a shape that is a number, and otherwise None."""
    if _INFINITY.fullmatch(shape):
        return NumberPattern(dict.fromkeys(_DIGITS, NumberForm(0, 0, False, shape)), exponent=shape)
    match = _NUMBER.fullmatch(shape)
    if not match or (match["prefix"] and match["suffix"]):
        return None
    signs = "".join(re.findall(r"[-+−–△▲()|]", f"{match['before']}|{match['after']}"))
    unit, power = match["prefix"] or match["suffix"] or "", _POWERS.get((match["scale"] or "").strip().lower(), 0)
    forms = {mark: form for mark in _DIGITS if (form := _form(match, mark, power))}
    if not forms or not _SIGNS.fullmatch(signs) or (match["side"] and signs != "|") or not is_currency(unit):
        return None
    # Without a currency, 3.1m may be a length.
    if power and (unit in ("", "%", "‰") or match["exponent"] or match["no_cents"]):
        return None
    return NumberPattern(
        forms,
        unit=unit,
        negate=signs.strip("+|") != "" and not shape.startswith("-"),
        bare=shape.isdigit(),
        signed=shape[0] == "-" and shape[1:].isdigit(),
        address=bool(re.fullmatch(r"9{1,3}(?:\.999){3}|999 999 999", shape)),
        note=shape == "(9)",
        padded=bool(re.match(r"0\d|\+\d{8,}$|\+9+( 9+)+$", shape)),
        exponent=match["exponent"] or "",
        power=power,
        side=(match["side"] or "").upper(),
        pointed=match["no_cents"] == ".",
        triangle="▲" in signs,
    )


def _form(match: re.Match[str], mark: DecimalMark, power: int) -> NumberForm | None:
    """Return the form of a matched number under one decimal mark, or None if it cannot have that mark."""
    parts = _DIGITS[mark].fullmatch(match["digits"])
    if not parts or not all(character.isascii() for character in match["digits"] if character.isdigit()):
        return None
    if (parts["gap"] and match["exponent"]) or (match["no_cents"] and (parts["part"] or match["no_cents"][0] != mark)):
        return None
    before = DROP * len(match["before"].encode())
    if match.string.startswith("-"):
        before = "-" + before[1:]
    kept = {"0": "9", "9": "9", mark: "."}
    digits = "".join(kept.get(character, DROP * len(character.encode())) for character in match["digits"])
    template = before + digits + (match["exponent"] or "")
    whole, part = sum(map(str.isdigit, parts["whole"])), len(parts["part"] or "")
    return NumberForm(whole + power, max(part - power, 0), bool(parts["gap"]), template)


def to_numbers(
    cells: ColumnCells,
    numbers: Sequence[NumberPattern | None],
    mark: DecimalMark,
    valid: Mask,
    type: pa.DataType,
    negative: str = "DR",
) -> pa.Array:
    """Return the cells as an array of `type`, with nulls where `valid` is false.

    `numbers` has a pattern for each shape. Its template rewrites the cells as plain numbers, which Arrow then parses.
    """
    shapes = [shape.replace("0", "9") for shape in cells.shapes]
    templates = [
        number.forms[mark].template.ljust(len(shape.encode()), DROP) if number else shape
        for shape, number in zip(shapes, numbers, strict=True)
    ]
    offsets, data = cells.offsets, cells.data
    if templates != shapes:
        _, edits = offsets_and_bytes(string_array(templates).take(to_arrow(cells.shape_ids)))
        data = edits + (data - edits) * (edits == NINE)
        if any(DROP in template for template in templates):
            data = data.compress(edits != 0)
            offsets = offsets_from_lengths(
                cells.spread([len(each.replace(DROP, "").encode()) for each in templates], np.int32)
            )
    plain = strings_from_bytes(offsets, data, valid)
    if any(powers := [f"e{number.power}" if number and number.power else "" for number in numbers]):
        exponents = string_array(powers).take(to_arrow(cells.shape_ids))
        plain = pc.binary_join_element_wise(plain, exponents, string_array([""])[0])
        plain = plain.cast(pa.decimal128(DECIMAL_DIGITS)) if pa.types.is_integer(type) else plain
    values = plain.cast(type)
    negate = [bool(number and (number.negate or number.side == negative)) for number in numbers]
    return pc.if_else(to_arrow(cells.spread(negate)), pc.negate(values), values) if any(negate) else values
