"""The facts of a table: what each number means, how probable each part of that is, and the words that it rests on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Generic, NamedTuple, TypeVar

from pytheas_core.facts import grounds
from pytheas_core.facts.cues import cues_of
from pytheas_core.facts.evidence import Evidence
from pytheas_core.facts.labels import is_date, names_something, period_of
from pytheas_core.facts.model import Beliefs, Weights, load_weights
from pytheas_core.facts.passage import Cell, Passage, Prose, Row
from pytheas_core.facts.physical import bracketed_unit
from pytheas_core.facts.reader import passages
from pytheas_core.facts.votes import KINDS, SCALED, SCALES, Vote
from pytheas_core.hints import NO_HINTS, Hints
from pytheas_core.reading.grid import Grid
from pytheas_core.tables.headings import LEVEL_GAP
from pytheas_core.tables.reading import TableReading

Value = TypeVar("Value")

# The most that a part can have when no words plainly give it. It is under the gate, so such a part is never sure.
UNGROUNDED = 0.9
PARTS = ("entity", "measure", "period", "year", "scale", "unit", "currency", "physical_unit")
_UNITS = {"per_share": "money_per_share", "percent": "pure"}
_UNITS_IN = {"percent": ("pure",), "none": (*SCALED, "money_per_share", "pure")}


@dataclass(frozen=True)
class Part(Generic[Value]):
    value: Value
    probability: float
    quote: str


@dataclass(frozen=True, kw_only=True)
class Fact:
    """A part that is None is unknown."""

    row: int
    column: int
    # As printed: the scale is not applied.
    value: Decimal
    entity: Part[str] | None
    measure: Part[str] | None
    # The period as printed, in ISO 8601, and the year that the number is reported for.
    period: Part[str] | None
    year: Part[int] | None
    scale: Part[str] | None
    unit: Part[str]
    currency: Part[str] | None
    physical_unit: Part[str] | None
    # The notes that the cell and its labels cite, by mark.
    notes: dict[str, str]

    @property
    def parts(self) -> dict[str, Part[str] | Part[int]]:
        """Those that are known."""
        return {name: part for name in PARTS if (part := getattr(self, name))}


class Chances(NamedTuple):
    """The probability of each value of the three parts that the model weighs."""

    scale: dict[str, float]
    unit: dict[str, float]
    year: dict[str, float]


def facts_of(
    grid: Grid, table: TableReading, prose: Prose, weights: Weights | None = None, hints: Hints = NO_HINTS
) -> Iterator[Fact]:
    """In the order of the rows. Memory does not grow with the table. `hints` are those that gave the reading."""
    for passage in passages(grid, table, prose, hints=hints):
        for cell, fact in zip(passage.cells, facts_in(passage, table.layout_confidence, weights), strict=True):
            yield _with_rare_unit(fact, cell)


def _with_rare_unit(fact: Fact, cell: Cell) -> Fact:
    """Pint knows a unit for almost any short word, so what it finds is never sure."""
    if fact.physical_unit or fact.currency or not (found := bracketed_unit(" ".join(reversed(cell.header)))):
        return fact
    return replace(fact, physical_unit=Part(found[0], UNGROUNDED, found[1]))


def facts_in(passage: Passage, confidence: float, weights: Weights | None = None) -> list[Fact]:
    weights = weights or load_weights()
    evidence = Evidence(passage, weights.tagger())
    return decide(evidence, weights, chances_of(weights.believe(evidence.ballots, evidence.links())), confidence)


def chances_of(beliefs: Beliefs) -> list[Chances]:
    scaled = (beliefs.kinds[:, : len(SCALED), None] * beliefs.scales).sum(1)
    found = []
    for kinds, scales, years in zip(beliefs.kinds.tolist(), scaled.tolist(), beliefs.years, strict=True):
        chances = Chances(dict(zip(SCALES, scales, strict=True), percent=0.0), {}, years)
        for kind, share in zip(KINDS, kinds, strict=True):
            chances.unit[_UNITS.get(kind, kind)] = chances.unit.get(_UNITS.get(kind, kind), 0) + share
            if kind not in SCALED:
                chances.scale["percent" if kind == "percent" else "none"] += share
        found.append(chances)
    return found


def decide(evidence: Evidence, weights: Weights, chances: list[Chances], confidence: float) -> list[Fact]:
    """The likeliest value of each part. `confidence` is that of the layout, on which the labels rest."""
    facts = []
    signs = tuple(sorted({cell.sign for _, cell in evidence.cells}))
    for (row, cell), sources, ballot, odds in zip(
        evidence.cells, evidence.sources, evidence.ballots, chances, strict=True
    ):
        scale = max(odds.scale, key=odds.scale.__getitem__)
        unit = max(_UNITS_IN.get(scale, SCALED), key=odds.unit.__getitem__)
        kind = {"money_per_share": "per_share"}.get(unit, "percent" if scale == "percent" else unit)
        on_scale = ballot.scale[SCALED.index(kind)] if kind in SCALED else ()
        for_kind = _best_quote([vote for vote in ballot.kind if vote.choice == kind], weights)
        for_scale = _best_quote([vote for vote in on_scale if vote.choice == scale], weights) if on_scale else for_kind
        currency = grounds.currency(sources, signs) if unit.startswith("money") else None
        physical = grounds.physical(sources) if kind == "other" else None
        of_kind = grounds.kind(kind, sources, ballot.kind, currency)
        unit_part = _part(unit, odds.unit[unit], of_kind, for_kind)
        scale_part = _part(scale, odds.scale[scale], grounds.scale(scale, kind, sources, of_kind), for_scale)
        money = odds.unit["money"] + odds.unit["money_per_share"] if of_kind else unit_part.probability
        year = _year(odds.year, ballot.year, weights)
        entity, measure = _labels(row, cell, evidence.passage.prose.title, confidence)
        fact = Fact(
            row=cell.row,
            column=cell.column,
            value=cell.value,
            entity=entity,
            measure=measure,
            period=_period(row, cell, year, confidence),
            year=year,
            scale=None if scale == "rare" else scale_part,
            unit=unit_part,
            currency=currency and _named(currency, money),
            physical_unit=physical and _named(physical, unit_part.probability),
            notes=evidence.notes.cited((*row.labels, *cell.header, *row.headings[:1]), cell.mark),
        )
        facts.append(fact)
    return facts


def _part(value: str, probability: float, ground: str, best_quote: str) -> Part[str]:
    return Part(value, probability, ground) if ground else Part(value, min(probability, UNGROUNDED), best_quote)


def _named(name: grounds.Name, probability: float) -> Part[str]:
    return _part(name.value, probability, name.quote * name.plain, name.quote)


def _best_quote(votes: list[Vote], weights: Weights) -> str:
    return max(
        ((weight, vote.quote) for vote in votes if vote.quote and (weight := weights.of(vote)) > 0), default=(0, "")
    )[1]


def _year(odds: dict[str, float], votes: list[Vote], weights: Weights) -> Part[int] | None:
    year = max(filter(None, odds), key=odds.__getitem__, default="")
    return (
        Part(int(year), odds[year], _best_quote([vote for vote in votes if vote.choice == year], weights))
        if year
        else None
    )


def _period(row: Row, cell: Cell, year: Part[int] | None, confidence: float) -> Part[str] | None:
    """That of the date that gave the year, unless the row or the column is labelled with another."""
    if not year:
        return None
    own = [label for label in (*row.labels, *cell.header) if is_date(label)]
    agrees = not own or any(year.quote in label for label in own)
    quote, probability = (year.quote, year.probability) if agrees else (own[0], min(confidence, UNGROUNDED))
    return Part(period, probability, quote) if (period := period_of(quote)) else None


def _labels(row: Row, cell: Cell, title: str, confidence: float) -> tuple[Part[str] | None, Part[str] | None]:
    """The row names the entity and the column the measure. Under a column that is only a period or a unit, a row such
    as "Revenue" is the measure. One such as "Norway" is still the entity, and the title names the measure."""
    group, beside, over = (
        LEVEL_GAP.join(filter(names_something, labels)) for labels in (row.headings[:1], row.labels, cell.header)
    )
    row_is_entity = over or (title and not cues_of(beside).words)
    texts = (beside or group, over or title) if row_is_entity else (group, beside)
    probability = confidence if over and beside else min(confidence, UNGROUNDED)
    entity, measure = (Part(text, probability, text) if text else None for text in texts)
    return entity, measure
