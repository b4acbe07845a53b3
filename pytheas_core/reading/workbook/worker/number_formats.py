"""Write a number as its format shows it, where the format says something that the bare number does not.

That is a percentage, a scale, a currency, or the padding of a code. Nothing is rounded, no thousands are marked, and a
negative number always has a minus, whatever colour or brackets the format gives it.
"""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

# The formats that a workbook names by number alone. Those of currencies depend on the reader's locale, so are left out.
BUILT_IN_FORMATS = {9: "0%", 10: "0.00%", 20: "h:mm", 21: "h:mm:ss"}

_TOKEN = re.compile(r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^]-]*)[^]]*]|\[[^]]*]|[_*].|(?P<code>.)')
# In a section's outline, each character of literal text is an apostrophe.
_NUMBER = re.compile(r"(?P<before>['%]*)(?P<digits>[#0?][#0?,']*?(?:\.[#0?]*)?|\.[#0?]+)(?P<scale>,*)(?P<after>['%]*)")
_CURRENCY_WORD = re.compile(r"(?:[Kk]r|Rs|Rp|SFr|лв|руб|грн|дин)\.?|Fr\.|р\.|zł|Kč|Ft|lei|RM|TL|R|[円元원]")
_SCALE_WORD = re.compile(r"(?i)(?<![^\W\d])(?:k|mm?|mn|mio|mil|bn?|mrd|thousands?|millions?|billions?)\b\.?|[千万億]")
_CLOCK = re.compile(r"(?i)hh?:mm")


@dataclass(frozen=True)
class NumberFormat:
    """What a format adds to a number."""

    # The power of ten that the number is multiplied by: 2 for a percentage, and -3 for one shown in thousands.
    shift: int = 0
    before: str = ""
    after: str = ""
    # For a code: its text, with `{}` for each digit.
    padding: str = ""

    def show(self, number: str) -> str:
        """Return the text of a cell, given its number as text."""
        if self.padding:
            return self._pad(number) if number.isdecimal() else number
        if self.shift:
            number = f"{Decimal(number).scaleb(self.shift).normalize():f}"
        digits = number.removeprefix("-")
        return f"{number[: -len(digits)]}{self.before}{digits}{self.after}"

    def _pad(self, number: str) -> str:
        places = self.padding.count("{}")
        digits = number.zfill(places)
        extra = len(digits) - places + 1
        return self.padding.format(digits[:extra], *digits[extra:])


def is_clock(code: str) -> bool:
    """Return whether a format shows a time of day."""
    return bool(_CLOCK.match(code))


def telling(code: str) -> str:
    """Return a format's code if it changes how a cell is read, and otherwise an empty string."""
    return code if parse_format(code) or is_clock(code) else ""


@cache
def parse_format(code: str) -> NumberFormat | None:
    """Return what a format in Excel's notation adds to a number, or None if that is nothing."""
    outline, text = _first_section(code)
    if not (match := _NUMBER.fullmatch(outline)):
        return None
    before, digits, after = (text[slice(*match.span(name))] for name in ("before", "digits", "after"))
    if "%" in outline:
        return NumberFormat(shift=2, after="%")
    if re.fullmatch(r"0['0]*0", match["digits"]) and not match["scale"] and not re.search("[{}]", text):
        places = "".join("{}" if kind == "0" else each for kind, each in zip(match["digits"], digits, strict=True))
        return NumberFormat(padding=f"{before}{places}{after}".strip())
    # A format that names its scale, as in 2.5M, or picks it by the number's size, shows the stored number.
    names_scale = _SCALE_WORD.search(f"{before} {after}") or re.search(r"\[[<>]", code)
    shift = 0 if names_scale else -3 * len(match["scale"])
    if match["scale"]:
        before, after = _SCALE_WORD.sub("", before), _SCALE_WORD.sub("", after)
    if _is_currency(sign := before.strip(" +-(")):
        return NumberFormat(shift, before=sign + " " * sign[-1].isalpha())
    if _is_currency(sign := after.strip(" )")):
        return NumberFormat(shift, after=f" {sign}")
    if shift or "%" in after:
        return NumberFormat(shift, after="%" * ("%" in after))
    return None


def _first_section(code: str) -> tuple[str, str]:
    """Return the outline and the text of the part of a format that shows positive numbers. They are equally long."""
    outline = text = ""
    for token in _TOKEN.finditer(code):
        if (character := token["code"]) == ";":
            break
        if character and character.isascii() and (character.isalpha() or character in "#0?.,%/@"):
            outline, text = outline + character, text + character
        else:
            literal = token[token.lastgroup] if token.lastgroup else ""
            outline, text = outline + "'" * len(literal), text + literal.replace("\xa0", " ")
    return outline, text


def _is_currency(text: str) -> bool:
    if re.fullmatch("[A-Z]{3}", text):
        from babel.numbers import list_currencies

        return text in list_currencies()
    has_sign = re.fullmatch(r"[A-Z]{0,3}\W", text) and unicodedata.category(text[-1]) == "Sc"
    return bool(has_sign or _CURRENCY_WORD.fullmatch(text))
