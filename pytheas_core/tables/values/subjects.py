"""Tell from a header what its column is about, for when the values alone could be read two ways."""

import re
from functools import lru_cache
from typing import Literal

from pytheas_core.discovery import fold

# "Order number" is "numbered": likely a code, but "Households number" is a count.
Subject = Literal["birth", "date", "code", "numbered", "amount", "length", "unknown"]
DATE_SUBJECTS = ("birth", "date")

_MONEY = r"[£$€%]|\bamount|\b(?:number|no) of\b|# of"
_AMOUNT = (
    r"\b(?:amt|totals?|sum|price|costs?(?! cent)|value|balance|paid|spend|revenue|sales|income|fees?|salary|net|gross|"
    r"debit|credit|quantity|qty|count|units|weight|rate|percent|"
    r"betrag|preis|summe|umsatz|menge|anzahl|montant|prix|quantite|importe|precio|cantidad)\b"
)
_DATE_WORD = r"(?:\w*datum|date|datetime|dt|timestamp|fecha|stichtag)"
# Not "Sales to date", "Balance at due date" or "Visits per day".
_DATE = (
    rf"^{_DATE_WORD}\b(?!.*\b(?:id|key|count|amount)$)|^(?!.*\b(?:to|at|by|per|on|since)\b).*\b{_DATE_WORD}\W*(?:\(.*\))?$"
    r"|^(?:day|\w+(?:ed|en|id) (?:on|at))$"
)
# The first that matches holds, so "Cost centre code" is a code and "Date paid" is a date.
_SUBJECTS: list[tuple[Subject, re.Pattern[str]]] = [
    (
        "birth",
        re.compile(r"^(?:born|birth)$|\b(?:dob|birth ?(?:date|day)|date of birth|geburts(?:datum|tag)|de naissance)\b"),
    ),
    ("date", re.compile(_DATE)),
    ("amount", re.compile(rf"{_MONEY}|^(?:total )?(?:number|no)$")),
    (
        "code",
        re.compile(
            r"\b(?:ids?|identifier|codes?|refs?|reference|sku|isbn|issn|ean|upc|gtin|iban|ssn|zip|zipcode|postcode|plz|"
            r"fips|phone|telephone|tel|fax|barcode|version|serial|section|clause|icd\d*)\W*(?:number|no|\d+|\(.*\))?\W*$"
        ),
    ),
    (
        "numbered",
        re.compile(r"(?:\b(?:number|no|num|nr|numero|account|invoice|transaction|card)|nummer|#)\W*(?:\(.*\))?$"),
    ),
    ("length", re.compile(r"\b(?:duration|length|elapsed|pace|lap|split|ratio|scale|score|odds|dauer|duree)\b")),
    ("amount", re.compile(_AMOUNT)),
]
_WORD_GAP = re.compile(r"(?<=[a-z])(?=[A-Z])|[_.]")


@lru_cache(maxsize=1 << 12)
def subject_of(path: tuple[str, ...]) -> Subject:
    """Return the subject of the lowest level of a header that has one, or "unknown"."""
    return next(filter(None, map(_subject_of_label, reversed(path))), "unknown")


# The columns under a header of several levels share their labels.
@lru_cache(maxsize=1 << 12)
def _subject_of_label(label: str) -> Subject | None:
    words = fold(_WORD_GAP.sub(" ", label))
    return next((subject for subject, pattern in _SUBJECTS if pattern.search(words)), None)
