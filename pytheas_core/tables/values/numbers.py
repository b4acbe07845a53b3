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
from pytheas_core.model import DecimalMark
from pytheas_core.tables.cells import NINE, ColumnCells

# In a template, this marks a byte to leave out, such as a currency sign or a thousands separator.
DROP = "\0"
_CODES = "USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|INR|BRL|MXN|ZAR|HKD|SGD|KRW|TRY|RUB|AED"
# The pound and the euro, as an earlier program may have garbled them.
_GARBLED = "Â£|œ|Ł|â‚¬"
_CURRENCY = rf"(?:US|CA|AU|NZ|HK|MX|[ACRS])?\$|[£€¥￥₹₩₽₺₪₫₴₦₱฿¢円元원]|{_CODES}|[Kk]r\.?|zł|Kč|Rs\.?|Fr\.|{_GARBLED}"
_SIGN = "[-+−–]"
_NUMBER = re.compile(
    rf"(?P<before>\**[-+−–(\s]*(?:(?P<prefix>{_CURRENCY}|%)[-+−–(\s]*)?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’\s]*\d)?)(?P<exponent>[eE][-+]?\d{1,3})?"
    # "12.–" and "12,-" have no cents, and their dash is no sign.
    r"(?P<no_cents>[.,][-–—]{1,2})?"
    rf"(?P<after>[-)\s]*(?:(?P<suffix>{_CURRENCY}|[%‰])[-)\s]*)?)"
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
        return len({form.decimals for form in self.forms.values()}) > 1


def parse_number(shape: str) -> NumberPattern | None:
    """Return the pattern of a shape that is a number, and otherwise None."""
    if _INFINITY.fullmatch(shape):
        return NumberPattern(dict.fromkeys(_DIGITS, NumberForm(0, 0, False, shape)), exponent=shape)
    match = _NUMBER.fullmatch(shape)
    if not match or (match["prefix"] and match["suffix"]):
        return None
    signs = "".join(re.findall(r"[-+−–()|]", f"{match['before']}|{match['after']}"))
    forms = {mark: form for mark in _DIGITS if (form := _form(match, mark))}
    if not forms or not _SIGNS.fullmatch(signs):
        return None
    return NumberPattern(
        forms,
        unit=match["prefix"] or match["suffix"] or "",
        negate=signs.strip("+|") != "" and not shape.startswith("-"),
        bare=shape.isdigit(),
        signed=shape[0] == "-" and shape[1:].isdigit(),
        address=bool(re.fullmatch(r"9{1,3}(?:\.999){3}|999 999 999", shape)),
        note=shape == "(9)",
        padded=bool(re.match(r"0\d|\+\d{8,}$|\+9+( 9+)+$", shape)),
        exponent=match["exponent"] or "",
    )


def _form(match: re.Match[str], mark: DecimalMark) -> NumberForm | None:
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
    return NumberForm(sum(map(str.isdigit, parts["whole"])), len(parts["part"] or ""), bool(parts["gap"]), template)


def to_numbers(
    cells: ColumnCells, numbers: Sequence[NumberPattern | None], mark: DecimalMark, valid: Mask, type: pa.DataType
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
    values = strings_from_bytes(offsets, data, valid).cast(type)
    negate = [bool(number and number.negate) for number in numbers]
    return pc.if_else(to_arrow(cells.spread(negate)), pc.negate(values), values) if any(negate) else values
