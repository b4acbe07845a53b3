"""The evidence on a number's scale: the statements that reach it, and the amounts that the prose quotes."""

from collections.abc import Iterator, Sequence
from math import log10
from statistics import median
from typing import NamedTuple

from pytheas_core.facts.cues import Amount, Cues, Statement, cues_of
from pytheas_core.facts.passage import Cell, Passage
from pytheas_core.facts.votes import SCALES, Tagger, Vote

FACTORS = {"none": 1, "thousand": 1e3, "million": 1e6, "billion": 1e9}
# The places that speak of one cell, row or column, and not of the whole table.
OWN = ("cell", "header", "row", "note", "group")
# Words under which a number that is neither money nor shares has no scale.
UNSCALED = {"duration", "average", "per", "rate", "ratio"}
IN_PROSE = ("lead", "above", "below", "beyond")


class Source(NamedTuple):
    place: str
    cues: Cues


class Echo(NamedTuple):
    """An amount in the prose that is a cell's value, if the cell has this scale."""

    scale: str
    amount: Amount
    line: str
    digits: int


def ruling(sources: Sequence[Source], kind: str) -> tuple[Source, Statement] | None:
    """The nearest statement that covers a kind of number. An exception for that kind is a statement of no scale."""
    for source in sources:
        cues = source.cues
        # The last in a line above the table is the nearest to it.
        statements = cues.statements[::-1] if source.place in ("lead", "above", "beyond") else cues.statements
        if named := [each for each in statements if kind in each.kinds]:
            return source, named[0]
        if statements and kind == "shares" and kind in cues.excepted:
            return source, Statement("none", frozenset([kind]), f"{cues.excepted['any']} {cues.excepted[kind]}")
        if general := [each for each in statements if not each.kinds]:
            return source, general[0]
    return None


def stated_votes(sources: Sequence[Source], kind: str, tags: Tagger) -> Iterator[Vote]:
    stating = [source for source in sources if source.cues.statements]
    if found := ruling(stating, kind):
        (place, cues), statement = found
        sort = "named" if statement.kinds else "general"
        features = ["stated", f"stated {place}", f"stated {sort}"]
        features += [f"stated {kind} with exceptions"] * bool(cues.excepted)
        features += tags(cues.text, statement.quote) if place in IN_PROSE else ()
        yield Vote(_listed(statement.scale), tuple(features), statement.quote)
        for nearer in sources[: sources.index(found[0])]:
            if nearer.place in OWN[1:] and (unit := nearer.cues.declared & {"currency", "physical", "minor"}):
                yield Vote("none", ("own unit", f"own unit {nearer.place}"), nearer.cues.words[min(unit)])
            if nearer.place in ("header", "row") and kind == "other" and (word := nearer.cues.words.keys() & UNSCALED):
                yield Vote("none", ("derived",), nearer.cues.words[min(word)])
    else:
        yield Vote("none", ("unstated",))
    others = {each.scale: (place, each.quote) for place, cues in reversed(stating) for each in cues.statements}
    for scale, (place, quote) in others.items():
        if not found:
            yield Vote(_listed(scale), ("stated of another kind", f"stated of another kind than {kind}"), quote)
        elif scale != found[1].scale:
            yield Vote(_listed(scale), ("stated elsewhere", f"stated elsewhere {place}"), quote)


class Quoted:
    """The amounts in the prose, and the cells that they repeat: "$13.9 billion" puts 13,888 in millions."""

    def __init__(self, passage: Passage, tags: Tagger) -> None:
        self._tags = tags
        lines = passage.prose.above + passage.prose.below
        self._amounts = [(each, line) for line in lines for each in cues_of(line).amounts]
        self._filing = next((words["filing"] for line in lines if "filing" in (words := cues_of(line).words)), "")
        self._size = median([cell.value.adjusted() + 0.5 for cell in passage.cells if cell.value] or [0])
        self._wanted: dict[float, dict[int, tuple[str, Amount, str]]] = {}
        for amount, line in self._amounts:
            for scale, factor in FACTORS.items() if amount.scale in FACTORS else ():
                if amount.kind not in ("percent", "per_share") or scale == "none":
                    step = FACTORS[amount.scale] / factor / 10**amount.decimals
                    steps = round(amount.value * 10**amount.decimals)
                    self._wanted.setdefault(step, {})[steps] = scale, amount, line
        self.echoes = {cell: list(self._echoes(cell)) for cell in passage.cells} if self._wanted else {}

    def _echoes(self, cell: Cell) -> Iterator[Echo]:
        value = min(abs(float(cell.value)), 1e30)
        for step, amounts in self._wanted.items():
            steps = round(value / step)
            if steps >= 10 and steps in amounts and step >= 0.99 * 10.0**-cell.decimals:
                yield Echo(*amounts[steps], min(len(str(steps).rstrip("0")), 4))

    def votes(self, kind: str, settled: bool) -> list[Vote]:
        """What the prose says of all the table's numbers of one kind. Where that is not `settled`, it also guesses."""
        context = "settled" if settled else "unsettled"
        votes = []
        echoes = [echo for found in self.echoes.values() for echo in found if echo.amount.kind == kind]
        for scale in FACTORS:
            if mine := {echo.amount: echo for echo in echoes if echo.scale == scale}:
                best = max(mine.values(), key=lambda echo: echo.digits)
                features = (
                    "echo",
                    f"echo {context}",
                    f"echo of {best.digits} digits",
                    f"echo {min(len(mine), 3)} times",
                )
                votes.append(Vote(scale, features + self._tags(best.line, best.amount.quote), best.amount.quote))
        if settled or kind != "money":
            return votes
        if self._filing and self._size < 6:
            votes.append(Vote("million", ("page of a filing",), self._filing))
        # The prose's amounts are mostly of the size of the table's.
        amounts = [
            each for each in self._amounts if each[0].kind == kind and each[0].value and each[0].scale in SCALES[1:4]
        ]
        if amounts:
            gap = median(log10(amount.value * FACTORS[amount.scale]) for amount, _ in amounts) - self._size
            amount, line = amounts[0]
            step = min(max(round(gap / 3), 0), 3)
            sizes = ("size", f"size off by {round(abs(gap - 3 * step))}")
            votes.append(Vote(SCALES[step], sizes + self._tags(line, amount.quote), amount.quote))
        return votes


def _listed(scale: str) -> str:
    return scale if scale in SCALES else "rare"
