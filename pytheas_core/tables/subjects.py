"""What a header says of its column, where the values alone could be read two ways."""

import re
from functools import lru_cache
from typing import Literal

from pytheas_core.discovery.words import fold

Subject = Literal["code", "amount", "date", "birth", "unknown"]

_CODE = re.compile(
    r"\b(?:ids?|identifier|codes?|refs?|reference|sku|isbn|issn|ean|upc|gtin|iban|ssn|zip|zipcode|postcode|plz|fips|"
    r"phone|telephone|tel|fax|mobile|barcode|version|release|serial|key|section|clause|icd\d*|transno)\b"
    r"|(?:\b(?:number|no|num|nr|numero|account|invoice|transaction)|nummer|#)\W*(?:\(.*\))?$"
)
_AMOUNT = re.compile(
    r"\b(?:amounts?|amt|totals?|sum|price|costs?|value|balance|paid|spend|revenue|sales|income|fees?|salary|net|gross|"
    r"debit|credit|quantity|qty|count|units|weight|rate|percent|number of|no of|"
    r"betrag|preis|summe|umsatz|menge|anzahl|montant|prix|quantite|importe|precio|cantidad)\b|[£$€%]|# of"
)
_BIRTH = re.compile(r"\b(?:dob|born|birth\w*|geburt\w*|naissance|nacimiento)\b")
_DATE = re.compile(
    r"\b(?:\w*datum|date\w*|\w+date(?<!candidate)(?<!mandate)|day|dt|timestamp|fecha|stichtag)\b|\b(?:on|at)$"
)
_WORD_GAP = re.compile(r"(?<=[a-z])(?=[A-Z])|[_.]")


@lru_cache(maxsize=1 << 12)
def subject_of(title: str) -> Subject:
    words = fold(_WORD_GAP.sub(" ", title))
    if _BIRTH.search(words) and not _AMOUNT.search(words):
        return "birth"
    if _DATE.search(words) and not words.endswith("to date"):
        return "date"
    # "Cost centre code" is a code, and "Total number" is not.
    if _CODE.search(words) and not re.search(r"^(?:total )?(?:number|no)$|\b(?:number|no) of\b|[£$€%]|amount", words):
        return "code"
    return "amount" if _AMOUNT.search(words) and not re.search(r"cost cent", words) else "unknown"
