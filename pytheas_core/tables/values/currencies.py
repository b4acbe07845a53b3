"""Recognise the signs and codes of currencies beside a number."""

import re
import unicodedata
from functools import cache

_CODES = "USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|INR|BRL|MXN|ZAR|HKD|SGD|KRW|TRY|RUB|AED"
# The pound and the euro, as an earlier program may have garbled them.
_GARBLED = "Â£|œ|Ł|â‚¬"
# Unicode has its currency signs among the older scripts, in a block of their own, and among the full-width forms.
_SIGNS = "".join(
    sign
    for sign in map(chr, (*range(0x1800), *range(0x20A0, 0x20D0), 0xFDFC, *range(0xFF00, 0xFFF0)))
    if unicodedata.category(sign) == "Sc"
)
_ABBREVIATIONS = r"(?:[Kk]r|Rs|руб|грн|лв|дин)\.?|Fr\.|zł|Kč|[円元원]"
_PLAIN = rf"[A-Z]{{0,3}}[{_SIGNS}]|{_CODES}|{_ABBREVIATIONS}|{_GARBLED}"
# These are also words, or the prefixes of references: TOP 10, PEN001, R12.
_AMBIGUOUS = r"[A-Z]{3}|Ft|lei|Rp\.?|RM|TL|R|KSh|S/\.?|SFr\.?|р\."
# Codes that are in wide use although ISO 4217 lacks them.
_UNOFFICIAL = ("RMB", "NIS", "NTD", "BTC", "ETH")

# A regular expression for whatever may be a currency. `is_currency` checks a match.
CURRENCY = f"{_PLAIN}|{_AMBIGUOUS}"


@cache
def is_currency(unit: str) -> bool:
    """Return whether a match of `CURRENCY` is one, which three capitals are only if they are a currency's code."""
    if not (is_ambiguous_currency(unit) and re.fullmatch("[A-Z]{3}", unit)) or unit in _UNOFFICIAL:
        return True
    from babel.numbers import list_currencies

    # XXX is the code for no currency.
    return unit != "XXX" and unit in list_currencies()


@cache
def is_ambiguous_currency(unit: str) -> bool:
    """Return whether a currency's sign or code may as well be a word or part of a reference."""
    return bool(re.fullmatch(_AMBIGUOUS, unit)) and not re.fullmatch(_PLAIN, unit)


def has_three_decimals(unit: str) -> bool:
    """Return whether a currency's code is that of one with a thousand subunits, as the dinars have."""
    if not is_ambiguous_currency(unit):
        return False
    from babel.numbers import get_currency_precision

    return get_currency_precision(unit) == 3
