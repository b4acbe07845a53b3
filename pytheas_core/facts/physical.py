"""Physical units that the lexicon lacks, from pint. It is asked only about words that the lexicon does not know, since
it would take "€m" for metres."""

import re
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any

from pytheas_core.facts.lexicon import tokens_of

# Names with small powers, joined as in "mg/L" or "kg per m2". Nothing else is given to pint, which evaluates its input.
_TERM = r"°?[^\W\d_]{1,16}[²³23]?"
_BRACKETED = re.compile(rf"[(\[](?:in )?({_TERM}(?:(?: ?/ ?| per |·){_TERM}){{0,3}})[)\]]")


@lru_cache(maxsize=1 << 10)
def bracketed_unit(label: str) -> tuple[str, str] | None:
    """The name of the unit in a label's brackets and its words, if pint is installed and knows it."""
    for words in _BRACKETED.findall(label):
        free = all(token.group in ("", "physical", "number") or token.entry == "per" for token in tokens_of(words))
        # One letter is as likely a footnote mark.
        if free and len(words) > 1 and (name := _name(words)):
            return name, words
    return None


def _name(words: str) -> str | None:
    if not find_spec("pint"):
        return None
    import pint

    try:
        unit = _registry().parse_units(re.sub(r"([23])", r"**\1", words))
    except (pint.PintError, ValueError):
        return None
    return None if unit.dimensionless and "/" not in words else str(unit)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
