"""Cast the votes on a number's scale, from the statements that apply to it and the amounts in the prose."""

from collections.abc import Iterator, Sequence

from pytheas_core.facts.features.amounts import ProseAmounts
from pytheas_core.facts.features.sources import LABEL_PLACES, PROSE_PLACES, CueSource
from pytheas_core.facts.features.votes import PRICE_DECIMALS, SCALED_KINDS, SCALES, Vote
from pytheas_core.facts.passage import NumberCell
from pytheas_core.facts.text import ScaleStatement

# Under these keywords, a number that is neither money nor shares has no scale.
_UNSCALED_KEYWORDS = {"duration", "average", "per", "rate", "ratio"}
# Few numbers of 10**6 or more are scaled. All those of 10**8 or more share one feature.
_LONG_MAGNITUDE, _MAX_MAGNITUDE = 6, 8


class ScaleVoter:
    """Casts the votes on the scales of one passage's numbers."""

    def __init__(self, amounts: ProseAmounts) -> None:
        self._amounts = amounts
        # Most of a table's numbers have the same relevant sources, and so the same votes.
        self._cache: dict[tuple[tuple[CueSource, ...], bool], list[list[Vote]]] = {}

    def votes(self, cell: NumberCell, sources: list[CueSource]) -> list[list[Vote]]:
        """Return, for each of SCALED_KINDS, the votes on the scale that a number has if it is of that kind."""
        relevant = tuple(
            source
            for source in sources
            if source.cues.statements or source.cues.declared or source.cues.words.keys() & _UNSCALED_KEYWORDS
        )
        # A price with its cents, or a column headed "($)", should not be scaled on a guess.
        looks_unscaled = cell.decimals == PRICE_DECIMALS or any(
            cues.declared & {"currency", "minor"} for place, cues in relevant if place == "header"
        )
        if (relevant, looks_unscaled) not in self._cache:
            self._cache[relevant, looks_unscaled] = [
                [
                    *_statement_votes(relevant, kind),
                    *self._amounts.scale_votes(kind, looks_unscaled or bool(governing_statement(relevant, kind))),
                ]
                for kind in SCALED_KINDS
            ]
        magnitude = min(cell.value.adjusted(), _MAX_MAGNITUDE)
        size_votes = [Vote("none", ("long", f"long {magnitude}"))] if magnitude >= _LONG_MAGNITUDE else []
        return [votes + size_votes for votes in self._cache[relevant, looks_unscaled]]


def governing_statement(sources: Sequence[CueSource], kind: str) -> tuple[CueSource, ScaleStatement] | None:
    """Return the nearest scale statement that applies to a kind of number, with its source, or None.

    For shares, "except share data" counts as a statement that they have no scale.
    """
    for source in sources:
        cues = source.cues
        # In a line above the table, the last statement is the nearest.
        statements = cues.statements[::-1] if source.place in ("lead", "above", "beyond") else cues.statements
        if named := [statement for statement in statements if kind in statement.kinds]:
            return source, named[0]
        if statements and kind == "shares" and kind in cues.excepted:
            return source, ScaleStatement("none", frozenset([kind]), f"{cues.excepted['any']} {cues.excepted[kind]}")
        if general := [statement for statement in statements if not statement.kinds]:
            return source, general[0]
    return None


def _statement_votes(sources: Sequence[CueSource], kind: str) -> Iterator[Vote]:
    """Yield a vote for the governing statement, votes for the labels that override it, and one for each other scale."""
    stating = [source for source in sources if source.cues.statements]
    stated_scales = {each.scale: (place, each.quote) for place, cues in reversed(stating) for each in cues.statements}
    governing = governing_statement(stating, kind)
    if not governing:
        yield Vote("none", ("unstated",))
        for scale, (_, quote) in stated_scales.items():
            yield Vote(_as_choice(scale), ("stated of another kind", f"stated of another kind than {kind}"), quote)
        return
    source, statement = governing
    features = ["stated", f"stated {source.place}", "stated named" if statement.kinds else "stated general"]
    if source.cues.excepted:
        features.append(f"stated {kind} with exceptions")
    line = source.cues.text if source.place in PROSE_PLACES else ""
    yield Vote(_as_choice(statement.scale), tuple(features), statement.quote, line)
    for place, cues in sources[: sources.index(source)]:
        if place in LABEL_PLACES and (units := cues.declared & {"currency", "physical", "minor"}):
            yield Vote("none", ("own unit", f"own unit {place}"), cues.words[min(units)])
        if place in ("header", "row") and kind == "other" and (keywords := cues.words.keys() & _UNSCALED_KEYWORDS):
            yield Vote("none", ("derived",), cues.words[min(keywords)])
    for scale, (place, quote) in stated_scales.items():
        if scale != statement.scale:
            yield Vote(_as_choice(scale), ("stated elsewhere", f"stated elsewhere {place}"), quote)


def _as_choice(scale: str) -> str:
    return scale if scale in SCALES else "rare"
