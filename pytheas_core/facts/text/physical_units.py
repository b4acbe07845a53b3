"""Look up the physical units that the lexicon lacks in pint, which the `facts` extra installs."""

import re
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any

from pytheas_core.facts.text.lexicon import tokens_of

# Names with small powers, joined as in "mg/L" or "kg per m2". Nothing else is given to pint, which evaluates its input.
_TERM = r"°?[^\W\d_]{1,16}[²³23]?"
_BRACKETED = re.compile(rf"[(\[](?:in )?({_TERM}(?:(?: ?/ ?| per |·){_TERM}){{0,3}})[)\]]")


@lru_cache(maxsize=1 << 10)
def bracketed_unit(label: str) -> tuple[str, str] | None:
    """Return pint's name for the unit in a label's brackets, and the unit as printed.

    Return None if pint is not installed or does not know it.
    """
    for words in _BRACKETED.findall(label):
        # Skip words that the lexicon knows as something else, since pint would take the scale "mil" for a unit.
        eligible = all(token.group in ("", "physical", "number") or token.entry == "per" for token in tokens_of(words))
        # One letter is as likely to be a footnote mark.
        if eligible and len(words) > 1 and (name := _pint_name(words)):
            return name, words
    return None


def _pint_name(words: str) -> str | None:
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
