"""The words that plainly give a part of a fact. Without such words a part is never sure, whatever the model believes,
since the model has seen only some kinds of table."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pytheas_core.facts.cues import Cues, cues_of
from pytheas_core.facts.scales import OWN, Source, ruling
from pytheas_core.facts.votes import Vote

# Numbers under these words are seldom in the scale of the totals around them.
_DERIVED = {"percent", "rate", "ratio", "average", "per", "per_share", "duration", "minor"}
_UNITS = {"currency", "physical", "count"}
_SIGNS = {"$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN"), "¥": ("JPY", "CNY")}
_NEAR = ("cell", "header", "row")


class Name(NamedTuple):
    value: str
    quote: str
    # Whether nothing speaks against it.
    plain: bool


def scale(value: str, kind: str, sources: Sequence[Source], of_kind: str) -> str:
    """`of_kind` are the grounds for the number's kind."""
    if kind in ("percent", "per_share", "pure"):
        scaled = any(cues.statements and not cues.excepted for place, cues in sources if place == "cell")
        return "" if scaled or kind == "pure" else of_kind
    found = ruling(sources, kind)
    if not found or found[1].scale != value:
        return ""
    source, statement = found
    own = [cues for place, cues in sources if place in OWN and cues is not source.cues]
    nearer = [cues for place, cues in sources[: sources.index(source)] if place in OWN[1:]]
    if source.place == "beyond" or (source.place == "spanning" and not (of_kind and kind == "money")):
        return ""
    if any(cues.declared & _UNITS for cues in nearer) and not (kind == "money" and "money" in statement.kinds):
        return ""
    if any(_rivals(cues, value, kind) for cues in (*own, source.cues)):
        return ""
    exempt = _DERIVED - {"average"} if kind == "shares" else _DERIVED
    if source.place not in _NEAR and any(cues.words.keys() & exempt for cues in nearer):
        return ""
    return statement.quote


def _rivals(cues: Cues, value: str, kind: str) -> bool:
    """Whether a text states another scale that could be meant."""
    general = [each for each in cues.statements if kind in each.kinds] or [e for e in cues.statements if not e.kinds]
    return any(each.scale != value for each in general) and value != "none"


def kind(value: str, sources: Sequence[Source], votes: Iterable[Vote], money: Name | None) -> str:
    own = [source for source in sources if source.place in OWN]
    if value == "percent":
        signs = [vote.quote for vote in votes if vote.choice == value and vote.features[0] == "sign near"]
        if "percent" in own[0].cues.words if own and own[0].place == "cell" else False:
            return own[0].cues.words["percent"]
        if any(cues.statements or cues.declared & _UNITS for place, cues in own if place in _NEAR):
            return ""
        return _said("percent", (source for source in sources if source in own or _declares_alone(source))) or "".join(
            signs[:1]
        )
    if value in ("per_share", "shares"):
        return _said(value, own)
    if value == "money":
        counted = any(
            cues.words.keys() & {"count", "physical", "percent", "ratio"} and not cues.currencies for _, cues in own
        )
        signed = any(cues.currencies for place, cues in own if place in _NEAR)
        return money.quote if money and (signed or not counted) else ""
    if value == "other" and not any(cues.currencies or cues.words.keys() & {"money", *_DERIVED} for _, cues in own):
        return _said("physical", own) or _said("count", (source for source in own if source.place in _NEAR))
    return ""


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
