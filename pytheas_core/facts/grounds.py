"""The words that plainly give a part of a fact. Without such words a part is never sure, whatever the model believes,
since the model has seen only some kinds of table."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pytheas_core.facts.cues import Cues, Statement, cues_of
from pytheas_core.facts.scales import OWN, Source, ruling
from pytheas_core.facts.votes import SCALED, Vote

# Numbers under these words are seldom in the scale of the totals around them.
_DERIVED = {"percent", "rate", "ratio", "average", "per", "per_share", "duration", "minor"}
_UNITS = {"currency", "physical", "tally", "count"}
_SIGNS = {"$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN"), "¥": ("JPY", "CNY")}
_NEAR = ("cell", "header", "row")
_OF_STOCK = re.compile(r"share|stock|[rp]su|eps|exercise|grant.date", re.IGNORECASE)
_ASIDE = re.compile(r"[(\[][^\W\d]{2}")
_QUOTIENT = re.compile(r"%[^%/]{0,60}/ ?%")


class Name(NamedTuple):
    value: str
    quote: str
    # Whether nothing speaks against it.
    plain: bool


def scale(value: str, kind: str, sources: Sequence[Source], of_kind: str) -> str:
    """`of_kind` are the grounds for the number's kind, which alone give the scale of a percentage or a price."""
    if kind not in SCALED:
        return "" if any(cues.statements for place, cues in sources if place == "cell") else of_kind
    found = ruling(sources, kind)
    if not found or found[1].scale != value:
        return ""
    source, statement = found
    if source.place == "beyond" or (source.place == "spanning" and not (of_kind and kind == "money")):
        return ""
    if any(_rivals(cues, value, kind) for place, cues in sources if place in OWN or cues is source.cues):
        return ""
    nearer = [cues for place, cues in sources[: sources.index(source)] if place in OWN[1:]]
    if any(_has_own_unit(cues, kind, statement) for cues in nearer):
        return ""
    derived = _DERIVED - {"average"} if kind == "shares" else _DERIVED
    # Where a row and a column disagree, as "Percent of total" and "(millions)" do, either may be right.
    crossing = [cues for place, cues in sources if place != source.place and (place in _NEAR or cues in nearer)]
    return "" if any(cues.words.keys() & derived and not cues.statements for cues in crossing) else statement.quote


def _rivals(cues: Cues, value: str, kind: str) -> bool:
    """Whether a text states another scale that could be meant."""
    named = [each for each in cues.statements if kind in each.kinds]
    general = (each for each in cues.statements if not each.kinds)
    return value != "none" and any(each.scale != value for each in named or general)


def _has_own_unit(cues: Cues, kind: str, statement: Statement) -> bool:
    """Whether a label may take its numbers out of a statement's reach, as "Price ($)" or "Length (months)" does."""
    if kind == "money":
        return _counts(cues) or ("currency" in cues.declared and kind not in statement.kinds)
    return bool(cues.declared & _UNITS) if kind == "shares" else bool(cues.declared or _ASIDE.search(cues.text))


def _counts(cues: Cues) -> bool:
    said = [word for word in cues.words if word in ("tally", "count", "physical", "ratio", "money")]
    return bool(said) and said[0] != "money" and not cues.currencies


def kind(value: str, sources: Sequence[Source], votes: Iterable[Vote], money: Name | None) -> str:
    own = [source for source in sources if source.place in OWN]
    near = [source for source in own if source.place in _NEAR]
    # A sign is often printed on the first row only.
    over = next((vote.quote for vote in votes if vote.choice == value and "sign over" in vote.features), "")
    if value in ("per_share", "shares"):
        # "Awards" and "warrants" are shares only in a company's accounts.
        return quote if _OF_STOCK.search(quote := _said(value, own)) else ""
    if value == "percent":
        return _percent(sources, near, over)
    if value == "money" and money:
        if any(_counts(cues) or "percent" in cues.words for _, cues in near) and not _said("currency", near[:1]):
            return ""
        stated = any(cues.currencies for _, cues in sources)
        return money.quote if stated or over or _said("money", own) else ""
    return _other(sources, own) if value == "other" else ""


def _other(sources: Sequence[Source], own: Sequence[Source]) -> str:
    if any(cues.currencies or cues.words.keys() & {"money", *_DERIVED} for _, cues in own):
        return ""
    if any("percent" in cues.words for place, cues in sources if place in ("corner", "lead", "above")):
        return ""
    # "Households" alone may head their percentages.
    counted = [each for each in own if each.place in _NEAR and (each.cues.statements or "tally" in each.cues.declared)]
    measured = (each for each in own if each.cues.physical)
    return _said("physical", measured) or _said("tally", counted) or _said("count", counted)


def _percent(sources: Sequence[Source], near: Sequence[Source], over: str) -> str:
    if sign := _said("percent", (source for source in near if source.place == "cell")):
        return sign
    # One percentage over another is a ratio.
    if any(cues.statements or cues.declared & _UNITS or _QUOTIENT.search(cues.text) for _, cues in near):
        return ""
    declaring = (each for each in sources if "percent" in each.cues.declared)
    return _said("percent", (each for each in declaring if each.place in OWN or _declares_alone(each))) or over


def _said(word: str, sources: Iterable[Source]) -> str:
    return next((cues.words[word] for _, cues in sources if word in cues.words), "")


def _declares_alone(source: Source) -> bool:
    """As "(in percent)" does under a title, and "Number and percent" does not."""
    cues = source.cues
    return (
        source.place in ("corner", "lead")
        and "percent" in cues.declared
        and len(cues.words) == 1
        and not cues.statements
    )


def currency(sources: Sequence[Source], signs: Iterable[str]) -> Name | None:
    """The nearest currency. `signs` are those of all the table's cells."""
    in_cells = [Source("table", cues_of(f"({sign})")) for sign in signs if sign]
    own, shared = ([each for each in sources if (each.place in OWN) == side] for side in (True, False))
    named = [(place, *each) for place, cues in (*own, *in_cells, *shared) for each in cues.currencies.items()]
    if not named:
        return None
    place, code, quote = named[0]
    others = {each for _, each, _ in named} - {code}
    if len(others) == 1 and others <= set(_SIGNS.get(code, ())):
        # "$" in the cells, and "Canadian dollars" in the title.
        where, code, quote = next(each for each in named if each[1] != code)
        return Name(code, quote, where in ("header", "corner", "spanning", "lead"))
    alone = all(same_currency(code, other) for other in others)
    return Name(code, quote, place == "cell" or (alone and place != "beyond"))


def same_currency(one: str, other: str) -> bool:
    return one == other or one in _SIGNS.get(other, ()) or other in _SIGNS.get(one, ())


def physical(sources: Sequence[Source]) -> Name | None:
    """The nearest physical unit. That of "per hectare" or "kg/ha" is only a part of the number's."""
    for place, cues in sources:
        for name, quote in cues.physical.items():
            if "per" in cues.words or "/" in cues.text:
                return None
            return Name(name, quote, place in _NEAR and len(cues.physical) == 1)
    return None
