"""Cast the votes on a number's kind: money, shares, a price per share, a percentage, a pure number or other."""

from collections import Counter
from functools import lru_cache

from pytheas_core.facts.features.amounts import ProseAmounts
from pytheas_core.facts.features.sources import NEAR_PLACES, CueSource
from pytheas_core.facts.features.votes import PRICE_DECIMALS, Vote
from pytheas_core.facts.passage import NumberCell, Passage, nearest_cell
from pytheas_core.facts.text import TextCues, cues_of, unit_cues

# The kind that each keyword suggests, strongest keyword first.
_KIND_BY_KEYWORD = {
    "percent": "percent",
    "per_share": "per_share",
    "currency": "money",
    "minor": "money",
    "physical": "other",
    "ratio": "pure",
    "shares": "shares",
    "duration": "other",
    "rate": "percent",
    "tally": "other",
    "count": "other",
    "money": "money",
}
# Decimals and powers of ten are clipped to these limits, so that each trait is common enough to learn a weight for.
_MAX_DECIMALS = 3
_MIN_MAGNITUDE, _MAX_MAGNITUDE = -1, 6


class KindVoter:
    """Casts the votes on the kinds of one passage's numbers."""

    def __init__(self, passage: Passage, amounts: ProseAmounts) -> None:
        self._amounts = amounts
        self._default_vote = _default_vote(passage)
        decimals = Counter(cell.decimals for cell in passage.cells)
        self._usual_decimals = max(decimals, key=decimals.__getitem__, default=0)
        # A sign is often printed only in the first row or column, so each number looks at its nearest signed cells.
        self._signed_by_row = {row.number: [cell for cell in row.cells if cell.sign] for row in passage.rows}
        self._signed_above: dict[tuple[int, int], NumberCell | None] = {}
        last_signed: dict[int, NumberCell] = {}
        for cell in passage.cells:
            self._signed_above[cell.row, cell.column] = last_signed.get(cell.column)
            if cell.sign:
                last_signed[cell.column] = cell

    def votes_and_traits(self, cell: NumberCell, sources: list[CueSource]) -> tuple[list[Vote], list[str]]:
        """Return the votes on a number's kind, and its traits."""
        sign = _sign_keyword(cell)
        votes, traits = [self._default_vote], self._format_traits(cell, sign)
        if sign == "currency":
            votes += [Vote(kind, ("signed",)) for kind in ("money", "per_share")]
        for place, cues in sources:
            keyword_votes, keyword_traits = _keyword_features(place, cues, sign, cell.decimals == PRICE_DECIMALS)
            votes += keyword_votes
            traits += keyword_traits
        above = self._signed_above[cell.row, cell.column]
        beside = nearest_cell(self._signed_by_row[cell.row], cell.column)
        for place, other in (("over", above), ("beside", beside)):
            if other and not cell.sign:
                alike = other.decimals == cell.decimals
                traits.append(f"{_sign_keyword(other)} {place} alike {alike}")
                if alike and (kind := _KIND_BY_KEYWORD.get(_sign_keyword(other))):
                    votes.append(Vote(kind, ("sign near", f"sign {place}"), other.sign))
        for match in self._amounts.matches.get(cell, ()):
            features = ("echo kind", f"echo kind of {match.digits} digits")
            votes.append(Vote(match.amount.kind, features, match.amount.quote, match.line))
        return votes, list(dict.fromkeys(traits))

    def _format_traits(self, cell: NumberCell, sign: str) -> list[str]:
        """Return the traits of the way that a number is printed: its sign, decimals and size."""
        decimals = min(cell.decimals, _MAX_DECIMALS)
        magnitude = min(max(cell.value.adjusted(), _MIN_MAGNITUDE), _MAX_MAGNITUDE) if cell.value else _MIN_MAGNITUDE
        return [
            f"{sign} with {decimals} decimals",
            f"size {magnitude} whole {not decimals}",
            f"{decimals} usual {cell.decimals == self._usual_decimals}",
        ]


def _default_vote(passage: Passage) -> Vote:
    """Return the vote that every number gets: for money if the table or its prose mentions any, and else for other."""
    labels = [*passage.corner, *{text for cell in passage.cells for text in (*cell.header, cell.sign)}]
    for place, texts in (("table", labels), ("text", passage.prose.above + passage.prose.below)):
        for cues in map(cues_of, sorted(texts)):
            quotes = [*cues.currencies.values(), *(amount.quote for amount in cues.amounts if amount.kind == "money")]
            if quotes:
                return Vote("money", ("setting", f"money in the {place}"), quotes[0])
    return Vote("other", ("setting", "no money"))


def _sign_keyword(cell: NumberCell) -> str:
    """Return the keyword for the sign in a cell, such as "currency" or "percent", or else "no sign"."""
    return next(iter(unit_cues(cell.sign).words), "no sign")


@lru_cache(maxsize=1 << 12)
def _keyword_features(place: str, cues: TextCues, sign: str, has_cents: bool) -> tuple[list[Vote], list[str]]:
    """Return the votes and traits that the keywords of one label or line give to a number."""
    traits = [f"{word} excepted with cents {has_cents}" for word in cues.excepted if word in _KIND_BY_KEYWORD]
    if place in ("above", "below", "beyond"):
        return [], traits
    if cues.statements:
        traits.append(f"{place} states a scale")
    keywords = [word for word in _KIND_BY_KEYWORD if word in cues.words]
    if not keywords:
        return [], traits
    best = next((word for word in keywords if word in cues.declared and word in ("percent", "currency")), keywords[0])
    # "Shares used in earnings per share" are shares, but "earnings per share of common shares" are not.
    printed_order = [word for word in cues.words if word in ("shares", "per_share", "money")]
    if best == "per_share" and printed_order[0] == "shares":
        best = "shares"
    distance = "near" if place in NEAR_PLACES else "far"
    features = [f"word {distance}", f"word {place}", f"word {place} {best}"]
    if best in cues.declared:
        features.append(f"word declared {distance}")
        if distance == "near" and best in ("percent", "physical"):
            features.append("declared unit")
    if place != "cell":
        traits += [f"{distance} {best} with {sign}", f"{distance} {best} with cents {has_cents}"]
        traits += [f"{place} has {word}" for word in keywords]
    return [Vote(_KIND_BY_KEYWORD[best], tuple(features), cues.words[best])], traits
