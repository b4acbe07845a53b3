"""Find the words that plainly state a part of a fact.

The model has seen only some kinds of table, so a high probability is not enough. A part counts as sure only if these
rules also find text that supports it, and no text that contradicts it.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pytheas_core.facts.features import (
    LABEL_PLACES,
    NEAR_PLACES,
    OWN_PLACES,
    SCALED_KINDS,
    CueSource,
    Vote,
    governing_statement,
)
from pytheas_core.facts.text import CURRENCIES_BY_SIGN, ScaleStatement, TextCues, same_currency, unit_cues

# Numbers under these keywords seldom have the scale of the totals around them.
_DERIVED_KEYWORDS = {"percent", "rate", "ratio", "average", "per", "per_share", "duration", "minor"}
_UNIT_KEYWORDS = {"currency", "physical", "tally", "count"}
_ABOUT_STOCK = re.compile(r"share|stock|[rp]su|eps|exercise|grant.date", re.IGNORECASE)
_WORD_IN_BRACKETS = re.compile(r"[(\[][^\W\d]{2}")
_PERCENT_OVER_PERCENT = re.compile(r"%[^%/]{0,60}/ ?%")


class UnitMention(NamedTuple):
    """A currency or a physical unit that a text names."""

    value: str
    quote: str
    # True if it clearly applies to the number, and no other text contradicts it.
    unambiguous: bool


def support_for_scale(scale: str, kind: str, sources: Sequence[CueSource], kind_support: str) -> str:
    """Return the words that plainly give a number this scale, or "" if there are none.

    `kind_support` is the result of `support_for_kind`. It alone gives the scale of a percentage or a price.
    """
    if kind not in SCALED_KINDS:
        return "" if any(cues.statements for place, cues in sources if place == "cell") else kind_support
    governing = governing_statement(sources, kind)
    if not governing:
        return ""
    source, statement = governing
    if statement.scale != scale:
        return ""
    if source.place == "beyond" or (source.place == "spanning" and not (kind_support and kind == "money")):
        return ""
    own_and_governing = (cues for place, cues in sources if place in OWN_PLACES or cues is source.cues)
    if any(_states_another_scale(cues, scale, kind) for cues in own_and_governing):
        return ""
    nearer = [cues for place, cues in sources[: sources.index(source)] if place in LABEL_PLACES]
    if any(_has_own_unit(cues, kind, statement) for cues in nearer):
        return ""
    # An average count of shares has the same scale as other counts of shares.
    derived = _DERIVED_KEYWORDS - {"average"} if kind == "shares" else _DERIVED_KEYWORDS
    # Where a row and a column disagree, as "Percent of total" and "(millions)" do, either may be right.
    crossing = [cues for place, cues in sources if place != source.place and (place in NEAR_PLACES or cues in nearer)]
    return "" if any(cues.words.keys() & derived and not cues.statements for cues in crossing) else statement.quote


def support_for_kind(
    kind: str, sources: Sequence[CueSource], votes: Iterable[Vote], currency: UnitMention | None
) -> str:
    """Return the words that plainly make a number this kind, or "" if there are none."""
    own = [source for source in sources if source.place in OWN_PLACES]
    near = [source for source in own if source.place in NEAR_PLACES]
    # A sign is often printed on the first row only.
    sign_above = next((vote.quote for vote in votes if vote.choice == kind and "sign over" in vote.features), "")
    if kind in ("per_share", "shares"):
        # "Awards" and "warrants" are shares only in a company's accounts.
        return quote if _ABOUT_STOCK.search(quote := _first_quote(kind, own)) else ""
    if kind == "percent":
        return _support_for_percent(sources, near, sign_above)
    if kind == "money" and currency:
        contradicted = any(_names_a_quantity(cues) or "percent" in cues.words for _, cues in near)
        if contradicted and not _first_quote("currency", near[:1]):
            return ""
        stated = any(cues.currencies for _, cues in sources)
        return currency.quote if stated or sign_above or _first_quote("money", own) else ""
    return _support_for_other(sources, own) if kind == "other" else ""


def find_currency(sources: Sequence[CueSource], signs: Iterable[str]) -> UnitMention | None:
    """Return the currency named nearest to a number, or None. `signs` are those in all the table's cells."""
    own = [source for source in sources if source.place in OWN_PLACES]
    in_cells = [CueSource("table", unit_cues(sign)) for sign in signs if sign]
    shared = [source for source in sources if source.place not in OWN_PLACES]
    mentions = [(place, *item) for place, cues in (*own, *in_cells, *shared) for item in cues.currencies.items()]
    if not mentions:
        return None
    place, code, quote = mentions[0]
    other_codes = {other for _, other, _ in mentions} - {code}
    if len(other_codes) == 1 and other_codes <= set(CURRENCIES_BY_SIGN.get(code, ())):
        # The cells have "$", for example, and the title says "Canadian dollars".
        place, code, quote = next(mention for mention in mentions if mention[1] != code)
        return UnitMention(code, quote, place in ("header", "corner", "spanning", "lead"))
    all_agree = all(same_currency(code, other) for other in other_codes)
    return UnitMention(code, quote, place == "cell" or (all_agree and place != "beyond"))


def find_physical_unit(sources: Sequence[CueSource]) -> UnitMention | None:
    """Return the physical unit named nearest to a number, or None. Compound units, such as "kg/ha", give None."""
    for place, cues in sources:
        for name, quote in cues.physical.items():
            if "per" in cues.words or "/" in cues.text:
                return None
            return UnitMention(name, quote, place in NEAR_PLACES and len(cues.physical) == 1)
    return None


def _states_another_scale(cues: TextCues, scale: str, kind: str) -> bool:
    """Return True if a text states another scale that could apply to this kind of number."""
    named = [statement for statement in cues.statements if kind in statement.kinds]
    general = (statement for statement in cues.statements if not statement.kinds)
    return scale != "none" and any(statement.scale != scale for statement in named or general)


def _has_own_unit(cues: TextCues, kind: str, statement: ScaleStatement) -> bool:
    """Return True if a label may exempt its numbers from a statement, as "Price ($)" or "Length (months)" may."""
    if kind == "money":
        return _names_a_quantity(cues) or ("currency" in cues.declared and kind not in statement.kinds)
    if kind == "shares":
        return bool(cues.declared & _UNIT_KEYWORDS)
    return bool(cues.declared or _WORD_IN_BRACKETS.search(cues.text))


def _names_a_quantity(cues: TextCues) -> bool:
    """Return True if a label names a count or a measurement, as "Number of sales" does and "Cost of staff" does not."""
    keywords = [word for word in cues.words if word in ("tally", "count", "physical", "ratio", "money")]
    return bool(keywords) and keywords[0] != "money" and not cues.currencies


def _support_for_other(sources: Sequence[CueSource], own: Sequence[CueSource]) -> str:
    if any(cues.currencies or cues.words.keys() & {"money", *_DERIVED_KEYWORDS} for _, cues in own):
        return ""
    if any("percent" in cues.words for place, cues in sources if place in ("corner", "lead", "above")):
        return ""
    # A column headed only "Households" may hold percentages of households, so a count needs a scale or "number".
    counted = [
        source
        for source in own
        if source.place in NEAR_PLACES and (source.cues.statements or "tally" in source.cues.declared)
    ]
    measured = (source for source in own if source.cues.physical)
    return _first_quote("physical", measured) or _first_quote("tally", counted) or _first_quote("count", counted)


def _support_for_percent(sources: Sequence[CueSource], near: Sequence[CueSource], sign_above: str) -> str:
    if sign := _first_quote("percent", (source for source in near if source.place == "cell")):
        return sign
    # A scale or another unit contradicts a percentage, and one percentage divided by another is a ratio.
    for _, cues in near:
        if cues.statements or cues.declared & _UNIT_KEYWORDS or _PERCENT_OVER_PERCENT.search(cues.text):
            return ""
    declaring = (
        source
        for source in sources
        if "percent" in source.cues.declared and (source.place in OWN_PLACES or _is_table_unit_line(source))
    )
    return _first_quote("percent", declaring) or sign_above


def _is_table_unit_line(source: CueSource) -> bool:
    """Return True if a text gives one unit for the table, as "(in percent)" does and "Number and percent" does not."""
    return source.place in ("corner", "lead") and len(source.cues.words) == 1 and not source.cues.statements


def _first_quote(keyword: str, sources: Iterable[CueSource]) -> str:
    """Return a keyword as printed in the first source that has it, or ""."""
    return next((cues.words[keyword] for _, cues in sources if keyword in cues.words), "")
